"""A column's cells are read together, so that the clear ones settle the ambiguous ones.

Ids are kept as typed, leading zeros included. A numeric cell reads as `521585`, or as `007` or
`CL-0042` if its format shows it so.

These are faults: a column that mixes both date orders or both decimal marks, an id that a
spreadsheet has rounded to `1.2E+11`, an error such as `#REF!`, and a formula that was saved without
its result.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import partial

from casewright_intake.columns import Column, Value
from casewright_intake.dates import date_readings, timestamp_readings
from casewright_intake.numbers import number_readings
from casewright_intake.table_parsing.grid import FormattedCell, NumberCell
from casewright_intake.table_parsing.layout import Layout
from casewright_intake.table_parsing.xlsx_cells import UNCALCULATED
from casewright_intake.text import quoted
from casewright_intake.words import is_null, is_unfilled, match_key, parse_boolean

Readings = Mapping[str, Value]

_FORCED_TEXT = re.compile(r"""="(.*)"|'([0-9]+)""")
_ROUNDED_ID = re.compile(r"[0-9](?:[.,][0-9]+)?[eE]\+[0-9]+")
# `#N/A` is left out: a look-up that finds nothing says that there is no value.
_ERRORS = frozenset(
    ("#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
)
_INTEGER_MAX = 2**63 - 1
_MEANINGS = {
    "dmy": "has the day first",
    "mdy": "has the month first",
    "point": "has a decimal point",
    "comma": "has a decimal comma",
}


@dataclass
class TypedCells:
    """What each distinct cell means. A cell in neither mapping is blank."""

    values: dict[str, Value] = field(default_factory=dict)
    faults: dict[str, str] = field(default_factory=dict)
    undecided: set[str] = field(default_factory=set)
    """Cells left unread for a fault of the whole column, which is reported only once."""


def type_cells(
    column: Column, cells: Sequence[str], lines: Sequence[int], layout: Layout
) -> TypedCells:
    if column.kind in ("integer", "decimal"):
        usual = _thousands_comma if column.money else None
        typed = _by_convention(cells, lines, number_readings, "decimal", layout, usual)
        return _as_integers(typed) if column.kind == "integer" else typed
    if column.kind in ("date", "timestamp"):
        read = date_readings if column.kind == "date" else timestamp_readings
        return _by_convention(cells, lines, read, "dates", layout)
    parse = _parser(column)
    typed = TypedCells()
    for cell in dict.fromkeys(filter(None, cells)):
        try:
            if (value := parse(cell)) is not None:
                typed.values[cell] = value
        except ValueError as error:
            if not (is_unfilled(cell) if column.kind == "boolean" else is_null(cell)):
                typed.faults[cell] = str(error)
    return typed


def exact_number(cell: str) -> str:
    """Respell a numeric cell so that it cannot equal a text cell, whose 1.234 is ambiguous."""
    return NumberCell(cell + " ") if isinstance(cell, NumberCell) else cell


def as_shown(cell: str) -> str:
    return cell.shown if isinstance(cell, FormattedCell) else str(cell)


def spreadsheet_errors(cells: Iterable[str]) -> dict[str, str]:
    """The faults of cells whose value nobody knows, which is not the same as having none."""
    present = {*_ERRORS, UNCALCULATED}.intersection(cells)
    return {
        cell: "the cell holds a formula without its result. Open the file and save it again."
        if cell == UNCALCULATED
        else f"the cell holds the error {cell}. Mend its formula, or type the value."
        for cell in present
    }


def _parser(column: Column) -> Callable[[str], Value | None]:
    if column.kind == "boolean":
        return parse_boolean
    if column.kind == "id":
        return _parse_id
    if column.kind == "choice":
        choices = column.choices
        spellings = choices if isinstance(choices, Mapping) else {each: each for each in choices}
        known = {value: value for value in spellings.values()} | dict(spellings)
        return partial(_parse_choice, {match_key(text): value for text, value in known.items()})
    return str


def _parse_id(cell: str) -> str | None:
    text = " ".join(unicodedata.normalize("NFKC", cell).split())
    if forced := _FORCED_TEXT.fullmatch(text):
        text = forced[1] or forced[2] or ""
    if _ROUNDED_ID.fullmatch(text):
        raise ValueError(
            f"{quoted(cell)} is an id that a spreadsheet has rounded."
            " Export it again with this column formatted as text."
        )
    # "NA" is as often a code, such as a region's.
    return None if text != "NA" and is_null(text) else text


def _parse_choice(choices: Mapping[str, str], cell: str) -> str:
    if (value := choices.get(match_key(cell))) is None:
        allowed = ", ".join(dict.fromkeys(choices.values()))
        raise ValueError(f"{quoted(cell)} is not one of: {allowed}.")
    return value


def _as_integers(typed: TypedCells) -> TypedCells:
    integers: dict[str, Value] = {}
    for cell, value in typed.values.items():
        if not isinstance(value, Decimal) or value != int(value):
            typed.faults[cell] = f"{quoted(cell.strip())} is not a whole number."
        elif abs(value) > _INTEGER_MAX:
            typed.faults[cell] = f"{quoted(cell.strip())} is too large."
        else:
            integers[cell] = int(value)
    return TypedCells(integers, typed.faults, typed.undecided)


def _thousands_comma(ambiguous: Iterable[str]) -> str | None:
    """Money seldom has three decimals. `1.800` stays in doubt: some programs print them."""
    return "point" if all("," in unicodedata.normalize("NFKC", c) for c in ambiguous) else None


def _by_convention(
    cells: Sequence[str],
    lines: Sequence[int],
    read: Callable[[str], Readings],
    setting: str,
    layout: Layout,
    usual: Callable[[Iterable[str]], str | None] | None = None,
) -> TypedCells:
    typed = TypedCells()
    ambiguous: dict[str, Readings] = {}
    decisive: dict[str, str] = {}  # For each convention, the first cell that allows only it.
    for cell in dict.fromkeys(filter(None, cells)):
        try:
            readings = {} if is_unfilled(cell) else read(cell)
        except ValueError as error:
            typed.faults[cell] = str(error)
            continue
        if isinstance(cell, NumberCell) and "point" in readings:
            typed.values[cell] = readings["point"]
        elif len(set(readings.values())) > 1:
            ambiguous[cell] = readings
        elif readings:
            convention, typed.values[cell] = next(iter(readings.items()))
            if len(readings) == 1:
                decisive.setdefault(convention, cell)

    stated: str | None = layout.dates if setting == "dates" else layout.decimal
    if len(decisive) > 1:
        (first, first_cell), (second, cell) = decisive.items()
        typed.faults[cell] = (
            f"{quoted(cell)} {_MEANINGS[second]}, but {quoted(first_cell)} on line"
            f" {lines[cells.index(first_cell)]} {_MEANINGS[first]}. Write the column in one way."
        )
    elif ambiguous and stated and decisive and stated not in decisive:
        [(shown, cell)] = decisive.items()
        typed.faults[cell] = (
            f"{quoted(cell)} {_MEANINGS[shown]}, but {layout.file} says `{setting}: {stated}`."
            " Correct one of them."
        )
    elif chosen := stated or next(iter(decisive), None) or (usual and usual(ambiguous)):
        typed.values |= {cell: readings[chosen] for cell, readings in ambiguous.items()}
        return typed
    elif ambiguous:
        cell, readings = next(iter(ambiguous.items()))
        options = " or ".join(f"`{setting}: {key}` for {value}" for key, value in readings.items())
        typed.faults[cell] = (
            f"{quoted(cell)} can be read in two ways, and no other value in the column tells which."
            f" In {layout.file}, set {options}."
        )
    typed.undecided = {*ambiguous, *decisive.values()}
    return typed
