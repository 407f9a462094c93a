"""The Kafka transport: one consumer group and one producer for each service."""

import asyncio
import logging
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache

from aiokafka import AIOKafkaProducer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import (
    KafkaError,
    TopicAlreadyExistsError,
    TopicAuthorizationFailedError,
    for_code,
)
from aiokafka.partitioner import DefaultPartitioner, murmur2

from casewright_contracts import topics
from casewright_runtime.bus import PACKET_BYTES_MAX, PUBLISH_SECONDS_MAX, Packet, PacketHandler
from casewright_runtime.failures import SetupError
from casewright_runtime.kafka_acls import group_of, topics_of
from casewright_runtime.kafka_connection import GRANT_ACLS, Brokers
from casewright_runtime.kafka_consumer import Consumer

ALL_TOPICS = (*topics.PUBLIC, *(topic.name for topic in topics.INTERNAL))

log = logging.getLogger("casewright.kafka")

_hash = lru_cache(maxsize=20_000)(murmur2)


def _partition(key: bytes | None, partitions: list[int], available: list[int]) -> int:
    """Kafka's own choice. A run sends many messages under one key, so its hash is remembered."""
    if key is None:
        return int(DefaultPartitioner()(key, partitions, available))
    return partitions[(int(_hash(key)) & 0x7FFFFFFF) % len(partitions)]


class KafkaBus:
    def __init__(self, kafka: Brokers | str, service: str, pools: Sequence[str] = ()) -> None:
        self._brokers = Brokers.at(kafka)
        # Under ACLs, a service sees no topics but its own.
        self._needed = topics_of(service, pools) or set(ALL_TOPICS)
        self._denied: set[str] = set()
        self._pools = pools
        group = self.group = group_of(service)
        self._connection = {**self._brokers.options, "client_id": group}
        self._consumer = Consumer(group, self._connection)
        self._producer: AIOKafkaProducer | None = None

    async def start(self) -> None:
        self._producer = AIOKafkaProducer(
            **self._connection,
            acks="all",
            # An idempotent producer jams for good when a batch expires; inboxes deduplicate.
            enable_idempotence=False,
            max_request_size=PACKET_BYTES_MAX,
            max_batch_size=1024 * 1024,
            request_timeout_ms=PUBLISH_SECONDS_MAX * 1000,
            partitioner=_partition,
        )
        try:
            await self._producer.start()
            existing = await self._topics()
        except KafkaError as error:
            raise SetupError(str(await self._brokers.trouble(error))) from error
        if missing := sorted(self._needed.intersection(ALL_TOPICS) - existing):
            raise SetupError(str(self._brokers.lacks(f"the topic {missing[0]}")))
        if missing := [pool for pool in self._pools if topics.of_pool(pool) not in existing]:
            fix = "Run `casewright setup` with the orchestrator's CASEWRIGHT_AGENT_POOLS."
            raise SetupError(str(self._brokers.lacks(f"the topic of the pool '{missing[0]}'", fix)))

    async def stop(self) -> None:
        parts = [self._consumer.stop(), *([self._producer.stop()] if self._producer else [])]
        # With the broker away, closing would wait for it without end.
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*parts, return_exceptions=True), 3)

    async def ready(self) -> bool:
        with suppress(TimeoutError, KafkaError):
            return self._consumer.started and bool(await asyncio.wait_for(self._topics(), 2))
        return False

    async def publish(self, packets: Sequence[Packet]) -> list[bool]:
        sent: list[asyncio.Future[object]] = []
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(PUBLISH_SECONDS_MAX):
                    for p in packets:
                        sent.append(await self._queue(p))
                    for each in sent:
                        if not each.done():
                            await asyncio.wait([each])
            safe = [each.done() and not each.cancelled() and not each.exception() for each in sent]
            if not all(safe):
                self._report_denials(packets, sent)
            return safe + [False] * (len(packets) - len(sent))
        finally:
            # A failure that comes after we have stopped waiting is no news.
            for each in (each for each in sent if not each.done()):
                each.add_done_callback(lambda done: done.cancelled() or done.exception())

    async def consume(self, topics: Sequence[str], handler: PacketHandler) -> None:
        await self._consumer.run(topics, handler)

    async def _queue(self, packet: Packet) -> asyncio.Future[object]:
        """A packet that the producer turns away must not take those behind it along."""
        assert self._producer
        headers = list(packet.headers.items())
        queued: asyncio.Future[object]
        try:
            queued = await self._producer.send(
                packet.topic, packet.value, packet.key, headers=headers
            )
        except KafkaError as error:
            queued = asyncio.get_running_loop().create_future()
            queued.set_exception(error)
        return queued

    def _report_denials(
        self, packets: Sequence[Packet], sent: Sequence[asyncio.Future[object]]
    ) -> None:
        """Once for each topic. To the sender, a denial looks like an outage."""
        for packet, each in zip(packets, sent, strict=False):
            error = each.exception() if each.done() and not each.cancelled() else None
            if (
                isinstance(error, TopicAuthorizationFailedError)
                and packet.topic not in self._denied
            ):
                self._denied.add(packet.topic)
                log.warning("Kafka denies this user writing to %s. %s", packet.topic, GRANT_ACLS)

    async def _topics(self) -> set[str]:
        assert self._producer
        return set((await self._producer.client.fetch_all_metadata()).topics())


async def create_topics(
    kafka: Brokers | str, partitions: int, replicas: int, pools: Iterable[str] = (), days: int = 7
) -> None:
    """Create the topics that are not there yet."""
    brokers = Brokers.at(kafka)
    admin = AIOKafkaAdminClient(**brokers.options)
    try:
        await admin.start()
        answer = await admin.create_topics(
            [
                NewTopic(name, partitions, replicas, None, _config(name, replicas, days))
                for name in (*ALL_TOPICS, *map(topics.of_pool, set(pools)))
            ]
        )
    except KafkaError as error:
        raise SetupError(str(await brokers.trouble(error))) from error
    finally:
        await admin.close()
    for name, code, *detail in answer.topic_errors:
        if for_code(code) is TopicAuthorizationFailedError:
            raise SetupError(f"Kafka does not let this user create {name}. {GRANT_ACLS}")
        if code and for_code(code) is not TopicAlreadyExistsError:
            raise SetupError(f"Kafka refused to create {name}: {for_code(code).__name__} {detail}")


def _config(topic: str, replicas: int, days: int) -> dict[str, str]:
    config = {
        "min.insync.replicas": str(min(2, replicas)),
        "retention.ms": str(days * 86_400_000),
        # Kafka deletes only whole segments, and by default one stays open for a week.
        "segment.ms": str(86_400_000),
    }
    if topic == topics.REQUESTS:
        # The broker unpacks what clients compress: a codec that we lack would jam the consumer.
        config["compression.type"] = "uncompressed"
    else:
        config["max.message.bytes"] = str(PACKET_BYTES_MAX + 1024)
    return config
