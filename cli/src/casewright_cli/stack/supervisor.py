"""Restarts whatever dies."""

import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import NoReturn, Protocol

from casewright_cli.servers.process import ServerError
from casewright_cli.views.output import note

PAUSE_SECONDS = 1.0


class Supervised(Protocol):
    def alive(self) -> bool: ...

    def start(self) -> None: ...


def supervise(
    parts: Mapping[str, Supervised],
    on_restart: Callable[[], None],
    explain: Callable[[], str | None],
) -> NoReturn:
    """Until Ctrl-C. A part that dies at once is started no more than once a second."""
    started = dict.fromkeys(parts, 0.0)
    while True:
        time.sleep(0.2)
        for name, part in parts.items():
            if part.alive() or time.monotonic() < started[name] + PAUSE_SECONDS:
                continue
            note(f"{name} has stopped. {explain() or 'Starting it again.'}")
            try:
                part.start()
            except ServerError as error:
                note(str(error))
            started[name] = time.monotonic()
            # A full disk, which may be why it stopped, must not end the parts that still run.
            with suppress(OSError):
                on_restart()
