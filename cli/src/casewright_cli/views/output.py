"""Results go to standard output; progress and warnings to standard error."""

import json
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

PROGRESS_SECONDS = 3

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def _console(*, stderr: bool) -> Console:
    on_terminal = (sys.stderr if stderr else sys.stdout).isatty()
    return Console(
        stderr=stderr,
        markup=False,
        highlight=False,
        emoji=False,
        width=None if on_terminal else 120,
    )


out = _console(stderr=False)
err = _console(stderr=True)


def plain(value: object, style: str = "") -> Text:
    """Users' text stays text: it can neither style nor steer the terminal."""
    return Text(_CONTROL.sub("\ufffd", "" if value is None else str(value)), style)


def say(line: str = "", style: str = "") -> None:
    out.print(plain(line, style), soft_wrap=True)


def note(line: str) -> None:
    err.print(plain(line), soft_wrap=True)


def print_json(items: Iterable[object]) -> None:
    sys.stdout.writelines(json.dumps(item, default=str) + "\n" for item in items)
    sys.stdout.flush()


def table(*headers: str, whole: int = 1) -> Table:
    """The first `whole` columns hold ids, which are never cut or wrapped."""
    made = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for number, header in enumerate(headers):
        made.add_column(header, no_wrap=number < whole, overflow="fold")
    return made


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """A bar on a terminal. Elsewhere, such as in a log, a line every few seconds."""
    if not err.is_terminal:
        yield _progress_lines(label, total)
        return
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    with Progress(*columns, console=err, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda steps: bar.advance(task, steps)


def _progress_lines(label: str, total: int) -> Callable[[int], None]:
    done, due = 0, time.monotonic() + PROGRESS_SECONDS

    def advance(steps: int) -> None:
        nonlocal done, due
        done += steps
        if time.monotonic() >= due:
            note(f"{label}: {done:,} of {total:,}")
            due = time.monotonic() + PROGRESS_SECONDS

    return advance
