"""What an importer asks of a table, and the rows that it gets."""

import datetime as dt
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from decimal import Decimal
from typing import Literal, TypeVar

Kind = Literal["text", "id", "integer", "decimal", "boolean", "date", "timestamp", "choice"]
Value = str | int | Decimal | bool | dt.date | dt.datetime

_T = TypeVar("_T")


@dataclass(frozen=True)
class Column:
    """A column that `read_table` looks for."""

    name: str
    """Its header, and its key in a `Row`."""
    kind: Kind = "text"
    """`text`, `id`, `integer`, `decimal`, `boolean`, `date`, `timestamp` or `choice`."""
    _: KW_ONLY
    required: bool = False
    """The table must have this header, unless the layout gives a default."""
    filled: bool = False
    """Every row must have a value. Implies `required`."""
    unique: bool = False
    """No two rows may have the same value."""
    choices: Sequence[str] | Mapping[str, str] = ()
    """For a choice: its values, or each accepted spelling and the value that it stands for."""
    aliases: Sequence[str] = ()
    """Other headers that surely mean this column, the surest first. `name` may be among them."""
    hints: Sequence[str] = ()
    """Headers that often mean this column. They are suggested to the user, never assumed."""
    money: bool = False
    """For a decimal: unless something says otherwise, `1,800` is a thousand and eight hundred."""
    long: bool = False
    """A cell may be of any length, because the caller bounds it."""
    key: bool = False
    """It tells rows apart, as a unique column does, but the caller deals with repeats."""

    @property
    def headers(self) -> Sequence[str]:
        return self.aliases if self.name in self.aliases else (self.name, *self.aliases)

    @property
    def names_rows(self) -> bool:
        return self.key or self.unique


@dataclass(frozen=True, slots=True)
class Row:
    """A row of a table. `row.text(name)`, `row.date(name)` and the like give a typed value."""

    line: int
    values: dict[str, Value | None]
    """Every declared column. None where it is blank or absent."""
    others: dict[str, str | None]
    """The undeclared columns as text, under snake_case names."""
    written: dict[str, tuple[str, str]] = field(default_factory=dict, compare=False)
    """The header and the cell of each money column, as they stand: either may name a unit."""

    def text(self, name: str) -> str | None:
        return self._typed(name, str)

    def integer(self, name: str) -> int | None:
        return self._typed(name, int)

    def decimal(self, name: str) -> Decimal | None:
        return self._typed(name, Decimal)

    def boolean(self, name: str) -> bool | None:
        return self._typed(name, bool)

    def date(self, name: str) -> dt.date | None:
        return self._typed(name, dt.date)

    def timestamp(self, name: str) -> dt.datetime | None:
        return self._typed(name, dt.datetime)

    def _typed(self, name: str, expected: type[_T]) -> _T | None:
        value = self.values[name]
        if value is None or isinstance(value, expected):
            return value
        raise TypeError(f"column {name} was not declared to hold {expected.__name__}")
