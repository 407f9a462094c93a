"""Reading the keys of one mapping in a YAML file, with the line of each fault."""

import difflib
from collections.abc import Collection, Sequence
from datetime import date

from casewright_claims.types.text import bare, one_line
from casewright_contracts.observations import OBSERVATION_BYTES_MAX
from casewright_contracts.values import ID_LENGTH_MAX, canonical
from casewright_intake.dates import DateOrder, parse_date
from casewright_intake.faults import Faults
from casewright_intake.text import quoted
from casewright_intake.words import snake_case
from casewright_intake.yaml_files import Yaml, YamlMap

RECORD_BYTES_MAX = OBSERVATION_BYTES_MAX // 2
"""A record must fit in one observation, with its citations and the letter template."""

TOO_LARGE = f"more than {RECORD_BYTES_MAX // 1024} KiB"


def suggestion(word: str, known: Collection[str]) -> str:
    close = difflib.get_close_matches(word.lower()[:100], known, n=1)
    return f"Did you mean `{close[0]}`?" if close else f"Use one of: {', '.join(known)}."


def is_too_large(body: object) -> bool:
    return len(canonical(body).encode()) > RECORD_BYTES_MAX


class MappingReader:
    """A faulty value is reported and read as blank, so that reading goes on to the next fault."""

    def __init__(self, node: YamlMap, what: str, keys: Sequence[str], faults: Faults) -> None:
        self._node = node
        self._what = what
        self._faults = faults
        self._spelled: dict[str, str] = {}
        for written in node:
            key = snake_case(written)
            if key not in keys:
                message = f"{quoted(written)} is not a key of a {what}. {suggestion(key, keys)}"
                faults.add(node.lines.get(written), message)
            elif self._spelled.setdefault(key, written) != written:
                faults.add(node.lines.get(written), f"`{key}` is set twice.")

    def line(self, key: str) -> int | None:
        return self._node.lines.get(self._spelled.get(key, key), self._node.line)

    def report(self, key: str, message: str) -> None:
        self._faults.add(self.line(key), message)

    def value(self, key: str, *, required: bool = False) -> Yaml:
        value = self._node.get(self._spelled.get(key, key))
        if value is None and required:
            self.report(key, f"this {self._what} needs `{key}`.")
        return value

    def name(self, key: str) -> str:
        value = self.value(key, required=True)
        return "" if value is None else self._name(key, value)

    def names(self, key: str) -> tuple[str, ...]:
        return tuple(self._name(key, value) for value in as_list(self.value(key)))

    def prose(self, key: str, length_max: int) -> str:
        value = self.value(key) or ""
        if isinstance(value, str) and len(value) <= length_max:
            return one_line(value)
        self.report(key, f"`{key}` takes plain text of up to {length_max:,} characters.")
        return ""

    def day(self, key: str, order: DateOrder | None, *, required: bool = False) -> date | None:
        value = self.value(key, required=required)
        if isinstance(value, str):
            try:
                return parse_date(value, order)
            except ValueError as error:
                self.report(key, f"`{key}`: {error}")
        elif value is not None:
            self.report(key, f"`{key}` takes one date, such as 2026-01-31.")
        return None

    def _name(self, key: str, value: Yaml) -> str:
        if not isinstance(value, str) or not bare(value):
            self.report(key, f"`{key}` takes plain text with a letter or a digit in it.")
        elif len(value.casefold()) > ID_LENGTH_MAX:
            self.report(key, f"`{key}` is longer than {ID_LENGTH_MAX} characters.")
        else:
            return one_line(value)
        return ""


def as_list(value: Yaml) -> list[Yaml]:
    """People leave out the brackets around a single item."""
    if value is None:
        return []
    return value if isinstance(value, list) else [value]
