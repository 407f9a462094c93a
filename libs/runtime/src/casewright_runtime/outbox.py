"""The relay, which moves committed messages from the outbox to the bus, and the inbox's upkeep."""

import asyncio
import logging
from collections import Counter, defaultdict
from collections.abc import Coroutine
from itertools import islice

from casewright_runtime.bus import BATCH_MAX, Packet
from casewright_runtime.database import Database, Enqueued
from casewright_runtime.logs import explain
from casewright_runtime.loops import Loop
from casewright_runtime.messaging import Messenger

INBOX_DAYS = 30
"""How long a service remembers a handled message's id. Tombstones do not depend on it."""
SWEEP_SECONDS = 2
"""How often the outbox is searched, and how long a row is left to the replica that wrote it."""

IN_HAND_MAX = 10_000
"""For each topic."""
GATHER_SECONDS = 0.2
REFUSED_PAGES_MAX = 4
"""After so many pages with nothing taken, the sweep of a topic rests before it goes on."""
ONE_BY_ONE_SECONDS = 1

log = logging.getLogger("casewright.outbox")

_OLD = "created_at <= now() - make_interval(secs => :age) AND id <> ALL(:but)"
_TOPICS = f"SELECT DISTINCT topic FROM outbox WHERE {_OLD} ORDER BY topic"

# Every pass starts from the first row again: a transaction that took its id early and committed
# late would fall behind a lasting cursor. Two relays may send one row, and consumers bear that.
_PAGE = f"""
    SELECT id, key, value FROM outbox WHERE topic = :topic AND id > :after AND {_OLD}
    ORDER BY id LIMIT :limit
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


class OutboxRelay:
    """A commit hands its messages over, so they leave without being read back.

    The sweep finds all others: those that the bus has refused, those of a replica that has died,
    and those that there was no room for. Each topic's new and swept messages have a task each, so
    what the bus refuses or hangs on holds up nothing else.
    """

    def __init__(self, database: Database, post: Messenger) -> None:
        self._database = database
        self._post = post
        self._in_hand: dict[str, dict[int, Packet]] = defaultdict(dict)
        self._sent: set[int] = set()
        self._swept_to = Counter[str]()
        self._refused_pages = Counter[str]()
        self._troubled: set[str] = set()
        self._tasks: dict[tuple[str, str], asyncio.Task[None]] = {}
        self._sending = Loop("the relay", self._send, interval_seconds=60)
        self._deleting = Loop("clearing the outbox", self._delete, interval_seconds=60)
        self._sweeping = Loop("the outbox's sweep", self._sweep, SWEEP_SECONDS)
        self.jobs = [self._run, self._deleting.run]

    def take(self, enqueued: Enqueued) -> None:
        for row_id, packet in enqueued.items():
            if len(in_hand := self._in_hand[packet.topic]) < IN_HAND_MAX:
                in_hand[row_id] = packet
        self._sending.wake()

    async def clear(self) -> None:
        if sent := list(self._sent):
            await self._database.rows(_DELETE, ids=sent)
            self._sent.difference_update(sent)

    async def _run(self) -> None:
        try:
            await asyncio.gather(self._sending.run(), self._sweeping.run())
        finally:
            for task in self._tasks.values():
                task.cancel()

    async def _send(self) -> bool:
        for topic, in_hand in self._in_hand.items():
            if in_hand and self._is_idle("new", topic):
                self._start("new", topic, self._send_new(topic, in_hand))
        return False

    async def _send_new(self, topic: str, in_hand: dict[int, Packet]) -> None:
        """Each gets one try. What is refused stays in the outbox, for the sweep."""
        while batch := dict(islice(in_hand.items(), BATCH_MAX)):
            await self._publish(topic, batch)
            for row_id in batch:
                del in_hand[row_id]

    async def _sweep(self) -> bool:
        for (topic,) in await self._database.rows(_TOPICS, age=SWEEP_SECONDS, but=self._ours()):
            if self._is_idle("swept", topic):
                rows = await self._database.rows(
                    _PAGE,
                    topic=topic,
                    after=self._swept_to[topic],
                    age=SWEEP_SECONDS,
                    but=self._ours(),
                    limit=BATCH_MAX,
                )
                self._swept_to[topic] = rows[-1].id if len(rows) == BATCH_MAX else 0
                if page := {row.id: Packet(topic, row.key, row.value) for row in rows}:
                    self._start("swept", topic, self._send_swept(topic, page))
        return False

    async def _send_swept(self, topic: str, page: dict[int, Packet]) -> None:
        clock = asyncio.get_running_loop().time
        until = clock() + ONE_BY_ONE_SECONDS
        refused = await self._publish(topic, page)
        # A broker refuses a whole batch for one message in it. A slow failure is an outage instead.
        for row_id in list(refused) if len(refused) > 1 else ():
            if clock() < until and not await self._publish(topic, {row_id: page[row_id]}):
                refused.remove(row_id)
        is_stuck = len(refused) == len(page)
        self._refused_pages[topic] += is_stuck
        rests = is_stuck and self._refused_pages[topic] % REFUSED_PAGES_MAX == 0
        if self._swept_to[topic] and not rests:
            self._sweeping.wake()
        if not refused and topic in self._troubled:
            self._troubled.remove(topic)
            log.info("the relay to %s works again", topic)

    async def _publish(self, topic: str, batch: dict[int, Packet]) -> list[int]:
        """Returns the rows that are not acknowledged."""
        cause = "the bus has not acknowledged all that was sent"
        try:
            safe = await self._post.try_send(list(batch.values()))
        except Exception as error:
            safe, cause = [False] * len(batch), explain(error)
        refused = [row_id for row_id, is_safe in zip(batch, safe, strict=True) if not is_safe]
        self._sent.update(batch.keys() - refused)
        self._deleting.wake()
        if refused and topic not in self._troubled:
            self._troubled.add(topic)
            log.warning("the relay to %s will try again: %s", topic, cause)
        return refused

    async def _delete(self) -> bool:
        if self._sent:
            await asyncio.sleep(GATHER_SECONDS)
            await self.clear()
        return False

    def _ours(self) -> list[int]:
        return [*self._sent, *(row_id for each in self._in_hand.values() for row_id in each)]

    def _is_idle(self, kind: str, topic: str) -> bool:
        return (task := self._tasks.get((kind, topic))) is None or task.done()

    def _start(self, kind: str, topic: str, work: Coroutine[None, None, None]) -> None:
        self._tasks[kind, topic] = asyncio.create_task(work)


async def oldest_unsent_seconds(database: Database) -> float:
    rows = await database.rows(_OLDEST)
    return float(rows[0].seconds) if rows else 0.0


async def forget_old_messages(database: Database) -> bool:
    return bool(await database.rows(_FORGET, days=INBOX_DAYS))
