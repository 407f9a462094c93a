"""One contract for both transports, then what only a real broker can show."""

import asyncio
import inspect
import secrets
import subprocess
import sys
from contextlib import asynccontextmanager
from datetime import timedelta

import confluent_kafka
import pytest
from aiokafka import AIOKafkaConsumer, TopicPartition
from aiokafka.admin import AIOKafkaAdminClient, NewTopic
from aiokafka.consumer import fetcher
from aiokafka.record.default_records import DefaultRecordBatchBuilder
from aiokafka.record.util import calc_crc32c
from faststream.kafka import KafkaBroker

from casewright.events import (
    REQUESTS,
    RESULTS,
    DeadLetterEvent,
    InvestigationRequest,
    ResultEvent,
    Run,
)
from casewright_cli.servers.process import free_port
from casewright_contracts import topics
from casewright_orchestrator.runs import kafka_requests
from casewright_runtime import memory_bus
from casewright_runtime.bus import BATCH_MAX, Packet
from casewright_runtime.clock import now
from casewright_runtime.dead_letters import dead_letter
from casewright_runtime.failures import Outage, SetupError, Unhandleable
from casewright_runtime.kafka import bus as kafka_bus
from casewright_runtime.kafka import records as kafka_records
from casewright_runtime.kafka import topic_admin
from casewright_runtime.kafka.bus import KafkaBus, create_topics
from casewright_runtime.kafka.inspection import inspecting
from casewright_runtime.memory_bus import MemoryBus
from casewright_runtime.wire import Received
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


CODECS = ("gzip", "snappy", "lz4", "zstd")


async def test_a_topic_may_keep_its_producers_compression(on_kafka, kafka):
    values = [codec.encode() * 500 for codec in CODECS]
    for codec, value in zip(CODECS, values, strict=True):
        config = {"compression.type": codec}
        await asyncio.to_thread(produce, kafka, on_kafka.topic, [(value, [])], **config)
    async with on_kafka.consuming():
        await on_kafka.took(*values)


@asynccontextmanager
async def parking(transport):
    """Yields what was handled and the dead letters, of a topic on which only `ok…` is valid."""
    handled, letters = [], []

    def decode(packet):
        if not packet.value.startswith(b"ok"):
            raise Unhandleable("invalid_request", "It is not ok.")
        return Received("id", None, packet.value)

    async def handle(batch):
        handled.extend(each.message for each in batch)

    async def read(packets):
        events = (DeadLetterEvent.model_validate_json(packet.value) for packet in packets)
        letters.extend(event.data for event in events if event.data.topic == transport.topic)

    reader = Transport(transport.connect)
    async with (
        reader.consuming(read, topics.DEAD_LETTERS),
        transport.bus() as bus,
        in_background(post_on(bus).receive({transport.topic: decode}, handle)),
    ):
        yield handled, letters


async def test_a_batch_that_unpacks_to_too_much_is_parked(on_kafka, kafka, monkeypatch):
    monkeypatch.setattr(kafka_records, "UNPACKED_BYTES_MAX", 100_000)
    for codec in ("gzip", "lz4", "zstd"):
        for value in (b"ok" * 100_000, b"ok " + codec.encode() * 100):
            config = {"compression.type": codec}
            await asyncio.to_thread(produce, kafka, on_kafka.topic, [(value, [])], **config)
    async with parking(on_kafka) as (handled, letters):
        await eventually(lambda: len(handled) == len(letters) == 3, 30)
    assert [value[:6] for value in handled] == [b"ok gzi", b"ok lz4", b"ok zst"]
    assert sorted((each.offset, each.code) for each in letters) == [
        (offset, "unreadable_record") for offset in (0, 2, 4)
    ]


def batch_of(offset, value, codec=0):
    builder = DefaultRecordBatchBuilder(2, codec, 0, -1, -1, -1, 10_000)
    builder.append(0, 0, None, value, [])
    return offset.to_bytes(8) + bytes(builder.build())[8:]


@pytest.mark.parametrize("codec", range(5))
def test_no_damaged_byte_keeps_aiokafka_from_the_next_batch(codec):
    """A broker refuses such batches, but its disk can make them. This also holds our patch."""
    kafka_records.tolerate_unreadable_records()
    whole = batch_of(0, b"first" * 20, codec)
    for place in (21, 22, *range(57, len(whole))):
        for checksum_holds in (False, True):
            damaged = bytearray(whole)
            damaged[place] ^= 0x07
            if checksum_holds:
                damaged[17:21] = calc_crc32c(bytes(damaged[21:])).to_bytes(4)
            fetched = fetcher.MemoryRecords(bytes(damaged) + batch_of(9, b"next") + whole[:30])
            options = None, None, True, fetcher.READ_COMMITTED
            records = fetcher.PartitionRecords(TopicPartition("t", 0), fetched, [], 0, *options)
            values = [record.value for record in records]
            assert values[-1] == b"next"
            assert checksum_holds or values == [damaged, b"next"]


async def test_the_prefetch_setting_that_we_change_is_still_aiokafkas(kafka):
    async with AIOKafkaConsumer(bootstrap_servers=kafka) as consumer:
        assert consumer._fetcher._prefetch_backoff == 0.1
        assert "self._prefetch_backoff" in inspect.getsource(fetcher.Fetcher._proc_fetch_request)
        await asyncio.sleep(0)


async def test_an_aborted_transaction_is_passed_over(on_kafka, kafka):
    def transact():
        settings = {"bootstrap.servers": kafka, "transactional.id": on_kafka.topic}
        producer = confluent_kafka.Producer(settings)
        producer.init_transactions(30)
        for value, end in (
            (b"no", producer.abort_transaction),
            (b"yes", producer.commit_transaction),
        ):
            producer.begin_transaction()
            producer.produce(on_kafka.topic, value, partition=0)
            producer.flush(10)
            end(30)

    await asyncio.to_thread(transact)
    async with on_kafka.consuming():
        await on_kafka.took(b"yes")
    assert [packet.value for packet in on_kafka.taken] == [b"yes"]


async def test_a_dead_letter_that_the_broker_finds_too_large_is_cut(on_kafka, kafka, monkeypatch):
    small = f"{on_kafka.topic}-letters"
    async with admin_of(kafka) as admin:
        await admin.create_topics([NewTopic(small, 1, 1, None, {"max.message.bytes": "100000"})])
    monkeypatch.setattr(topics, "DEAD_LETTERS", small)
    monkeypatch.setattr(topics, "PUBLIC", (*topics.PUBLIC, small))
    records = [(value, []) for value in (b"x" * 200_000, b"y" * 20_000, b"ok")]
    await asyncio.to_thread(produce, kafka, on_kafka.topic, records)
    async with parking(on_kafka) as (handled, letters):
        await eventually(lambda: len(letters) == 2, 30)
    assert handled == [b"ok"]
    assert sorted((each.offset, each.truncated) for each in letters) == [(0, True), (1, False)]


async def test_a_missing_topic_keeps_no_record_behind_it_back(on_kafka, monkeypatch):
    monkeypatch.setattr(kafka_bus, "PUBLISH_SECONDS_MAX", 1)
    async with on_kafka.bus() as bus:
        await bus.publish(on_kafka.packets(b"first"))
        lost = Packet("no-such-topic", None, b"lost")
        assert await bus.publish([lost, *on_kafka.packets(b"kept")]) == [False, True]


async def test_handled_messages_are_deleted_and_waiting_ones_are_not(on_kafka, kafka, monkeypatch):
    monkeypatch.setattr(topic_admin, "TRIM_SECONDS", 0.2)
    monkeypatch.setattr(kafka_bus, "topics_of", lambda *_: {on_kafka.topic})
    handled = []

    async def handle(batch):
        if any(each.message == b"waits" for each in batch):
            raise Outage("the database is away")
        handled.extend(each.message for each in batch)

    async def held():
        async with inspecting(kafka) as survey:
            return {value async for value in survey.values(on_kafka.topic)}

    async def only_holds(*values):
        async def there():
            return await held() == set(values)

        await eventually(there, 30)

    decoders = {on_kafka.topic: lambda packet: Received("id", None, packet.value)}
    async with on_kafka.bus() as bus, in_background(post_on(bus).receive(decoders, handle)):
        await bus.publish(on_kafka.packets(b"an address"))
        # The empty ones are the fillers, which let Kafka close the file that held the address.
        await only_holds(b"")
        await bus.publish(on_kafka.packets(b"waits"))
        await asyncio.sleep(1.5)
        assert await held() == {b"waits", b""}
    assert handled == [b"an address"]


async def test_setup_shortens_the_files_of_internal_topics_that_exist(on_kafka, kafka):
    pool = on_kafka.topic
    released = {"segment.ms": "86400000", "retention.ms": "259200000"}
    async with admin_of(kafka) as admin:
        await admin.create_topics([NewTopic(topics.of_pool(pool), 1, 1, None, released)])

        async def kept():
            (each,) = await topic_admin.kept(admin, [topics.of_pool(pool)])
            return each.usually, each.at_most

        async def shortened():
            await create_topics(kafka, 2, 1, [pool])
            return await kept() == (timedelta(minutes=31), timedelta(days=3, minutes=16))

        await eventually(shortened, 20)


async def test_a_topic_with_one_copy_reaches_the_disk_before_it_acknowledges(on_kafka, kafka):
    await create_topics(kafka, 2, None, [on_kafka.topic])
    async with admin_of(kafka) as admin:
        configs = await topic_admin._configs(admin, topics.PUBLIC)
    assert [each["flush.messages"] for each in configs.values()] == ["1"] * 3


async def test_a_plain_faststream_app_gets_typed_results_and_its_requests_are_read(on_kafka, kafka):
    run = dict.fromkeys(Run.model_fields.keys() - {"agents", "repeats"}) | {
        **dict.fromkeys(
            ("run_id", "request_id", "tenant_id", "case_id", "trace_id"), on_kafka.topic
        ),
        **dict.fromkeys(("created_at", "updated_at"), now()),
        "mode": "workflow",
        "status": "RUNNING",
        "revision": 1,
        "usage": {},
        "models": (),
        "effects": (),
    }
    sent = ResultEvent(id="1", source="/", time=now(), subject="C", traceparent="", data=run)
    broker, got = KafkaBroker(kafka, logger=None), []

    @broker.subscriber(RESULTS, auto_offset_reset="earliest")
    async def on_result(event: ResultEvent):
        got.append(event)

    async with on_kafka.consuming(topic=REQUESTS) as bus, broker:
        await post_on(bus).send([Packet(RESULTS, None, sent.model_dump_json().encode())])
        await broker.start()
        await eventually(lambda: sent in got, 30)
        request = InvestigationRequest(request_id=on_kafka.topic, tenant_id="acme", case_id="P-1")
        await broker.publish(request, REQUESTS)
        (ours,) = await eventually(
            lambda: [p for p in on_kafka.taken if on_kafka.topic.encode() in p.value], 30
        )
    assert kafka_requests.decode(ours).message.request == request


def test_the_typed_events_load_no_server_code():
    code = "import sys, casewright.events; print(*{m.split('.')[0] for m in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not loaded & {"casewright_runtime", "aiokafka", "faststream", "asyncpg", "fastapi"}


async def test_the_largest_dead_letter_fits_its_topic(on_kafka):
    headers = {f"\x01{number}" * 300: b"\xff" * 5000 for number in range(100)}
    huge = Packet(on_kafka.topic, None, b"\x01" * 3_000_000, headers)
    letter = dead_letter(huge, Unhandleable("invalid_message", "\x01" * 9000), "test")
    async with on_kafka.consuming(topic=topics.DEAD_LETTERS) as bus:
        await post_on(bus).send([letter])
        await on_kafka.took(letter.value)
    assert on_kafka.taken[-1].headers == {"content-type": b"application/cloudevents+json"}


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


async def test_with_overlapping_batches_no_offset_passes_one_that_is_not_handled(on_kafka, kafka):
    handled, refused = [], {b"a"}

    async def handle(packets):
        on_kafka.taken += packets
        if refused & {packet.value for packet in packets}:
            raise Outage("away")
        handled.extend(packet.value for packet in packets)

    async def committed():
        async with admin_of(kafka) as admin:
            offsets = await admin.list_consumer_group_offsets(f"casewright-{on_kafka.topic}")
        return sum(max(0, each.offset) for each in offsets.values())

    async def all_committed():
        return await committed() == 2

    on_kafka.connect = lambda group: KafkaBus(kafka, group, overlapping=True)
    async with on_kafka.bus() as bus, in_background(bus.consume([on_kafka.topic], handle)):
        for value in (b"a", b"b"):
            await bus.publish([Packet(on_kafka.topic, b"one partition", value)])
            await on_kafka.took(value)
        await eventually(lambda: len(on_kafka.taken) > 5)
        assert (handled, await committed()) == ([b"b"], 0)
        refused.clear()
        await eventually(all_committed, 20)
    assert handled == [b"b", b"a"]
