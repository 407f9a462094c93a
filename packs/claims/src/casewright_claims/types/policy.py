"""A policy's versions, the documents that each requires, and the tests in a `when`."""

import operator
from collections.abc import Callable, Sequence
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from pydantic import Field

from casewright_claims.types.claim import Claim
from casewright_claims.types.text import bare, folded, label, listing
from casewright_contracts.languages import Language
from casewright_contracts.observations import Evidence
from casewright_contracts.values import Frozen, digest
from casewright_documents.checks import Demands
from casewright_documents.model import OwnField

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


def version_key(version: str) -> str:
    """Versions are text: 2026.1 is not 2026.10. Only a spreadsheet's decimal comma is undone."""
    return folded(version).replace(",", ".")


class Requirement(Demands):
    code: str
    """A built-in type, or one of the desk's own. Up to 200 characters, as is a name or alias."""
    name: str
    """What the letter asks for."""
    aliases: tuple[str, ...] = ()
    """Other names that it has in tables, or as a document's title."""
    when: tuple[Condition, ...] = ()
    """It is required only if all these tests are true."""
    # Left out when blank, so that it changes the hash only of a version that has one.
    description: str = Field(default="", exclude_if=lambda text: not text)
    """What a document of the desk's own type is, in up to 2,000 characters."""
    fields: tuple[OwnField, ...] = Field(default=(), exclude_if=operator.not_)
    """Up to 12 values to read from it, each a label or `{name, labels, kind}`. The kind is `text`,
    `date` or `amount`. The checklist shows the value beside the case's column of that name, but it
    decides nothing."""
    names: dict[Language, str] = Field(default_factory=dict, exclude_if=operator.not_)
    """Its name in other languages, such as `{de: Fotos vom Schaden}`."""

    @property
    def spellings(self) -> set[str]:
        return {bare(text) for text in (self.code, self.name, *self.aliases)}

    def applies(self, claim: Claim) -> bool | None:
        """None when a field that it needs is blank."""
        answers = [condition.holds(claim) for condition in self.when]
        return None if None in answers else all(answers)


class Criterion(Frozen):
    """One reason to escalate a claim."""

    name: str
    when: tuple[Condition, ...]

    def is_met(self, claim: Claim) -> bool | None:
        """None when it depends on a field that is blank."""
        answers = [condition.holds(claim) for condition in self.when]
        return False if False in answers else None if None in answers else True

    def __str__(self) -> str:
        return f"'{self.name}' ({listing(map(str, self.when))})"


class PolicyVersion(Frozen):
    id: str
    """The policy's name, which a case gives as its `policy_id`."""
    version: str
    """Always text, so `2026.10` is not `2026.1`. In a spreadsheet, format its column as text."""
    effective_from: date
    """The first day on which it is in force."""
    effective_to: date | None = None
    """The last day on which it is in force, if there is one."""
    regions: tuple[str, ...] = ()
    """Where it applies. Without any, the version is general."""
    required_documents: tuple[Requirement, ...]
    """No word may stand for two of them."""
    escalate_when: tuple[Criterion, ...] = Field(default=(), exclude_if=lambda given: not given)
    """Criteria, each with a `name` and a `when`. Meeting one is enough."""

    @property
    def evidence(self) -> Evidence:
        # Hashes this version alone, so that adding another leaves its citations good.
        return Evidence(ref=f"policy://{self.id}@{self.version}", sha256=digest(self))

    @property
    def documents(self) -> dict[str, Sequence[Requirement]]:
        # The requirements by code. A code that is repeated is required when any one applies.
        by_code: dict[str, Sequence[Requirement]] = {}
        for each in self.required_documents:
            by_code[each.code] = [*by_code.get(each.code, ()), each]
        return by_code

    def is_version(self, version: str) -> bool:
        return version_key(self.version) == version_key(version)

    def covers_day(self, day: date) -> bool:
        return self.effective_from <= day <= (self.effective_to or date.max)

    def covers_region(self, region: str | None) -> bool:
        return not self.regions or bare(region or "") in map(bare, self.regions)

    def blank_fields(self, claim: Claim) -> list[str]:
        """The fields that a `when` needs and the claim lacks."""
        conditions = [condition for each in self.required_documents for condition in each.when]
        return list(dict.fromkeys(c.field for c in conditions if c.holds(claim) is None))

    def __str__(self) -> str:
        return f"{self.id} {self.version}"
