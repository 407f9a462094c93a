"""`documents`: what files hold, with no stack."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import aclosing
from pathlib import Path
from typing import Annotated

import typer

from casewright_cli.commands.options import AsJson, HomeDir
from casewright_cli.desks.upload import desk_files
from casewright_cli.failure import BadUsage
from casewright_cli.views.output import note, out, plain, print_json, progress, table
from casewright_contracts.errors import BadInput
from casewright_contracts.values import Json

app = typer.Typer(help="Read files, without a case.", no_args_is_help=True)


@app.command()
def classify(
    files: Annotated[
        list[str], typer.Argument(metavar="FILE...", help="Scans, photos, mails and so on.")
    ],
    desk: Annotated[
        Path | None, typer.Option(help="A desk folder, whose own types to look for as well.")
    ] = None,
    home: HomeDir = None,
    as_json: AsJson = False,
) -> None:
    """Say which documents each file holds, and whether they count. Nothing is stored.

    It needs no stack, and checks nothing against a case. With --json, each line has `file`,
    `readable` and `documents`. The exit code is 0 even for an unreadable file.
    """
    for name in files:
        _check(name)
    if as_json:
        asyncio.run(_classify(files, desk, lambda answer: print_json([answer])))
        return
    answers: list[Json] = []
    with progress("Reading", len(files)) as advance:

        def keep(answer: Json) -> None:
            answers.append(answer)
            advance(1)

        asyncio.run(_classify(files, desk, keep))
    _show(answers)


def _check(name: str) -> None:
    path = Path(name)
    try:
        if path.is_dir():
            raise BadUsage(f"{name} is a folder. Name the files in it, such as {path / '*'}.")
        if not path.is_file():
            fault = "is not a regular file" if path.exists() else "does not exist"
            raise BadUsage(f"{name} {fault}. Nothing was read.")
    except OSError as error:
        raise BadUsage(f"Cannot reach {name}: {error.strerror}.") from None


async def _classify(names: Sequence[str], desk: Path | None, give: Callable[[Json], None]) -> None:
    # Imported late: no other command should wait for the readers and the model to load.
    from casewright_claims.tools.classify import FileClassifier

    try:
        classifier = FileClassifier(desk_files(desk)[1] if desk else None)
    except BadInput as error:
        raise BadUsage(str(error)) from None
    except OSError as error:
        raise BadUsage(f"Cannot read {error.filename}: {error.strerror}.") from None
    for warning in classifier.warnings:
        note(f"Warning: {warning}")
    remaining = iter(names)
    async with aclosing(classifier.classify([Path(name) for name in names])) as reports:
        async for report in reports:
            fields = {"readable", "documents"} | (set() if report.readable else {"reason"})
            give({"file": next(remaining), **report.model_dump(mode="json", include=fields)})


def _show(answers: Sequence[Json]) -> None:
    rows = table("File", "Pages", "Type", "Counts", "Why", whole=0)
    for answer in answers:
        for number, cells in enumerate(_rows(answer)):
            style = "green" if cells[2] == "yes" else ""
            name = plain("" if number else answer["file"])
            rows.add_row(name, *(plain(cell, style) for cell in cells))
    out.print(rows)


def _rows(answer: Json) -> list[tuple[str, str, str, str]]:
    rows = [
        (_span(each["pages"]), each["type"], "yes" if each["counts"] else "no", each["reason"])
        for each in answer["documents"]
    ]
    if not answer["readable"]:
        rows.append(("", "unreadable", "no", answer["reason"]))
    return rows or [("", "", "no", "No document was found in it.")]


def _span(pages: Sequence[int]) -> str:
    if len(pages) > 1 and pages[-1] - pages[0] == len(pages) - 1:
        return f"{pages[0]}-{pages[-1]}"
    return ", ".join(map(str, pages))
