"""The tables of an HTML page or an Excel 2003 XML file. Many systems export these as `.xls`."""

import re
from dataclasses import dataclass, field
from html.parser import HTMLParser

from casewright_contracts.errors import BadInput, Problem
from casewright_intake import limits
from casewright_intake.table_parsing.grid import Grid, GridRow, NumberCell
from casewright_intake.text import clean

_START = re.compile(r"\s*<(?:!doctype|!--|\?xml|html|head|body|meta|style|div|table)", re.I)
_SPACES = re.compile(r"[^\S\n]+")


def is_markup(text: str) -> bool:
    return bool(_START.match(text))


def read_markup(name: str, text: str) -> list[Grid]:
    """Lines count the rows of a table, as a spreadsheet shows them."""
    parser = _Parser(name)
    parser.feed(text)
    parser.close()
    if parser.open or not parser.grids:
        fault = "is cut off within a table" if parser.open else "holds no table"
        message = f"this HTML or XML file {fault}. Export it again, or save it as XLSX or CSV."
        raise BadInput(Problem(file=name, message=message))
    return parser.grids


@dataclass
class _OpenTable:
    title: str
    records: list[GridRow] = field(default_factory=list)
    line: int = 0
    position: int = 0
    """Of the next cell."""
    cell: list[str] | None = None
    cell_position: int = 0
    is_number: bool = False
    covered: dict[int, int] = field(default_factory=dict)
    """By position: the last line that a cell from above reaches."""

    def end_cell(self) -> None:
        if self.cell is None:
            return
        lines = _SPACES.sub(" ", clean("".join(self.cell))).split("\n")
        if text := "\n".join(filter(None, map(str.strip, lines))):
            if not self.records or self.records[-1].line != self.line:
                self.records.append(GridRow(self.line, []))
            cells = self.records[-1].cells
            cells += [""] * (self.cell_position - len(cells))
            cells.append(NumberCell(text) if self.is_number else text)
        self.cell = None

    def grid(self) -> Grid:
        self.end_cell()
        width = max((len(each.cells) for each in self.records), default=0)
        for each in self.records:
            each.cells.extend([""] * (width - len(each.cells)))
        return Grid(self.records, self.title)


class _Parser(HTMLParser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self._name = name
        self._sheet: str | None = None
        self._width = 0
        self.open: list[_OpenTable] = []
        self.grids: list[Grid] = []

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        tag = tag.rpartition(":")[2]
        given = {key.rpartition(":")[2]: value or "" for key, value in attrs}
        if tag == "worksheet":
            self._sheet = given.get("name")
        elif tag == "table":
            self.open.append(_OpenTable(self._sheet or f"table {len(self.grids) + 1}"))
        if not self.open:
            return
        table = self.open[-1]
        if tag in ("tr", "row"):
            table.end_cell()
            table.line, table.position = table.line + 1, 0
        elif tag in ("td", "th", "cell"):
            self._start_cell(table, given)
        elif tag == "data":
            table.is_number = given.get("type") == "Number"
        elif tag in ("br", "p", "div", "li") and table.cell is not None:
            table.cell.append("\n")
        elif tag in ("comment", "script", "style"):
            table.end_cell()

    def handle_endtag(self, tag: str) -> None:
        tag = tag.rpartition(":")[2]
        if self.open and tag == "table":
            self.grids.append(self.open.pop().grid())
        elif self.open and tag in ("td", "th", "cell"):
            self.open[-1].end_cell()

    def handle_data(self, data: str) -> None:
        if self.open and (cell := self.open[-1].cell) is not None:
            cell.append(data if self._sheet else data.replace("\n", " "))

    def _start_cell(self, table: _OpenTable, given: dict[str, str]) -> None:
        def number(key: str) -> int:
            text = given.get(key, "")
            return int(text[:7]) if text.isdecimal() else 0

        table.end_cell()
        position = max(table.position, number("index") - 1)
        while table.covered.get(position, 0) >= table.line > 0:
            position += 1
        table.position = position + (number("colspan") or number("mergeacross") + 1)
        self._width = max(self._width, table.position)
        limits.check_shape(self._name, table.line, self._width)
        if (height := number("rowspan") or number("mergedown") + 1) > 1:
            table.covered |= dict.fromkeys(range(position, table.position), table.line + height - 1)
        table.cell, table.cell_position, table.is_number = [], position, False
