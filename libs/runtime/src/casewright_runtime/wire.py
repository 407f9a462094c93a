"""Internal messages as bytes: an envelope with an id and a version, signed for its topic."""

import operator
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, Field, ValidationError, create_model
from pydantic_core import to_json

from casewright_contracts import events, topics
from casewright_contracts.errors import describe
from casewright_contracts.messages import MESSAGE_BYTES_MAX, VERSION, Message
from casewright_runtime.bus import Packet
from casewright_runtime.clock import new_id
from casewright_runtime.failures import Outage, Unhandleable
from casewright_runtime.signing import KeyRing

SIGNATURE_HEADER = "casewright-signature"

Body = TypeVar("Body", covariant=True)


@dataclass(frozen=True, slots=True)
class Received(Generic[Body]):
    """A message that has passed its checks. A repeat has the same `id`."""

    id: str
    traceparent: str | None
    message: Body
    size: int = 0
    """In bytes, as it came."""


class Envelope(BaseModel):
    """An internal message's value is `{"version", "id", "traceparent", "message"}`.

    Its Kafka key is the run's id. If it has no run, the key is `TENANT/CASE` or the tenant's id. A
    field with a default may be added at any time, and any other change raises `version`. A service
    that meets a newer version parks nothing, and waits until it is upgraded.
    """

    version: int
    id: str
    traceparent: str | None
    message: Any


class _Versioned(BaseModel):
    version: int


def _envelope_of(topic: topics.Topic) -> type[Envelope]:
    message: Any = Annotated[reduce(operator.or_, topic.messages), Field(discriminator="type")]
    name = topic.slug.title().replace("-", "")
    return create_model(f"{name}Envelope", __base__=Envelope, message=message)


ENVELOPES = {topic.name: _envelope_of(topic) for topic in topics.INTERNAL}


def pack(message: Message, traceparent: str | None, message_id: str | None = None) -> Packet:
    """The packet is signed only as it leaves, so one that waits gets the key of that day."""
    value = to_json(
        {
            "version": VERSION,
            "id": message_id or new_id(),
            "traceparent": traceparent,
            "message": message,
        },
        by_alias=False,
        inf_nan_mode="null",
    )
    if len(value) > MESSAGE_BYTES_MAX:
        raise Unhandleable(
            "message_too_large",
            f"{type(message).__name__} has {len(value)} bytes; the limit is {MESSAGE_BYTES_MAX}.",
        )
    return Packet(topics.TOPIC_OF[type(message)].name, message.key.encode(), value)


class Wire:
    """Each internal topic has its own signing key, which only its sender and its receiver hold.

    So the worker cannot command a tool. An effect also needs a proof under a key that only the
    approval service and the gateway hold, so the orchestrator cannot approve.

    The header `casewright-signature` is `KEY_ID:HEX`, the HMAC-SHA256 of the topic's name, a
    newline and the value. Messages are signed, not encrypted.
    """

    def __init__(self, keys: Mapping[str, KeyRing]) -> None:
        self._keys = keys

    def sign(self, packet: Packet) -> Packet:
        if packet.topic in topics.PUBLIC:
            return replace(packet, headers={"content-type": events.CONTENT_TYPE.encode()})
        if packet.topic not in self._keys:
            # It has waited in the outbox while its pool was given up.
            packet = replace(packet, topic=topics.without_pool(packet.topic))
        signature = self._keys[packet.topic].sign(_signed_part(packet))
        return Packet(
            packet.topic, packet.key, packet.value, {SIGNATURE_HEADER: signature.encode()}
        )

    def open(self, packet: Packet) -> Received[Any]:
        signature = packet.headers.get(SIGNATURE_HEADER, b"").decode(errors="replace")
        if not self._keys[packet.topic].verifies(_signed_part(packet), signature):
            raise Unhandleable(
                "bad_signature",
                "The message is not signed with this topic's key. If a service sent it, give "
                "sender and receiver the same key.",
            )
        try:
            envelope = ENVELOPES[topics.without_pool(packet.topic)].model_validate_json(
                packet.value
            )
        except ValidationError as error:
            _wait_if_newer(_version_of(packet))
            raise Unhandleable("invalid_message", describe(error)) from None
        _wait_if_newer(envelope.version)
        return Received(envelope.id, envelope.traceparent, envelope.message, len(packet.value))


def _signed_part(packet: Packet) -> bytes:
    return packet.topic.encode() + b"\n" + packet.value


def _version_of(packet: Packet) -> int:
    try:
        return _Versioned.model_validate_json(packet.value).version
    except ValidationError:
        return VERSION


def _wait_if_newer(version: int) -> None:
    if version > VERSION:
        raise Outage(
            f"a message has version {version} and this release reads up to {VERSION}. "
            "It waits until this service is upgraded."
        )
