"""What the three servers share: start until ready, stop, and explain a failure."""

import signal
import subprocess
from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import Any, ClassVar, Self

from casewright_cli.servers.process import Child, PidRecord, ServerError, wait_until

START_SECONDS_MAX = 120.0


class Server(ABC):
    """Keeps its data, log and pid in `folder`, and its ports for as long as the object lives."""

    name: ClassVar[str]
    stop_signal: ClassVar[signal.Signals] = signal.SIGTERM

    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        self._child: Child | None = None

    @abstractmethod
    def _launch(self) -> None:
        """Prepares programs and data, then calls `_spawn`."""

    @abstractmethod
    def _ready(self) -> bool: ...

    @property
    def pid(self) -> int | None:
        return self._child.pid if self._child else None

    def alive(self) -> bool:
        return self._child is not None and self._child.alive()

    def start(self) -> None:
        """Returns when the server takes requests. After a crash, restarts it on the same ports."""
        if self.alive():
            return
        try:
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            # First, because a leftover may hold the very port and data that we need.
            PidRecord(self.name, self.folder).end_leftover(self.stop_signal)
            self._launch()
            self._await_ready()
        except OSError as error:
            self.stop()
            raise ServerError(
                f"Cannot set up {self.name} in {self.folder}: {error}. "
                "Check the folder's owner and free space, or use another --home."
            ) from error
        except BaseException:
            self.stop()
            raise

    def stop(self, timeout: float = 15.0) -> None:
        if self._child:
            self._child.stop(timeout)

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    def _spawn(self, argv: Sequence[str | Path], **options: Any) -> None:
        self._child = Child(
            self.name, argv, state_dir=self.folder, stop_signal=self.stop_signal, **options
        )
        self._child.start()

    def _await_ready(self) -> None:
        child = self._child
        assert child is not None
        settled = wait_until(lambda: not child.alive() or self._ready(), START_SECONDS_MAX)
        if settled and child.alive():
            return
        outcome = (
            f"exited with status {child.returncode} while starting"
            if settled
            else f"was not ready after {START_SECONDS_MAX:.0f} s"
        )
        raise ServerError(
            f"{self.name} {outcome}. Fix what its log reports and start again. "
            f"The end of {child.log_path}:\n{child.log_tail()}"
        )


def run_tool(argv: Sequence[str | Path], *, failure: str, **options: Any) -> None:
    """Runs a set-up program to its end. `failure` says what went wrong and what to do."""
    result = subprocess.run(
        argv,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        **options,
    )
    if result.returncode != 0:
        tail = "\n".join(result.stdout.splitlines()[-20:])
        raise ServerError(f"{failure} {Path(argv[0]).name} said:\n{tail}")
