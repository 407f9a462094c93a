"""The scheduler: which process does what next, and its restart when it has died."""

from collections.abc import Awaitable, Callable
from functools import partial
from typing import TypeVar

from casewright_runtime.failures import Outage
from casewright_runtime.loops import BACK_OFF_SECONDS_MAX
from tests.simulation.bus import Network
from tests.simulation.invariants import ENDS, InvariantChecker
from tests.simulation.services import Approval, Gateway, Orchestrator, Process, Surroundings, Worker
from tests.simulation.storage import Storage
from tests.simulation.virtual_time import Stage, Work

POLL_SECONDS = 1.0
TRACE_LINES_MAX = 20_000

Kind = TypeVar("Kind", bound=Process)

_REPLICAS = (Orchestrator, Orchestrator, Gateway, Gateway, Approval, Worker)


class Cluster:
    def __init__(self, stage: Stage, storage: Storage, checker: InvariantChecker) -> None:
        self._stage = stage
        self._storage = storage
        self.network = Network(stage, checker.tap, self._arrived)
        self._around = Surroundings(stage, storage, self.network, checker)
        self._processes: list[Process] = [
            kind(self._around, f"{kind.service}.{n}") for n, kind in enumerate(_REPLICAS)
        ]
        self._consuming: set[str] = set()

    def all(self, kind: type[Kind]) -> list[Kind]:
        return [each for each in self._processes if isinstance(each, kind)]

    def call(
        self, seconds: float, kind: type[Kind], what: str, work: Callable[[Kind], Awaitable[object]]
    ) -> None:
        """Have any replica do this later, or as soon after as one is there."""
        stage = self._stage

        async def reach() -> None:
            replicas = self.all(kind)
            if here := [each for each in replicas if each.life.away_until <= stage.now]:
                process = stage.dice.choice(here)
                await stage.run(process.life, what, partial(work, process))
            else:
                stage.later(min(e.life.away_until for e in replicas) - stage.now + 0.001, reach)

        stage.later(seconds, reach)

    async def play(self) -> None:
        """Until no message, timer or person has anything left to do."""
        stage, polled_at = self._stage, 0.0
        while not stage.violations:
            await self._tend()
            stage.require(len(stage.trace) < TRACE_LINES_MAX, ENDS, "the system never rests")
            if stage.upcoming > polled_at + POLL_SECONDS:
                due = await self._storage.due()
                if not due and stage.upcoming == float("inf"):
                    return
                first = max(min(due.values(), default=float("inf")), polled_at + POLL_SECONDS)
                polled_at = min(first + 0.001, stage.upcoming)
                await stage.jump_to(polled_at)
                await self._poll([name for name, at in due.items() if at <= stage.now])
            else:
                await stage.play_next()

    async def _poll(self, due: list[str]) -> None:
        stage = self._stage
        stage.dice.shuffle(due)
        for name in ["leases", *due] if "effects" in due else due:
            here = [
                p for p in self._processes if name in p.polls and p.life.away_until <= stage.now
            ]
            stage.dice.shuffle(here)
            for process in here if name == "leases" else here[:1]:
                await self._step(process, f"polls {name}", process.polls[name])

    async def _tend(self) -> None:
        stage = self._stage
        for place, process in enumerate(self._processes):
            if process.life.dead:
                await stage.bury(process.life)
                stage.count(f"restart of {process.service}")
                self._processes[place] = fresh = type(process)(self._around, process.life.name)
                fresh.life.away_until = stage.now + stage.dice.choice((0.1, 2, 15))
                continue
            for what, step in process.woken():
                soon = stage.dice.uniform(0, 0.02)
                stage.later(soon, partial(self._step, process, what, step))

    async def _step(self, process: Process, what: str, step: Work) -> None:
        async def as_its_loop_does() -> None:
            try:
                await step()
            except Outage:
                self._stage.later(0.2, partial(self._step, process, what, step))

        await self._stage.run(process.life, what, as_its_loop_does)

    def _arrived(self, service: str, back_off: float = 0) -> None:
        if service in self._consuming:
            return
        self._consuming.add(service)

        async def consume(process: Process) -> None:
            pause = 0.0
            try:
                await process.consume()
            except Outage:
                self._stage.note("its batch comes again")
                pause = min(BACK_OFF_SECONDS_MAX, back_off * 2 or 0.1)  # As the real consumer does.
            finally:
                self._consuming.remove(service)
                if self.network.waiting[service]:
                    self._arrived(service, pause)

        kind = next(each for each in _REPLICAS if each.service == service)
        self.call(back_off + self._stage.dice.uniform(0, 0.03), kind, "consumes", consume)
