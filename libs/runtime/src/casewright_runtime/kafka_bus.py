"""The Kafka transport: one consumer group and one producer for each service."""

import asyncio
from collections.abc import Iterable, Sequence
from contextlib import suppress

from aiokafka import AIOKafkaConsumer, ConsumerRecord, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.errors import KafkaError, TopicAlreadyExistsError, for_code
from faststream import AckPolicy
from faststream.kafka import KafkaBroker

from casewright_contracts import topics
from casewright_runtime.bus import (
    BATCH_MAX,
    PACKET_BYTES_MAX,
    PUBLISH_SECONDS_MAX,
    Packet,
    PacketHandler,
)
from casewright_runtime.failures import SetupError
from casewright_runtime.loops import BackOff

SESSION_SECONDS = 6
"""How long a killed replica keeps its partitions. The least that a broker allows by default."""

ALL_TOPICS = (*topics.PUBLIC, *(topic.name for topic in topics.INTERNAL))


class KafkaBus:
    def __init__(self, servers: str, service: str, pools: Sequence[str] = ()) -> None:
        self._servers = servers
        self._pools = pools
        self._group = f"casewright-{service}"
        self._consumer: AIOKafkaConsumer | None = None
        self._broker = KafkaBroker(
            servers.split(","),
            client_id=self._group,
            acks="all",
            # An idempotent producer jams for good when a batch expires; inboxes deduplicate.
            enable_idempotence=False,
            max_request_size=PACKET_BYTES_MAX,
            max_batch_size=256 * 1024,
            request_timeout_ms=PUBLISH_SECONDS_MAX * 1000,
            allow_auto_create_topics=False,
            ack_policy=AckPolicy.MANUAL,
            logger=None,
        )

    async def start(self) -> None:
        try:
            await self._broker.connect()
            existing = await self._broker.config.admin_client.list_topics()
        except KafkaError as error:
            raise _unreachable(self._servers) from error
        if missing := sorted(set(ALL_TOPICS) - set(existing)):
            raise SetupError(f"Kafka lacks the topic {missing[0]}. Run `casewright setup`.")
        if missing := [pool for pool in self._pools if topics.of_pool(pool) not in existing]:
            raise SetupError(
                f"Kafka lacks the topic of the pool '{missing[0]}'. "
                "Run `casewright setup` with the orchestrator's CASEWRIGHT_AGENT_POOLS."
            )

    async def stop(self) -> None:
        # With the broker away, closing would wait for it without end.
        with suppress(TimeoutError, KafkaError):
            await asyncio.wait_for(self._broker.stop(), 3)

    async def ready(self) -> bool:
        return self._consumer is not None and await self._broker.ping(2)

    async def publish(self, packets: Sequence[Packet]) -> list[bool]:
        sent: list[asyncio.Future[object]] = []
        with suppress(TimeoutError, KafkaError):
            async with asyncio.timeout(PUBLISH_SECONDS_MAX):
                for packet in packets:
                    sent.append(await self._send(packet))
                if sent:
                    await asyncio.wait(sent)
        safe = [each.done() and not each.cancelled() and not each.exception() for each in sent]
        return safe + [False] * (len(packets) - len(sent))

    async def _send(self, packet: Packet) -> asyncio.Future[object]:
        acknowledged = await self._broker.publish(
            packet.value,
            packet.topic,
            key=packet.key,
            headers={name: value.decode() for name, value in packet.headers.items()},
            no_confirm=True,
        )
        # A failure that comes after we have stopped waiting is no news.
        acknowledged.add_done_callback(lambda done: done.cancelled() or done.exception())
        return acknowledged

    async def consume(self, topics: Sequence[str], handler: PacketHandler) -> None:
        # The subscriber gets no FastStream handler: its loop swallows errors, skips records with
        # odd headers and sleeps after each empty poll. We poll, and commit explicit offsets.
        subscriber = self._broker.subscriber(
            *topics,
            group_id=self._group,
            ack_policy=AckPolicy.MANUAL,
            no_reply=True,
            auto_offset_reset="earliest",
            session_timeout_ms=SESSION_SECONDS * 1000,
            heartbeat_interval_ms=1000,
            isolation_level="read_committed",
        )
        back_off = BackOff("the consumer")
        while True:
            try:
                if self._consumer is None:
                    await subscriber.stop()
                    await subscriber.start()
                    self._consumer = subscriber.consumer
                await self._handle_next_batch(self._consumer, handler)
            except Exception as error:
                await back_off.after(error)
            else:
                back_off.reset()

    async def _handle_next_batch(self, consumer: AIOKafkaConsumer, handler: PacketHandler) -> None:
        try:
            fetched = await consumer.getmany(timeout_ms=5000, max_records=BATCH_MAX)
        except Exception:
            # A failed poll may have moved past records that it never returned, and the next
            # commit would skip them. A new consumer starts from the committed offsets.
            self._consumer = None
            raise
        if fetched:
            await _handle_and_commit(consumer, fetched, handler)


async def _handle_and_commit(
    consumer: AIOKafkaConsumer,
    fetched: dict[TopicPartition, list[ConsumerRecord]],
    handler: PacketHandler,
) -> None:
    try:
        await handler([_packet(record) for records in fetched.values() for record in records])
    except Exception:
        for partition in fetched.keys() & consumer.assignment():
            consumer.seek(partition, fetched[partition][0].offset)
        raise
    # After a rebalance the commit fails, and the new owner's inbox drops the repeats.
    with suppress(KafkaError):
        await consumer.commit({tp: records[-1].offset + 1 for tp, records in fetched.items()})


def _packet(record: ConsumerRecord) -> Packet:
    headers = {name: value or b"" for name, value in record.headers}
    return Packet(
        record.topic, record.key, record.value or b"", headers, record.partition, record.offset
    )


async def create_topics(
    servers: str, partitions: int, replicas: int, pools: Iterable[str] = ()
) -> None:
    """Create the topics that are not there yet."""
    admin = AIOKafkaAdminClient(bootstrap_servers=servers.split(","))
    try:
        await admin.start()
        answer = await admin.create_topics(
            [
                NewTopic(name, partitions, replicas, None, _config(name, replicas))
                for name in (*ALL_TOPICS, *map(topics.of_pool, set(pools)))
            ]
        )
    except KafkaError as error:
        raise _unreachable(servers) from error
    finally:
        await admin.close()
    for name, code, *detail in answer.topic_errors:
        if code and for_code(code) is not TopicAlreadyExistsError:
            raise SetupError(f"Kafka refused to create {name}: {for_code(code).__name__} {detail}")


def _config(topic: str, replicas: int) -> dict[str, str]:
    config = {"min.insync.replicas": str(min(2, replicas))}
    if topic == topics.REQUESTS:
        # The broker unpacks what clients compress: a codec that we lack would jam the consumer.
        config["compression.type"] = "uncompressed"
    else:
        config["max.message.bytes"] = str(PACKET_BYTES_MAX + 1024)
    return config


def _unreachable(servers: str) -> SetupError:
    return SetupError(f"Kafka does not answer at {servers}. Start it, or set CASEWRIGHT_KAFKA.")
