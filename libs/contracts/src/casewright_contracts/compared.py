"""How `eval` and `replay` compare the fields that a pack adds to its result."""

import re
from dataclasses import KW_ONLY, dataclass
from decimal import Decimal
from typing import Any, Literal

from casewright_contracts.values import Json

_NUMBER = re.compile(r"-?\d+(\.\d+)?([eE][-+]?\d+)?")


@dataclass(frozen=True)
class Compared:
    """A column of golden sets, and the part of a result that must agree with it."""

    column: str
    """Its header."""
    source: str
    """A field, such as `route`, or a path into one, such as `refund.amount` or `items.code`.

    For the kinds `cited_*`, the scheme of citations such as `SCHEME://NAME@VERSION`.
    """
    kind: Literal["text", "list", "amount", "cited_name", "cited_version"] = "text"
    """`text`, `list`, `amount`, `cited_name` or `cited_version`."""
    _: KW_ONLY
    only_with: str | None = None
    """It is checked only where this decision is expected."""
    in_replay: str | None = None
    """With it, `replay` counts a change in this too, and gives its values under this key."""

    def values_in(self, result: Json) -> tuple[str, ...]:
        """Sorted. Empty if the result has nothing there, as one of another pack may not."""
        if self.kind == "cited_name":
            return tuple(sorted({name for name, _ in cited_in(result, self.source)}))
        if self.kind == "cited_version":
            return tuple(sorted({version for _, version in cited_in(result, self.source)}))
        return tuple(sorted(_found(result, self.source.split("."))))

    def amount_in(self, result: Json) -> Decimal:
        """Another pack's field of that name may hold no number."""
        return sum(map(Decimal, filter(_NUMBER.fullmatch, self.values_in(result))), Decimal(0))


def cited_in(result: Json, scheme: str) -> list[tuple[str, str]]:
    """The name and version of each citation such as `policy://NAME@VERSION`."""
    refs = (each["ref"].partition("://") for each in result["evidence"])
    parts = (rest.rpartition("@") for start, _, rest in refs if start == scheme)
    return [(name, version) for name, _, version in parts]


def _found(value: Any, path: list[str]) -> list[str]:
    if isinstance(value, list):
        return [text for each in value for text in _found(each, path)]
    if isinstance(value, dict) and path:
        return _found(value.get(path[0]), path[1:])
    return [] if value in (None, "") else [str(value)]
