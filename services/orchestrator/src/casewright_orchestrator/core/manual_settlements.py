"""Tells the gateway what people have settled, so that no later run offers it again."""

from collections.abc import Sequence
from typing import Literal

from casewright_contracts.effects import Effect
from casewright_contracts.messages import SettleEffect
from casewright_contracts.rules import CannotAct
from casewright_orchestrator.core.state_parts import EffectState
from casewright_orchestrator.core.teams.combined_reads import CombinedReads
from casewright_orchestrator.core.turn import Turn


def found_delivered(turn: Turn, effect: EffectState) -> None:
    _tell(turn, effect.approval_id, effect.action.open(), "delivered")


def dealt_with(turn: Turn) -> None:
    """Whatever the run has left undone, the person may have done in their own system."""
    for effect in turn.run.effects:
        if effect.status != "delivered":
            _tell(turn, effect.approval_id, effect.action.open(), "by_hand")
    for drafted in _only_drafted(turn):
        _tell(turn, turn.run.run_id, drafted, "by_hand")


def _only_drafted(turn: Turn) -> Sequence[Effect]:
    run, rules = turn.run, turn.world.packs.get(turn.run.pack or "")
    if run.effects or run.ending.repeats or run.unplanned or not (rules and run.result):
        return ()
    try:
        return rules.effects(
            rules.result.model_validate(run.result.model_dump()), CombinedReads(run)
        )
    except CannotAct:
        return ()


def _tell(
    turn: Turn, approval_id: str, effect: Effect, outcome: Literal["delivered", "by_hand"]
) -> None:
    if effect.once is None:
        return
    request = turn.run.request
    turn.send(
        SettleEffect(
            tenant_id=request.tenant_id,
            run_id=turn.run.run_id,
            approval_id=approval_id,
            case_id=request.case_id,
            effect=Effect(**effect.model_dump(include={"type", "channel", "arguments", "once"})),
            outcome=outcome,
        )
    )
