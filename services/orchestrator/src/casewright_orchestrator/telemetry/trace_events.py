"""A team's ledger entries as trace events: ids, names and counts, and nothing an agent wrote."""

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
    return {
        "summary": f"version {payload['version']}, as {'a model' if payload['model'] else 'code'}",
        "refs": payload["tools"],
    }


def _ended(payload: _Payload) -> Fields:
    return {
        "summary": f"{payload['status']}, errors: {len(payload.get('errors', ()))}",
        "confidence": payload.get("confidence"),
    }


def _written(payload: _Payload) -> Fields:
    entry = payload["entry"]
    return {
        "summary": f"{entry.entry_type}, citations: {len(entry.evidence_refs)}",
        "confidence": entry.confidence,
        "refs": [each for each in (entry.entry_id, entry.supersedes) if each],
    }


def _conflict(payload: _Payload) -> Fields:
    conflict = payload["conflict"]
    return {
        "summary": f"{conflict.resolution_status} between {', '.join(conflict.agents_involved)}",
        "refs": conflict.entries,
    }


def _decision(payload: _Payload) -> Fields:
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
