"""A service's use of the bus: signed messages out, checked batches in, culprits parked."""

import logging
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from typing import Any

from prometheus_client import CollectorRegistry, Counter

from casewright_contracts import topics
from casewright_runtime.bus import FILLER_KEY, Afterwards, Bus, Packet
from casewright_runtime.dead_letters import dead_letter
from casewright_runtime.failures import Outage, Unhandleable
from casewright_runtime.logs import explain
from casewright_runtime.wire import Received, Wire

Handler = Callable[[Sequence[Received[Any]]], Awaitable[Afterwards | None]]
"""Handles a batch, and must bear being given any of its messages again."""

Decoder = Callable[[Packet], Received[Any]]

_Culprits = list[tuple[Packet, Unhandleable]]

_UNREADABLE = (
    "Kafka's batch that ends at this offset is damaged, or unpacks to more than 64 MiB. "
    "Publish its records again."
)

log = logging.getLogger("casewright.post")


class Messenger:
    def __init__(self, service: str, bus: Bus, wire: Wire, metrics: CollectorRegistry) -> None:
        self._service = service
        self._bus = bus
        self.wire = wire
        self._received = Counter(
            "casewright_messages_received", "Messages taken off the bus.", registry=metrics
        )
        self._parked = Counter(
            "casewright_messages_parked", "Dead letters written.", ["code"], registry=metrics
        )

    async def try_send(self, packets: Sequence[Packet]) -> list[bool]:
        return [bool(safe) for safe in await self._publish(packets)]

    async def send(self, packets: Sequence[Packet]) -> None:
        """Publish with no outbox. For answers that change no state, and can be asked for again."""
        for packet in await self._send_what_fits(packets):
            # To wait for it would stop the consumer. Its step runs out of time instead.
            log.error(
                "Kafka refuses %d bytes on %s. Raise that topic's max.message.bytes.",
                len(packet.value),
                packet.topic,
            )

    async def _publish(self, packets: Sequence[Packet]) -> Sequence[bool | None]:
        return await self._bus.publish([self.wire.sign(packet) for packet in packets])

    async def _send_what_fits(self, packets: Sequence[Packet]) -> list[Packet]:
        """Returns those that are too large."""
        safe = await self._publish(packets)
        if False in safe:
            raise Outage("the bus has not acknowledged all that was sent")
        return [packet for packet, each in zip(packets, safe, strict=True) if each is None]

    async def receive(self, decoders: Mapping[str, Decoder], handler: Handler) -> None:
        """Consume the topics that `decoders` names, until cancelled."""

        async def take(packets: Sequence[Packet]) -> Afterwards | None:
            later: list[Afterwards] = []
            culprits: _Culprits = []
            batch = []
            for packet in packets:
                if _is_filler(packet):
                    continue
                try:
                    if packet.unreadable:
                        raise Unhandleable("unreadable_record", _UNREADABLE)
                    batch.append((packet, decoders[packet.topic](packet)))
                except Outage:
                    raise
                except Exception as error:
                    culprits.append((packet, _as_unhandleable(error)))
            culprits += await _handle(batch, handler, later)
            if culprits:
                await self._park(culprits)
            self._received.inc(len(packets))
            return partial(_in_turn, later) if later else None

        await self._bus.consume(list(decoders), take)

    async def _park(self, culprits: _Culprits) -> None:
        letters = [dead_letter(packet, why, self._service) for packet, why in culprits]
        if too_large := await self._send_what_fits(letters):
            await self.send(
                [
                    dead_letter(packet, why, self._service, short=True)
                    for letter, (packet, why) in zip(letters, culprits, strict=True)
                    if letter in too_large
                ]
            )
        for packet, why in culprits:
            self._parked.labels(why.code).inc()
            log.warning("parked %s offset %s: %s", packet.topic, packet.offset, why.code)


def _is_filler(packet: Packet) -> bool:
    return packet.key == FILLER_KEY and not packet.value and packet.topic not in topics.PUBLIC


async def _handle(
    batch: Sequence[tuple[Packet, Received[Any]]], handler: Handler, later: list[Afterwards]
) -> _Culprits:
    """Handle a batch. If it fails, outages aside, halve it until the culprits stand alone."""
    if not batch:
        return []
    try:
        if afterwards := await handler([received for _, received in batch]):
            later.append(afterwards)
    except Outage:
        raise
    except Exception as error:
        if len(batch) == 1:
            return [(batch[0][0], _as_unhandleable(error))]
        middle = len(batch) // 2
        first = await _handle(batch[:middle], handler, later)
        return first + await _handle(batch[middle:], handler, later)
    return []


async def _in_turn(later: Sequence[Afterwards]) -> None:
    for afterwards in later:
        await afterwards()


def _as_unhandleable(error: Exception) -> Unhandleable:
    if isinstance(error, Unhandleable):
        return error
    log.error("a message could not be handled: %s", explain(error))
    return Unhandleable("internal_error", explain(error))
