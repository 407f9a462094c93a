"""Lets an HTTP request wait for its run without polling hard."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


class Waiters:
    """Only this replica's commits wake a waiter, so a waiter must also look now and then."""

    def __init__(self) -> None:
        self._events: dict[str, set[asyncio.Event]] = {}

    @contextmanager
    def watching(self, run_id: str) -> Iterator[asyncio.Event]:
        event = asyncio.Event()
        self._events.setdefault(run_id, set()).add(event)
        try:
            yield event
        finally:
            self._events[run_id].discard(event)
            if not self._events[run_id]:
                del self._events[run_id]

    def wake(self, run_id: str) -> None:
        for event in self._events.get(run_id, ()):
            event.set()
