"""The `casewright` command."""

import atexit
import gc
import logging
import os
import signal
import sys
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


app.command()(demo.demo)
app.command()(desks.investigate)
app.command("eval")(evaluation.evaluate)
app.command()(up.up)
app.command()(reviewers.console)
app.command("import")(desks.import_folder)
app.command()(desks.remove_samples)
app.command()(runs.submit)
app.command()(cases.files)
app.command()(cases.correct)
app.command()(cases.export)
app.command()(erasure.erase)
app.command()(replay.replay)
app.command()(adr.adr)
app.add_typer(runs.app, name="runs")
app.add_typer(follow_ups.app, name="cases")
app.add_typer(approvals.app, name="approvals")
app.add_typer(documents.app, name="documents")
app.add_typer(reviewers.app, name="reviewers")
app.add_typer(keys.app, name="keys")
app.add_typer(controls.app, name="controls")
app.add_typer(golden.app, name="golden")
app.add_typer(rollout.app, name="rollout")
app.add_typer(audit.app, name="audit")
app.add_typer(erasure.retention, name="retention")
app.add_typer(pack.app, name="pack")
app.add_typer(dead_letters.app, name="dead-letters", rich_help_panel="Operating")
for operation in (doctor.doctor, backups.backup, backups.restore, reconcile.reconcile):
    app.command(rich_help_panel="Operating")(operation)
for turn in (rotation.rotate, rotation.rotate_secret, rotation.rotate_passwords):
    keys.app.command()(turn)
for command in (production.secrets, production.setup, acls.acls, production.serve):
    app.command(rich_help_panel="Production")(command)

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
