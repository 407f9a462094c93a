"""A real Kafka and a real PostgreSQL, each taken away in the middle of the work."""

import asyncio
import secrets
from contextlib import asynccontextmanager

import asyncpg
import pytest
from aiokafka.admin import NewTopic
from sqlalchemy import make_url

from casewright_runtime import outbox
from casewright_runtime.bus import PACKET_BYTES_MAX, Packet
from casewright_runtime.failures import Outage
from casewright_runtime.kafka import bus as kafka_bus
from casewright_runtime.kafka.bus import KafkaBus, create_topics
from casewright_runtime.wire import Received, Wire
from tests.runtime.support import in_background, post_on
from tests.runtime.test_bus import admin_of
from tests.support.bench import PROOF_KEY, eventually

_DROP_LAST_ROW = "DELETE FROM outbox WHERE (SELECT count(*) FROM outbox) = 1 RETURNING 1"


@pytest.fixture
async def topic(kafka):
    name = f"test-{secrets.token_hex(6)}"
    await create_topics(kafka, partitions=2, replicas=1)
    async with admin_of(kafka) as admin:
        await admin.create_topics([NewTopic(name, 1, 1)])
    return name


@asynccontextmanager
async def connected(kafka, group):
    bus = KafkaBus(kafka, group)
    await bus.start()
    try:
        yield bus
    finally:
        await bus.stop()


@asynccontextmanager
async def database_away(postgres, url):
    name, server = make_url(url).database, await asyncpg.connect(postgres)
    try:
        await server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
        await server.execute(
            "SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE datname = $1", name
        )
        yield
    finally:
        await server.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
        await server.close()


async def test_no_offset_passes_a_message_that_met_a_database_outage(
    kafka, topic, postgres, url, database
):
    outages = []

    async def store(batch):
        try:
            async with database.transaction() as transaction:
                for each in await transaction.unseen(batch):
                    await transaction.execute("INSERT INTO notes VALUES (:note)", note=each.id)
        except Outage as outage:
            outages.append(outage)
            raise

    @asynccontextmanager
    async def consuming():
        decoders = {topic: lambda packet: Received(packet.value.decode(), None, None)}
        async with (
            connected(kafka, topic) as bus,
            in_background(post_on(bus).receive(decoders, store)),
        ):
            yield lambda value: bus.publish([Packet(topic, None, value)])

    async def committed():
        offsets = await admin.list_consumer_group_offsets(f"casewright-{topic}")
        return sum(max(0, each.offset) for each in offsets.values())

    async def reached(offset):
        async def there():
            return await committed() == offset

        await eventually(there, 60)

    async with admin_of(kafka) as admin:
        async with consuming() as publish:
            async with database_away(postgres, url):
                await publish(b"1")
                await eventually(lambda: len(outages) > 1, 60)
                assert await committed() == 0
            await publish(b"2")
            await reached(2)
        async with consuming() as publish:
            await publish(b"3")
            await reached(3)
    assert sorted(row.note for row in await database.rows("SELECT * FROM notes")) == ["1", "2", "3"]


async def test_the_relay_drains_by_itself_once_its_partition_has_a_leader_again(
    kafka, topic, database, monkeypatch
):
    """One broker has no other to elect, so the partition is removed and then made again."""

    async def write(value):
        insert = "INSERT INTO outbox (topic, value) VALUES (:topic, :value) RETURNING 1"
        await database.rows(insert, topic=topic, value=value)

    async def drained():
        return await outbox.oldest_unsent_seconds(database) == 0

    async def outlasted_the_time_out():
        return await outbox.oldest_unsent_seconds(database) > 3

    async def take(packets):
        taken.extend(packet.value for packet in packets)

    taken = []
    monkeypatch.setattr(kafka_bus, "PUBLISH_SECONDS_MAX", 1)
    monkeypatch.setattr(outbox, "SWEEP_SECONDS", 0.1)
    async with admin_of(kafka) as admin, connected(kafka, topic) as bus:
        relay = outbox.OutboxRelay(database, post_on(bus, Wire({topic: PROOF_KEY})))

        async def relaying():
            await asyncio.gather(*(job() for job in relay.jobs))

        async with in_background(relaying()):
            await write(b"x" * (PACKET_BYTES_MAX + 1))
            await write(b"behind one that is too large")
            await eventually(lambda: database.rows(_DROP_LAST_ROW), 60)
            await admin.delete_topics([topic])
            await eventually(lambda: _is_gone(admin, topic), 60)
            await write(b"during")
            await eventually(outlasted_the_time_out, 60)
            await admin.create_topics([NewTopic(topic, 1, 1)])
            await eventually(drained, 60)
        async with in_background(bus.consume([topic], take)):
            await eventually(lambda: b"during" in taken, 60)


async def _is_gone(admin, topic):
    return topic not in await admin.list_topics()
