"""A claim, and the mailroom's log about it."""

import re
from datetime import date
from decimal import Decimal
from typing import Literal

from pydantic import AwareDatetime, Field

from casewright_claims.types.text import bare
from casewright_contracts.rulings import Ruled
from casewright_contracts.values import Frozen, Json, digest

CLAIM = "claim"
_PLAIN_NAMES = {"claimant": "name", "claimant_email": "email", "insured_ref": "reference"}

# An amount that no policy tests is stored as it was typed, so `1.800` could be either of two.
_PLAIN_AMOUNT = re.compile(
    r"[$€£]? ?([0-9]{1,15}|[1-9][0-9]{0,2}(?:,[0-9]{3}){1,4})(\.[0-9]{1,2})?"
)


class Claim(Frozen):
    """The body of a case. A field that the desk left blank is None."""

    case_id: str
    """Up to 200 characters. A repeated id is an error, unless its rows say the same."""
    status: str | None = None
    """Open or closed. A blank is open."""
    policy_id: str | None = None
    """A policy's `id`, in any letter case. A desk with one policy does not need it."""
    policy_version: str | None = None
    """Binds the case to one version. If it is blank, the date and the region choose."""
    incident_date: date | None = None
    """The case's date. It decides the version, and documents are checked against it."""
    region: str | None = None
    """Compared with a version's `regions`, ignoring letter case, spaces and punctuation."""
    claimant: str | None = None
    """Whose documents count, and whom the letter greets. With two names, either person's count."""
    claimant_email: str | None = None
    """One plain address. Without it, a letter is drafted but never submitted for approval."""
    insured_ref: str | None = None
    """What is insured, such as a registration. It finds duplicates, whatever its letter case,
    spaces and punctuation, and documents that name it count. A placeholder such as `TBC` or `0` is
    a blank."""
    received_documents: tuple[str, ...] = ()
    """The codes, names or aliases of the documents that the desk has already."""
    facts: dict[str, str] = Field(default_factory=dict)
    """Every other column, such as `amount`, `injury` or the letters' `language`. A `when` can test
    it, and a letter can show it. One that is tested is stored in one spelling: `1800.5`, `true`,
    `2026-01-31`."""
    # What the desk calls a case.
    case_noun: str = Field(default=CLAIM, exclude_if=lambda noun: noun == CLAIM)
    # Those that stand. No stored case has any: they are laid over it when it is read.
    rulings: tuple[Ruled, ...] = Field(default=(), exclude_if=lambda made: not made)

    def ruling_on(self, document: str) -> Ruled | None:
        return next((each for each in self.rulings if each.document == document), None)

    def is_ruled_apart_from(self, case_id: str) -> bool:
        return any(case_id in each.then.get("cases", ()) for each in self.rulings)

    @property
    def is_claim(self) -> bool:
        # If not, no text may speak of claims, incidents or what is insured.
        return CLAIM in self.case_noun.casefold()

    @property
    def date_name(self) -> str:
        return "incident date" if self.is_claim else f"{self.case_noun} date"

    @property
    def reference_name(self) -> str:
        return "insured reference" if self.is_claim else "reference"

    @property
    def amount(self) -> Decimal | None:
        found = _PLAIN_AMOUNT.fullmatch(self.fact("amount") or "")
        return Decimal(found[1].replace(",", "") + (found[2] or "")) if found else None

    @property
    def is_closed(self) -> bool:
        return bare(self.status or "") == "closed"

    @property
    def duplicate_key(self) -> str | None:
        # Shared by the open cases about one insured thing on one day.
        reference = bare(self.insured_ref or "")
        if self.is_closed or not reference or self.incident_date is None:
            return None
        return digest([reference, self.incident_date.isoformat()])

    def in_desk_words(self) -> Json:
        fields = self.model_dump(mode="json", exclude={"case_noun", "rulings"})
        if self.is_claim:
            return fields
        names = {**_PLAIN_NAMES, "incident_date": self.date_name}
        return {names.get(field, field): value for field, value in fields.items()}

    def fact(self, field: str) -> str | None:
        value = getattr(self, field) if field in OWN_FIELDS else self.facts.get(field)
        return None if value is None else str(value)


OWN_FIELDS = frozenset(Claim.model_fields) - {"received_documents", "facts", "case_noun", "rulings"}
"""The columns that a `when` finds on the claim itself, and not among its facts."""


class Receipt(Frozen):
    """One entry of the mailroom's log."""

    document: str
    """A code, name or alias."""
    status: Literal["received", "rejected", "not_received"]
    """`received`, `rejected` or `not_received`, also if it is spelled like `Not Received`."""
    at: AwareDatetime | None = None
    """The latest entry for a document applies. If two have the same time, or one has none, the one
    that denies the document applies. A time without a zone is UTC, and a date alone is the start of
    that day."""

    @property
    def denies(self) -> bool:
        return self.status != "received"

    @property
    def precedence(self) -> tuple[float, bool, str]:
        # The highest stands. A denial wins a tie, and an order that a blank time leaves open.
        undated = float("inf") if self.denies else float("-inf")
        return self.at.timestamp() if self.at else undated, self.denies, self.status
