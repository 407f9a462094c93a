"""One member of a Kafka consumer group, as a FastStream subscriber.

No offset passes a message that was not handled. So nothing is left to FastStream's acknowledgement,
which commits all that was fetched, and no failure reaches its loop, which logs it and reads on.
"""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError
from faststream import AckPolicy, StreamMessage
from faststream.kafka import KafkaBroker

from casewright_runtime.bus import BATCH_MAX, Packet, PacketHandler
from casewright_runtime.failures import Outage
from casewright_runtime.kafka.connection import DENIALS, Brokers, denied
from casewright_runtime.kafka.records import UnreadableBatch, tolerate_unreadable_records
from casewright_runtime.loops import BackOff

SESSION_SECONDS = 6
"""How long a killed replica keeps its partitions. The least that a broker allows by default."""

COMMIT_SECONDS = 0.5
"""How long an offset may stay uncommitted. A crash repeats that much, and repeats are harmless."""

FETCH_WAIT_SECONDS = 2

Records = Sequence[ConsumerRecord]
Offsets = Mapping[TopicPartition, int]


def faststream_broker(brokers: Brokers, client_id: str, **options: Any) -> KafkaBroker:
    """It carries bytes: messages are checked one by one, and traced, by those who handle them."""
    return KafkaBroker(
        brokers.servers.split(","),
        security=brokers.for_faststream(),
        client_id=client_id,
        ack_policy=AckPolicy.MANUAL,
        allow_auto_create_topics=False,
        apply_types=False,
        serializer=None,
        logger=None,
        graceful_timeout=None,
        **options,
    )


class Consumer:
    def __init__(self, group: str, brokers: Brokers, *, overlapping: bool = False) -> None:
        """If `overlapping`, a batch is handed over while the one before it is still handled."""
        tolerate_unreadable_records()
        self._take = self._begin if overlapping else self._handle
        self._under_way: list[asyncio.Task[None]] = []
        self._group = group
        self._brokers = brokers
        self._back_off = BackOff("the consumer")
        self._broker: KafkaBroker | None = None
        self._client: AIOKafkaConsumer | None = None
        self._handled: dict[TopicPartition, int] = {}
        self._committing = asyncio.Lock()
        self._failure: Exception | None = None
        self._news = asyncio.Event()

    @property
    def started(self) -> bool:
        return self._client is not None

    async def run(self, topics: Sequence[str], handler: PacketHandler) -> None:
        while True:
            try:
                await self.stop()
                await self._consume(topics, handler)
            except Exception as error:
                await self._back_off.after(denied(error) if isinstance(error, DENIALS) else error)

    async def stop(self) -> None:
        if self._client:
            with suppress(TimeoutError, KafkaError):
                await asyncio.wait_for(self._commit(self._client), 1)
        broker, self._broker, self._client = self._broker, None, None
        if broker:
            await broker.stop()

    async def _consume(self, topics: Sequence[str], handler: PacketHandler) -> None:
        """Until a poll fails. A new subscriber then starts from the committed offsets."""
        self._failure, self._handled, self._under_way = None, {}, []
        broker = self._broker = faststream_broker(self._brokers, self._group, consumer_only=True)
        subscriber = broker.subscriber(
            *topics,
            group_id=self._group,
            batch=True,
            max_records=BATCH_MAX,
            batch_timeout_ms=30_000,
            parser=_unparsed,
            decoder=_records_of,
            no_reply=True,
            auto_offset_reset="earliest",
            session_timeout_ms=SESSION_SECONDS * 1000,
            heartbeat_interval_ms=1500,
            fetch_max_wait_ms=FETCH_WAIT_SECONDS * 1000,
            isolation_level="read_committed",
        )

        @subscriber
        async def take(records: Records) -> None:
            try:
                await self._take(subscriber.consumer, records, handler)
            except Exception as error:
                await self._give_up(error)

        try:
            await broker.start()
            client = self._client = self._tuned(subscriber.consumer)
            while not self._failure:
                await self._news.wait()
                self._news.clear()
                # After a rebalance the commit fails, and the new owner drops the repeats.
                with suppress(KafkaError):
                    await self._commit(client)
                await asyncio.sleep(COMMIT_SECONDS)
            raise self._failure
        finally:
            subscriber.running = False
            if tasks := [task for task in (*subscriber.tasks, *self._under_way) if task.cancel()]:
                await asyncio.wait(tasks, timeout=1)

    def _tuned(self, client: AIOKafkaConsumer) -> AIOKafkaConsumer:
        # When fetched records lie for longer than this, aiokafka polls the idle partitions alone,
        # and the busy ones then wait for that poll to time out. It has no public setting.
        client._fetcher._prefetch_backoff = 60
        poll = client.getmany

        async def poll_until_records(**options: object) -> object:
            while True:
                try:
                    # After an empty poll, FastStream would sleep for as long again.
                    if fetched := await poll(**options):
                        return fetched
                except Exception as error:
                    # It may have moved past records that it never returned.
                    await self._give_up(error)
                self._back_off.reset()

        client.getmany = poll_until_records
        return client

    async def _give_up(self, error: Exception) -> None:
        """Holds FastStream's loop until `_consume` cancels it."""
        self._failure = error
        self._news.set()
        await asyncio.Future()

    async def _handle(
        self, client: AIOKafkaConsumer, records: Records, handler: PacketHandler
    ) -> None:
        ends = _ends(records)
        try:
            if afterwards := await handler([_packet(record) for record in records]):
                await self._commit(client, ends)
        except Exception as error:
            starts = {TopicPartition(r.topic, r.partition): r.offset for r in reversed(records)}
            for partition in starts.keys() & client.assignment():
                client.seek(partition, starts[partition])
            uncommitted = Outage("the offsets were not committed, so the batch comes again")
            await self._back_off.after(uncommitted if isinstance(error, KafkaError) else error)
            return
        self._back_off.reset()
        if afterwards:
            await afterwards()
        else:
            self._handled |= ends
            self._news.set()

    async def _begin(self, _: AIOKafkaConsumer, records: Records, handler: PacketHandler) -> None:
        """Returns when the batch before has been handled, so no more than two are under way."""
        before = self._under_way[-1:]

        async def handle() -> None:
            # The next batch may have been fetched, so it is too late to seek back to this one.
            while True:
                try:
                    afterwards = await handler([_packet(record) for record in records])
                    break
                except Exception as error:
                    await self._back_off.after(error)
            assert afterwards is None, "it would begin before its offsets are committed"
            for task in before:
                await task
            self._back_off.reset()
            self._handled |= _ends(records)
            self._news.set()

        self._under_way = [*before, asyncio.create_task(handle())]
        for task in before:
            await task

    async def _commit(self, client: AIOKafkaConsumer, more: Offsets | None = None) -> None:
        """One at a time, so that an older offset never overtakes a newer."""
        async with self._committing:
            handled, self._handled = self._handled, {}
            ours = {p: handled[p] for p in handled.keys() & client.assignment()}
            try:
                if ours or more:
                    await client.commit({**ours, **(more or {})})
            except asyncio.CancelledError:
                self._handled = handled | self._handled
                raise


async def _unparsed(records: Records) -> StreamMessage[Records]:
    """FastStream's own parser fails the whole batch on one header that is null or not UTF-8."""
    return StreamMessage(records, b"", message_id="batch", correlation_id="batch")


async def _records_of(message: StreamMessage[Records]) -> Records:
    return message.raw_message


def _ends(records: Records) -> Offsets:
    last = {(record.topic, record.partition): record.offset for record in records}
    return {TopicPartition(*where): offset + 1 for where, offset in last.items()}


def _packet(record: ConsumerRecord) -> Packet:
    headers = {name: value or b"" for name, value in record.headers}
    place = record.partition, record.offset
    unreadable = isinstance(record.value, UnreadableBatch)
    return Packet(record.topic, record.key, record.value or b"", headers, *place, unreadable)
