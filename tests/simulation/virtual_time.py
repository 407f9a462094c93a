"""Virtual time, the seed's dice, and processes that run one action at a time until they die."""

import asyncio
import heapq
from collections import Counter
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import count
from random import Random
from types import SimpleNamespace
from typing import Any
from unittest.mock import patch

START = datetime(2030, 5, 6, 9, tzinfo=UTC)

Work = Callable[[], Awaitable[object]]


@dataclass(eq=False)
class Life:
    """A process, from its start to its crash."""

    name: str
    dead: bool = False
    away_until: float = 0
    """It is still starting, or frozen."""
    tasks: list[asyncio.Task[Any]] = field(default_factory=list)


_LIFE: ContextVar[Life | None] = ContextVar("life", default=None)


class VirtualLoop(asyncio.SelectorEventLoop):
    """Time stands still unless the scheduler moves it, so no time-out depends on the machine."""

    seconds = 0.0
    _ready: list[asyncio.Handle]

    def time(self) -> float:
        return self.seconds

    def create_task(self, *arguments: Any, **options: Any) -> asyncio.Task[Any]:
        task = super().create_task(*arguments, **options)
        if life := _LIFE.get():
            life.tasks.append(task)
        return task

    @property
    def has_work(self) -> bool:
        return bool(self._ready)


class Stage:
    def __init__(self, seed: int) -> None:
        loop = asyncio.get_running_loop()
        assert isinstance(loop, VirtualLoop)
        self._loop, loop.seconds = loop, 0.0
        self.dice = Random(seed)
        # Each seed has a weather of its own: a storm alone would let few runs get far.
        self.crashes = self.dice.choice((0, 0.01, 0.03, 0.06))
        self.noise = self.dice.choice((0, 0.02, 0.05, 0.1))
        self.tally = Counter[str]()
        self.trace: list[str] = []
        self.violations: list[str] = []
        self._agenda: list[tuple[float, int, Work]] = []
        self._order = count()
        self._in_database = 0
        self._left_database = asyncio.Event()

    @property
    def now(self) -> float:
        return self._loop.seconds

    @property
    def upcoming(self) -> float:
        return self._agenda[0][0] if self._agenda else float("inf")

    def note(self, line: str) -> None:
        self.trace.append(f"{self.now:9.3f} {line}")

    def count(self, what: str) -> None:
        self.tally[what] += 1
        self.note(what)

    def require(self, holds: object, invariant: str, detail: str) -> None:
        if not holds:
            self.violations.append(f"{invariant}: {detail}")
            self.note(f"VIOLATED {invariant}: {detail}")

    def happens(self, what: str, chance: float) -> bool:
        if happened := self.dice.random() < chance:
            self.count(what)
        return happened

    def boundary(self, where: str, weight: float = 1) -> None:
        """The process may die here. It unwinds as if cancelled, and can touch nothing more."""
        life = self.alive()
        if self.happens(f"crash {where}", self.crashes * weight):
            life.dead = True
            raise asyncio.CancelledError

    def alive(self) -> Life:
        life = _LIFE.get()
        assert life
        if life.dead:
            raise asyncio.CancelledError
        return life

    def later(self, seconds: float, work: Work) -> None:
        heapq.heappush(self._agenda, (self.now + seconds, next(self._order), work))

    async def pause(self, seconds: float) -> None:
        """Let others act. No transaction may be open, or they would wait for its locks."""
        life, resumed = self.alive(), asyncio.Event()

        async def resume() -> None:
            resumed.set()

        self.later(seconds, lambda: self.run(life, "goes on", resume))
        await resumed.wait()

    async def play_next(self) -> None:
        at, _, work = heapq.heappop(self._agenda)
        await self.jump_to(at)
        await work()

    async def jump_to(self, seconds: float) -> None:
        self._loop.seconds = max(self.now, seconds)
        await asyncio.sleep(0)
        await self._settle()

    async def run(self, life: Life, what: str, work: Work) -> None:
        """Have a process do this, until all its tasks have ended or paused."""
        if life.dead:
            return
        if life.away_until > self.now:
            self.later(life.away_until - self.now + 0.001, lambda: self.run(life, what, work))
            return
        self.note(f"{life.name} {what}")
        context = copy_context()
        context.run(_LIFE.set, life)
        context.run(asyncio.ensure_future, work())
        await self._settle()
        for task in life.tasks:
            if task.done() and not task.cancelled() and (error := task.exception()):
                raise error
        life.tasks = [task for task in life.tasks if not task.done()]

    async def bury(self, life: Life) -> None:
        life.dead = True
        for task in life.tasks:
            task.cancel()
        await self._settle()

    @contextmanager
    def in_database(self) -> Iterator[None]:
        self._in_database += 1
        try:
            yield
        finally:
            self._in_database -= 1
            self._left_database.set()

    async def _settle(self) -> None:
        while self._in_database or self._loop.has_work:
            if self._in_database:
                self._left_database.clear()
                await self._left_database.wait()
            else:
                await asyncio.sleep(0)

    @contextmanager
    def in_charge(self) -> Iterator[None]:
        """Of the product's clock, ids and salts."""
        chance, ticks = Random(self.dice.random()), count()
        origin = int(START.timestamp()) * 10**6
        dates = SimpleNamespace(now=lambda _: START + timedelta(seconds=self.now))
        times = SimpleNamespace(time_ns=lambda: (origin + int(self.now * 1e6) + next(ticks)) * 1000)
        with (
            patch("casewright_runtime.clock.datetime", dates),
            patch("casewright_runtime.clock.time", times),
            patch("secrets.token_hex", lambda size: chance.randbytes(size).hex()),
            patch("os.urandom", chance.randbytes),
        ):
            yield
