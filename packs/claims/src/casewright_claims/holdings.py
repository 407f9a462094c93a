"""What the case and the mailroom say about a document."""

from collections.abc import Sequence
from dataclasses import dataclass

from casewright_claims.claim import Claim, Receipt
from casewright_claims.policy import Requirement
from casewright_claims.spelling import bare


@dataclass(frozen=True)
class Holding:
    listed: bool
    """Whether the case's `received_documents` names it."""
    receipt: Receipt | None
    """The mailroom's entry that stands."""

    @classmethod
    def of(
        cls, document: Sequence[Requirement], claim: Claim, receipts: Sequence[Receipt]
    ) -> "Holding":
        spellings = {spelling for each in document for spelling in each.spellings}
        entries = [entry for entry in receipts if bare(entry.document) in spellings]
        return cls(
            listed=any(bare(name) in spellings for name in claim.received_documents),
            receipt=max(entries, key=lambda entry: entry.precedence, default=None),
        )

    @property
    def is_present(self) -> bool:
        return not self.receipt.denies if self.receipt else self.listed
