"""An intent's life in the database: leased, committed, and then finished or put off.

Every claim raises `attempt`, and every write names it: that fences out a process that froze.
`due_at` is the end of the lease while `leased`, and otherwise the time of the next attempt.
`committed_to` names the target from the point of no return until it is known that nothing went out.
`waits_for` is set while the cause of a delay is not the effect's own: see `Later`.
"""

import json
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from casewright_contracts.effects import Action
from casewright_contracts.messages import EffectDelayed, EffectFinished
from casewright_gateway.effects import once
from casewright_gateway.effects.holds import HOLD, Hold
from casewright_gateway.effects.targets import Finished, Later, Unsure
from casewright_runtime.database import Database, Rows, Transaction

REMOVED = "sha256:"
"""With its digest, this stands in for the action of an erased or retired intent."""

IS_FREE = f"""(
    intents.leased OR intents.waits_for IS NULL OR intents.waits_for IS DISTINCT FROM {HOLD})"""
"""A held intent is claimed once, to tell its run why, and then not until its hold changes."""

# Each tenant and type of effect has a queue, and room of its own, so a target that hangs holds up
# no other. The recursion steps through the index from queue to queue, whatever their lengths.
# SKIP LOCKED gives replicas different intents. A process leaves out those that it is still working
# on: after an outage it would otherwise find its own lease expired, and give up on a live attempt.
_CLAIM = f"""
    WITH RECURSIVE queues AS (
        (SELECT tenant_id, type FROM intents WHERE outcome IS NULL ORDER BY 1, 2 LIMIT 1)
        UNION ALL
        SELECT later.* FROM queues q, LATERAL (
            SELECT tenant_id, type FROM intents
            WHERE outcome IS NULL AND (tenant_id, type) > (q.tenant_id, q.type)
            ORDER BY 1, 2 LIMIT 1) later
    )
    UPDATE intents SET attempt = attempt + 1, leased = true, due_at = :until,
        retry_from = CASE WHEN waits_for IS NULL THEN coalesce(retry_from, created_at) ELSE :now END
    WHERE approval_id = ANY(ARRAY(
        SELECT due.approval_id FROM queues q, LATERAL (
            SELECT approval_id FROM intents
            WHERE (tenant_id, type) = (q.tenant_id, q.type) AND outcome IS NULL AND due_at <= :now
                AND approval_id <> ALL(:busy) AND {IS_FREE}
            ORDER BY due_at
            LIMIT :at_once - cardinality(
                array_positions(CAST(:busy_queues AS text[]), q.tenant_id || ' ' || q.type))
            FOR UPDATE SKIP LOCKED) due))
    RETURNING approval_id, tenant_id, type, run_id, action, traceparent, created_at, retry_from,
        attempt, committed_to, detail, {HOLD} AS hold
"""

# `leased` keeps a renewal that comes late from overwriting the time of the next attempt.
_RENEW = """
    UPDATE intents SET due_at = :until
    WHERE approval_id = ANY(:ids) AND leased AND outcome IS NULL AND (approval_id, attempt) IN (
        SELECT * FROM unnest(CAST(:ids AS text[]), CAST(:attempts AS integer[])))
    RETURNING 1
"""

_STILL_OURS = "approval_id = :id AND attempt = :attempt AND outcome IS NULL"

_COMMIT = f"""
    UPDATE intents SET committed_to = :target, due_at = :until WHERE {_STILL_OURS} RETURNING 1
"""

_PUT_OFF = f"""
    UPDATE intents SET committed_to = :target, leased = false, due_at = :until, detail = :detail,
        waits_for = :waits_for
    WHERE {_STILL_OURS} RETURNING 1
"""

_HOLD_ON = f"SELECT {HOLD} FROM intents WHERE approval_id = :id"

_RETRY_SETUP = """
    UPDATE intents SET due_at = :now WHERE approval_id = ANY(ARRAY(
        SELECT approval_id FROM intents WHERE outcome IS NULL AND waits_for = 'setup' AND NOT leased
        FOR UPDATE SKIP LOCKED))
    RETURNING 1
"""

_SETUP_FAULTS = """
    SELECT detail, count(*) AS effects FROM intents WHERE outcome IS NULL AND waits_for = 'setup'
    GROUP BY detail ORDER BY detail
"""

# A delivery is a fact, and so the one thing that an attempt may report after it lost its lease.
_FINISH = f"""
    UPDATE intents SET outcome = :outcome, detail = :detail, output = :output, leased = false,
        finished_at = :now
    WHERE ({_STILL_OURS})
        OR (approval_id = :id AND :delivered AND outcome IS DISTINCT FROM 'delivered')
    RETURNING 1
"""

_OLDEST_OPEN = """
    SELECT extract(epoch FROM now() - min(created_at)) FROM intents WHERE outcome IS NULL
"""


@dataclass(frozen=True)
class Intent:
    """One attempt's claim on an intent."""

    approval_id: str
    tenant_id: str
    type: str
    run_id: str
    action: str = field(repr=False)
    traceparent: str | None
    created_at: datetime
    retry_from: datetime
    attempt: int
    committed_to: str | None
    detail: str | None
    hold: Hold | None


async def claim(
    database: Database, at_once: int, busy: Collection[Intent], now: datetime, until: datetime
) -> list[Intent]:
    """As many as bring each queue's share of `busy` up to `at_once`."""
    rows = await database.rows(
        _CLAIM,
        at_once=at_once,
        busy=[intent.approval_id for intent in busy],
        busy_queues=[f"{intent.tenant_id} {intent.type}" for intent in busy],
        now=now,
        until=until,
    )
    return [Intent(**row._asdict()) for row in rows]


async def renew(database: Database, held: Collection[Intent], until: datetime) -> None:
    ids, attempts = [each.approval_id for each in held], [each.attempt for each in held]
    await database.rows(_RENEW, ids=ids, attempts=attempts, until=until)


async def commit(transaction: Transaction, intent: Intent, target: str, until: datetime) -> bool:
    """Pass the point of no return, unless another attempt has taken over."""
    return bool(await transaction.rows(_COMMIT, **_fence(intent), target=target, until=until))


async def hold_on(transaction: Transaction, intent: Intent) -> Hold | None:
    """Just before its point of no return, the gateway checks whether an effect is held back.

    - An emergency stop, or a revocation of its tenant or type: it waits until that is lifted, and
      its retry period then starts again.
    - A restore: it waits until someone has run `casewright reconcile`.
    - A cancel: it is `stale`, or `unknown` if an earlier request may still arrive. A cancel that
      comes too late still prevents another attempt.

    If the target turns an attempt away, the effect can be stopped again.
    """
    hold: Hold | None = (await transaction.rows(_HOLD_ON, id=intent.approval_id))[0][0]
    return hold


async def put_off(
    database: Database,
    intent: Intent,
    why: Later | Unsure,
    until: datetime,
    in_doubt_at: str | None,
    traceparent: str,
) -> None:
    async with database.transaction() as transaction:
        changed = await transaction.rows(
            _PUT_OFF,
            **_fence(intent),
            detail=why.detail,
            waits_for=why.waits_for if isinstance(why, Later) else None,
            until=until,
            target=in_doubt_at,
        )
        if changed and why.detail != intent.detail:
            news = EffectDelayed(
                tenant_id=intent.tenant_id,
                run_id=intent.run_id,
                approval_id=intent.approval_id,
                detail=why.detail,
            )
            transaction.send(news, traceparent)


async def finish(
    database: Database,
    intent: Intent,
    action: Action,
    end: Finished,
    traceparent: str,
    now: datetime,
) -> None:
    async with database.transaction() as transaction:
        if await transaction.rows(
            _FINISH,
            **_fence(intent),
            outcome=end.outcome,
            delivered=end.outcome == "delivered",
            detail=end.detail,
            output=end.output,
            now=now,
        ):
            await once.settle(transaction, intent.approval_id, action, end)
            if end.outcome in ("delivered", "unknown"):
                await once.announce(
                    transaction, intent.tenant_id, action.case_id, intent.run_id, action
                )
            answer = EffectFinished(
                tenant_id=intent.tenant_id,
                run_id=intent.run_id,
                approval_id=intent.approval_id,
                outcome=end.outcome,
                detail=end.detail,
                output=json.loads(end.output) if end.output else None,
            )
            transaction.send(answer, traceparent)


async def retry_setup_faults(database: Database, now: datetime) -> None:
    await database.rows(_RETRY_SETUP, now=now)


async def setup_faults(database: Database) -> Rows:
    """Each `detail`, with the number of `effects` that wait for it to be mended."""
    return await database.rows(_SETUP_FAULTS)


async def oldest_open_seconds(database: Database) -> float:
    ((seconds,),) = await database.rows(_OLDEST_OPEN)
    return float(seconds or 0)


def _fence(intent: Intent) -> dict[str, object]:
    return {"id": intent.approval_id, "attempt": intent.attempt}
