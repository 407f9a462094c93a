"""The relay, which moves committed messages from the outbox to the bus, and the inbox's upkeep."""

import asyncio
from collections.abc import Collection
from itertools import islice

from casewright_runtime.bus import BATCH_MAX, Packet
from casewright_runtime.database import Database, Enqueued
from casewright_runtime.failures import Outage
from casewright_runtime.loops import Loop
from casewright_runtime.post import Post

INBOX_DAYS = 30
SWEEP_SECONDS = 2
"""How often the outbox is searched, and how long a row is left to the replica that wrote it."""

IN_HAND_MAX = 10_000
GATHER_SECONDS = 0.02

_UNSENT = "the bus has not acknowledged all that was sent; it stays in the outbox"

# Selects by what is unsent and keeps no cursor: a transaction that took its id early and committed
# late would fall behind one. Two relays take different rows, and consumers bear the reordering.
_CLAIM = """
    SELECT id, topic, key, value FROM outbox
    WHERE id <> ALL(:but) AND created_at <= now() - make_interval(secs => :age)
    ORDER BY id LIMIT :limit FOR UPDATE SKIP LOCKED
"""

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


class Relay:
    """A commit hands its messages over, so they leave without being read back.

    The sweep finds all others: those of a replica that has died, or that there was no room for.
    """

    def __init__(self, database: Database, post: Post) -> None:
        self._database = database
        self._post = post
        self._in_hand: dict[int, Packet] = {}
        self._sent: set[int] = set()
        self._sending = Loop("the relay", self._send, interval_seconds=60)
        self._deleting = Loop("clearing the outbox", self._delete, interval_seconds=60)
        sweeping = Loop("the outbox's sweep", self._sweep, SWEEP_SECONDS)
        self.jobs = [self._sending.run, self._deleting.run, sweeping.run]

    def take(self, enqueued: Enqueued) -> None:
        if len(self._in_hand) < IN_HAND_MAX:
            self._in_hand |= enqueued
            self._sending.wake()

    async def _send(self) -> bool:
        if not (batch := dict(islice(self._in_hand.items(), BATCH_MAX))):
            return False
        safe = await self._post.try_send(list(batch.values()))
        for row_id, acknowledged in zip(batch, safe, strict=True):
            if acknowledged:
                del self._in_hand[row_id]
                self._sent.add(row_id)
        self._deleting.wake()
        if not all(safe):
            raise Outage(_UNSENT)
        return bool(self._in_hand)

    async def _delete(self) -> bool:
        if self._sent:
            await asyncio.sleep(GATHER_SECONDS)
            await self.clear()
        return False

    async def clear(self) -> None:
        if sent := list(self._sent):
            await self._database.rows(_DELETE, ids=sent)
            self._sent.difference_update(sent)

    async def _sweep(self) -> bool:
        ours = [*self._in_hand, *self._sent]
        return await relay(self._database, self._post, but=ours, age=SWEEP_SECONDS)


async def relay(
    database: Database, post: Post, *, but: Collection[int] = (), age: float = 0
) -> bool:
    """Publish one batch of stored rows, and say whether more may be waiting."""
    async with database.transaction() as transaction:
        rows = await transaction.rows(_CLAIM, but=but, age=age, limit=BATCH_MAX)
        if not rows:
            return False
        safe = await post.try_send([Packet(row.topic, row.key, row.value) for row in rows])
        sent = [row.id for row, acknowledged in zip(rows, safe, strict=True) if acknowledged]
        await transaction.execute(_DELETE, ids=sent)
    if len(sent) < len(rows):
        raise Outage(_UNSENT)
    return len(rows) == BATCH_MAX


async def oldest_unsent_seconds(database: Database) -> float:
    rows = await database.rows(_OLDEST)
    return float(rows[0].seconds) if rows else 0.0


async def forget_old_messages(database: Database) -> bool:
    return bool(await database.rows(_FORGET, days=INBOX_DAYS))
