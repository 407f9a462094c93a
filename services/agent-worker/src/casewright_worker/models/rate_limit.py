"""Slows all calls of one model to what its provider takes, as learned from its refusals."""

import asyncio
import math
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

PAUSE_SECONDS = 1.0
"""After a refusal that names no time."""

PAUSE_SECONDS_MAX = 300
"""Then one call asks again, however long the provider has said."""

CALM_SECONDS = 10
"""With no refusal for this long, each answer makes room for one more call at once."""

HOPELESS_SECONDS = 300
_LOOK_SECONDS = 0.05


class AdaptiveRateLimit:
    def __init__(self) -> None:
        self._at_once = math.inf
        self._under_way = 0
        self._refused_at = -math.inf
        self._paused_until = -math.inf
        self._refusing_since: float | None = None

    @property
    def pause_left(self) -> float:
        expired = monotonic() - self._refused_at > PAUSE_SECONDS_MAX
        return 0 if expired else max(0, self._paused_until - monotonic())

    @property
    def is_hopeless(self) -> bool:
        """It has taken no call at all for minutes, so this is no limit that will pass."""
        since = self._refusing_since
        return since is not None and monotonic() - since > HOPELESS_SECONDS

    async def room(self, seconds: float) -> bool:
        """After a 429, all of a worker's calls to that model pause for `Retry-After`, or for a
        second. Then only as many may begin as the provider was accepting. After ten seconds without
        a refusal, each answer makes room for one more."""
        give_up_at = monotonic() + seconds
        while self.pause_left or self._under_way >= self._at_once:
            if monotonic() + self.pause_left >= give_up_at:
                return False
            await asyncio.sleep(max(self.pause_left, _LOOK_SECONDS))
        return True

    @contextmanager
    def calling(self) -> Iterator[None]:
        self._under_way += 1
        try:
            yield
        finally:
            self._under_way -= 1

    def answered(self) -> None:
        self._refusing_since = None
        if monotonic() - self._refused_at > CALM_SECONDS:
            self._at_once += 1

    def refused(self, retry_after_seconds: float | None) -> None:
        """Refusals come back at once, so the calls still under way are those that it has taken."""
        moment, left = monotonic(), self.pause_left
        if self._refusing_since is None or moment - self._paused_until > HOPELESS_SECONDS:
            self._refusing_since = moment
        self._at_once = max(1, min(self._at_once, self._under_way))
        self._refused_at = moment
        asked = PAUSE_SECONDS if retry_after_seconds is None else retry_after_seconds
        self._paused_until = moment + max(left, asked)
