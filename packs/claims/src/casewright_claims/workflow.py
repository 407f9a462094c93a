"""The workflow: one planner reads all that the seven rules need."""

from collections.abc import Sequence
from dataclasses import dataclass

from casewright_claims import inquiries
from casewright_claims.claim import Claim
from casewright_claims.deciding import decide
from casewright_claims.letter import Template, write_letter
from casewright_claims.policy import PolicyVersion
from casewright_claims.reads import FIND_DUPLICATES, LIST_DOCUMENTS, READ_POLICY, READ_RECEIPTS
from casewright_claims.result import ClaimResult
from casewright_contracts.observed import Observed
from casewright_contracts.runs import Draft


def investigate(seen: Observed, pages_max: int | None = None) -> ClaimResult:
    """Past `pages_max`, only the pages that meet a requirement are read and quoted."""
    claim = seen.case(Claim)
    return decide(claim, seen.case_evidence, _OwnReading(seen, claim, pages_max))


@dataclass(frozen=True)
class _OwnReading:
    seen: Observed
    claim: Claim
    pages_max: int | None

    def repeats(self) -> inquiries.Repeats:
        self.seen.together(FIND_DUPLICATES(), READ_POLICY(), READ_RECEIPTS(), LIST_DOCUMENTS())
        return inquiries.find_repeats(self.seen)

    def terms(self) -> inquiries.Terms:
        return inquiries.find_terms(self.seen, self.claim)

    def examination(self, policy: PolicyVersion | None) -> inquiries.Examination:
        return inquiries.examine(self.seen, self.claim, policy, pages_max=self.pages_max)

    def letter(self, template: Template, documents: Sequence[str]) -> Draft:
        return write_letter(template, self.claim, documents)
