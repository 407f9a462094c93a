"""A team's ledger entries become trace events, with ids, names and counts, and nothing that an
agent wrote.

Each is a short span, so Jaeger can search for it. Its tags begin with `casewright.`, and are
`run_id`, `event_type`, `sequence` (its place in the ledger), `agent_name`, `summary`, `refs`, and
`confidence` where there is one.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.core.turn import NewLedgerEntry

Fields = dict[str, str | float | Sequence[str] | None]
_Payload = Mapping[str, Any]


def of(entry: NewLedgerEntry, run: RunState) -> Fields | None:
    fields_of = _FIELDS_BY_KIND.get(entry.kind)
    if fields_of is None:
        return None
    return {
        "agent_name": run.work.agents[str(entry.payload["agent"])].name,
        **fields_of(entry.payload),
    }


def _handoff(payload: _Payload) -> Fields:
    """`handoff` has `from_agent` and `to_agent`. It sums up the attempt, and refers to the
    handoff."""
    handoff = payload["handoff"]
    return {
        "from_agent": handoff["from_agent"],
        "to_agent": handoff["to_agent"],
        "summary": (
            f"attempt {handoff['attempt']}, input fields: {len(handoff['input'])}, "
            f"citations: {len(handoff['evidence_refs'])}"
        ),
        "refs": [handoff["handoff_id"]],
    }


def _invoked(payload: _Payload) -> Fields:
    """`agent_invoked` gives the agent's version and whether it is a model, and refers to its
    tools."""
    return {
        "summary": f"version {payload['version']}, as {'a model' if payload['model'] else 'code'}",
        "refs": payload["tools"],
    }


def _ended(payload: _Payload) -> Fields:
    """`agent_completed` and `agent_failed` give the status, and count the errors."""
    return {
        "summary": f"{payload['status']}, errors: {len(payload.get('errors', ()))}",
        "confidence": payload.get("confidence"),
    }


def _written(payload: _Payload) -> Fields:
    """`workspace_write` gives the kind of entry, and refers to it and to the one that it
    supersedes."""
    entry = payload["entry"]
    return {
        "summary": f"{entry.entry_type}, citations: {len(entry.evidence_refs)}",
        "confidence": entry.confidence,
        "refs": [each for each in (entry.entry_id, entry.supersedes) if each],
    }


def _conflict(payload: _Payload) -> Fields:
    """`conflict_detected` names the agents that disagree, and refers to their entries."""
    conflict = payload["conflict"]
    return {
        "summary": f"{conflict.resolution_status} between {', '.join(conflict.agents_involved)}",
        "refs": conflict.entries,
    }


def _decision(payload: _Payload) -> Fields:
    """`supervisor_decision` gives the final status, and refers to the entries that it selects."""
    decision = payload["decision"]
    return {
        "summary": f"{decision.final_status}, conflicts: {len(decision.conflicts)}",
        "refs": decision.selected_findings,
    }


_FIELDS_BY_KIND: dict[str, Callable[[_Payload], Fields]] = {
    "handoff": _handoff,
    "agent_invoked": _invoked,
    "agent_completed": _ended,
    "agent_failed": _ended,
    "workspace_write": _written,
    "conflict_detected": _conflict,
    "supervisor_decision": _decision,
}
KINDS = tuple(_FIELDS_BY_KIND)
