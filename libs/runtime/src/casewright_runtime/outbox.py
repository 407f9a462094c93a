"""The relay, which moves committed messages from the outbox to the bus, and the inbox's upkeep."""

from casewright_runtime.bus import BATCH_MAX, Packet
from casewright_runtime.database import Database
from casewright_runtime.failures import Outage
from casewright_runtime.post import Post

INBOX_DAYS = 30

# Selects by what is unsent and keeps no cursor: a transaction that took its id early and committed
# late would fall behind one. Two relays take different rows, and consumers bear the reordering.
_CLAIM = "SELECT id, topic, key, value FROM outbox ORDER BY id LIMIT :limit FOR UPDATE SKIP LOCKED"

# Losing this commit in a crash only repeats messages, so it need not wait for the disk.
_DELETE = """
    WITH sent AS (DELETE FROM outbox WHERE id = ANY(:ids))
    SELECT set_config('synchronous_commit', 'off', true)
"""

_OLDEST = """
    SELECT extract(epoch FROM now() - created_at) AS seconds FROM outbox ORDER BY id LIMIT 1
"""

# A repeat that comes later than this meets a settled step, approval or effect, and changes nothing.
_FORGET = """
    DELETE FROM inbox WHERE message_id IN (
        SELECT message_id FROM inbox WHERE received_at < now() - make_interval(days => :days)
        LIMIT 10000)
    RETURNING 1
"""


async def relay(database: Database, post: Post) -> bool:
    """Publish one batch, and say whether more may be waiting."""
    async with database.transaction() as transaction:
        rows = await transaction.rows(_CLAIM, limit=BATCH_MAX)
        if not rows:
            return False
        safe = await post.try_send([Packet(row.topic, row.key, row.value) for row in rows])
        sent = [row.id for row, acknowledged in zip(rows, safe, strict=True) if acknowledged]
        await transaction.execute(_DELETE, ids=sent)
    if len(sent) < len(rows):
        raise Outage("the bus has not acknowledged all that was sent; it stays in the outbox")
    return len(rows) == BATCH_MAX


async def oldest_unsent_seconds(database: Database) -> float:
    rows = await database.rows(_OLDEST)
    return float(rows[0].seconds) if rows else 0.0


async def forget_old_messages(database: Database) -> bool:
    return bool(await database.rows(_FORGET, days=INBOX_DAYS))
