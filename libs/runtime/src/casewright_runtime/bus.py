"""The small interface that Kafka and the in-process transport share."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Protocol

BATCH_MAX = 128
"""Larger batches save little, and make each service wait while another works through one."""

PACKET_BYTES_MAX = 4 * 1024 * 1024
PUBLISH_SECONDS_MAX = 10

FILLER_KEY = b"casewright-filler"
"""Of an empty record on an internal topic, which only lets Kafka begin a new file."""


@dataclass(slots=True)
class Packet:
    """A message as bytes. `partition` and `offset` are known once Kafka has delivered it."""

    topic: str
    key: bytes | None
    value: bytes
    headers: Mapping[str, bytes] = field(default_factory=dict)
    partition: int | None = None
    offset: int | None = None
    unreadable: bool = False
    """`value` is a whole batch of Kafka's, which could not be decoded."""


@dataclass(frozen=True)
class TopicRetention:
    """How long the bus keeps a topic's messages. None if for good, or if it will not say."""

    topic: str
    at_most: timedelta | None
    usually: timedelta | None = None
    """While the services run, and delete what they have handled."""


Afterwards = Callable[[], Awaitable[None]]
"""Work that must not be done twice. It begins only once its batch is known not to come again."""

PacketHandler = Callable[[Sequence[Packet]], Awaitable[Afterwards | None]]


class Bus(Protocol):
    """Delivery is at least once, and in no order that a consumer may rely on."""

    async def start(self) -> None: ...

    async def stop(self) -> None: ...

    async def ready(self) -> bool: ...

    async def publish(self, packets: Sequence[Packet]) -> Sequence[bool | None]:
        """Say of each packet whether it is now safe. One that is not may still arrive.

        None stands for one that is too large for the broker, and so never will be.
        """

    async def consume(self, topics: Sequence[str], handler: PacketHandler) -> None:
        """Hand over batches until cancelled. A batch whose handler raises comes again."""

    async def kept(self) -> Sequence[TopicRetention]: ...
