"""A run's ledger, told as a story."""

from collections.abc import Callable, Iterable
from datetime import datetime

from casewright_cli.views.output import out, plain, table
from casewright_contracts.handoffs import DELEGATE
from casewright_contracts.messages import ROOT_AGENT
from casewright_contracts.models import ASK_MODEL
from casewright_contracts.values import Json


def _call(call: Json) -> str:
    arguments = ", ".join(f"{name}={str(value)[:40]}" for name, value in call["arguments"].items())
    return f"{call['tool'][:60]}({arguments[:200]})"


def _proposal(payload: Json) -> str:
    proposal = payload["proposal"]
    what = {
        "unusable": "gave an unusable reply",
        "clarify": "asked for clarification",
        "ask_model": "asked for a model",
    }.get(proposal["action"], f"proposed to {proposal['action']}")
    if proposal["action"] == "read":
        what += f": {', '.join(map(_call, proposal['calls']))}"
    if proposal["action"] == "write":
        what += f": {_call(proposal['call'])}"
    if isinstance(decision := proposal.get("result", {}).get("decision"), dict):
        what += f" {decision.get('code')}"
    why = f' ("{proposal["rationale"]}")' if proposal.get("rationale") else ""
    agent = payload.get("agent", ROOT_AGENT)
    who = f"The {proposal.get('by', 'planner')}" if agent == ROOT_AGENT else agent
    return f"{who} {what}{why}"


def _observed(payload: Json) -> str:
    observation = payload["observation"]
    tool = observation["call"]["tool"]
    if error := observation["error"]:
        return f"{tool} failed: {error['message']}"
    if tool == ASK_MODEL:
        return f"{observation['output']['model']} answered"
    if tool == DELEGATE:
        return f"The answer of {observation['output']['agent_name']} went back"
    refs = [evidence["ref"] for evidence in observation["evidence"]]
    more = f" and {len(refs) - 3} more" if len(refs) > 3 else ""
    return f"{tool} answered{': ' if refs else ''}{', '.join(refs[:3])}{more}"


def _charged(payload: Json) -> str:
    spent = payload["spent"]
    if not spent["calls"]:
        return "The model was not called after all"
    about = "about " if spent["estimated"] else ""
    tokens = f"{spent['input_tokens']:,} tokens in, {spent['output_tokens']:,} out"
    return f"The call cost {about}${spent['cost_usd']}: {tokens}"


def _requested(payload: Json) -> str:
    why = payload.get("automatic", "").replace("_", " ")
    how = f"Started by itself ({why}) for" if why else "Requested by"
    return f"{how} {payload['by']}, as {payload['request']['notification_action']}"


def _decided(payload: Json) -> str:
    by = f" by {payload['reviewer']}" if payload["reviewer"] else ""
    reason = f": {payload['reason']}" if payload["reason"] else ""
    return f"The action was {payload['outcome']}{by}{reason}"


def _agent_ended(payload: Json) -> str:
    return f"{payload['agent']} ended as {payload['status']}. {' '.join(payload.get('errors', ()))}"


def _written(payload: Json) -> str:
    entry = payload["entry"]
    instead = f" in place of {entry['supersedes']}" if entry["supersedes"] else ""
    return f"{entry['author_agent']} wrote the {entry['entry_type']} {entry['entry_id']}{instead}"


_TELLERS: dict[str, Callable[[Json], str]] = {
    "requested": _requested,
    "admitted": lambda p: "Admitted to work",
    "contract_bound": lambda p: f"Bound to the contract of {p['pack']} {p['pack_version']}",
    "awaiting_files": lambda p: p["detail"],
    "observed": _observed,
    "allowed": lambda p: f"{_proposal(p)}. The gate allowed it",
    "refused": lambda p: f"{_proposal(p)}. Refused: {p['by']['reason']}",
    "retried": lambda p: f"{p['step']} was asked for again (attempt {p['attempt']})",
    "step_failed": lambda p: f"{p['step']} failed: {p['fault']['message']}",
    "model_reserved": lambda p: f"Reserved a call of {p['model']}, up to ${p['cost_usd']}",
    "model_charged": _charged,
    "model_failed": lambda p: f"{p['model']} failed: {p['fault']['message']}",
    "fell_back": lambda p: f"Fell back: {p['reason']}",
    "verdict_wrong": lambda p: f"A fault of casewright's, not the planner's: {p['detail']}",
    "write_declined": lambda p: f"{p['type']} was declined. {p['detail']}",
    "effect_held": lambda p: "A revocation holds the approved effect back",
    "resumed": lambda p: f"Resumed by {p['by']}, with {_facts(p['budgets'])}",
    "records_changed": lambda p: "A record that its action rests on has changed",
    "edit_kept": lambda p: f"The edit of {p['approval_id']} was kept",
    "case_changed": lambda p: f"The case changed to version {p['version']}",
    "approval_requested": lambda p: (
        f"Asked a person to approve {p['type']}, digest {p['digest'][:12]}"
    ),
    "not_repeated": lambda p: (
        f"Not queued again: the same {p['type']} is {p['status']} as {p['approval_id']}"
    ),
    "approval_decided": _decided,
    "approval_withdrawn": lambda p: f"The approval was withdrawn: {p['reason']}",
    "bounced": lambda p: "The letter came back.",
    "effect_delayed": lambda p: f"It has not gone out yet. {p['detail']}",
    "cancel_requested": lambda p: f"{p['by']} cancelled whatever has not gone out",
    "reconciled": lambda p: f"{p['by']} reported after a restore that it had been sent",
    "effect_commanded": lambda p: "The gateway was told to carry it out",
    "effect_ended": lambda p: f"The effect ended as {p['status']}. {p['detail'] or ''}",
    "handoff": lambda p: (
        f"{p['handoff']['from_agent']} handed to {p['to']}: {p['handoff']['task']}"
    ),
    "agent_invoked": lambda p: f"{p['agent']} started, with {', '.join(p['tools']) or 'no tools'}",
    "agent_completed": _agent_ended,
    "agent_failed": _agent_ended,
    "workspace_write": _written,
    "conflict_detected": lambda p: f"A conflict: {p['conflict']['description']}",
    "supervisor_decision": lambda p: f"Decided: {p['decision']['final_status'].replace('_', ' ')}",
    "withheld": lambda p: f"An answer was withheld from {p['agent']}, which is not cleared for it",
    "erased": lambda p: f"The contents were erased by {p['by']}",
    "retired": lambda p: f"The earlier entries were retired by {p['by']}",
    "stopped": lambda p: f"Stopped as {p['status']} ({p['reason']})",
}


def tell(entry: Json) -> str:
    kind, payload = entry["kind"], entry["payload"]
    if payload is not None and kind in _TELLERS:
        blame = f" [fault class: {payload['fault_class']}]" if payload.get("fault_class") else ""
        return _TELLERS[kind](payload) + blame
    return f"{kind.replace('_', ' ').capitalize()}: {_facts(payload or {})}"


def _facts(values: Json) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items())


def show_story(entries: Iterable[Json]) -> None:
    rows = table("Time (UTC)", "What happened")
    for entry in entries:
        at = datetime.fromisoformat(entry["at"])
        rows.add_row(f"{at:%m-%d %H:%M:%S.%f}"[:-3], plain(tell(entry)))
    out.print(rows)
