"""Every command by its name, in the groups and the order of `--help`."""

import logging
import os
from functools import cache
from importlib.metadata import version as installed_version
from pkgutil import resolve_name
from typing import Annotated

import typer

from casewright_cli.commands.options import HomeDir

_PANELS = {
    "Getting started": {
        "demo": "demo:demo",
        "investigate": "desks:investigate",
        "up": "up:up",
        "console": "reviewers:console",
        "import": "desks:import_folder",
        "remove-samples": "desks:remove_samples",
        "doctor": "doctor:doctor",
        "pack": "pack:app",
    },
    "Daily work": {
        "submit": "runs:submit",
        "files": "cases:files",
        "correct": "cases:correct",
        "export": "cases:export",
        "erase": "erasure:erase",
        "backup": "backups:backup",
        "cases": "follow_ups:app",
        "approvals": "approvals:app",
        "runs": "runs:app",
        "reviewers": "reviewers:app",
    },
    "Advanced: measuring planners": {
        "eval": "evaluation:evaluate",
        "replay": "replay:replay",
        "adr": "adr:adr",
        "golden": "golden:app",
        "rollout": "rollout:app",
        "documents": "documents:app",
    },
    "Advanced: operating": {
        "restore": "backups:restore",
        "reconcile": "reconcile:reconcile",
        "keys": "rotation:app",
        "controls": "controls:app",
        "audit": "audit:app",
        "retention": "erasure:retention",
        "dead-letters": "dead_letters:app",
    },
    "Advanced: deploying": {
        "secrets": "production:secrets",
        "setup": "production:setup",
        "acls": "acls:acls",
        "serve": "production:serve",
    },
}
"""Each command is named as `MODULE:NAME`, within `casewright_cli.commands`."""


def _show_version(asked: bool) -> None:
    if asked:
        print(installed_version("casewright"))
        raise typer.Exit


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


@cache
def build_app(first_argument: str = "") -> typer.Typer:
    """If the argument names a command, only that is loaded, which halves the time to start."""
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(casewright)
    every = [(panel, *each) for panel, commands in _PANELS.items() for each in commands.items()]
    for panel, name, place in [each for each in every if each[1] == first_argument] or every:
        command = resolve_name(f"casewright_cli.commands.{place}")
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panel)
        else:
            app.command(name, rich_help_panel=panel)(command)
    return app
