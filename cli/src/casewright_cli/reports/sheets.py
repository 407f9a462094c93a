"""One row for each case, as CSV or XLSX. Users' text never becomes a formula."""

import csv
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from casewright_cli.views import teams
from casewright_cli.views.runs import source_of, why
from casewright_contracts.result_parts import parts_of
from casewright_contracts.runs import Result
from casewright_contracts.values import Json

CELL_CHARACTERS_MAX = 32_767

_DETAILS = ("checklist", "files", "judgements", "case_noun")
"""Too long for a cell, or only for wording. The HTML report and the JSON have them."""

# What makes a spreadsheet run a cell, in the full-width forms too.
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def _citations(result: Json) -> str:
    parts = parts_of(result)
    return "; ".join(
        source_of(evidence, parts)
        + (f", page {evidence['page']}" if evidence.get("page") else "")
        + (f': "{evidence["quote"]}"' if evidence.get("quote") else "")
        for evidence in result["evidence"]
    )


def _of_result(cell: Callable[[Json], str]) -> Callable[[Json], str]:
    return lambda run: cell(run["result"]) if run["result"] else ""


def _of_draft(field: str) -> Callable[[Json], str]:
    return _of_result(lambda result: (result["draft_notification"] or {}).get(field, ""))


# A column's name, its width in a workbook, and its cell.
_Column = tuple[str, int, Callable[[Json], str]]
_COLUMNS: list[_Column] = [
    ("case_id", 14, lambda run: run["case_id"]),
    ("decision", 32, _of_result(lambda result: result["decision"]["code"])),
    ("explanation", 70, why),
    ("recommended_action", 22, _of_result(lambda result: result["recommended_action"]["type"])),
    ("status", 24, lambda run: run["status"]),
    ("evidence", 50, _of_result(_citations)),
    ("draft_subject", 45, _of_draft("subject")),
    ("draft_body", 60, _of_draft("body")),
    ("run_id", 32, lambda run: run["run_id"]),
]
_TEAM_COLUMNS: list[_Column] = [
    ("agents_by_model", 24, lambda run: "; ".join(teams.by_model(run))),
    ("unresolved_conflicts", 50, lambda run: "; ".join(teams.unresolved(run))),
    ("missing_evidence", 50, lambda run: "; ".join(teams.missing_evidence(run))),
]


def _columns(runs: Sequence[Json]) -> list[_Column]:
    """After the decision come those of the pack's own fields that fit in a cell."""
    fields = dict.fromkeys(name for run in runs for name in run["result"] or ())
    own = [name for name in fields if name not in (*Result.model_fields, *_DETAILS)]
    team = _TEAM_COLUMNS if any(run["agents"] for run in runs) else []
    return [*_COLUMNS[:2], *((name, 24, _of_field(name)) for name in own), *_COLUMNS[2:], *team]


def _of_field(name: str) -> Callable[[Json], str]:
    return _of_result(lambda result: _in_a_cell(result.get(name)))


def _in_a_cell(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(_in_a_cell, value))
    if isinstance(value, dict):
        return str(
            value.get("code") or value.get("status") or " ".join(map(_in_a_cell, value.values()))
        )
    return "" if value is None else str(value)


def write_csv(path: Path, runs: Sequence[Json], title: str) -> None:
    columns = _columns(runs)
    rows = ([cell(run) for _, _, cell in columns] for run in runs)
    write_rows(path, [name for name, _, _ in columns], rows)


def write_rows(path: Path, header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    # Excel needs the byte order mark to take the file as UTF-8. Quoting every cell keeps one that
    # splits on semicolons from finding the start of a formula inside ours.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        csv.writer(file).writerow(header)
        csv.writer(file, quoting=csv.QUOTE_ALL).writerows(map(_inert, row) for row in rows)


def _inert(text: str) -> str:
    runs_as_formula = text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if runs_as_formula else text


def write_xlsx(path: Path, runs: Sequence[Json], title: str) -> None:
    import xlsxwriter

    columns = _columns(runs)
    with path.open("wb") as file, xlsxwriter.Workbook(file) as book:
        book.set_properties({"title": title})
        sheet = book.add_worksheet("Decisions")
        bold, text = book.add_format({"bold": True}), book.add_format({"num_format": "@"})
        for column, (name, width, cell) in enumerate(columns):
            sheet.set_column(column, column, width, text)
            sheet.write_string(0, column, name, bold)
            for row, run in enumerate(runs, start=1):
                if value := cell(run):
                    sheet.write_string(row, column, value[:CELL_CHARACTERS_MAX], text)
        sheet.freeze_panes(1, 1)
        sheet.autofilter(0, 0, len(runs), len(columns) - 1)
