"""Gauges that are measured when they are asked for, so an unwatched service pays nothing."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from math import inf, nan

from prometheus_client import CollectorRegistry, Gauge

from casewright_runtime.failures import Outage
from casewright_runtime.settings import Settings
from casewright_runtime.signing import KeyRing

SECONDS_MAX = 4
FRESH_SECONDS = 1
"""Anybody may ask for the metrics, and must not be able to keep the database busy that way."""


class Gauges:
    """What cannot be measured in time is NaN, and never its last value."""

    def __init__(self, registry: CollectorRegistry) -> None:
        self._registry = registry
        self._refreshers: list[Callable[[], Awaitable[None]]] = []
        self._lock = asyncio.Lock()
        self._fresh_until = -inf

    def watch(self, name: str, meaning: str, measure: Callable[[], Awaitable[float]]) -> None:
        gauge = Gauge(name, meaning, registry=self._registry)

        async def refresh() -> None:
            try:
                gauge.set(await asyncio.wait_for(measure(), SECONDS_MAX))
            except (Outage, TimeoutError):
                gauge.set(nan)

        self._refreshers.append(refresh)

    def watch_lag(
        self, topics: Sequence[str], measure: Callable[[], Awaitable[Mapping[str, int]]]
    ) -> None:
        meaning = "On Kafka, the records that this service's consumer group has not committed."
        gauge = Gauge("casewright_consumer_lag", meaning, ["topic"], registry=self._registry)

        async def refresh() -> None:
            try:
                lag = await asyncio.wait_for(measure(), SECONDS_MAX)
            except (Outage, TimeoutError):
                lag = {}
            for topic in topics:
                gauge.labels(topic).set(lag.get(topic, nan))

        self._refreshers.append(refresh)

    def show_keys(self, settings: Settings) -> None:
        meaning = "The keys held, by fingerprint: 1 if it signs, 0 if it only verifies."
        labels = ["setting", "key_id", "fingerprint"]
        gauge = Gauge("casewright_key_signs", meaning, labels, registry=self._registry)
        for setting, ring in settings:
            if isinstance(ring, KeyRing):
                for place, (key_id, fingerprint) in enumerate(ring.fingerprints().items()):
                    gauge.labels(setting, key_id, fingerprint).set(place == 0)

    async def refresh(self) -> None:
        clock = asyncio.get_running_loop().time
        async with self._lock:
            if clock() >= self._fresh_until:
                await asyncio.gather(*(refresh() for refresh in self._refreshers))
                self._fresh_until = clock() + FRESH_SECONDS
