"""The `casewright` command."""

import atexit
import gc
import logging
import os
import signal
import sys
from collections.abc import Callable, Mapping
from importlib.metadata import version as installed_version
from types import FrameType
from typing import Annotated, NoReturn

import typer

from casewright.errors import CasewrightError
from casewright_cli.commands import (
    acls,
    adr,
    approvals,
    audit,
    backups,
    cases,
    controls,
    dead_letters,
    demo,
    desks,
    doctor,
    documents,
    erasure,
    evaluation,
    follow_ups,
    golden,
    keys,
    pack,
    production,
    reconcile,
    replay,
    reviewers,
    rollout,
    rotation,
    runs,
    up,
)
from casewright_cli.commands.options import HomeDir
from casewright_cli.failure import Failure, as_failure
from casewright_cli.servers.process import ServerError
from casewright_cli.views.output import note
from casewright_runtime.failures import Outage, SetupError

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)


def _show_version(asked: bool) -> None:
    if asked:
        print(installed_version("casewright"))
        raise typer.Exit


@app.callback()
def casewright(
    home: HomeDir = None,
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    """Investigates business cases and proposes the next step. Start with `demo`."""
    # It logs each failed attempt, where a command names the cause once.
    logging.getLogger("aiokafka").setLevel(logging.CRITICAL)
    if home:
        os.environ["CASEWRIGHT_HOME"] = str(home)


def _add(panel: str, commands: Mapping[str, Callable[..., None] | typer.Typer]) -> None:
    for name, command in commands.items():
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            app.command(name, rich_help_panel=panel)(command)


_add(
    "Getting started",
    {
        "demo": demo.demo,
        "investigate": desks.investigate,
        "up": up.up,
        "console": reviewers.console,
        "import": desks.import_folder,
        "remove-samples": desks.remove_samples,
        "doctor": doctor.doctor,
        "pack": pack.app,
    },
)
_add(
    "Daily work",
    {
        "submit": runs.submit,
        "files": cases.files,
        "correct": cases.correct,
        "export": cases.export,
        "erase": erasure.erase,
        "backup": backups.backup,
        "cases": follow_ups.app,
        "approvals": approvals.app,
        "runs": runs.app,
        "reviewers": reviewers.app,
    },
)
_add(
    "Advanced: measuring planners",
    {
        "eval": evaluation.evaluate,
        "replay": replay.replay,
        "adr": adr.adr,
        "golden": golden.app,
        "rollout": rollout.app,
        "documents": documents.app,
    },
)
_add(
    "Advanced: operating",
    {
        "restore": backups.restore,
        "reconcile": reconcile.reconcile,
        "keys": keys.app,
        "controls": controls.app,
        "audit": audit.app,
        "retention": erasure.retention,
        "dead-letters": dead_letters.app,
    },
)
_add(
    "Advanced: deploying",
    {
        "secrets": production.secrets,
        "setup": production.setup,
        "acls": acls.acls,
        "serve": production.serve,
    },
)
for turn in (rotation.rotate, rotation.rotate_secret, rotation.rotate_passwords):
    keys.app.command()(turn)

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
        app(prog_name="casewright")
    except (Failure, CasewrightError, ServerError, SetupError, Outage) as error:
        failure = as_failure(error) if isinstance(error, CasewrightError) else error
        note(str(failure))
        sys.exit(failure.exit_code if isinstance(failure, Failure) else 1)
