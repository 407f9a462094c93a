"""What is parked, what waits, and what reaches a handler."""

import json
from base64 import b64decode
from dataclasses import replace

import pytest

from casewright_contracts import topics
from casewright_contracts.messages import VERSION
from casewright_runtime.bus import Packet
from casewright_runtime.dead_letters import KEPT_BYTES_MAX
from casewright_runtime.failures import Outage, Unhandleable
from casewright_runtime.memory_bus import MemoryBus
from casewright_runtime.signing import KeyRing, new_key
from casewright_runtime.wire import SIGNATURE_HEADER, Wire, pack
from tests.runtime.support import TOPIC, OneBatchBus, changed, in_background, post_on
from tests.support.bench import WIRE

pytestmark = pytest.mark.quick


def packet(case_id, wire=WIRE):
    return wire.sign(pack(changed(case_id), None))


def edited(**fields):
    envelope = json.loads(packet("edited").value) | fields
    return WIRE.sign(Packet(TOPIC, None, json.dumps(envelope).encode()))


async def deliver(bus, fails=None, wire=WIRE):
    """Returns the cases that were handled, and the dead letters."""
    handled = []

    async def handle(batch):
        case_ids = [received.message.case_id for received in batch]
        for case_id, error in (fails or {}).items():
            if case_id in case_ids:
                raise error
        handled.extend(case_ids)

    await post_on(bus, wire).receive({TOPIC: wire.open}, handle)
    assert all(parked.topic == topics.DEAD_LETTERS for parked in bus.published)
    return handled, [json.loads(parked.value)["data"] for parked in bus.published]


async def test_culprits_are_parked_with_their_bytes_and_the_rest_go_on(caplog):
    batch = [replace(packet(name), partition=3, offset=i) for i, name in enumerate("abcdefg")]
    fails = {"b": Unhandleable("no_such_thing", "It is gone."), "f": KeyError("private")}
    handled, (known, unknown) = await deliver(OneBatchBus(*batch), fails)
    assert handled == list("acdeg")
    assert (known["code"], known["reason"]) == ("no_such_thing", "It is gone.")
    assert (known["topic"], known["partition"], known["offset"]) == (TOPIC, 3, 1)
    assert b64decode(known["value_base64"]) == batch[1].value
    assert unknown["code"] == "internal_error"
    assert unknown["reason"].startswith("KeyError at ")
    assert "private" not in unknown["reason"] + caplog.text


async def test_nothing_in_a_message_can_break_parking():
    bus = OneBatchBus(
        Packet(TOPIC, b"\xff", b"\x00\xed\xa0\x80" * 750_000, {"\x00\ud800": b"\xff" * 9000}),
        Packet(TOPIC, None, b"", {SIGNATURE_HEADER: b"\xff:\x00"}),
        *(WIRE.sign(Packet(TOPIC, None, value)) for value in (b"\xff", b"[" * 99_999, b"NaN")),
        edited(message={"type": "\x00"}),
        edited(id="\ud800"),
        packet("odd"),
        packet("good"),
    )
    handled, letters = await deliver(bus, {"odd": Unhandleable("odd", "\x00\ud800" * 9000)})
    assert handled == ["good"]
    codes = [letter["code"] for letter in letters]
    assert codes == ["bad_signature"] * 2 + ["invalid_message"] * 5 + ["odd"]
    assert letters[0]["truncated"]
    assert b64decode(letters[0]["value_base64"]) == bus.batch[0].value[:KEPT_BYTES_MAX]


async def test_a_batch_is_not_done_until_its_dead_letters_are_safe():
    bus = OneBatchBus(Packet(TOPIC, None, b"junk"))
    bus.refuses = lambda packet: True
    with pytest.raises(Outage):
        await deliver(bus)


async def test_an_outage_is_waited_out():
    bus, outages, handled = MemoryBus(), [Outage("away")] * 2, []

    async def handle(batch):
        if outages:
            raise outages.pop()
        handled.extend(received.message.case_id for received in batch)

    async with in_background(post_on(bus).receive({TOPIC: WIRE.open}, handle)):
        await post_on(bus).send([pack(changed(name), None) for name in "ab"])
    assert handled == ["a", "b"]


async def test_forged_messages_never_reach_the_handler():
    key, other_topic = new_key(), topics.INTERNAL[0].name
    # Even with one key for both topics, a signature holds only for the topic it was made for.
    wire = Wire(dict.fromkeys([TOPIC, other_topic], KeyRing.parse(key)))
    guessed = Wire({TOPIC: KeyRing.parse(f"{key.partition(':')[0]}:{'0' * 32}")})
    genuine = packet("genuine", wire)
    bus = OneBatchBus(
        replace(genuine, headers={}),
        replace(genuine, value=genuine.value.replace(b"genuine", b"altered")),
        packet("guessed", guessed),
        replace(wire.sign(replace(genuine, topic=other_topic)), topic=TOPIC),
        genuine,
    )
    handled, letters = await deliver(bus, wire=wire)
    assert handled == ["genuine"]
    assert [letter["code"] for letter in letters] == ["bad_signature"] * 4


async def test_keys_rotate_with_no_message_lost():
    old, new = new_key(), new_key()
    before, during, after = (Wire({TOPIC: KeyRing.parse(k)}) for k in (old, f"{new},{old}", new))
    batch = [packet("old", before), packet("new", during)]
    assert (await deliver(OneBatchBus(*batch), wire=during))[0] == ["old", "new"]
    assert (await deliver(OneBatchBus(*batch), wire=after))[0] == ["new"]


@pytest.mark.parametrize("fields", [{}, {"message": {"type": "not_invented_yet"}}])
async def test_a_newer_version_waits_and_is_not_parked(fields):
    bus = OneBatchBus(edited(version=VERSION + 1, **fields))
    with pytest.raises(Outage, match="upgraded"):
        await deliver(bus)
    assert bus.published == []


async def test_an_unsigned_claim_to_be_newer_holds_up_nothing():
    bus = OneBatchBus(replace(edited(version=VERSION + 1), headers={}), edited(added="later"))
    handled, [letter] = await deliver(bus)
    assert (handled, letter["code"]) == (["edited"], "bad_signature")
