"""A circuit breaker: what keeps failing is left alone for a while, then tried once."""

from collections.abc import Callable
from time import monotonic


class Breaker:
    """Opens after `failures` in a row, and lets one trial through every `seconds`."""

    def __init__(
        self, failures: int = 5, seconds: float = 30, clock: Callable[[], float] = monotonic
    ) -> None:
        self._failures_max = failures
        self._seconds = seconds
        self._clock = clock
        self._failures = 0
        self._open_until = 0.0

    def is_open(self) -> bool:
        """Whether `admit` would refuse now."""
        return self._failures >= self._failures_max and self._clock() < self._open_until

    def admit(self) -> bool:
        if self.is_open():
            return False
        # A trial reopens it at once, so one that never reports only delays the next.
        self._open_until = self._clock() + self._seconds
        return True

    def succeeded(self) -> None:
        self._failures = 0

    def failed(self) -> None:
        self._failures += 1
        self._open_until = self._clock() + self._seconds
