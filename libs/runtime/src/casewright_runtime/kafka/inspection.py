"""Looks at Kafka from outside any consumer group, and changes nothing there."""

import asyncio
from collections.abc import AsyncIterator, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient
from aiokafka.errors import KafkaError

from casewright_runtime.bus import PACKET_BYTES_MAX
from casewright_runtime.kafka.connection import Brokers

SECONDS_MAX = 10


class KafkaInspector:
    def __init__(
        self, brokers: Brokers, admin: AIOKafkaAdminClient, reader: AIOKafkaConsumer
    ) -> None:
        self._brokers = brokers
        self._admin = admin
        self._reader = reader

    async def topics(self) -> set[str]:
        return set(await self._admin.list_topics())

    async def lag(self, group: str, topics: Sequence[str]) -> dict[str, int]:
        """By topic, the records that the group has not committed."""
        spans = await self._spans(topics)
        committed = await self._admin.list_consumer_group_offsets(group)
        lag = dict.fromkeys(topics, 0)
        for partition, (first, end) in spans.items():
            done = committed[partition].offset if partition in committed else first
            lag[partition.topic] += max(0, end - max(first, done))
        return lag

    async def values(self, topic: str) -> AsyncIterator[bytes]:
        """All that the topic holds now."""
        for partition, (first, end) in (await self._spans([topic])).items():
            if first == end:
                continue
            self._reader.assign([partition])
            self._reader.seek(partition, first)
            while True:
                async with asyncio.timeout(SECONDS_MAX):
                    fetched: dict[TopicPartition, list[ConsumerRecord]] = {}
                    while not fetched and await self._reader.position(partition) < end:
                        fetched = await self._reader.getmany(timeout_ms=200)
                if not fetched:
                    break
                for record in fetched[partition]:
                    yield record.value or b""

    async def _spans(self, topics: Sequence[str]) -> dict[TopicPartition, tuple[int, int]]:
        # Asking about a topic that is missing would create it, where the broker allows that.
        if missing := sorted(set(topics) - await self.topics()):
            raise self._brokers.lacks(f"the topic {missing[0]}")
        partitions = [
            TopicPartition(topic["topic"], partition["partition"])
            for topic in await self._admin.describe_topics(list(topics))
            for partition in topic["partitions"]
        ]
        firsts = await self._reader.beginning_offsets(partitions)
        ends = await self._reader.end_offsets(partitions)
        return {partition: (firsts[partition], ends[partition]) for partition in partitions}


@asynccontextmanager
async def inspecting(kafka: Brokers | str) -> AsyncIterator[KafkaInspector]:
    brokers = Brokers.at(kafka)
    connection = {**brokers.options, "request_timeout_ms": SECONDS_MAX * 1000}
    try:
        async with AsyncExitStack() as stack:
            admin = AIOKafkaAdminClient(**connection)
            stack.push_async_callback(admin.close)
            await admin.start()
            reader = AIOKafkaConsumer(
                **connection,
                enable_auto_commit=False,
                auto_offset_reset="earliest",
                fetch_max_wait_ms=50,
                max_partition_fetch_bytes=PACKET_BYTES_MAX,
            )
            stack.push_async_callback(_stop, reader)
            await reader.start()
            yield KafkaInspector(brokers, admin, reader)
    except (KafkaError, OSError, ValueError) as error:
        raise await brokers.trouble(error) from error


async def _stop(reader: AIOKafkaConsumer) -> None:
    # Stopped before its own tasks have begun, it lets their cancellation escape.
    await asyncio.sleep(0)
    with suppress(KafkaError):
        await reader.stop()


async def lag(kafka: Brokers | str, group: str, topics: Sequence[str]) -> dict[str, int]:
    async with inspecting(kafka) as survey:
        return await survey.lag(group, topics)
