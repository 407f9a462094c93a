"""The Kafka transport, on FastStream: one consumer group and one producer for each service."""

import asyncio
import logging
from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

from aiokafka.client import AIOKafkaClient
from aiokafka.errors import (
    KafkaError,
    MessageSizeTooLargeError,
    RecordListTooLargeError,
    TopicAuthorizationFailedError,
)
from aiokafka.partitioner import DefaultPartitioner, murmur2

from casewright_contracts import topics
from casewright_runtime.bus import (
    PACKET_BYTES_MAX,
    PUBLISH_SECONDS_MAX,
    Packet,
    PacketHandler,
    TopicRetention,
)
from casewright_runtime.failures import Outage, SetupError
from casewright_runtime.kafka import topic_admin
from casewright_runtime.kafka.acls import group_of, topics_of
from casewright_runtime.kafka.connection import GRANT_ACLS, Brokers
from casewright_runtime.kafka.consumer import Consumer, faststream_broker
from casewright_runtime.kafka.topic_admin import ALL_TOPICS, Trimmer, create_topics
from casewright_runtime.logs import explain

__all__ = ["KafkaBus", "create_topics"]

_TOO_LARGE = (MessageSizeTooLargeError, RecordListTooLargeError)

log = logging.getLogger("casewright.kafka")

_hash = lru_cache(maxsize=20_000)(murmur2)


def _partition(key: bytes | None, partitions: list[int], available: list[int]) -> int:
    """Kafka's own choice. A run sends many messages under one key, so its hash is remembered."""
    if key is None:
        return int(DefaultPartitioner()(key, partitions, available))
    return partitions[(int(_hash(key)) & 0x7FFFFFFF) % len(partitions)]


class KafkaBus:
    def __init__(
        self,
        kafka: Brokers | str,
        service: str,
        pools: Sequence[str] = (),
        *,
        overlapping: bool = False,
    ) -> None:
        self._brokers = Brokers.at(kafka)
        # Under ACLs, a service sees no topics but its own.
        self._needed = topics_of(service, pools) or set(ALL_TOPICS)
        self._writes = sorted(topics_of(service, pools, "Write"))
        self._denied: set[str] = set()
        self._pools = pools
        self.group = group_of(service)
        self._consumer = Consumer(self.group, self._brokers, overlapping=overlapping)
        self._metadata: AIOKafkaClient | None = None
        self._broker = faststream_broker(
            self._brokers,
            self.group,
            acks="all",
            # An idempotent producer jams for good when a batch expires; inboxes deduplicate.
            enable_idempotence=False,
            max_request_size=PACKET_BYTES_MAX,
            max_batch_size=1024 * 1024,
            request_timeout_ms=PUBLISH_SECONDS_MAX * 1000,
            partitioner=_partition,
            # It would add a header of its own to each record. Ours have their ids inside.
            id_generator=str,
        )

    async def start(self) -> None:
        self._metadata = AIOKafkaClient(**self._brokers.options, client_id=self.group)
        try:
            await self._metadata.bootstrap()
            existing = await self._topics()
            await self._broker.start()
        except KafkaError as error:
            raise SetupError(str(await self._brokers.trouble(error))) from error
        if missing := sorted(self._needed.intersection(ALL_TOPICS) - existing):
            raise SetupError(str(self._brokers.lacks(f"the topic {missing[0]}")))
        if missing := [pool for pool in self._pools if topics.of_pool(pool) not in existing]:
            fix = "Run `casewright setup` with the orchestrator's CASEWRIGHT_AGENT_POOLS."
            raise SetupError(str(self._brokers.lacks(f"the topic of the pool '{missing[0]}'", fix)))

    async def stop(self) -> None:
        parts = [self._consumer.stop(), self._broker.stop()]
        parts += [self._metadata.close()] if self._metadata else []
        # With the broker away, closing would wait for it without end.
        with suppress(TimeoutError):
            await asyncio.wait_for(asyncio.gather(*parts, return_exceptions=True), 3)

    async def ready(self) -> bool:
        with suppress(TimeoutError, KafkaError):
            return self._consumer.started and bool(await asyncio.wait_for(self._topics(), 2))
        return False

    async def publish(self, packets: Sequence[Packet]) -> list[bool | None]:
        safe = await self._publish(packets)
        if safe.count(None) > 1:
            # Records that share a batch are refused together.
            for place in [place for place, each in enumerate(safe) if each is None]:
                (safe[place],) = await self._publish([packets[place]])
        return safe

    async def consume(self, topics: Sequence[str], handler: PacketHandler) -> None:
        trimmer = Trimmer(self._broker, self.group, topics, self._writes)
        trimming = asyncio.create_task(_keep_trimming(trimmer))
        try:
            await self._consumer.run(topics, handler)
        finally:
            trimming.cancel()

    async def kept(self) -> list[TopicRetention]:
        try:
            async with asyncio.timeout(5):
                admin = self._broker.config.admin_client
                return await topic_admin.kept(admin, sorted(self._needed))
        except (TimeoutError, KafkaError) as error:
            raise Outage("Kafka does not answer") from error

    async def _publish(self, packets: Sequence[Packet]) -> list[bool | None]:
        sent: dict[int, asyncio.Future[object]] = {}
        by_topic: dict[str, list[int]] = defaultdict(list)
        for place, packet in enumerate(packets):
            by_topic[packet.topic].append(place)

        async def queue(places: Sequence[int]) -> None:
            for place in places:
                sent[place] = await self._queue(packets[place])

        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(PUBLISH_SECONDS_MAX):
                    # A topic that is missing waits, and must not keep the others' records back.
                    queues = [queue(places) for places in by_topic.values()]
                    await (queues[0] if len(queues) == 1 else asyncio.gather(*queues))
                    for each in sent.values():
                        if not each.done():
                            await asyncio.wait([each])
            return [self._outcome(packet, sent.get(n)) for n, packet in enumerate(packets)]
        finally:
            # A failure that comes after we have stopped waiting is no news.
            for each in (each for each in sent.values() if not each.done()):
                each.add_done_callback(lambda done: done.cancelled() or done.exception())

    async def _queue(self, packet: Packet) -> asyncio.Future[object]:
        headers = {name: value.decode(errors="replace") for name, value in packet.headers.items()}
        try:
            return await self._broker.publish(
                packet.value, packet.topic, key=packet.key, headers=headers, no_confirm=True
            )
        except KafkaError as error:
            refused: asyncio.Future[object] = asyncio.Future()
            refused.set_exception(error)
            return refused

    def _outcome(self, packet: Packet, sent: asyncio.Future[object] | None) -> bool | None:
        if sent is None or not sent.done() or sent.cancelled():
            return False
        error = sent.exception()
        if isinstance(error, TopicAuthorizationFailedError) and packet.topic not in self._denied:
            # Once for each topic. To the sender, a denial looks like an outage.
            self._denied.add(packet.topic)
            log.warning("Kafka denies this user writing to %s. %s", packet.topic, GRANT_ACLS)
        return None if isinstance(error, _TOO_LARGE) else error is None

    async def _topics(self) -> set[str]:
        assert self._metadata
        return set((await self._metadata.fetch_all_metadata()).topics())


async def _keep_trimming(trimmer: Trimmer) -> None:
    while True:
        await asyncio.sleep(topic_admin.TRIM_SECONDS)
        try:
            await asyncio.wait_for(trimmer.trim(), 60)
        except Exception as error:
            log.warning("handled messages stay in Kafka for now: %s", explain(error))
