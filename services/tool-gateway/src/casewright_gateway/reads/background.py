"""Reads that go on after their batch is done with. The orchestrator repeats any that get lost."""

import asyncio
import logging
from collections import Counter
from collections.abc import Coroutine
from functools import partial
from typing import Any

from casewright_runtime.logs import explain

DRAIN_SECONDS = 2

log = logging.getLogger("casewright.gateway")


class Background:
    def __init__(self, size: int, declared_tools: int) -> None:
        self._size = size
        # With one share left for the packs' tools, hung systems alone can never fill it.
        self._share = max(1, size // (declared_tools + 1))
        self._tasks: set[asyncio.Task[None]] = set()
        self._by_tool = Counter[str | None]()
        self._freed = asyncio.Event()

    async def room(self) -> None:
        """Holds the consumer up while full. A batch that is let in may overshoot."""
        while len(self._tasks) >= self._size:
            self._freed.clear()
            await self._freed.wait()

    def has_room_for(self, tool: str) -> bool:
        return self._by_tool[tool] < self._share

    def start(self, work: Coroutine[Any, Any, None], tool: str | None = None) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        self._by_tool[tool] += 1
        task.add_done_callback(partial(self._ended, tool))
        return task

    async def drain(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=DRAIN_SECONDS)

    async def run(self) -> None:
        try:
            await asyncio.Event().wait()
        finally:
            for task in self._tasks:
                task.cancel()
            await asyncio.gather(*self._tasks, return_exceptions=True)

    def _ended(self, tool: str | None, task: asyncio.Task[None]) -> None:
        self._tasks.discard(task)
        self._by_tool[tool] -= 1
        self._freed.set()
        if not task.cancelled() and (error := task.exception()):
            log.warning("a read's answer is left to its next attempt: %s", explain(error))
