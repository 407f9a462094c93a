"""A policy's versions, and the documents that each requires."""

from collections.abc import Sequence
from datetime import date

from pydantic import Field

from casewright_claims.claim import Claim
from casewright_claims.conditions import Condition
from casewright_claims.spelling import bare, folded, listing
from casewright_contracts.observations import Evidence
from casewright_contracts.values import Frozen, digest


def version_key(version: str) -> str:
    """Versions are text: 2026.1 is not 2026.10. Only a spreadsheet's decimal comma is undone."""
    return folded(version).replace(",", ".")


class Requirement(Frozen):
    code: str
    name: str
    aliases: tuple[str, ...] = ()
    when: tuple[Condition, ...] = ()
    # Left out when blank, so that it changes the hash only of a version that has one.
    description: str = Field(default="", exclude_if=lambda text: not text)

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
    version: str
    effective_from: date
    effective_to: date | None = None
    regions: tuple[str, ...] = ()
    required_documents: tuple[Requirement, ...]
    escalate_when: tuple[Criterion, ...] = Field(default=(), exclude_if=lambda given: not given)

    @property
    def evidence(self) -> Evidence:
        """Hashes this version alone, so that adding another leaves its citations good."""
        return Evidence(ref=f"policy://{self.id}@{self.version}", sha256=digest(self))

    @property
    def documents(self) -> dict[str, Sequence[Requirement]]:
        """The requirements by code. A code that is repeated is required when any one applies."""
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
