"""A golden set as a table that a person has saved."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path

from casewright_cli import packs
from casewright_cli.failure import BadUsage, Failure
from casewright_contracts.compared import Compared
from casewright_contracts.errors import BadInput, Problem
from casewright_evaluation.golden import Expected, Grader, Wanted
from casewright_intake.columns import Column, Row
from casewright_intake.faults import Faults
from casewright_intake.table_parsing.layout import Layout

_OF_AN_AGENT = (Column("output"), Column("writes"))
_OPTIONAL = (
    *_OF_AN_AGENT,
    *map(Column, ("situation", "secret", "rejected")),
    Column("case_version", "integer"),
)
_REMARKS = ("review", "reason", "note")
_LAYOUT = Layout(offers_defaults=False)


@dataclass(frozen=True)
class GoldenSet:
    name: str
    cases: list[Expected]
    warnings: list[str]
    grader: Grader


def installed_grader() -> Grader:
    grader = Grader.of(packs.rules().values())
    names = Counter(["case_id", "decision", *(each.name for each in _OPTIONAL), *_REMARKS])
    names.update(each.column for each in grader.columns)
    if twice := [name for name, count in names.items() if count > 1]:
        raise Failure(
            f"The column '{twice[0]}' of golden sets has two meanings among the installed packs. "
            "Give it another name in your pack's `Rules.compared`."
        )
    return grader


def read_golden(path: Path) -> GoldenSet:
    try:
        return _read(path.name, path.read_bytes())
    except OSError as error:
        raise BadUsage(f"Cannot read {path}: {error.strerror}.") from None
    except BadInput as bad:
        raise BadUsage("\n".join(map(_advice, bad.problems))) from None


def _advice(problem: Problem) -> str:
    """A golden set has no settings file, so advice to write one would mislead."""
    said, file = str(problem), re.escape(_LAYOUT.file)
    said = re.sub(rf"(?s), or check this guess and put it in {file}.*", ".", said)
    return re.sub(rf"(?m) In {file}, set .*|, or set `[^`]*` in {file}", "", said)


def _read(name: str, content: bytes) -> GoldenSet:
    from casewright_intake.tables import read_table

    grader = installed_grader()
    case_id = Column("case_id", "id", filled=True, unique=True, aliases=grader.case_id_aliases)
    # A governed agent has an output in place of a decision.
    first = read_table(name, content, (case_id,), _LAYOUT)[:1]
    of_an_agent = any(column.name in row.others for row in first for column in _OF_AN_AGENT)
    needed = (case_id, Column("decision", required=not of_an_agent))
    optional = (*_OPTIONAL, *map(_column, grader.columns))
    rows = read_table(name, content, needed + optional, _LAYOUT)
    if not rows:
        raise BadUsage(f"{name} holds no cases. Give each a row with its case_id and decision.")
    # A blank list or amount means none, but a table without that column says nothing of it.
    headers = set(read_table(name, content, needed, _LAYOUT)[0].others)
    faults = Faults(name)
    for row in rows:
        if not (row.text("decision") or row.text("rejected") or of_an_agent):
            faults.add(row.line, "a value is required.", "decision")
    faults.raise_any()

    cases, warnings = [_expected(row, headers, grader.columns) for row in rows], []
    if unused := [header for header in rows[0].others if header not in _REMARKS]:
        known = ", ".join(column.name for column in optional)
        warnings.append(f"{name}: {', '.join(unused)} is not checked. The columns are: {known}.")
    if open_cases := sum(case.decision is None for case in cases):
        warnings.append(
            f"{name}: in {open_cases} of {len(cases)} rows, any answer but the rejected one counts "
            "as right. Fill in the decision there."
        )
    return GoldenSet(name, cases, warnings, grader)


def _column(compared: Compared) -> Column:
    name = compared.column
    return Column(name, "decimal", money=True) if compared.kind == "amount" else Column(name)


def _expected(row: Row, headers: set[str], columns: Sequence[Compared]) -> Expected:
    decision = row.text("decision") or ("ANSWERED" if {"output", "writes"} & headers else None)
    values: dict[str, Wanted] = {}
    for each in columns:
        value = _value(row, each)
        blank_means_none = decision and each.column in headers and each.kind in ("list", "amount")
        if value or blank_means_none:
            values[each.column] = value
    return Expected(
        case_id=row.text("case_id") or "",
        decision=decision and decision.upper(),
        situation=row.text("situation"),
        values=values,
        secret=row.text("secret"),
        rejected=row.text("rejected"),
        case_version=row.integer("case_version"),
        output=row.text("output"),
        writes=_list(row, "writes") if "writes" in headers else None,
    )


def _value(row: Row, compared: Compared) -> Wanted:
    if compared.kind == "amount":
        return row.decimal(compared.column) or Decimal(0)
    if compared.kind == "list":
        return _list(row, compared.column)
    return row.text(compared.column) or ""


def _list(row: Row, column: str) -> tuple[str, ...]:
    return tuple(sorted(re.findall(r"[^\s;,]+", row.text(column) or "")))
