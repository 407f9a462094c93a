"""A bus that repeats, delays, reorders and loses what it is given."""

from collections.abc import Callable, Sequence

from casewright_contracts import topics
from casewright_runtime.bus import Packet, PacketHandler, TopicRetention
from tests.simulation.virtual_time import Stage

RECEIVERS = {topics.REQUESTS: "orchestrator"} | {t.name: t.receiver for t in topics.INTERNAL}


class Network:
    """`tap` hears all that is published. `arrived` is told which service has something to take."""

    def __init__(
        self, stage: Stage, tap: Callable[[Packet], None], arrived: Callable[[str], None]
    ) -> None:
        self._stage = stage
        self._tap = tap
        self._arrived = arrived
        self.waiting: dict[str, list[Packet]] = {name: [] for name in RECEIVERS.values()}
        self.refused: str | None = None
        """A topic that takes nothing for now."""

    def publish(self, packet: Packet) -> bool:
        stage = self._stage
        if packet.topic == self.refused:
            return False
        if stage.happens("message dropped, not acknowledged", stage.noise / 2):
            return False
        self._tap(packet)
        if packet.topic in RECEIVERS:
            # Worse than Kafka, which keeps what it has acknowledged. Deadlines must mend it.
            internal = packet.topic != topics.REQUESTS
            if not (internal and stage.happens("message lost for good", stage.noise / 3)):
                self._carry(packet, stage.noise)
            if stage.happens("message duplicated", stage.noise):
                self._carry(packet, 0.5)
        return not stage.happens("acknowledgement lost", stage.noise / 2)

    def _carry(self, packet: Packet, chance_of_delay: float) -> None:
        stage, service = self._stage, RECEIVERS[packet.topic]
        late = stage.happens("message delayed", chance_of_delay)

        async def arrive() -> None:
            self.waiting[service].append(packet)
            self._arrived(service)

        stage.later(stage.dice.uniform(0, stage.dice.choice((3, 15, 60)) if late else 0.02), arrive)


class Link:
    """One process's `Bus`."""

    def __init__(self, stage: Stage, network: Network, service: str) -> None:
        self._stage = stage
        self._network = network
        self._service = service

    async def start(self) -> None:
        """There is nothing to connect to."""

    async def stop(self) -> None:
        """A simulated process only ever crashes."""

    async def kept(self) -> list[TopicRetention]:
        return []

    async def ready(self) -> bool:
        return True

    async def publish(self, packets: Sequence[Packet]) -> list[bool]:
        self._stage.alive()
        # The gateway answers reads in the order of a set, which no seed decides.
        safe = {p.value: self._network.publish(p) for p in sorted(packets, key=lambda p: p.value)}
        if packets:
            stateless = self._service == "agent-worker"
            self._stage.boundary("after publish" if stateless else "after publish, before delete")
        return [safe[packet.value] for packet in packets]

    async def consume(self, topics: Sequence[str], handler: PacketHandler) -> None:
        """Hands over one batch. Unless the handler returns and its process lives, that stays."""
        stage, waiting = self._stage, self._network.waiting[self._service]
        batch = stage.dice.sample(waiting, min(len(waiting), stage.dice.randint(1, 6)))
        if not batch:
            return
        if batch != waiting[: len(batch)]:
            stage.count("messages reordered")
        afterwards = await handler(batch)
        stage.boundary("after handling, before acknowledgement")
        for packet in batch:
            waiting.remove(packet)
        if afterwards:
            await afterwards()
