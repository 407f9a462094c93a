"""Time, CPU and memory of named processes, with their children."""

import statistics
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import psutil

Figures = dict[str, Any]


class Meter:
    def __init__(self, tiers: Mapping[str, Sequence[int]]) -> None:
        self._tiers = tiers
        self._before = self._cpu_seconds()
        self._machine = _busy_seconds()
        self._start = time.perf_counter()

    def cores(self) -> dict[str, float]:
        seconds, now = time.perf_counter() - self._start, self._cpu_seconds()
        return {tier: (now[tier] - self._before[tier]) / seconds for tier in now}

    def read(self, durations: Sequence[float]) -> Figures:
        runs = len(durations)
        seconds, busy = time.perf_counter() - self._start, _busy_seconds() - self._machine
        used = {tier: now - self._before[tier] for tier, now in self._cpu_seconds().items()}
        return {
            "runs": runs,
            "seconds": round(seconds, 2),
            "per_s": round(runs / seconds, 1),
            "p50_ms": round(1000 * statistics.median(durations), 1),
            "p95_ms": round(1000 * statistics.quantiles(durations, n=20)[-1], 1),
            "cpu_ms_per_run": round(1000 * sum(used.values()) / runs, 2),
            "cpu_ms_by_tier": {tier: round(1000 * s / runs, 2) for tier, s in used.items()},
            # Of anything else on the machine. A figure is worth little unless this is near 0.
            "other_cores": round(max(0, busy - sum(used.values())) / seconds, 2),
        }

    def _cpu_seconds(self) -> dict[str, float]:
        return {tier: sum(map(_cpu_of, pids)) for tier, pids in self._tiers.items()}


def peak_megabytes(pids: Sequence[int]) -> int:
    """The sum of each process's highest resident size so far."""
    total = 0
    for pid in pids:
        status = Path(f"/proc/{pid}/status").read_text().splitlines()
        total += next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    return total // 1024


def _cpu_of(pid: int) -> float:
    """The driver has started all the others, so its children are not its own."""
    root, total = psutil.Process(pid), 0.0
    if root == psutil.Process():
        return time.process_time()
    for process in (root, *root.children(recursive=True)):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def _busy_seconds() -> float:
    times = psutil.cpu_times()
    return times.user + times.nice + times.system
