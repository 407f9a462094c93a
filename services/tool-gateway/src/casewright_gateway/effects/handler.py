"""Takes commands to execute effects: checks each, and records its intent. It causes no effect."""

import json
from collections.abc import Callable, Mapping, Sequence

from pydantic import ValidationError

from casewright_contracts.effects import UNDER_WAY, Action, proof_subject
from casewright_contracts.errors import describe
from casewright_contracts.messages import EffectDelayed, EffectFinished, ExecuteEffect
from casewright_gateway.effects import once, restore_gap
from casewright_gateway.effects.evidence import STALE, recheck
from casewright_gateway.effects.holds import CANCELLED, IS_CANCELLED
from casewright_gateway.effects.intents import REMOVED
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction
from casewright_runtime.failures import Unhandleable
from casewright_runtime.signing import KeyRing
from casewright_runtime.wire import Received

# The first command for an approval stands. In id order, so that two replicas cannot deadlock.
# One that a restore leaves in doubt is never stale at once: that would say that nothing was sent.
_RECORD = f"""
    INSERT INTO intents (
        approval_id, tenant_id, type, run_id, action, traceparent,
        created_at, due_at, committed_to, outcome, detail, finished_at)
    SELECT approval_id, tenant_id, type, run_id, action, traceparent, :now, :now, doubt,
        CASE WHEN stale AND doubt IS NULL THEN 'stale' END,
        CASE WHEN stale AND doubt IS NULL THEN :stale_detail END,
        CASE WHEN stale AND doubt IS NULL THEN CAST(:now AS timestamptz) END
    FROM unnest(
        CAST(:ids AS text[]), CAST(:tenants AS text[]), CAST(:types AS text[]),
        CAST(:runs AS text[]), CAST(:actions AS text[]), CAST(:traceparents AS text[]),
        CAST(:stale AS boolean[])
    ) AS command (approval_id, tenant_id, type, run_id, action, traceparent, stale),
    LATERAL ({restore_gap.DOUBT}) restored
    ORDER BY approval_id
    ON CONFLICT DO NOTHING
"""

# The orchestrator repeats its command after a cancel. The row's lock decides between this and an
# attempt's point of no return, so the answer need not wait for a target that hangs.
_LOCK_CANCELLED = f"""
    SELECT approval_id, committed_to FROM intents
    WHERE approval_id = ANY(:ids) AND outcome IS NULL AND {IS_CANCELLED}
    ORDER BY approval_id FOR UPDATE
"""

_CANCEL = """
    UPDATE intents SET outcome = :outcome, detail = :detail, leased = false, finished_at = :now
    WHERE approval_id = :id
"""

_ASK_AT_ONCE = "UPDATE intents SET due_at = :now WHERE approval_id = :id AND NOT leased"

# No lock: an attempt that finishes meanwhile sends the answer itself.
_RECORDED = f"""
    SELECT approval_id, action, outcome, detail, output,
        committed_to NOT IN {restore_gap.DOUBTS} AND {IS_CANCELLED} AS too_late
    FROM intents WHERE approval_id = ANY(:ids)
"""

_Commands = Sequence[Received[ExecuteEffect]]


class Effects:
    def __init__(self, database: Database, proof_key: KeyRing, wake: Callable[[], None]) -> None:
        self._database = database
        self._proof_key = proof_key
        self._wake = wake

    async def accept(self, batch: _Commands) -> None:
        actions = {received.id: self._approved_action(received.message) for received in batch}
        async with self._database.transaction() as transaction:
            unseen = await transaction.unseen(batch)
            if unseen := await restore_gap.without_forgotten(transaction, unseen):
                await _record(transaction, unseen, [actions[received.id] for received in unseen])
                by_id = {each.message.approval_id: actions[each.id] for each in unseen}
                await _end_cancelled(transaction, by_id)
                await _answer(transaction, unseen)
        self._wake()

    def _approved_action(self, command: ExecuteEffect) -> Action:
        subject = proof_subject(command.tenant_id, command.approval_id, command.action.digest)
        if not self._proof_key.verifies(subject, command.proof):
            raise Unhandleable(
                "bad_proof",
                "The proof does not cover this action, so nothing was done. If a person approved "
                "it, give the approval service and the gateway the same CASEWRIGHT_KEY_PROOF.",
            )
        try:
            action = command.action.open()
        except ValidationError as error:
            raise Unhandleable("invalid_action", describe(error)) from None
        if action.tenant_id != command.tenant_id:
            raise Unhandleable("bad_proof", "The action is another tenant's, so nothing was done.")
        return action


async def _record(transaction: Transaction, batch: _Commands, actions: Sequence[Action]) -> None:
    # An intent whose records are being changed is recorded too: the point of no return waits for
    # the lock and checks again, and it can wait without holding up the consumer.
    freshness = await recheck(transaction, actions)
    commands = [received.message for received in batch]
    await transaction.execute(
        _RECORD,
        ids=[command.approval_id for command in commands],
        tenants=[command.tenant_id for command in commands],
        types=[action.type for action in actions],
        runs=[command.run_id for command in commands],
        actions=[command.action.text for command in commands],
        traceparents=[received.traceparent for received in batch],
        stale=[each == "stale" for each in freshness],
        stale_detail=STALE.detail,
        now=now(),
    )


async def _end_cancelled(transaction: Transaction, actions: Mapping[str, Action]) -> None:
    for approval_id, committed_to in await transaction.rows(_LOCK_CANCELLED, ids=list(actions)):
        if committed_to:
            await transaction.execute(_ASK_AT_ONCE, id=approval_id, now=now())
        else:
            end = {"outcome": CANCELLED.outcome, "detail": CANCELLED.detail}
            await transaction.execute(_CANCEL, id=approval_id, now=now(), **end)
            await once.settle(transaction, approval_id, actions[approval_id], CANCELLED)


async def _answer(transaction: Transaction, batch: _Commands) -> None:
    rows = await transaction.rows(_RECORDED, ids=[each.message.approval_id for each in batch])
    intents = {row.approval_id: row for row in rows}
    for received in batch:
        command = received.message
        intent = intents[command.approval_id]
        if intent.action not in (command.action.text, REMOVED + command.action.digest):
            reason = "This approval's id was used for another action, so nothing was done."
            raise Unhandleable("approval_reused", reason)
        ids = command.model_dump(include={"tenant_id", "run_id", "approval_id"})
        if intent.outcome:
            output = json.loads(intent.output) if intent.output else None
            answer = EffectFinished(
                **ids, outcome=intent.outcome, detail=intent.detail, output=output
            )
            transaction.send(answer, received.traceparent)
        elif detail := UNDER_WAY if intent.too_late else intent.detail:
            transaction.send(EffectDelayed(**ids, detail=detail), received.traceparent)
