"""A table's cells before anything is known of their meaning."""

from dataclasses import dataclass
from typing import NamedTuple


class NumberCell(str):
    """The text of a spreadsheet's numeric cell, whose point is surely a decimal point."""

    __slots__ = ()


class FormattedCell(NumberCell):
    """One whose format adds what matters in an id or a text, such as leading zeros."""

    shown: str


class GridRow(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Grid:
    records: list[GridRow]
    """The rows that are not empty, with their cells stripped."""
    sheet: str | None = None
    open_line: int | None = None
    """The row with which a text ends, if no line break follows it."""
