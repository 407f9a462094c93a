"""A claim, and the mailroom's log about it."""

from datetime import date
from typing import Literal

from pydantic import AwareDatetime, Field

from casewright_claims.types.text import bare
from casewright_contracts.values import Frozen, digest


class Claim(Frozen):
    """The body of a case. A field that the desk left blank is None."""

    case_id: str
    status: str | None = None
    policy_id: str | None = None
    policy_version: str | None = None
    incident_date: date | None = None
    region: str | None = None
    claimant: str | None = None
    claimant_email: str | None = None
    insured_ref: str | None = None
    received_documents: tuple[str, ...] = ()
    facts: dict[str, str] = Field(default_factory=dict)
    """The other columns that are not blank. Those that a `when` uses are spelled in one way:
    `1800.5`, `true`, `2026-01-31`."""

    @property
    def is_closed(self) -> bool:
        return bare(self.status or "") == "closed"

    @property
    def duplicate_key(self) -> str | None:
        """Shared by the open cases about one insured thing on one day."""
        reference = bare(self.insured_ref or "")
        if self.is_closed or not reference or self.incident_date is None:
            return None
        return digest([reference, self.incident_date.isoformat()])

    def fact(self, field: str) -> str | None:
        value = getattr(self, field) if field in OWN_FIELDS else self.facts.get(field)
        return None if value is None else str(value)


OWN_FIELDS = frozenset(Claim.model_fields) - {"received_documents", "facts"}
"""The columns that a `when` finds on the claim itself, and not among its facts."""


class Receipt(Frozen):
    """One entry of the mailroom's log."""

    document: str
    status: Literal["received", "rejected", "not_received"]
    at: AwareDatetime | None = None

    @property
    def denies(self) -> bool:
        return self.status != "received"

    @property
    def precedence(self) -> tuple[float, bool, str]:
        """The highest stands. A denial wins a tie, and an order that a blank time leaves open."""
        undated = float("inf") if self.denies else float("-inf")
        return self.at.timestamp() if self.at else undated, self.denies, self.status
