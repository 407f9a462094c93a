"""One contract for both transports, then what only a real broker can show."""

import asyncio
import secrets
from contextlib import asynccontextmanager

import confluent_kafka
import pytest
from aiokafka import AIOKafkaConsumer
from aiokafka.admin import AIOKafkaAdminClient, NewTopic

from casewright_cli.servers.process import free_port
from casewright_contracts import topics
from casewright_runtime import kafka_bus, memory_bus
from casewright_runtime.bus import BATCH_MAX, Packet
from casewright_runtime.dead_letters import dead_letter
from casewright_runtime.failures import SetupError, Unhandleable
from casewright_runtime.kafka_bus import KafkaBus, create_topics
from casewright_runtime.memory_bus import MemoryBus
from tests.runtime.support import in_background, post_on
from tests.support.bench import eventually


class Transport:
    """A topic and a consumer group of the test's own. `taken` is what a handler has accepted."""

    def __init__(self, connect):
        self.topic = f"test-{secrets.token_hex(6)}"
        self.connect = connect
        self.taken = []

    @asynccontextmanager
    async def bus(self):
        bus = self.connect(self.topic)
        await bus.start()
        try:
            yield bus
        finally:
            await bus.stop()

    @asynccontextmanager
    async def consuming(self, handler=None, topic=None):
        async def take(packets):
            if handler:
                await handler(packets)
            self.taken += packets

        async with self.bus() as bus, in_background(bus.consume([topic or self.topic], take)):
            yield bus

    def packets(self, *values):
        return [Packet(self.topic, value, value) for value in values]

    async def publish(self, packets):
        async with self.bus() as bus:
            return await bus.publish(packets)

    async def took(self, *values):
        await eventually(lambda: {packet.value for packet in self.taken} >= set(values), 20)


@asynccontextmanager
async def admin_of(kafka):
    admin = AIOKafkaAdminClient(bootstrap_servers=kafka)
    await admin.start()
    try:
        yield admin
    finally:
        await admin.close()


@pytest.fixture
def in_memory():
    bus = MemoryBus()
    return Transport(lambda group: bus)


@pytest.fixture
async def on_kafka(kafka):
    transport = Transport(lambda group: KafkaBus(kafka, group))
    await create_topics(kafka, partitions=2, replicas=1)
    async with admin_of(kafka) as admin:
        await admin.create_topics([NewTopic(transport.topic, 2, 1)])
    return transport


@pytest.fixture(params=["in_memory", "on_kafka"])
def transport(request):
    return request.getfixturevalue(request.param)


async def test_packets_arrive_whole_in_bounded_batches(transport):
    sizes = []

    async def measure(packets):
        sizes.append(len(packets))

    values = [b"\xff\x00%d" % number for number in range(BATCH_MAX * 2 + 1)]
    sent = [Packet(transport.topic, b"k" + value, value, {"h": b"v"}) for value in values]
    async with transport.consuming(measure) as bus:
        assert await bus.publish([]) == []
        assert await bus.publish(sent) == [True] * len(sent)
        await transport.took(*values)
        assert await bus.ready()
    seen = [(packet.key, packet.value, packet.headers["h"]) for packet in transport.taken]
    assert sorted(seen) == sorted((b"k" + value, value, b"v") for value in values)
    assert 1 < max(sizes) <= BATCH_MAX


async def test_a_batch_whose_handler_raises_comes_again(transport):
    failures = [RuntimeError(), RuntimeError()]

    async def fail_twice(packets):
        if failures:
            raise failures.pop()

    values = [b"%d" % number for number in range(10)]
    async with transport.consuming(fail_twice):
        assert all(await transport.publish(transport.packets(*values)))
        await transport.took(*values)
    assert sorted(packet.value for packet in transport.taken) == values


async def test_a_consumer_stopped_in_its_handler_skips_nothing(transport):
    entered = asyncio.Event()

    async def hang(packets):
        entered.set()
        await asyncio.Future()

    publishing = asyncio.create_task(transport.publish(transport.packets(b"a", b"b", b"c")))
    async with transport.consuming(hang):
        await eventually(entered.is_set, 20)
    async with transport.consuming():
        await transport.took(b"a", b"b", b"c")
        assert all(await publishing)


async def test_a_packet_that_nobody_can_take_is_not_called_safe(transport, monkeypatch):
    for module in (kafka_bus, memory_bus):
        monkeypatch.setattr(module, "PUBLISH_SECONDS_MAX", 1)
    async with transport.consuming() as bus:
        await bus.publish(transport.packets(b"first"))
        lost = Packet("no-such-topic", None, b"lost")
        assert await bus.publish([*transport.packets(b"kept"), lost]) == [True, False]


async def test_offsets_are_committed_only_after_the_handler(on_kafka, kafka):
    entered, finish = asyncio.Event(), asyncio.Event()

    async def wait(packets):
        entered.set()
        await finish.wait()

    async def committed():
        offsets = await admin.list_consumer_group_offsets(f"casewright-{on_kafka.topic}")
        return sum(max(0, each.offset) for each in offsets.values())

    async with admin_of(kafka) as admin, on_kafka.consuming(wait) as bus:
        await bus.publish(on_kafka.packets(b"old"))
        await eventually(entered.is_set, 20)
        assert await committed() == 0
        finish.set()
        assert await eventually(committed) == 1
    async with on_kafka.consuming() as bus:
        await bus.publish([Packet(on_kafka.topic, b"old", b"new")])
        await on_kafka.took(b"new")
    assert [packet.value for packet in on_kafka.taken] == [b"old", b"new"]


async def test_a_poll_that_fails_half_way_skips_nothing(on_kafka, monkeypatch):
    poll, failures = AIOKafkaConsumer.getmany, [ValueError()]

    async def fail_after_fetching(consumer, **options):
        if (fetched := await poll(consumer, **options)) and failures:
            raise failures.pop()
        return fetched

    monkeypatch.setattr(AIOKafkaConsumer, "getmany", fail_after_fetching)
    async with on_kafka.consuming() as bus:
        await bus.publish(on_kafka.packets(b"a", b"b"))
        await on_kafka.took(b"a", b"b")


def produce(kafka, topic, records, **config):
    """As a client that shares no code with ours."""
    producer = confluent_kafka.Producer({"bootstrap.servers": kafka, **config})
    for value, headers in records:
        producer.produce(topic, value, partition=0, headers=headers)
    assert producer.flush(10) == 0


async def test_null_values_and_odd_headers_reach_the_handler(on_kafka, kafka):
    records = [(None, []), (b"a", [("null", None)]), (b"b", [("binary", b"\xff\xfe")])]
    await asyncio.to_thread(produce, kafka, on_kafka.topic, records)
    async with on_kafka.consuming():
        await on_kafka.took(b"b")
    assert [(packet.value, packet.headers, packet.offset) for packet in on_kafka.taken] == [
        (b"", {}, 0),
        (b"a", {"null": b""}, 1),
        (b"b", {"binary": b"\xff\xfe"}, 2),
    ]


async def test_a_request_may_be_compressed_in_any_way(on_kafka, kafka):
    values = []
    for codec in ("gzip", "snappy", "lz4", "zstd"):
        values.append(value := f"{codec} {on_kafka.topic} ".encode() * 50)
        config = {"compression.type": codec}
        await asyncio.to_thread(produce, kafka, topics.REQUESTS, [(value, [])], **config)
    async with on_kafka.consuming(topic=topics.REQUESTS):
        await on_kafka.took(*values)


async def test_the_largest_dead_letter_fits_its_topic(on_kafka):
    headers = {f"\x01{number}" * 300: b"\xff" * 5000 for number in range(100)}
    huge = Packet(on_kafka.topic, None, b"\x01" * 3_000_000, headers)
    letter = dead_letter(huge, Unhandleable("invalid_message", "\x01" * 9000), "test")
    async with on_kafka.consuming(topic=topics.DEAD_LETTERS) as bus:
        await post_on(bus).send([letter])
        await on_kafka.took(letter.value)
    assert on_kafka.taken[-1].headers["content-type"] == b"application/cloudevents+json"


async def test_a_start_names_the_missing_topic_or_broker(on_kafka, kafka, monkeypatch):
    monkeypatch.setattr(kafka_bus, "ALL_TOPICS", ("not-created",))
    for servers, cause in [(kafka, "not-created"), (f"127.0.0.1:{free_port()}", "does not answer")]:
        bus = KafkaBus(servers, "test")
        with pytest.raises(SetupError, match=cause):
            await bus.start()
        await bus.stop()


async def test_work_that_must_not_be_done_twice_begins_after_its_offset_is_committed(
    on_kafka, kafka
):
    committed = []

    async def look():
        async with admin_of(kafka) as admin:
            offsets = await admin.list_consumer_group_offsets(f"casewright-{on_kafka.topic}")
        committed.append(sum(max(0, each.offset) for each in offsets.values()))

    async def handle(packets):
        return look

    async with on_kafka.bus() as bus, in_background(bus.consume([on_kafka.topic], handle)):
        await bus.publish(on_kafka.packets(b"a"))
        assert await eventually(lambda: committed, 30) == [1]
