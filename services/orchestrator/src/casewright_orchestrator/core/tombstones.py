"""What stays of a run once it is erased or retired: enough to know a repeat when it comes."""

from datetime import datetime
from typing import Any

from casewright_contracts.effects import SealedAction
from casewright_contracts.runs import Removal, Status
from casewright_orchestrator.core import duplicate_effects
from casewright_orchestrator.core.state import Phase, RunState
from casewright_orchestrator.core.state_parts import EffectState

WORDS: dict[Removal, str] = {
    "erased": "The run's contents were erased with its case.",
    "retired": "The run's contents were removed at the end of their retention.",
}

# Named one by one, so that a new field of a run is dropped unless someone decides to keep it.
_KEPT: dict[str, Any] = {
    **dict.fromkeys(("run_id", "request", "created_at", "usage"), True),
    **dict.fromkeys(("pack", "pack_version", "case_version"), True),
    "origin": {"requested_by", "roles", "traceparent", "automatic", "reminder"},
    "opening": {"asked_again", "packs_mode"},
    "work": {"planner", "models"},
    "ending": {"put_forward_by"},
}


def unsettled_effect(run: RunState) -> EffectState | None:
    """One that the gateway is carrying out, or whose outcome a person has yet to find."""
    unsettled = (e for e in run.effects if e.status in ("approved", "unknown") and not e.held)
    return next(unsettled, None)


def tombstone(run: RunState, why: Removal, now: datetime) -> RunState:
    """A tombstone keeps a run's ids, who asked, its statuses, times and cost.

    A run that has not stopped is cancelled by it. The run still answers `GET`, with no result and
    with `removed` set to `erased` or `retired`. Acting on it gives 409 `run_erased` or
    `run_retired`. A late or replayed message stores nothing and sends nothing. If an erased case is
    imported again, a letter that it has had is not queued again.
    """
    stopped = run.phase is Phase.STOPPED
    kept = run.model_dump(include=_KEPT)
    kept["work"]["agents"] = {}
    return RunState(
        **kept,
        removed=run.removed if run.removed == "erased" else why,
        phase=Phase.STOPPED,
        status=run.status if stopped else Status.CANCELLED,
        stop_reason=run.stop_reason if stopped else "cancelled",
        stop_detail=WORDS["erased" if run.removed == "erased" else why],
        revision=run.revision + 1,
        updated_at=run.updated_at if stopped else now,
        effects=tuple(map(_without_action, run.effects)),
    )


def _without_action(effect: EffectState) -> EffectState:
    return EffectState(
        type=effect.type,
        approval_id=effect.approval_id,
        action=SealedAction(text=""),
        removed_digest=effect.view().digest,
        status="stale" if effect.status == "pending" or effect.held else effect.status,
        due=None,
        replaces=effect.replaces,
        identity=effect.identity or duplicate_effects.identity(effect.action.open()),
    )
