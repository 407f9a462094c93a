"""The transport of the embedded stack, where all services share a process."""

import asyncio
from collections import defaultdict
from collections.abc import Sequence

from casewright_runtime.bus import (
    BATCH_MAX,
    PUBLISH_SECONDS_MAX,
    Packet,
    PacketHandler,
    TopicRetention,
)
from casewright_runtime.loops import Loop

_Waiting = tuple[Packet, asyncio.Future[None]]


class MemoryBus:
    """Stores nothing. A packet counts as safe only once its consumer has handled it.

    Until then it is still in its sender's outbox, so a crash loses no more than it does on Kafka.
    """

    def __init__(self, unheard: Sequence[str] = ()) -> None:
        """Packets on the topics in `unheard` have no consumer, and are dropped."""
        self._unheard = unheard
        self._waiting: dict[str, list[_Waiting]] = defaultdict(list)
        self._consumers: dict[str, Loop] = {}

    async def start(self) -> None:
        """There is nothing to connect to."""

    async def stop(self) -> None:
        """Each consumer ends with its task."""

    async def ready(self) -> bool:
        return True

    async def kept(self) -> list[TopicRetention]:
        return []

    async def publish(self, packets: Sequence[Packet]) -> list[bool]:
        handled = [self._queue(packet) for packet in packets]
        try:
            if handled:
                await asyncio.wait(handled, timeout=PUBLISH_SECONDS_MAX)
            return [future.done() for future in handled]
        finally:
            # The sender will publish these again: keeping them too would pile up copies.
            for future in handled:
                future.cancel()

    def _queue(self, packet: Packet) -> asyncio.Future[None]:
        handled = asyncio.get_running_loop().create_future()
        if packet.topic in self._unheard:
            handled.set_result(None)
            return handled
        self._waiting[packet.topic].append((packet, handled))
        if consumer := self._consumers.get(packet.topic):
            consumer.wake()
        return handled

    async def consume(self, topics: Sequence[str], handler: PacketHandler) -> None:
        async def hand_over() -> bool:
            batch = self._unhandled(topics)
            afterwards = await handler([packet for packet, _ in batch]) if batch else None
            for _, handled in batch:
                if not handled.done():
                    handled.set_result(None)
            if afterwards:
                await afterwards()
            return bool(batch)

        consumer = Loop("the consumer", hand_over, interval_seconds=60)
        self._consumers.update(dict.fromkeys(topics, consumer))
        await consumer.run()

    def _unhandled(self, topics: Sequence[str]) -> list[_Waiting]:
        for topic in topics:
            self._waiting[topic] = [each for each in self._waiting[topic] if not each[1].done()]
        return [each for topic in topics for each in self._waiting[topic]][:BATCH_MAX]
