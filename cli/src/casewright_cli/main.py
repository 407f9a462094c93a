"""The `casewright` command."""

import atexit
import gc
import os
import signal
import sys
from types import FrameType
from typing import NoReturn

from casewright.errors import CasewrightError
from casewright_cli.command_line import build_app
from casewright_cli.failure import Failure, as_failure
from casewright_cli.servers.process import ServerError
from casewright_cli.views.output import note
from casewright_runtime.failures import Outage, SetupError

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def _interrupt(number: int, frame: FrameType | None) -> NoReturn:
    """Unwind once. A second Ctrl-C must not cut short the stopping of what we have started."""
    for each in _STOP_SIGNALS:
        signal.signal(each, lambda number, frame: None)
    raise KeyboardInterrupt


def main() -> None:
    # Tools already run in several threads. OpenBLAS's own would only spin against them.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching the imported modules for cycles, again and again and at exit, is a fifth of a start.
    gc.set_threshold(100_000, 20, 20)
    atexit.register(gc.freeze)
    for number in _STOP_SIGNALS:
        # Under nohup, a hang-up is meant to be ignored.
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, _interrupt)
    try:
        build_app(*sys.argv[1:2])(prog_name="casewright")
    except (Failure, CasewrightError, ServerError, SetupError, Outage) as error:
        failure = as_failure(error) if isinstance(error, CasewrightError) else error
        note(str(failure))
        sys.exit(failure.exit_code if isinstance(failure, Failure) else 1)
