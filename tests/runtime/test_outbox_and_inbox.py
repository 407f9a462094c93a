"""State and messages commit together, on a real PostgreSQL."""

import asyncio
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from unittest.mock import patch

import asyncpg
import pytest

from casewright_contracts.messages import ReleaseEffect
from casewright_runtime import outbox
from casewright_runtime.bus import BATCH_MAX
from casewright_runtime.failures import Outage, Unhandleable
from casewright_runtime.wire import Received
from tests.runtime.support import TOPIC, OneBatchBus, changed, in_background, post_on
from tests.support.bench import TENANT, WIRE, eventually


@pytest.fixture
def bus():
    return OneBatchBus()


def cases(bus):
    return [WIRE.open(packet).message.case_id for packet in bus.published]


async def send(database, *case_ids):
    async with database.transaction() as transaction:
        for case_id in case_ids:
            transaction.send(changed(case_id), None)


@asynccontextmanager
async def relaying(database, bus):
    relay = outbox.OutboxRelay(database, post_on(bus))
    async with AsyncExitStack() as stack:
        stack.enter_context(patch.object(outbox, "SWEEP_SECONDS", 0.05))
        for job in relay.jobs:
            await stack.enter_async_context(in_background(job()))
        yield relay


async def until_left(database, count):
    async def is_so():
        return len(await database.rows("SELECT 1 FROM outbox")) == count

    await eventually(is_so)


async def sweep(database, bus, leaving=0):
    async with relaying(database, bus):
        await until_left(database, leaving)


async def unseen(database, *ids):
    async with database.transaction() as transaction:
        return [new.id for new in await transaction.unseen([Received(i, None, i) for i in ids])]


async def test_a_row_that_commits_after_a_later_one_is_still_published(database, bus):
    await send(database, "early")
    async with database.transaction() as slow:
        [row] = await database.rows("DELETE FROM outbox RETURNING topic, value")
        await slow.execute(
            "INSERT INTO outbox (topic, value) VALUES (:topic, :value)", **row._asdict()
        )
        await send(database, "late")
        await sweep(database, bus)
    await sweep(database, bus)
    assert cases(bus) == ["late", "early"]


async def test_only_what_is_acknowledged_leaves_the_outbox(database, bus):
    await send(database, "a", "refused", "b")
    bus.refuses = lambda packet: b"refused" in packet.value
    await sweep(database, bus, leaving=1)
    assert await outbox.oldest_unsent_seconds(database) > 0
    bus.refuses = lambda packet: False
    await sweep(database, bus)
    assert cases(bus) == ["a", "b", "refused"]
    assert await outbox.oldest_unsent_seconds(database) == 0


async def test_two_relays_send_every_row(database, bus):
    sent = [f"{number:04}" for number in range(BATCH_MAX + 50)]
    await send(database, *sent)
    async with relaying(database, bus):
        await sweep(database, bus)
    assert set(cases(bus)) == set(sent)


async def test_messages_that_the_bus_refuses_hold_up_none_behind_them(database, bus):
    bus.refuses = lambda packet: b"refused" in packet.value
    await send(database, *["refused"] * (BATCH_MAX * 5), "stored")
    async with relaying(database, bus) as relay:
        database.on_enqueued = relay.take
        await send(database, *["refused"] * BATCH_MAX, "new")
        await until_left(database, BATCH_MAX * 6)
        assert set(cases(bus)) == {"stored", "new"}
        bus.refuses = lambda packet: False
        await until_left(database, 0)


async def test_a_message_that_spoils_its_batch_is_left_behind_alone(database, bus):
    async def all_or_none(packets, publish=bus.publish):
        spoilt = any(b"large" in packet.value for packet in packets)
        return [False] * len(packets) if spoilt else await publish(packets)

    bus.publish = all_or_none
    await send(database, "a", "large", "b")
    await sweep(database, bus, leaving=1)
    assert cases(bus) == ["a", "b"]


async def test_a_topic_that_hangs_holds_up_no_other(database, bus):
    async def hanging(packets, publish=bus.publish):
        if any(packet.topic != TOPIC for packet in packets):
            await asyncio.Event().wait()
        return await publish(packets)

    async def send_both(case_id):
        async with database.transaction() as transaction:
            transaction.send(ReleaseEffect(tenant_id=TENANT, run_id="r", approval_id="a"), None)
            transaction.send(changed(case_id), None)

    bus.publish = hanging
    await send_both("stored")
    async with relaying(database, bus) as relay:
        database.on_enqueued = relay.take
        await send_both("new")
        await until_left(database, 2)
    assert set(cases(bus)) == {"stored", "new"}


async def test_a_failed_transaction_leaves_no_state_message_or_receipt(database, bus):
    with pytest.raises(Unhandleable, match="message_too_large"):
        async with database.transaction() as transaction:
            await transaction.unseen([Received("m1", None, None)])
            await transaction.execute("INSERT INTO notes VALUES ('half done')")
            transaction.send(changed("small"), None)
            transaction.send(changed("x" * 3_000_000), None)
    await sweep(database, bus)
    assert bus.published == []
    assert await database.rows("SELECT * FROM notes") == []
    assert await unseen(database, "m1") == ["m1"]


async def test_the_inbox_passes_each_message_once_until_it_is_old(database):
    assert await unseen(database, "b", "a", "b") == ["b", "a"]
    assert await unseen(database, "a", "c") == ["c"]
    ids = [f"m{number}" for number in range(200)]
    shares = await asyncio.gather(unseen(database, *ids), unseen(database, *reversed(ids)))
    assert sorted(shares[0] + shares[1]) == sorted(ids)

    await database.rows(
        "UPDATE inbox SET received_at = now() - interval '31 days' WHERE message_id = 'a'"
        " RETURNING 1"
    )
    await outbox.forget_old_messages(database)
    assert await unseen(database, "a", "b") == ["a"]


async def test_bad_data_is_not_mistaken_for_an_outage(database):
    for note in ("a\x00", "a\ud800", None):
        with pytest.raises(Exception) as raised:
            await database.rows("INSERT INTO notes VALUES (:note) RETURNING 1", note=note)
        assert not isinstance(raised.value, Outage)


async def test_a_lost_connection_is_an_outage_that_ends(database, admin, bus):
    with pytest.raises(Outage):
        async with database.transaction() as transaction:
            [(pid,)] = await transaction.rows("SELECT pg_backend_pid()")
            await admin.rows("SELECT pg_terminate_backend(:pid, 5000)", pid=pid)
            transaction.send(changed("lost"), None)
    await send(database, "kept")
    await sweep(database, bus)
    assert cases(bus) == ["kept"]


async def test_a_commit_is_relayed_from_memory_and_a_dead_replicas_by_the_sweep(database, bus):
    await send(database, "orphan")
    refusals = [True, True]
    bus.refuses = lambda packet: b"later" in packet.value and refusals and refusals.pop()
    async with relaying(database, bus) as relay:
        database.on_enqueued = relay.take
        await send(database, "at once", "later")
        await until_left(database, 0)
    assert (set(cases(bus)), refusals) == ({"at once", "later", "orphan"}, [])


async def test_a_transaction_that_swallowed_an_error_hands_nothing_to_the_relay(database):
    handed = []
    database.on_enqueued = handed.append
    with pytest.raises(Outage):
        async with database.transaction() as transaction:
            transaction.send(changed("lost"), None)
            with suppress(Exception):
                await transaction.execute("SELECT 1 / 0")
    assert handed == []


async def test_deferred_writes_are_seen_by_the_next_statement_and_commit_with_the_outbox(
    database, bus
):
    remember = "INSERT INTO inbox (message_id) VALUES (:id)"
    async with database.transaction() as transaction:
        transaction.defer(remember, id="first")
        assert await transaction.unseen([Received("first", None, None)]) == []
        transaction.defer(remember, id="last")
        transaction.send(changed("sent"), None)
    with pytest.raises(asyncpg.UniqueViolationError):
        async with database.transaction() as transaction:
            transaction.defer(remember, id="last")
            transaction.send(changed("rolled back"), None)

    await sweep(database, bus)
    assert cases(bus) == ["sent"]
    assert await unseen(database, "first", "last", "new") == ["new"]
