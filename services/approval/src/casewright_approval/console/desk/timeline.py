"""A run's ledger in plain words.

What tools answered, what planners proposed and what agents passed to each other is never told.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel

from casewright_approval.console.rendering import words
from casewright_approval.reviewers.accounts import REVIEWER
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
_TROUBLE = ("refused", "step_failed", "model_failed", "agent_failed", "withheld", "verdict_wrong")


class Entry(BaseModel):
    seq: int
    at: datetime
    kind: str
    payload: Json | None


@dataclass(frozen=True)
class Line:
    seq: int
    at: datetime
    kind: str
    text: str
    trouble: bool
    quoting: str | None
    """Words that may quote a file: only for a reader who may see all that the run has read."""


def _who(payload: Json) -> str:
    agent = payload.get("agent", ROOT_AGENT)
    return "The planner" if agent == ROOT_AGENT else words(agent)


def _by(payload: Json) -> str:
    who = str(payload["by"])
    return who.removeprefix(REVIEWER) if who.startswith(REVIEWER) else f"the key {who}"


def _step(payload: Json) -> str:
    return _STEPS.get(payload["proposal"]["action"], "go on")


def _observed(payload: Json) -> str:
    observation = payload["observation"]
    tool = observation["call"]["tool"]
    if observation["error"]:
        return f"“{words(tool)}” failed: {words(observation['error']['code']).lower()}."
    return {
        OPEN_CASE: "The case was opened.",
        ASK_MODEL: "A model answered.",
        DELEGATE: "A specialist's answer went back.",
    }.get(tool, f"“{words(tool)}” answered.")


def _decided(payload: Json) -> str:
    by = f" by {payload['reviewer']}" if payload["reviewer"] else ""
    return f"The action was {payload['outcome']}{by}."


def _agent_ended(payload: Json) -> str:
    return f"{_who(payload)} ended: {payload['status']}."


_TELLERS: dict[str, Callable[[Json], str]] = {
    "requested": lambda p: "Started by itself." if "automatic" in p else f"Requested by {_by(p)}.",
    "admitted": lambda p: "Work began.",
    "contract_bound": lambda p: f"Version {p['pack_version']} of the pack's rules applies.",
    "staged": lambda p: f"Its planner is at the stage: {words(p['stage']).lower()}.",
    "fingerprinted": lambda p: "The worker said which model and prompt it uses.",
    "awaiting_files": lambda p: "It waited for the case's files to be read.",
    "observed": _observed,
    "allowed": lambda p: f"{_who(p)} was allowed to {_step(p)}.",
    "refused": lambda p: (
        f"{_who(p)} was not allowed to {_step(p)}. Check: {words(p['by']['check']).lower()}."
    ),
    "retried": lambda p: f"A step was tried again (attempt {p['attempt']}).",
    "step_failed": lambda p: f"A step failed: {words(p['fault']['code']).lower()}.",
    "model_reserved": lambda p: f"Up to ${p['cost_usd']} was set aside for {p['model']}.",
    "model_charged": lambda p: f"The model's call cost ${p['spent']['cost_usd']}.",
    "model_failed": lambda p: f"{p['model']} failed: {words(p['fault']['code']).lower()}.",
    "fell_back": lambda p: "A model was given up.",
    "verdict_wrong": lambda p: "A fault occurred in casewright or the pack.",
    "case_changed": lambda p: f"The case changed to version {p['version']}.",
    "approval_requested": lambda p: f"A person was asked to approve: {words(p['type']).lower()}.",
    "approval_decided": _decided,
    "approval_withdrawn": lambda p: f"The approval was withdrawn: {words(p['reason']).lower()}.",
    "standing_recalled": lambda p: "The standing approval held no longer, so a person was asked.",
    "write_declined": lambda p: f"Not put forward: {words(p['type']).lower()}. {p['detail']}",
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
    "handoff": lambda p: f"{_who(p)} handed work to {words(p['to']).lower()}.",
    "agent_invoked": lambda p: f"{_who(p)} started.",
    "agent_completed": _agent_ended,
    "agent_failed": _agent_ended,
    "workspace_write": lambda p: f"{_who(p)} made a note for the team.",
    "conflict_detected": lambda p: "Findings were found to conflict.",
    "supervisor_decision": lambda p: (
        f"The supervisor decided: {words(p['decision']['final_status']).lower()}."
    ),
    "withheld": lambda p: f"{_who(p)} is not cleared for an answer, so it was withheld.",
    "stopped": lambda p: f"The run stopped: {words(p['status']).lower()}.",
}


def line(entry: Entry) -> Line:
    """An entry of a kind that is not known here, or that was erased, is told by its kind alone."""
    payload, teller = entry.payload, _TELLERS.get(entry.kind)
    text = teller(payload) if teller and payload is not None else f"{words(entry.kind)}."
    quoting = payload["by"]["reason"] if payload and entry.kind == "refused" else None
    return Line(entry.seq, entry.at, entry.kind, text, entry.kind in _TROUBLE, quoting)


def labels(value: object) -> Iterator[str]:
    """Every clearance that is named anywhere in a payload."""
    if isinstance(value, dict):
        if isinstance(named := value.get("restricted"), list):
            yield from map(str, named)
        value = list(value.values())
    if isinstance(value, list):
        for each in value:
            yield from labels(each)
