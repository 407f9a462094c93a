"""A user's description of how their export differs from what an importer expects."""

import difflib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from casewright_contracts.errors import BadInput, Problem
from casewright_intake.dates import DateOrder
from casewright_intake.limits import PROBLEMS_MAX
from casewright_intake.numbers import DecimalMark
from casewright_intake.text import quoted
from casewright_intake.words import fold, snake_case
from casewright_intake.yaml_files import Yaml, YamlMap

_T = TypeVar("_T")

_SETTINGS = (
    "columns",
    "other_columns",
    "ignored_columns",
    "defaults",
    "dates",
    "decimal",
    "encoding",
    "sheet",
)
_ORDERS: dict[str, DateOrder] = {"dmy": "dmy", "mdy": "mdy"}
_MARKS: dict[str, DecimalMark] = {"point": "point", "comma": "comma", ".": "point", ",": "comma"}


@dataclass(frozen=True)
class Layout:
    columns: Mapping[str, str] = field(default_factory=dict)
    """Maps casewright's name for a column to your header: `{case_id: policy_number}`."""
    defaults: Mapping[str, str] = field(default_factory=dict)
    """Values for columns that are absent, and for blank cells: `{policy_id: motor}`."""
    other_columns: Collection[str] = ()
    """Headers that have no special meaning, whatever they look like."""
    ignored_columns: Collection[str] = ()
    """Headers of which nothing is kept, such as a `Days open` that changes every case each day."""
    dates: DateOrder | None = None
    """`dmy` or `mdy`: how to read `03/04/2026` if nothing else shows it, in documents too."""
    decimal: DecimalMark | None = None
    """`point` or `comma`: the decimal mark, if no number shows it. Without it, `1,234` in a column
    of money is over a thousand."""
    encoding: str | None = None
    """The code page of a text file that is not Unicode, such as `cp1250`."""
    sheet: str | None = None
    """The workbook's sheet, if two have the expected headers."""
    # Where messages tell the user to put a setting.
    file: str = "desk.yaml"
    # Whether messages may suggest `defaults` for a column that this table lacks.
    offers_defaults: bool = True


def parse_layout(name: str, document: Yaml, other_keys: Collection[str] = ()) -> Layout:
    """Read a loaded settings file. `other_keys` are the caller's own; any further key is a typo."""
    if document is None:
        return Layout(file=name)
    if not isinstance(document, YamlMap):
        message = "expected settings such as `dates: dmy`, one on each line."
        raise BadInput(Problem(file=name, message=message))
    settings = _Settings(name, document)
    settings.refuse_unknown([*_SETTINGS, *other_keys])
    layout = Layout(
        columns=settings.names("columns"),
        defaults=settings.names("defaults"),
        other_columns=settings.texts("other_columns"),
        ignored_columns=settings.texts("ignored_columns"),
        dates=settings.choice("dates", _ORDERS),
        decimal=settings.choice("decimal", _MARKS),
        encoding=settings.encoding(),
        sheet=settings.text("sheet"),
        file=name,
    )
    if settings.problems:
        raise BadInput(*settings.problems[:PROBLEMS_MAX])
    return layout


class _Settings:
    def __init__(self, name: str, document: YamlMap) -> None:
        self._name = name
        self._document = document
        self.problems: list[Problem] = []

    def refuse_unknown(self, known: list[str]) -> None:
        for key in [key for key in self._document if key not in known][:PROBLEMS_MAX]:
            close = difflib.get_close_matches(key.lower(), known, n=1)
            hint = f"Did you mean `{close[0]}`?" if close else f"Settings: {', '.join(known)}."
            self._report(key, f"{quoted(key)} is not a setting. {hint}")

    def text(self, key: str) -> str | None:
        value = self._document.get(key)
        if value is None or isinstance(value, str):
            return value
        self._report(key, f"`{key}` takes a single value.")
        return None

    def texts(self, key: str) -> tuple[str, ...]:
        value = self._document.get(key) or []
        given = value if isinstance(value, list) else [value]
        texts = tuple(each.strip() for each in given if isinstance(each, str))
        if len(texts) < len(given):
            self._report(key, f"`{key}` takes a list of headers, like `{key}: [Notes, Branch]`.")
        return texts

    def choice(self, key: str, options: Mapping[str, _T]) -> _T | None:
        text = self.text(key)
        if text is not None and fold(text) not in options:
            allowed = " or ".join(filter(str.isalpha, options))
            self._report(key, f"`{key}` must be {allowed}, not {quoted(text)}.")
        return options.get(fold(text or ""))

    def encoding(self) -> str | None:
        text = self.text("encoding")
        try:
            "a".encode(text or "utf-8")
        except (LookupError, ValueError):
            self._report("encoding", "`encoding` must be a name such as cp1252 or gbk.")
        return text

    def names(self, key: str) -> dict[str, str]:
        entries = self._document.get(key) or YamlMap()
        if not isinstance(entries, YamlMap):
            self._report(key, f"`{key}` takes pairs, like `{key}: {{name: value}}`.")
            return {}
        found = {}
        for name, value in entries.items():
            if not isinstance(value, str):
                self._report(name, f"{quoted(name)} in `{key}` needs a single value.", entries)
            elif snake_case(name) in found:
                self._report(name, f"{quoted(name)} is in `{key}` twice.", entries)
            else:
                found[snake_case(name)] = value.strip()
        return found

    def _report(self, key: str, message: str, parent: YamlMap | None = None) -> None:
        line = (parent or self._document).lines.get(key)
        self.problems.append(Problem(file=self._name, line=line, message=message))
