"""Finding a table's header row, below any titles, and which of its cells is which column.

Letter case, spacing and punctuation do not matter, as in `Due Date`, `due-date` and `dueDate`. A
unit may follow, as in `Amount (EUR)`.
"""

import difflib
import json
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from casewright_contracts.errors import BadInput, Problem
from casewright_intake.columns import Column
from casewright_intake.limits import COLUMNS_MAX, HEADER_SEARCH_ROWS
from casewright_intake.table_parsing.grid import Grid, GridRow
from casewright_intake.table_parsing.layout import Layout
from casewright_intake.text import quoted
from casewright_intake.words import match_key, snake_case

_HEADER_CHARS_MAX = 200
_HEADERS_SHOWN_MAX = 80
_UNIT = re.compile(r"[(\[][^()\[\]]*[)\]]$")
_ID_WORDS = frozenset({"id", "no", "nr", "num", "number", "ref", "reference"})
_LIKELY = 0.72


@dataclass(frozen=True)
class Header:
    record: GridRow
    declared: dict[str, int]
    """The position of each declared column that is present."""
    others: dict[str, int]


class HeaderFinder:
    def __init__(self, name: str, columns: Sequence[Column], layout: Layout) -> None:
        self._name = name
        self._columns = columns
        self._layout = layout
        self._not_ours = set(map(match_key, (*layout.other_columns, *layout.ignored_columns)))
        # One layout serves a folder's tables, so our own name stands where theirs is absent.
        self._keys = {
            c.name: [match_key(each) for each in (self._mapped(c), *c.headers) if each]
            for c in columns
        }

    def count_known(self, cells: list[str]) -> int:
        return len(self.positions(cells))

    def header_row(self, grid: Grid) -> GridRow:
        """The first row with the most expected headers, or else the first of the usual width."""
        records = grid.records[:HEADER_SEARCH_ROWS]
        widths = [sum(map(bool, record.cells)) for record in records]
        usual = Counter(widths).most_common(1)[0][0]
        ranks = [
            (self.count_known(record.cells), width >= usual)
            for record, width in zip(records, widths, strict=True)
        ]
        return records[ranks.index(max(ranks))]

    def missing(self, record: GridRow) -> list[Column]:
        found = self.positions(record.cells)
        return [
            column
            for column in self._columns
            if (column.required or column.filled or self._mapped(column))
            and column.name not in found
            and snake_case(column.name) not in self._layout.defaults
        ]

    def bind(self, record: GridRow) -> Header:
        found = self.positions(record.cells)
        if missing := self.missing(record):
            raise self._refuse(record, self._advice(record, missing))
        for name, positions in found.items():
            if len(positions) > 1:
                places = " and ".join(str(position + 1) for position in positions)
                raise self._refuse(record, f"columns {places} are each {name}. Rename all but one.")
        declared = {name: positions[0] for name, positions in found.items()}
        return Header(record, declared, self.others(record.cells, set(declared.values())))

    def _mapped(self, column: Column) -> str | None:
        return self._layout.columns.get(snake_case(column.name))

    def positions(self, cells: list[str]) -> dict[str, list[int]]:
        """Where each declared column that is present stands."""
        exact: dict[str, list[int]] = {}
        without_unit: dict[str, list[int]] = {}
        for position, cell in enumerate(cells[:COLUMNS_MAX]):
            if 0 < len(cell) <= _HEADER_CHARS_MAX and match_key(cell) not in self._not_ours:
                exact.setdefault(match_key(cell), []).append(position)
                without_unit.setdefault(match_key(_UNIT.sub("", cell)), []).append(position)
        index = without_unit | exact
        return {
            name: positions
            for name, keys in self._keys.items()
            if (positions := next((index[key] for key in keys if key in index), None))
        }

    def others(self, cells: list[str], taken: set[int]) -> dict[str, int]:
        """The name and position of each column that is not declared."""
        renamed = {match_key(theirs): ours for ours, theirs in self._layout.columns.items()}
        declared = {snake_case(column.name) for column in self._columns}
        ignored = set(map(match_key, self._layout.ignored_columns))
        others: dict[str, int] = {}
        for position, cell in enumerate(cells):
            name = stem = renamed.get(match_key(cell)) or snake_case(cell[:_HEADER_CHARS_MAX])
            if (
                stem
                and position not in taken
                and stem not in declared
                and match_key(cell) not in ignored
            ):
                copies = 1
                while name in others:
                    copies += 1
                    name = f"{stem}_{copies}"
                others[name] = position
        return others

    def _advice(self, record: GridRow, missing: list[Column]) -> str:
        headers = [cell[:_HEADER_CHARS_MAX] for cell in record.cells if cell]
        names = [
            f"{column.name} (mapped to {quoted(theirs)})"
            if (theirs := self._mapped(column))
            else column.name
            for column in missing
        ]
        shown = ", ".join(headers[:_HEADERS_SHOWN_MAX])
        lines = [
            f"no column for {', '.join(names)}.",
            f"Headers found: {shown}{', …' if len(headers) > _HEADERS_SHOWN_MAX else ''}",
            f"Rename the headers, or check this guess and put it in {self._layout.file}:",
        ]
        guesses = self.guesses(record)
        suggested = [
            *missing,
            *(c for c in self._columns if c.name in guesses and c not in missing),
        ]
        return "\n".join([*lines, *_settings(suggested, guesses, self._layout.offers_defaults)])

    def guesses(self, record: GridRow) -> dict[str, str]:
        """The likeliest header for the columns that were not found, to suggest to the user."""
        positions, missing = self.positions(record.cells), self.missing(record)
        taken = {record.cells[found[0]] for found in positions.values()}
        free = [
            cell[:_HEADER_CHARS_MAX]
            for cell in record.cells
            if cell and cell not in taken and match_key(cell) not in self._not_ours
        ]
        guesses = _guess(missing, free)
        # An optional column that is left unmapped would go unnoticed, and change results.
        optional = [c for c in self._columns if c.name not in positions and c not in missing]
        return guesses | _hinted(optional, [each for each in free if each not in guesses.values()])

    def _refuse(self, record: GridRow, message: str) -> BadInput:
        return BadInput(Problem(file=self._name, line=record.line, message=message))


def _settings(missing: list[Column], guesses: dict[str, str], offers_defaults: bool) -> list[str]:
    columns, defaults = [], []
    for column in missing:
        if column.name in guesses:
            columns.append(f"  {column.name}: {as_yaml(guesses[column.name])}")
        elif column.names_rows or column.kind == "date" or not offers_defaults:
            columns.append(f"  {column.name}:  # fill in its header")
        else:
            defaults.append(f"  {column.name}:  # fill in one value for all rows")
    sections = {"columns:": columns, "defaults:": defaults}
    return [line for title, lines in sections.items() if lines for line in (title, *lines)]


def _guess(missing: list[Column], headers: list[str]) -> dict[str, str]:
    """Pair columns with headers, the most alike first, using each once."""
    pairs = [(_likeness(c.name, header), c.name, header) for c in missing for header in headers]
    guesses = _hinted(missing, headers)
    for likeness, ours, theirs in sorted(pairs, key=lambda pair: -pair[0]):
        if likeness >= _LIKELY and ours not in guesses and theirs not in guesses.values():
            guesses[ours] = theirs
    # A default can stand in for any column but the key, so that has the stronger claim.
    for name in [
        column.name for column in missing if column.names_rows and column.name not in guesses
    ]:
        likeness, _, theirs = max((pair for pair in pairs if pair[1] == name), default=(0, "", ""))
        if likeness >= _LIKELY:
            guesses = {name: theirs} | {k: v for k, v in guesses.items() if v != theirs}
    return guesses


def _hinted(columns: list[Column], headers: list[str]) -> dict[str, str]:
    by_words = {"".join(_words(header)): header for header in headers}
    return {
        column.name: header
        for column in columns
        for hint in reversed(column.hints)
        if (header := by_words.get("".join(_words(hint))))
    }


def _likeness(ours: str, theirs: str) -> float:
    our_words, their_words = _words(ours), _words(theirs)
    spelling = difflib.SequenceMatcher(None, "".join(our_words), "".join(their_words)).ratio()
    nested = set(our_words) <= set(their_words) or set(their_words) <= set(our_words)
    # The last word of a name tells what it holds: an id, a date, an email.
    if nested or our_words[-1] == their_words[-1]:
        return _LIKELY + spelling * (1 - _LIKELY)
    return spelling if spelling > 0.8 else 0


def _words(name: str) -> list[str]:
    words = snake_case(name.replace("#", " id ")).split("_")
    return ["id" if word in _ID_WORDS else word for word in words]


def as_yaml(header: str) -> str:
    plain = re.fullmatch(r"\w[\w .-]*", header)
    return header if plain else json.dumps(header, ensure_ascii=False)
