"""Keeps a number of runs under way, and checks each result. The peers' processes use it too."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable

from benchmarks.versus import work

Investigate = Callable[[int], Awaitable[object]]


async def drive(investigate: Investigate, numbers: Iterable[int], at_once: int) -> list[float]:
    """Returns each run's seconds."""
    waiting, durations = iter(numbers), []

    async def lane() -> None:
        for number in waiting:
            start = time.perf_counter()
            work.check(number, await investigate(number))
            durations.append(time.perf_counter() - start)

    await asyncio.gather(*(lane() for _ in range(at_once)))
    return durations
