"""An intent's life in the database: leased, committed, and then finished or put off.

Every claim raises `attempt`, and every write names it: that fences out a process that froze.
`due_at` is the end of the lease while `leased`, and otherwise the time of the next attempt.
`committed_to` names the target from the point of no return until it is known that nothing went out.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import datetime

from casewright_contracts.effects import Action
from casewright_contracts.messages import EffectFinished
from casewright_gateway.effects import once
from casewright_gateway.effects.targets import Finished
from casewright_runtime.database import Database, Transaction

REMOVED = "sha256:"
"""With its digest, this stands in for the action of an erased or retired intent."""

# SKIP LOCKED gives replicas different intents. A process leaves out those that it is still working
# on: after an outage it would otherwise find its own lease expired, and give up on a live attempt.
_CLAIM = """
    UPDATE intents SET attempt = attempt + 1, leased = true, due_at = :until
    WHERE approval_id = ANY(ARRAY(
        SELECT approval_id FROM intents
        WHERE outcome IS NULL AND due_at <= :now AND approval_id <> ALL(:busy)
        ORDER BY due_at LIMIT :limit FOR UPDATE SKIP LOCKED))
    RETURNING approval_id, tenant_id, run_id, action, traceparent, created_at, attempt, committed_to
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
    UPDATE intents SET committed_to = :target, leased = false, due_at = :until, detail = :detail
    WHERE {_STILL_OURS} RETURNING 1
"""

# A delivery is a fact, and so the one thing that an attempt may report after it lost its lease.
_FINISH = f"""
    UPDATE intents SET outcome = :outcome, detail = :detail, leased = false, finished_at = :now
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
    run_id: str
    action: str = field(repr=False)
    traceparent: str | None
    created_at: datetime
    attempt: int
    committed_to: str | None


async def claim(
    database: Database, limit: int, busy: Collection[Intent], now: datetime, until: datetime
) -> list[Intent]:
    ids = [intent.approval_id for intent in busy]
    rows = await database.rows(_CLAIM, limit=limit, busy=ids, now=now, until=until)
    return [Intent(**row._asdict()) for row in rows]


async def renew(database: Database, held: Collection[Intent], until: datetime) -> None:
    ids, attempts = [each.approval_id for each in held], [each.attempt for each in held]
    await database.rows(_RENEW, ids=ids, attempts=attempts, until=until)


async def commit(transaction: Transaction, intent: Intent, target: str, until: datetime) -> bool:
    """Pass the point of no return, unless another attempt has taken over."""
    return bool(await transaction.rows(_COMMIT, **_fence(intent), target=target, until=until))


async def put_off(
    database: Database, intent: Intent, detail: str, until: datetime, in_doubt_at: str | None
) -> None:
    await database.rows(_PUT_OFF, **_fence(intent), detail=detail, until=until, target=in_doubt_at)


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
            now=now,
        ):
            await once.settle(transaction, intent.approval_id, action, end)
            answer = EffectFinished(
                tenant_id=intent.tenant_id,
                run_id=intent.run_id,
                approval_id=intent.approval_id,
                outcome=end.outcome,
                detail=end.detail,
            )
            transaction.send(answer, traceparent)


async def oldest_open_seconds(database: Database) -> float:
    ((seconds,),) = await database.rows(_OLDEST_OPEN)
    return float(seconds or 0)


def _fence(intent: Intent) -> dict[str, object]:
    return {"id": intent.approval_id, "attempt": intent.attempt}
