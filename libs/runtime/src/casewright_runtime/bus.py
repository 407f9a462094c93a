"""The small interface that Kafka and the in-process transport share."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Protocol

BATCH_MAX = 128
"""Larger batches save little, and make each service wait while another works through one."""

PACKET_BYTES_MAX = 4 * 1024 * 1024
PUBLISH_SECONDS_MAX = 10


@dataclass(slots=True)
class Packet:
    """A message as bytes. `partition` and `offset` are known once Kafka has delivered it."""

    topic: str
    key: bytes | None
    value: bytes
    headers: Mapping[str, bytes] = field(default_factory=dict)
    partition: int | None = None
    offset: int | None = None


Afterwards = Callable[[], Awaitable[None]]
"""Work that must not be done twice. It begins only once its batch is known not to come again."""

PacketHandler = Callable[[Sequence[Packet]], Awaitable[Afterwards | None]]


class Bus(Protocol):
    """Delivery is at least once, and in no order that a consumer may rely on."""

    async def start(self) -> None: ...

    async def stop(self) -> None: ...

    async def ready(self) -> bool: ...

    async def publish(self, packets: Sequence[Packet]) -> list[bool]:
        """Say of each packet whether it is now safe. One that is not may still arrive."""

    async def consume(self, topics: Sequence[str], handler: PacketHandler) -> None:
        """Hand over batches until cancelled. A batch whose handler raises comes again."""
