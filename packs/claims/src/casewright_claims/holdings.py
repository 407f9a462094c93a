"""What the case, the mailroom and the files say about a document."""

from collections.abc import Sequence
from dataclasses import dataclass

from casewright_claims.case_files import Attachments, Sighting
from casewright_claims.claim import Claim, Receipt
from casewright_claims.policy import Requirement
from casewright_claims.spelling import bare


@dataclass(frozen=True)
class Holding:
    listed: bool
    """Whether the case's `received_documents` names it."""
    receipt: Receipt | None
    """The mailroom's entry that stands."""
    sightings: tuple[Sighting, ...]
    """What the files hold of its type, whether that counts or not."""

    @classmethod
    def of(
        cls,
        document: Sequence[Requirement],
        claim: Claim,
        receipts: Sequence[Receipt],
        attached: Attachments,
    ) -> "Holding":
        spellings = {spelling for each in document for spelling in each.spellings}
        entries = [entry for entry in receipts if bare(entry.document) in spellings]
        return cls(
            listed=any(bare(name) in spellings for name in claim.received_documents),
            receipt=max(entries, key=lambda entry: entry.precedence, default=None),
            sightings=tuple(s for s in attached.sightings if bare(s.document.type) in spellings),
        )

    @property
    def found(self) -> Sighting | None:
        counted = [each for each in self.sightings if each.document.counts]
        return min(counted, key=lambda each: each.document.judged, default=None)

    @property
    def is_recorded(self) -> bool:
        """Whether it is present without a look at the files."""
        return not self.receipt.denies if self.receipt else self.listed

    @property
    def is_present(self) -> bool:
        return self.is_recorded or (self.receipt is None and self.found is not None)

    @property
    def is_disputed(self) -> bool:
        return not self.is_present and (self.listed or self.found is not None)
