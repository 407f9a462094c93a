"""Messages that a release has written may wait in Kafka or an outbox across any later upgrade.

A line of `released/VERSION.tsv` is a topic, a signature and a value. Add lines; never change one.
"""

import json
from pathlib import Path

import pytest

from casewright_contracts import topics
from casewright_contracts.effects import proof_subject
from casewright_contracts.messages import ExecuteEffect
from casewright_runtime.bus import Packet
from casewright_runtime.signing import KeyRing
from casewright_runtime.wire import Wire

pytestmark = pytest.mark.quick

KEY = KeyRing.parse("sample:" + "0123456789abcdef" * 2)
WIRE = Wire({topic.name: KEY for topic in topics.INTERNAL})


def released():
    for file in sorted(Path(__file__).with_name("released").glob("*.tsv")):
        for line in file.read_bytes().splitlines():
            topic, signature, value = line.split(b"\t")
            yield Packet(topic.decode(), None, value, {"casewright-signature": signature})


PACKETS = list(released())


def without_additions(now, then):
    """`now`, less the fields that were added since `then`."""
    if isinstance(now, dict) and isinstance(then, dict):
        return {name: without_additions(now[name], then[name]) for name in now.keys() & then}
    if isinstance(now, list) and isinstance(then, list):
        return [without_additions(*pair) for pair in zip(now, then, strict=True)]
    return now


@pytest.mark.parametrize("packet", PACKETS, ids=lambda p: json.loads(p.value)["message"]["type"])
def test_a_released_message_is_read_in_full(packet):
    sent, received = json.loads(packet.value), WIRE.open(packet)

    assert (received.id, received.traceparent) == (sent["id"], sent["traceparent"])
    # Unknown fields are ignored, so a renamed optional one would parse and be lost.
    read = received.message.model_dump(mode="json")
    assert without_additions(read, sent["message"]) == sent["message"]


def test_every_message_has_a_sample():
    assert {type(WIRE.open(packet).message) for packet in PACKETS} == set(topics.TOPIC_OF)


def test_a_released_approval_still_proves_its_action():
    messages = [WIRE.open(packet).message for packet in PACKETS]
    commands = [message for message in messages if isinstance(message, ExecuteEffect)]

    assert commands
    for command in commands:
        subject = proof_subject(command.tenant_id, command.approval_id, command.action.digest)
        assert KEY.verifies(subject, command.proof)
        assert command.action.open().tenant_id == command.tenant_id
