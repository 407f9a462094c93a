"""The tests in a requirement's `when`."""

import operator
from collections.abc import Callable
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from casewright_claims.claim import Claim
from casewright_claims.spelling import label, listing
from casewright_contracts.values import Frozen

FactKind = Literal["decimal", "boolean", "date", "text"]
Operator = Literal["gt", "gte", "lt", "lte", "in"]

_READERS: dict[FactKind, Callable[[str], object]] = {
    "decimal": Decimal,
    "boolean": {"true": True, "false": False}.__getitem__,
    "date": date.fromisoformat,
    "text": label,
}
_TESTS: dict[Operator, Callable[[Any, Any], bool]] = {
    "gt": operator.gt,
    "gte": operator.ge,
    "lt": operator.lt,
    "lte": operator.le,
    "in": operator.eq,
}
_WORDS = {"gt": "is over", "gte": "is at least", "lt": "is under", "lte": "is at most"}
_DATE_WORDS = {
    "gt": "is after",
    "gte": "is on or after",
    "lt": "is before",
    "lte": "is on or before",
}


class Condition(Frozen):
    """One test of one field. `{field: value}` is `in` with a single value."""

    field: str
    kind: FactKind
    operator: Operator
    values: tuple[str, ...]

    def holds(self, claim: Claim) -> bool | None:
        """None when the claim does not say."""
        fact = claim.fact(self.field)
        if fact is None:
            return None
        read, test = _READERS[self.kind], _TESTS[self.operator]
        try:
            return any(test(read(fact), read(value)) for value in self.values)
        except (ValueError, ArithmeticError, KeyError):
            # The case was imported before a policy gave this column its type.
            return None

    def __str__(self) -> str:
        words = _DATE_WORDS if self.kind == "date" else _WORDS
        return f"{self.field} {words.get(self.operator, 'is')} {listing(self.values, 'or')}"
