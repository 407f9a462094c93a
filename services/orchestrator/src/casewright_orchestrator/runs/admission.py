"""Gives runs their places. Each lane has its own, so a wait for models holds up no workflow."""

from casewright_orchestrator.storage.store import LOCKED
from casewright_runtime.bus import BATCH_MAX
from casewright_runtime.database import Database, Rows, Transaction

# Replicas take turns to admit, or each would fill the same free places.
_TURN = "hashtext('casewright admission')"
_TAKE_TURN = f"SELECT pg_advisory_xact_lock({_TURN})"
_TRY_TURN = f"SELECT pg_try_advisory_xact_lock({_TURN})"

_QUEUED_LANES = "SELECT max(lane), min(lane) FROM runs WHERE phase = 'queued'"
_QUEUED = "phase = 'queued' AND lane = :lane"

# Shadows have a bound of their own, and take no live run's place.
_PLACES = f"""
    SELECT count(*) AS taken, (
        SELECT true FROM runs WHERE {_QUEUED} AND wake_at IS NULL ORDER BY tenant_id LIMIT 1) wanted
    FROM runs WHERE phase = 'working' AND lane = :lane AND trial IS DISTINCT FROM 'shadow'
"""

# The tenant with the fewest runs at work goes first, so that one tenant's flood starves no other.
# The recursion steps through the index from tenant to tenant, whatever the length of the queue.
_LOCK_QUEUED = f"""
    WITH RECURSIVE tenants AS (
        SELECT min(tenant_id) AS tenant_id FROM runs WHERE {_QUEUED}
        UNION ALL
        SELECT (SELECT min(tenant_id) FROM runs WHERE {_QUEUED} AND tenant_id > t.tenant_id)
        FROM tenants t WHERE t.tenant_id IS NOT NULL
    ), chosen AS (
        SELECT run_id FROM tenants t, LATERAL (
            SELECT count(*) AS working FROM runs WHERE phase = 'working' AND tenant_id = t.tenant_id
        ) busy, LATERAL (
            SELECT run_id, row_number() OVER (ORDER BY run_id) AS place FROM runs
            WHERE {_QUEUED} AND tenant_id = t.tenant_id AND wake_at IS NULL
            ORDER BY run_id LIMIT :limit
        ) oldest
        ORDER BY working + place, run_id LIMIT :limit
    )
    {LOCKED} WHERE run_id = ANY(ARRAY(SELECT run_id FROM chosen)) FOR UPDATE SKIP LOCKED
"""


async def lanes_with_a_queue(database: Database) -> list[str]:
    (lanes,) = await database.rows(_QUEUED_LANES)
    return [lane for lane in dict.fromkeys(lanes) if lane]


async def lock_next(transaction: Transaction, lane: str, places: int) -> Rows:
    """The queued runs that there is room for."""
    await transaction.execute(_TAKE_TURN)
    (now,) = await transaction.rows(_PLACES, lane=lane)
    room = min(BATCH_MAX, places - now.taken)
    return await transaction.rows(_LOCK_QUEUED, lane=lane, limit=room) if room > 0 else []


async def has_room(transaction: Transaction, lane: str, places: int, runs: int) -> bool:
    """For all these new runs, with none queued before them. The caller may hold other locks."""
    if runs > places or not (await transaction.rows(_TRY_TURN))[0][0]:
        return False
    (now,) = await transaction.rows(_PLACES, lane=lane)
    return not now.wanted and bool(now.taken + runs <= places)
