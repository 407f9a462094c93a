"""Background work that outlives every failure."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Hashable
from contextlib import suppress

from casewright_runtime.logs import explain

BACK_OFF_SECONDS_MAX = 5.0
TASK_PAUSE_SECONDS = 2.0

log = logging.getLogger("casewright.loops")


class BackOff:
    """Waits longer after each failure in a row, and logs a cause once however often it repeats."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._seconds = 0.0
        self._cause = ""

    async def after(self, error: Exception) -> None:
        if (cause := explain(error)) != self._cause:
            log.warning("%s will try again: %s", self._name, cause)
        self._cause = cause
        self._seconds = min(BACK_OFF_SECONDS_MAX, self._seconds * 2 or 0.1)
        await asyncio.sleep(self._seconds)

    def reset(self) -> None:
        if self._cause:
            log.info("%s works again", self._name)
        self._seconds, self._cause = 0.0, ""


class Loop:
    """Runs `step` when woken, again at once while it returns True, and at least every interval.

    The interval is the safety net for a wake-up that a crash or another replica did not give.
    """

    def __init__(
        self, name: str, step: Callable[[], Awaitable[bool]], interval_seconds: float
    ) -> None:
        self._step = step
        self._interval_seconds = interval_seconds
        self._back_off = BackOff(name)
        self._woken = asyncio.Event()

    def wake(self) -> None:
        self._woken.set()

    async def run(self) -> None:
        while True:
            self._woken.clear()
            try:
                more = await self._step()
            except Exception as error:
                await self._back_off.after(error)
                continue
            self._back_off.reset()
            if not more:
                with suppress(TimeoutError):
                    async with asyncio.timeout(self._interval_seconds):
                        await self._woken.wait()


class TaskLoop:
    """Runs what is due as tasks of their own, so that a slow one holds up no other.

    `start_due` calls `start`. It is asked again whenever a task ends, and at least every interval.
    """

    def __init__(
        self, name: str, start_due: Callable[[], Awaitable[None]], interval_seconds: float
    ) -> None:
        async def step() -> bool:
            await start_due()
            return False

        self._name = name
        self._loop = Loop(name, step, interval_seconds)
        self.wake = self._loop.wake
        self.running: dict[Hashable, asyncio.Task[None]] = {}

    def start(self, key: Hashable, work: Callable[[], Awaitable[None]]) -> None:
        """Unless a task with this key is running."""
        if key not in self.running:
            self.running[key] = asyncio.create_task(self._do(key, work))

    async def run(self) -> None:
        try:
            await self._loop.run()
        finally:
            tasks = list(self.running.values())
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _do(self, key: Hashable, work: Callable[[], Awaitable[None]]) -> None:
        try:
            await work()
        except Exception as error:
            log.warning("%s will try again: %s", self._name, explain(error))
            await asyncio.sleep(TASK_PAUSE_SECONDS)
        finally:
            del self.running[key]
            self.wake()
