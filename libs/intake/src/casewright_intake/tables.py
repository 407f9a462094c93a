"""Reading a user's table into typed rows. Its bytes decide the format, and not its name.

It may be text split by comma, semicolon, tab or pipe, with or without Excel's `sep=;` line. It may
be XLSX, XLS or ODS, or the HTML or Excel 2003 XML that some systems export as `.xls`. Of a
workbook, the visible sheet with the expected headers is read.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import PurePosixPath

from casewright_contracts.errors import BadInput, Problem
from casewright_intake import limits
from casewright_intake.columns import Column, Row, Value
from casewright_intake.table_parsing.body import data_records
from casewright_intake.table_parsing.cells import (
    TypedCells,
    as_shown,
    exact_number,
    spreadsheet_errors,
    type_cells,
)
from casewright_intake.table_parsing.delimited import read_delimited
from casewright_intake.table_parsing.grid import Grid, GridRow
from casewright_intake.table_parsing.headers import Header, HeaderFinder
from casewright_intake.table_parsing.layout import Layout
from casewright_intake.table_parsing.markup_tables import is_markup, read_markup
from casewright_intake.table_parsing.workbooks import is_workbook, read_sheets
from casewright_intake.text import decode, quoted
from casewright_intake.words import match_key, snake_case


@dataclass(frozen=True)
class Table:
    """A table whose header row is known, and whose cells have no types yet."""

    name: str
    grid: Grid
    header: GridRow
    records: list[GridRow]

    def cells(self, position: int) -> list[str]:
        return [as_shown(c[position]) if position < len(c) else "" for _, c in self.records]


def read_table(
    name: str, content: bytes, columns: Sequence[Column], layout: Layout | None = None
) -> list[Row]:
    """Read separated text or a workbook. Raise BadInput with the faults of all rows at once."""
    layout = layout or Layout()
    return read_rows(open_table(name, content, columns, layout), columns, layout)


def open_table(name: str, content: bytes, columns: Sequence[Column], layout: Layout) -> Table:
    finder = HeaderFinder(name, columns, layout)
    grid = _read_grid(name, content, finder, layout)
    header = finder.header_row(grid)
    return Table(name, grid, header, data_records(grid, header))


def read_rows(table: Table, columns: Sequence[Column], layout: Layout) -> list[Row]:
    name, grid, records = table.name, table.grid, table.records
    header = HeaderFinder(name, columns, layout).bind(table.header)
    long = {header.declared.get(column.name) for column in columns if column.long}
    body = _Body(name, header, records, layout, long)
    body.problems += _cut_off(name, grid, header.record, records)
    values = {column.name: body.typed(column) for column in columns}
    others = {key: body.text(key) for key in _other_names(header, columns, layout)}
    written = {column.name: body.written(column) for column in columns if column.money}
    if body.problems:
        raise BadInput(*_first_problems(name, body.problems))
    return [
        Row(
            record.line,
            {key: column[index] for key, column in values.items()},
            {key: column[index] for key, column in others.items()},
            {key: column[index] for key, column in written.items()},
        )
        for index, record in enumerate(records)
    ]


def _read_grid(name: str, content: bytes, finder: HeaderFinder, layout: Layout) -> Grid:
    limits.check_size(name, content, limits.TABLE_BYTES_MAX)
    if is_workbook(content):
        grids = read_sheets(name, content)
    elif is_markup(text := decode(name, content, layout.encoding)):
        grids = read_markup(name, text)
    else:
        grids = [read_delimited(name, text, finder.count_known)]
    grids = [grid for grid in grids if grid.records]
    if not grids:
        raise BadInput(Problem(file=name, message="the file is empty: it has no header row."))
    return grids[0] if len(grids) == 1 else _choose_sheet(name, grids, finder, layout)


def _cut_off(name: str, grid: Grid, header: GridRow, records: list[GridRow]) -> Iterator[Problem]:
    """A text file is refused as cut off if its last row lacks cells and no line break follows it.

    It is also refused if every other row is full: people leave out a row's empty cells at its end,
    but seldom in the last row alone.
    """
    width = max(position for position, cell in enumerate(header.cells, 1) if cell)
    if not records or len((last := records[-1]).cells) >= width:
        return
    others_are_full = min((len(each.cells) for each in records[:-1]), default=0) >= width
    if last.line == grid.open_line or others_are_full:
        message = (
            f"the last row has {len(last.cells)} of {width} cells, so the file seems to be cut off."
            " Export or copy it again. If the row is whole, add a separator for each empty cell."
        )
        yield Problem(file=name, line=last.line, message=message)


def _choose_sheet(name: str, grids: list[Grid], finder: HeaderFinder, layout: Layout) -> Grid:
    """The sheet that the layout names, or else the one with the expected headers."""

    def is_named(grid: Grid, title: str) -> bool:
        return match_key(grid.sheet or "") == match_key(title)

    def rank(grid: Grid) -> tuple[bool, bool, bool, int]:
        header = finder.header_row(grid)
        complete = not finder.missing(header)
        has_rows = grid.records[-1].line > header.line
        named_as_file = complete and is_named(grid, PurePosixPath(name).stem)
        return complete, has_rows, named_as_file, finder.count_known(header.cells)

    for grid in grids:
        if layout.sheet and is_named(grid, layout.sheet):
            return grid
    ranks = [rank(grid) for grid in grids]
    top = max(ranks)
    best = [grid for grid, each in zip(grids, ranks, strict=True) if each == top]
    if len(best) > 1 and top[0]:
        titles = " and ".join(quoted(grid.sheet or "") for grid in best)
        message = f"sheets {titles} both fit. Keep one, or set `sheet: NAME` in {layout.file}."
        raise BadInput(Problem(file=name, message=message))
    return max(best, key=lambda grid: len(grid.records))


def _other_names(header: Header, columns: Sequence[Column], layout: Layout) -> list[str]:
    declared = {snake_case(column.name) for column in columns}
    return list(dict.fromkeys([*header.others, *(k for k in layout.defaults if k not in declared)]))


def _first_problems(name: str, problems: list[Problem]) -> list[Problem]:
    ordered = sorted(problems, key=lambda problem: problem.line or 0)
    if len(ordered) <= limits.PROBLEMS_MAX:
        return ordered
    more = Problem(file=name, message=f"there are more faults than these {limits.PROBLEMS_MAX}.")
    return [*ordered[: limits.PROBLEMS_MAX], more]


class _Body:
    """The data rows, read a column at a time."""

    def __init__(
        self,
        name: str,
        header: Header,
        records: list[GridRow],
        layout: Layout,
        long: set[int | None],
    ) -> None:
        self._long = long
        self._name = name
        self._header = header
        self._layout = layout
        self.problems: list[Problem] = []
        self._records = [record for record in records if self._is_well_formed(record)]
        self._lines = [record.line for record in self._records]

    def text(self, key: str) -> list[str | None]:
        default = self._layout.defaults.get(key)
        return [as_shown(cell) or default for cell in self._cells(self._header.others.get(key))]

    def written(self, column: Column) -> list[tuple[str, str]]:
        position = self._header.declared.get(column.name)
        title = column.name if position is None else self._header.record.cells[position]
        default = self._layout.defaults.get(snake_case(column.name)) or ""
        return [(title, cell or default) for cell in self._cells(position)]

    def typed(self, column: Column) -> list[Value | None]:
        position = self._header.declared.get(column.name)
        cells = self._cells(position)
        if column.kind in ("integer", "decimal"):
            cells = list(map(exact_number, cells))
        elif column.kind in ("id", "text"):
            cells = list(map(as_shown, cells))
        typed = type_cells(column, cells, self._lines, self._layout)
        default = self._default(column)
        values = [typed.values.get(cell, default) for cell in cells]

        title = column.name if position is None else self._header.record.cells[position]
        faults = chain(self._faults(column, cells, typed), self._repeats(column, values))
        for line, message in islice(faults, limits.PROBLEMS_MAX + 1):
            self.problems.append(Problem(file=self._name, line=line, column=title, message=message))
        return values

    def _faults(
        self, column: Column, cells: list[str], typed: TypedCells
    ) -> Iterator[tuple[int, str]]:
        needs_value = column.filled and snake_case(column.name) not in self._layout.defaults
        faults = typed.faults | spreadsheet_errors(cells)
        for line, cell in zip(self._lines, cells, strict=True):
            if cell in faults:
                yield line, faults.pop(cell) if cell in typed.undecided else faults[cell]
            elif needs_value and cell not in typed.values and cell not in typed.undecided:
                yield line, "a value is required."

    def _repeats(self, column: Column, values: list[Value | None]) -> Iterator[tuple[int, str]]:
        if not column.unique:
            return
        first_lines: dict[Value, int] = {}
        for line, value in zip(self._lines, values, strict=True):
            if value is not None and (first := first_lines.setdefault(value, line)) != line:
                yield line, f"{quoted(str(value))} is already on line {first}. Keep one row."

    def _default(self, column: Column) -> Value | None:
        text = self._layout.defaults.get(snake_case(column.name))
        if text is None:
            return None
        typed = type_cells(column, [text], [0], self._layout)
        if text in typed.faults or (column.filled and text not in typed.values):
            message = f"default for {column.name}: {typed.faults.get(text, 'a value is required.')}"
            self.problems.append(Problem(file=self._layout.file, message=message))
        return typed.values.get(text)

    def _cells(self, position: int | None) -> list[str]:
        if position is None:
            return [""] * len(self._records)
        return [cells[position] if position < len(cells) else "" for _, cells in self._records]

    def _has_overlong(self, cells: list[str]) -> bool:
        return max(map(len, cells)) > limits.CELL_CHARS_MAX and any(
            len(cell) > limits.CELL_CHARS_MAX and position not in self._long
            for position, cell in enumerate(cells)
        )

    def _is_well_formed(self, record: GridRow) -> bool:
        headers, cells = self._header.record.cells, record.cells
        # An unquoted separator moves every later value one column to the right.
        if len(cells) > len(headers) and any(cells[len(headers) - (not headers[-1]) :]):
            message = (
                f"the row has {len(cells)} cells, but the header has {len(headers)}."
                " Put quotes around a value that contains the separator."
            )
        elif self._has_overlong(cells):
            message = f"a cell is longer than {limits.CELL_CHARS_MAX:,} characters."
        else:
            return True
        if len(self.problems) <= limits.PROBLEMS_MAX:
            self.problems.append(Problem(file=self._name, line=record.line, message=message))
        return False
