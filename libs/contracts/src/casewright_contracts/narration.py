"""A ledger's entries in plain words, for the console and the commands.

`summary` never tells what tools answered, what planners proposed or what agents passed to each
other, so any reader of the run may see it. `details` does, and so may quote a restricted file.
"""

from collections.abc import Callable

from casewright_contracts.approvals import REVIEWER
from casewright_contracts.handoffs import DELEGATE
from casewright_contracts.messages import ROOT_AGENT
from casewright_contracts.models import ASK_MODEL
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.values import Json

_STEPS = {
    "read": "look something up",
    "write": "ask for a change",
    "conclude": "conclude",
    "delegate": "hand work on",
    "report": "report back",
    "clarify": "ask a question",
    "escalate": "hand the case to a person",
    "ask_model": "ask a model",
}


def in_words(code: str) -> str:
    """`MISSING_DOCUMENTS` as "Missing documents"."""
    return code.replace("_", " ").capitalize()


def summary(kind: str, payload: Json | None) -> str:
    """An entry of a kind that is not known here, or that was erased, is told by its kind alone."""
    tell = _SUMMARIES.get(kind)
    return tell(payload) if tell and payload is not None else f"{in_words(kind)}."


def details(kind: str, payload: Json | None) -> str:
    """What the summary leaves out. It may be empty."""
    if payload is None:
        return ""
    if kind not in _SUMMARIES:
        return _facts(payload)
    told = _DETAILS[kind](payload) if kind in _DETAILS else ""
    blame = f" [fault class: {payload['fault_class']}]" if payload.get("fault_class") else ""
    return f"{told or ''}{blame}".strip()


def _who(payload: Json) -> str:
    agent = payload.get("agent", ROOT_AGENT)
    return "The planner" if agent == ROOT_AGENT else in_words(agent)


def _by(payload: Json) -> str:
    who = str(payload["by"])
    return who.removeprefix(REVIEWER) if who.startswith(REVIEWER) else f"the key {who}"


def _step(payload: Json) -> str:
    return _STEPS.get(payload["proposal"]["action"], "go on")


def _observed(payload: Json) -> str:
    observation = payload["observation"]
    tool = observation["call"]["tool"]
    if observation["error"]:
        return f"“{in_words(tool)}” failed: {in_words(observation['error']['code']).lower()}."
    return {
        OPEN_CASE: "The case was opened.",
        ASK_MODEL: "A model answered.",
        DELEGATE: "A specialist's answer went back.",
    }.get(tool, f"“{in_words(tool)}” answered.")


def _decided(payload: Json) -> str:
    by = f" by {payload['reviewer']}" if payload["reviewer"] else ""
    return f"The action was {payload['outcome']}{by}."


def _agent_ended(payload: Json) -> str:
    return f"{_who(payload)} ended: {payload['status']}."


_SUMMARIES: dict[str, Callable[[Json], str]] = {
    "requested": lambda p: "Started by itself." if "automatic" in p else f"Requested by {_by(p)}.",
    "admitted": lambda p: "Work began.",
    "contract_bound": lambda p: f"Version {p['pack_version']} of the pack's rules applies.",
    "staged": lambda p: f"Its planner is at the stage: {in_words(p['stage']).lower()}.",
    "fingerprinted": lambda p: "The worker said which model and prompt it uses.",
    "awaiting_files": lambda p: "It waited for the case's files to be read.",
    "observed": _observed,
    "allowed": lambda p: f"{_who(p)} was allowed to {_step(p)}.",
    "refused": lambda p: (
        f"{_who(p)} was not allowed to {_step(p)}. Check: {in_words(p['by']['check']).lower()}."
    ),
    "retried": lambda p: f"A step was tried again (attempt {p['attempt']}).",
    "step_failed": lambda p: f"A step failed: {in_words(p['fault']['code']).lower()}.",
    "model_reserved": lambda p: f"Up to ${p['cost_usd']} was set aside for {p['model']}.",
    "model_charged": lambda p: f"The model's call cost ${p['spent']['cost_usd']}.",
    "model_failed": lambda p: f"{p['model']} failed: {in_words(p['fault']['code']).lower()}.",
    "fell_back": lambda p: "A model was given up.",
    "verdict_wrong": lambda p: "A fault occurred in casewright or the pack.",
    "case_changed": lambda p: f"The case changed to version {p['version']}.",
    "approval_requested": lambda p: (
        f"A person was asked to approve: {in_words(p['type']).lower()}."
    ),
    "approval_decided": _decided,
    "approval_withdrawn": lambda p: f"The approval was withdrawn: {in_words(p['reason']).lower()}.",
    "standing_recalled": lambda p: "The standing approval held no longer, so a person was asked.",
    "write_declined": lambda p: f"Not put forward: {in_words(p['type']).lower()}. {p['detail']}",
    "effect_held": lambda p: "A revocation held the approved action back.",
    "bounced": lambda p: "The letter came back.",
    "effect_delayed": lambda p: f"The approved action has not gone out yet. {p['detail']}",
    "cancel_requested": lambda p: "Whatever had not gone out was cancelled.",
    "reconciled": lambda p: "After a restore, the action was reported as sent already.",
    "effect_commanded": lambda p: "The approved action was handed over for delivery.",
    "effect_ended": lambda p: f"The action ended as {p['status']}.",
    "settled": lambda p: f"Settled as {p['outcome']} by {_by(p)}.",
    "edited": lambda p: f"The action was edited by {_by(p)}.",
    "put_forward": lambda p: f"The draft was put forward by {_by(p)}.",
    "records_changed": lambda p: "A record that its action rests on has changed.",
    "edit_kept": lambda p: f"The words that {_by(p)} gave an earlier letter were kept.",
    "dealt_with": lambda p: f"Settled with a note by {_by(p)}.",
    "not_repeated": lambda p: "An earlier run has the same action, so it was not repeated.",
    "resumed": lambda p: f"Resumed by {_by(p)}.",
    "handoff": lambda p: f"{_who(p)} handed work to {in_words(p['to']).lower()}.",
    "agent_invoked": lambda p: f"{_who(p)} started.",
    "agent_completed": _agent_ended,
    "agent_failed": _agent_ended,
    "workspace_write": lambda p: f"{_who(p)} made a note for the team.",
    "conflict_detected": lambda p: "Findings were found to conflict.",
    "supervisor_decision": lambda p: (
        f"The supervisor decided: {in_words(p['decision']['final_status']).lower()}."
    ),
    "withheld": lambda p: f"{_who(p)} is not cleared for an answer, so it was withheld.",
    "erased": lambda p: "The contents were erased.",
    "retired": lambda p: "The earlier entries were retired.",
    "stopped": lambda p: f"The run stopped: {in_words(p['status']).lower()}.",
}


def _facts(values: Json) -> str:
    return ", ".join(f"{name} {value}" for name, value in values.items())


def _call(call: Json) -> str:
    arguments = ", ".join(f"{name}={str(value)[:40]}" for name, value in call["arguments"].items())
    return f"{call['tool'][:60]}({arguments[:200]})"


def _proposal(payload: Json) -> str:
    proposal = payload["proposal"]
    calls = {"read": proposal.get("calls"), "write": [proposal.get("call")]}.get(proposal["action"])
    decision = proposal.get("result", {}).get("decision")
    parts = (
        f"By the {proposal.get('by', 'planner')}:",
        ", ".join(map(_call, calls or ())) or proposal["action"],
        isinstance(decision, dict) and decision.get("code"),
        proposal.get("rationale") and f'("{proposal["rationale"]}")',
    )
    return " ".join(str(part) for part in parts if part)


def _answer(payload: Json) -> str:
    observation = payload["observation"]
    if error := observation["error"]:
        return str(error["message"])
    if name := {ASK_MODEL: "model", DELEGATE: "agent_name"}.get(observation["call"]["tool"]):
        return str(observation["output"][name])
    refs = [evidence["ref"] for evidence in observation["evidence"]]
    return ", ".join(refs[:3]) + (f" and {len(refs) - 3} more" if len(refs) > 3 else "")


def _occasion(payload: Json) -> str:
    how = f"As {payload['request']['notification_action']}"
    why = payload.get("automatic", "").replace("_", " ")
    return f"{how}, for {payload['by']} ({why})" if why else how


def _tokens(payload: Json) -> str:
    spent = payload["spent"]
    if not spent["calls"]:
        return "The model was not called after all"
    about = "About " if spent["estimated"] else ""
    return f"{about}{spent['input_tokens']:,} tokens in, {spent['output_tokens']:,} out"


def _note(payload: Json) -> str:
    entry = payload["entry"]
    instead = f" in place of {entry['supersedes']}" if entry["supersedes"] else ""
    return f"The {entry['entry_type']} {entry['entry_id']}{instead}"


_DETAILS: dict[str, Callable[[Json], str | None]] = {
    "requested": _occasion,
    "contract_bound": lambda p: f"The pack {p['pack']}",
    "awaiting_files": lambda p: p["detail"],
    "observed": _answer,
    "allowed": _proposal,
    "refused": lambda p: f"{_proposal(p)}. Refused: {p['by']['reason']}",
    "retried": lambda p: p["step"],
    "step_failed": lambda p: f"{p['step']}: {p['fault']['message']}",
    "model_charged": _tokens,
    "model_failed": lambda p: p["fault"]["message"],
    "fell_back": lambda p: p["reason"],
    "verdict_wrong": lambda p: p["detail"],
    "approval_requested": lambda p: f"Digest {p['digest'][:12]}",
    "approval_decided": lambda p: p["reason"],
    "not_repeated": lambda p: f"The same {p['type']} is {p['status']} as {p['approval_id']}",
    "edit_kept": lambda p: p["approval_id"],
    "effect_ended": lambda p: p["detail"],
    "resumed": lambda p: _facts(p["budgets"]),
    "handoff": lambda p: p["handoff"]["task"],
    "agent_invoked": lambda p: f"With {', '.join(p['tools']) or 'no tools'}",
    "conflict_detected": lambda p: p["conflict"]["description"],
    "workspace_write": _note,
    "stopped": lambda p: p["reason"],
    **dict.fromkeys(("agent_completed", "agent_failed"), lambda p: " ".join(p.get("errors", ()))),
    **dict.fromkeys(
        ("cancel_requested", "reconciled", "erased", "retired"), lambda p: f"By {p['by']}"
    ),
    **dict.fromkeys(
        ("staged", "fingerprinted", "standing_recalled", "settled", "edited", "dealt_with"), _facts
    ),
}
