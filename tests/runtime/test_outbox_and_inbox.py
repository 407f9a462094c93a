"""State and messages commit together, on a real PostgreSQL."""

import asyncio
from contextlib import AsyncExitStack, suppress

import asyncpg
import pytest

from casewright_runtime import outbox
from casewright_runtime.bus import BATCH_MAX
from casewright_runtime.failures import Outage, Unhandleable
from casewright_runtime.wire import Received
from tests.runtime.support import OneBatchBus, changed, in_background, post_on
from tests.support.bench import WIRE, eventually


@pytest.fixture
def bus():
    return OneBatchBus()


def cases(bus):
    return [WIRE.open(packet).message.case_id for packet in bus.published]


async def send(database, *case_ids):
    async with database.transaction() as transaction:
        for case_id in case_ids:
            transaction.send(changed(case_id), None)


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
        await outbox.relay(database, post_on(bus))
    await outbox.relay(database, post_on(bus))
    assert cases(bus) == ["late", "early"]


async def test_only_what_is_acknowledged_leaves_the_outbox(database, bus):
    await send(database, "a", "refused", "b")
    bus.refuses = lambda packet: b"refused" in packet.value
    with pytest.raises(Outage):
        await outbox.relay(database, post_on(bus))
    assert await outbox.oldest_unsent_seconds(database) > 0
    bus.refuses = lambda packet: False
    await outbox.relay(database, post_on(bus))
    assert cases(bus) == ["a", "b", "refused"]
    assert await outbox.oldest_unsent_seconds(database) == 0


async def test_two_relays_share_the_rows(database, bus):
    sent = [f"{number:04}" for number in range(BATCH_MAX + 50)]
    await send(database, *sent)
    more = await asyncio.gather(*(outbox.relay(database, post_on(bus)) for _ in range(2)))
    while any(more):
        more = [await outbox.relay(database, post_on(bus))]
    assert sorted(cases(bus)) == sent


async def test_a_failed_transaction_leaves_no_state_message_or_receipt(database, bus):
    with pytest.raises(Unhandleable, match="message_too_large"):
        async with database.transaction() as transaction:
            await transaction.unseen([Received("m1", None, None)])
            await transaction.execute("INSERT INTO notes VALUES ('half done')")
            transaction.send(changed("small"), None)
            transaction.send(changed("x" * 3_000_000), None)
    await outbox.relay(database, post_on(bus))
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
    await outbox.relay(database, post_on(bus))
    assert cases(bus) == ["kept"]


async def test_a_commit_is_relayed_from_memory_and_a_dead_replicas_by_the_sweep(
    database, bus, monkeypatch
):
    monkeypatch.setattr(outbox, "SWEEP_SECONDS", 0.05)
    await send(database, "orphan")
    relay = outbox.Relay(database, post_on(bus))
    database.on_enqueued = relay.take
    refusals = [True, True]
    bus.refuses = lambda packet: b"later" in packet.value and refusals and refusals.pop()

    async def drained():
        return not await database.rows("SELECT 1 FROM outbox")

    async with AsyncExitStack() as stack:
        for job in relay.jobs:
            await stack.enter_async_context(in_background(job()))
        await send(database, "at once", "later")
        await eventually(drained)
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

    await outbox.relay(database, post_on(bus))
    assert cases(bus) == ["sent"]
    assert await unseen(database, "first", "last", "new") == ["new"]
