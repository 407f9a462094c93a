"""A run's effects: each is approved, commanded and ended by itself."""

import json
from collections.abc import Collection, Sequence
from datetime import timedelta
from typing import Any, Literal, get_args

from casewright_contracts.effects import Action, Effect, EffectStatus, SealedAction
from casewright_contracts.messages import (
    ApprovalDecided,
    EffectDelayed,
    EffectFinished,
    ExecuteEffect,
    LetterBounced,
    RecordsChanged,
    ReleaseEffect,
    RequestApproval,
    WithdrawApproval,
)
from casewright_contracts.observations import ONCE_KEY, Basis, changed_since, fingerprints
from casewright_contracts.observed import Observed
from casewright_contracts.runs import Result, Status
from casewright_contracts.standing_approvals import StandingApproval
from casewright_contracts.values import canonical
from casewright_orchestrator.core import (
    duplicate_effects,
    letters,
    manual_settlements,
    rollout_policy,
)
from casewright_orchestrator.core.events import Settled
from casewright_orchestrator.core.state import Phase
from casewright_orchestrator.core.state_parts import EffectState
from casewright_orchestrator.core.turn import Ignored, NotNow, Turn

ASK_AGAIN_SECONDS = 10
EXPIRY_QUESTIONS_MAX = 5

Withdrawal = Literal["cancelled", "evidence_changed", "expired"]

_SETTLED = Ignored("effect_settled")

# The most urgent first: with several effects, it gives the run's stop reason.
_BAD_ENDS: dict[EffectStatus, str] = {
    "unknown": "It may or may not have arrived. Find out, then resume with the outcome.",
    "failed": "It was not delivered. Mend the cause, then investigate again.",
    "stale": "The evidence changed, so nothing was sent. Investigate again.",
    "expired": "Nobody decided in time, so nothing was sent. Investigate again.",
    "rejected": "A reviewer rejected it, so nothing was sent.",
}


def put_forward(turn: Turn, wanted: Sequence[Effect], result: Result, seen: Observed) -> None:
    """Those that repeat an earlier run's go to `repeats`. If all do, the run is not ended here."""
    run, basis = turn.run, _basis(seen)
    standing = rollout_policy.standing_for(turn, wanted)
    for number, effect in enumerate(wanted, start=1):
        if repeat := duplicate_effects.repeated_by(turn, effect, basis):
            run.ending.repeats = (*run.ending.repeats, repeat)
            turn.record("not_repeated", **repeat.model_dump(exclude={"detail", "replaces"}))
            continue
        outgoing, upload_until = letters.finish(turn, effect)
        edited_by = None
        if kept := duplicate_effects.edit_to_keep(turn, effect):
            outgoing, edited_by = letters.as_edited(turn, outgoing, *kept), kept[1].edited_by
            turn.record("edit_kept", approval_id=kept[1].approval_id, by=edited_by)
        state = _sealed(turn, outgoing, number, result, basis).model_copy(
            update={
                "upload_until": upload_until,
                "identity": duplicate_effects.identity(effect),
                "edited_by": edited_by,
            }
        )
        run.effects = (*run.effects, state)
        _ask_approval(turn, state, None if edited_by else standing)
    if run.effects:
        _sum_up(turn)


def any_is_new(turn: Turn, wanted: Sequence[Effect], seen: Observed) -> bool:
    basis = _basis(seen)
    return not all(duplicate_effects.repeated_by(turn, effect, basis) for effect in wanted)


def put_write_forward(
    turn: Turn, write: Effect, slot: str, grounds: Result, seen: Observed
) -> None:
    """No standing approval covers it. `grounds` stands in for the result that is still to come."""
    state = _sealed(turn, write, len(turn.run.effects) + 1, grounds, _basis(seen))
    state = state.model_copy(update={"slot": slot, "identity": duplicate_effects.identity(write)})
    turn.run.effects = (*turn.run.effects, state)
    _ask_approval(turn, state, grounds=grounds)


def _basis(seen: Observed) -> list[Basis]:
    # Sorted, so that the digest does not depend on which tool answered first.
    return sorted({item for each in seen.all for item in each.basis}, key=canonical)


def _sealed(
    turn: Turn, effect: Effect, number: int, result: Result, basis: Sequence[Basis]
) -> EffectState:
    run = turn.run
    expires_at = turn.world.now + timedelta(seconds=turn.world.approval_seconds)
    action = Action(
        **effect.model_dump(exclude={"then"}),
        tenant_id=run.request.tenant_id,
        case_id=run.request.case_id,
        evidence=result.evidence,
        basis=tuple(basis),
    )
    return EffectState(
        type=effect.type,
        approval_id=f"apr_{run.run_id.removeprefix('run_')}_{number}",
        action=SealedAction.of(action),
        due=expires_at,
        expires_at=expires_at,
        then=effect.then,
    )


def replace(turn: Turn, old: EffectState, action: Action, by: str) -> None:
    """A decision on the old action that is already on its way finds nothing to apply to."""
    new = old.model_copy(
        update={
            "approval_id": _next_id(old),
            "action": SealedAction.of(action),
            "replaces": old.approval_id,
            "edits": old.edits + 1,
            "edited_by": by,
        }
    )
    turn.run.effects = tuple(new if each == old else each for each in turn.run.effects)
    turn.record("edited", approval_id=old.approval_id, becomes=new.approval_id, by=by)
    turn.send(WithdrawApproval(**_ids(turn, old), reason="edited"))
    _ask_approval(turn, new)


def _recall(turn: Turn, old: EffectState, standing: str) -> None:
    """Its standing approval holds no longer, so the same action waits for a person."""
    new = old.model_copy(
        update={"approval_id": _next_id(old), "edits": old.edits + 1, "recalled": True}
    )
    turn.run.effects = tuple(new if each == old else each for each in turn.run.effects)
    turn.record(
        "standing_recalled", approval_id=old.approval_id, becomes=new.approval_id, standing=standing
    )
    turn.send(WithdrawApproval(**_ids(turn, old), reason="cancelled"))
    _ask_approval(turn, new)


def _next_id(old: EffectState) -> str:
    return f"{old.approval_id.partition('-')[0]}-{old.edits + 1:02}"


def _ask_approval(
    turn: Turn,
    effect: EffectState,
    standing: StandingApproval | None = None,
    grounds: Result | None = None,
) -> None:
    run, expires_at = turn.run, effect.expires_at or effect.due
    result = grounds or run.result
    assert result and expires_at
    turn.record(
        "approval_requested",
        approval_id=effect.approval_id,
        type=effect.type,
        digest=effect.action.digest,
        action=effect.action.text,
        expires_at=expires_at,
    )
    turn.send(
        RequestApproval(
            **_ids(turn, effect),
            case_id=run.request.case_id,
            action=effect.action,
            result=result,
            requested_by=run.ending.put_forward_by or run.origin.requested_by,
            expires_at=expires_at,
            replaces=effect.replaces,
            edited_by=effect.edited_by,
            upload_until=effect.upload_until,
            standing=standing,
        )
    )


def decided(turn: Turn, event: ApprovalDecided) -> Ignored | None:
    if (effect := _find(turn, event.approval_id, "pending")) is None:
        return _SETTLED
    # Consent covers exactly the bytes that the reviewer saw.
    if event.outcome != "expired" and event.digest != effect.action.digest:
        return Ignored("another_action")
    if event.outcome == "approved" and not event.proof:
        return Ignored("no_proof")
    if event.standing:
        in_force = rollout_policy.standing_in_force(turn)
        if in_force is None or in_force.id != event.standing:
            _recall(turn, effect, event.standing)
            return None
        effect = _change(turn, effect, standing=event.standing)
    turn.record(
        "approval_decided", **event.model_dump(exclude={"type", "tenant_id", "run_id", "proof"})
    )
    if event.outcome == "approved":
        _command(turn, _change(turn, effect, status="approved", proof=event.proof, attempt=0))
        _sum_up(turn)
    else:
        _end(turn, effect, event.outcome, event.reason)
    return None


def delayed(turn: Turn, event: EffectDelayed) -> Ignored | None:
    if (effect := _find(turn, event.approval_id, "approved")) is None:
        return _SETTLED
    if event.detail == effect.detail:
        return Ignored("known_already")
    turn.record("effect_delayed", approval_id=effect.approval_id, detail=event.detail)
    _change(turn, effect, detail=event.detail)
    return None


def bounced(turn: Turn, event: LetterBounced) -> Ignored | None:
    if (effect := _find(turn, event.approval_id, "approved", "delivered", "unknown")) is None:
        return _SETTLED
    turn.record("bounced", approval_id=effect.approval_id, detail=event.detail)
    turn.run.ending.settlement = None
    _end(turn, _change(turn, effect, bounced=True), "failed", event.detail)
    return None


def finished(turn: Turn, event: EffectFinished) -> Ignored | None:
    if any(each.bounced and each.approval_id == event.approval_id for each in turn.run.effects):
        return _SETTLED
    if event.reconciled_by:
        return _sent_before_restore(turn, event)
    # A gateway that was frozen may learn late that the effect did arrive.
    late: tuple[EffectStatus, ...] = ("unknown", "failed") if event.outcome == "delivered" else ()
    if (effect := _find(turn, event.approval_id, "approved", *late)) is None:
        return _SETTLED
    _end(turn, effect, event.outcome, event.detail)
    return None


def _sent_before_restore(turn: Turn, event: EffectFinished) -> Ignored | None:
    """Whatever this copy of the run has made of it since, it has happened."""
    others = (status for status in get_args(EffectStatus) if status != "delivered")
    if (effect := _find(turn, event.approval_id, *others)) is None:
        return _SETTLED
    turn.record("reconciled", approval_id=effect.approval_id, by=event.reconciled_by)
    if effect.status == "pending":
        turn.send(WithdrawApproval(**_ids(turn, effect), reason="cancelled"))
    _end(turn, _change(turn, effect, held=False), "delivered", event.detail)
    return None


def settled(turn: Turn, event: Settled) -> None:
    unknown = [
        effect
        for effect in turn.run.effects
        if effect.status == "unknown" and event.approval_id in (None, effect.approval_id)
    ]
    if not unknown:
        raise NotNow("nothing_to_settle", "This run has no such effect with an unknown outcome.")
    if len(unknown) > 1:
        raise NotNow("which_effect", "Several effects are unknown. Name one by `approval_id`.")
    turn.record("settled", approval_id=unknown[0].approval_id, outcome=event.outcome, by=event.by)
    if event.outcome == "delivered":
        manual_settlements.found_delivered(turn, unknown[0])
    elif unknown[0].action.open().once is not None:
        turn.send(ReleaseEffect(**_ids(turn, unknown[0])))
    _end(turn, unknown[0], event.outcome, f"Settled by {event.by}.")


def withdraw_pending(turn: Turn, reason: Withdrawal) -> None:
    for effect in turn.run.effects:
        if effect.status == "pending" or effect.held:
            turn.send(WithdrawApproval(**_ids(turn, effect), reason=reason))
            turn.record("approval_withdrawn", approval_id=effect.approval_id, reason=reason)
            _change(turn, effect, status="stale", due=None, held=False)


def evidence_changed(turn: Turn) -> None:
    """An effect that is already commanded is left to the gateway, which checks the evidence too."""
    withdraw_pending(turn, "evidence_changed")
    _sum_up(turn)


def records_changed(turn: Turn, event: RecordsChanged) -> Ignored | None:
    waiting = [each for each in turn.run.effects if each.status == "pending" or each.held]
    changed: dict[str, str] = {}
    for effect in waiting:
        changed |= changed_since(fingerprints(effect.action.open().basis), event.fingerprints)
    if not changed or event.by_run == turn.run.run_id:
        return Ignored("not_affected")
    turn.record("records_changed", fingerprints=changed)
    for effect in waiting:
        if detail := _overtaken_by(effect, changed):
            _change(turn, effect, detail=detail)
    evidence_changed(turn)
    return None


def _overtaken_by(effect: EffectState, changed: Collection[str]) -> str | None:
    for basis in effect.action.open().basis:
        if basis.kind == ONCE_KEY and basis.address in changed:
            other = json.loads(basis.value)[0].replace("_", " ")
            return (
                f"Another action, “{other}”, was carried out while this one waited, and this one"
                " did not allow for it. If it is still wanted, propose it again."
            )
    return None


def any_commanded(turn: Turn) -> bool:
    if turn.run.writes_in_mid_run:
        # Those that have ended leave the rest of the run to be cancelled.
        return any(effect.status == "approved" and not effect.held for effect in turn.run.effects)
    return any(
        (effect.proof and effect.status != "stale" and not effect.held)
        or effect.status == "delivered"
        for effect in turn.run.effects
    )


def cancel_the_rest(turn: Turn, by: str) -> Ignored | None:
    """Only the gateway knows what has passed its point of no return, so the run waits for it.

    `cancelled_by` is stored where the gateway reads it. The repeated commands ask for its answer.
    """
    if all(effect.status not in ("pending", "approved") for effect in turn.run.effects):
        raise NotNow("effect_commanded", "Its approved effects have already ended.")
    if turn.run.ending.cancelled_by:
        return Ignored("already_cancelled")
    turn.run.ending.cancelled_by = by
    turn.record("cancel_requested", by=by)
    withdraw_pending(turn, "cancelled")
    for effect in turn.run.effects:
        if effect.status == "approved":
            _command(turn, effect)
    _sum_up(turn)
    return None


def handle_overdue(turn: Turn) -> None:
    for effect in [each for each in turn.run.effects if each.due and each.due <= turn.world.now]:
        if effect.status == "approved":
            _command(turn, effect)
        elif effect.attempt < EXPIRY_QUESTIONS_MAX:
            # A decision made just in time may still be on its way, so ask before giving up.
            turn.send(WithdrawApproval(**_ids(turn, effect), reason="expired"))
            _ask_again_later(turn, effect)
        else:
            _end(turn, effect, "expired", "The approval service did not answer.")


def _command(turn: Turn, effect: EffectState) -> None:
    """Repeated until the gateway answers: only it can know whether the effect has happened."""
    first_time = effect.held or effect.attempt == 0
    if (turn.halt or effect.type in turn.revoked("tool")) and not turn.run.ending.cancelled_by:
        if first_time and not effect.held:
            turn.record("effect_held", approval_id=effect.approval_id, fault_class="boundary")
            effect = _change(turn, effect, held=True, detail="A revocation holds it back.")
    else:
        proof = effect.proof or ""
        turn.send(ExecuteEffect(**_ids(turn, effect), action=effect.action, proof=proof))
        if first_time:
            digest = effect.action.digest
            turn.record("effect_commanded", approval_id=effect.approval_id, digest=digest)
            effect = _change(turn, effect, held=False, detail=None)
    _ask_again_later(turn, effect)


def _ask_again_later(turn: Turn, effect: EffectState) -> None:
    attempt = effect.attempt + 1
    _change(turn, effect, attempt=attempt, due=turn.back_off(ASK_AGAIN_SECONDS, attempt))


def _end(turn: Turn, effect: EffectState, status: EffectStatus, detail: str | None) -> None:
    turn.record("effect_ended", approval_id=effect.approval_id, status=status, detail=detail)
    _change(turn, effect, status=status, detail=detail, due=None)
    _sum_up(turn)


def _sum_up(turn: Turn) -> None:
    """A concluded run's status follows from its effects. In mid-run, `writes.follow` sets it."""
    if turn.run.writes_in_mid_run:
        return
    statuses = {effect.status for effect in turn.run.effects}
    if "pending" in statuses:
        turn.enter(Phase.ACTING, Status.WAITING_APPROVAL, "awaiting_approval")
    elif "approved" in statuses:
        turn.enter(Phase.ACTING, Status.RUNNING)
    elif turn.run.ending.cancelled_by and "stale" in statuses and "unknown" not in statuses:
        done = ", ".join(each.type for each in turn.run.effects if each.status == "delivered")
        too_late = f" It came too late for {done}." if done else ""
        detail = f"Cancelled by {turn.run.ending.cancelled_by}.{too_late}"
        turn.enter(Phase.STOPPED, Status.CANCELLED, "cancelled", detail)
    elif bad := next((status for status in _BAD_ENDS if status in statuses), None):
        turn.enter(Phase.STOPPED, Status.ESCALATED, f"effect_{bad}", _bad_end(turn, bad))
    else:
        turn.enter(
            Phase.STOPPED, turn.run.ending.concluded_as or Status.SUCCEEDED, "effects_delivered"
        )


def _bad_end(turn: Turn, status: EffectStatus) -> str:
    effects = turn.run.effects
    done = ", ".join(each.type for each in effects if each.status == "delivered")
    if not done:
        return _BAD_ENDS[status]
    others = ", ".join(each.type for each in effects if each.status == status)
    why = _BAD_ENDS[status].replace("nothing was sent", "it was not sent")
    return f"{done} was delivered. As for {others}: {why}"


def _find(turn: Turn, approval_id: str, *statuses: EffectStatus) -> EffectState | None:
    for effect in turn.run.effects:
        if effect.approval_id == approval_id and effect.status in statuses:
            return effect
    return None


def _change(turn: Turn, effect: EffectState, **changes: object) -> EffectState:
    changed = effect.model_copy(update=changes)
    turn.run.effects = tuple(
        changed if each.approval_id == effect.approval_id else each for each in turn.run.effects
    )
    return changed


def _ids(turn: Turn, effect: EffectState) -> dict[str, Any]:
    return {
        "tenant_id": turn.run.request.tenant_id,
        "run_id": turn.run.run_id,
        "approval_id": effect.approval_id,
    }
