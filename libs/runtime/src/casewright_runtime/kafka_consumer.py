"""One member of a Kafka consumer group. No offset passes a message that was not handled."""

import asyncio
from collections.abc import Mapping, Sequence
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.errors import KafkaError

from casewright_runtime.bus import BATCH_MAX, Packet, PacketHandler
from casewright_runtime.failures import Outage
from casewright_runtime.kafka_connection import DENIALS, denied
from casewright_runtime.kafka_records import tolerate_bad_header_names
from casewright_runtime.loops import BackOff

SESSION_SECONDS = 6
"""How long a killed replica keeps its partitions. The least that a broker allows by default."""

COMMIT_SECONDS = 0.5
"""How long an offset may stay uncommitted. A crash repeats that much, and repeats are harmless."""

FETCH_WAIT_SECONDS = 2


class Consumer:
    def __init__(self, group: str, connection: Mapping[str, object]) -> None:
        tolerate_bad_header_names()
        self._group = group
        self._connection = connection
        self._client: AIOKafkaConsumer | None = None
        self._handled: dict[TopicPartition, int] = {}
        self._commit_at = 0.0
        self.started = False

    async def run(self, topics: Sequence[str], handler: PacketHandler) -> None:
        back_off = BackOff("the consumer")
        while True:
            try:
                if not self.started:
                    await self._start(topics)
                await self._handle_next_batch(self._client, handler)
            except Exception as error:
                await back_off.after(denied(error) if isinstance(error, DENIALS) else error)
            else:
                back_off.reset()

    async def stop(self) -> None:
        client, self._client, self.started = self._client, None, False
        if client:
            with suppress(TimeoutError, KafkaError):
                await asyncio.wait_for(self._commit(client), 1)
            await client.stop()

    async def _start(self, topics: Sequence[str]) -> None:
        await self.stop()
        self._client = AIOKafkaConsumer(
            *topics,
            **self._connection,
            group_id=self._group,
            enable_auto_commit=False,
            auto_offset_reset="earliest",
            session_timeout_ms=SESSION_SECONDS * 1000,
            heartbeat_interval_ms=1500,
            fetch_max_wait_ms=FETCH_WAIT_SECONDS * 1000,
            isolation_level="read_committed",
        )
        await self._client.start()
        # When fetched records lie for longer than this, aiokafka polls the idle partitions alone,
        # and the busy ones then wait for that poll to time out. It has no public setting.
        self._client._fetcher._prefetch_backoff = 60
        self.started = True

    async def _handle_next_batch(self, client: AIOKafkaConsumer, handler: PacketHandler) -> None:
        clock = asyncio.get_running_loop().time
        seconds = COMMIT_SECONDS if self._handled else 30
        try:
            fetched = await client.getmany(timeout_ms=seconds * 1000, max_records=BATCH_MAX)
        except Exception:
            # A failed poll may have moved past records that it never returned, and the next
            # commit would skip them. A new consumer starts from the committed offsets.
            self.started = False
            raise
        if fetched:
            await self._handle(client, fetched, handler)
        if self._handled and clock() >= self._commit_at:
            self._commit_at = clock() + COMMIT_SECONDS
            # After a rebalance the commit fails, and the new owner drops the repeats.
            with suppress(KafkaError):
                await self._commit(client)

    async def _handle(
        self,
        client: AIOKafkaConsumer,
        fetched: Mapping[TopicPartition, Sequence[ConsumerRecord]],
        handler: PacketHandler,
    ) -> None:
        ends = {partition: records[-1].offset + 1 for partition, records in fetched.items()}
        try:
            afterwards = await handler([_packet(r) for each in fetched.values() for r in each])
            if afterwards:
                await client.commit(ends)
        except Exception as error:
            for partition in fetched.keys() & client.assignment():
                client.seek(partition, fetched[partition][0].offset)
            if isinstance(error, KafkaError):
                raise Outage("the offsets were not committed, so the batch comes again") from error
            raise
        self._handled |= ends
        if afterwards:
            await afterwards()

    async def _commit(self, client: AIOKafkaConsumer) -> None:
        handled, self._handled = self._handled, {}
        if ours := {p: handled[p] for p in handled.keys() & client.assignment()}:
            await client.commit(ours)


def _packet(record: ConsumerRecord) -> Packet:
    headers = {name: value or b"" for name, value in record.headers}
    return Packet(
        record.topic, record.key, record.value or b"", headers, record.partition, record.offset
    )
