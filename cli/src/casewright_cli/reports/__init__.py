"""`--out`: runs as a file that a person opens."""

import os
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from casewright.client import Client
from casewright_cli.failure import BadUsage, Failure
from casewright_cli.reports import pictures, texts
from casewright_cli.reports.page import write_html
from casewright_cli.reports.sheets import write_csv, write_xlsx
from casewright_contracts.values import Json

_SHEETS = {".csv": write_csv, ".xlsx": write_xlsx}
_PAGES = (".html", ".htm")


def check_target(path: Path, inputs: Iterable[Path]) -> None:
    """Before the work, so that none is wasted on a report that cannot be written."""
    if path.suffix.lower() not in (*_SHEETS, *_PAGES):
        raise BadUsage(f"--out {path}: the name must end in .csv, .xlsx or .html.")
    if path.exists() and any(map(path.samefile, inputs)):
        raise BadUsage(
            f"--out {path} would overwrite one of the desk's files. Choose another name."
        )
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise BadUsage(f"--out {path}: no file can be written there. Choose another place.")


def shows_pages(path: Path) -> bool:
    return path.suffix.lower() in _PAGES


def not_investigated(case_id: str) -> Json:
    """In place of a run, so that a report that was cut short cannot pass for a whole one."""
    detail = "The command was stopped before it had finished this case."
    blank: Json = {"run_id": "", "mode": "", "result": None, "agents": []}
    return {**blank, "case_id": case_id, "status": "NOT_INVESTIGATED", "stop_detail": detail}


def write(path: Path, runs: Sequence[Json], title: str, client: Client | None = None) -> None:
    """With a client, an HTML report also shows pictures of pages, and what senders wrote."""
    if write_sheet := _SHEETS.get(path.suffix.lower()):
        write_whole(path, lambda draft: write_sheet(draft, runs, title))
    else:
        drawn = pictures.fetch(client, runs) if client else pictures.Pictures({})
        written = texts.fetch(client, runs) if client else {}
        write_whole(path, lambda draft: write_html(draft, runs, title, drawn, written))


def write_whole(path: Path, fill: Callable[[Path], object]) -> None:
    """Whole or not at all, so that an earlier report is never left half overwritten."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        fill(draft)
        draft.replace(path)
    except OSError as error:
        raise Failure(f"Cannot write {path}: {error.strerror}. The runs are stored.") from None
    finally:
        draft.unlink(missing_ok=True)
