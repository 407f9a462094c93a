"""Background work that outlives every failure."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import suppress

from casewright_runtime.logs import explain

BACK_OFF_SECONDS_MAX = 5.0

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
