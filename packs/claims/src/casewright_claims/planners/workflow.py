"""The workflow: one planner reads all that the rules need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from casewright_claims.logic import decision
from casewright_claims.logic.letter import Template, write_letter
from casewright_claims.types.claim import Claim
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import (
    FIND_DUPLICATES,
    LIST_DOCUMENTS,
    READ_POLICY,
    READ_RECEIPTS,
)
from casewright_claims.types.result import ClaimResult
from casewright_contracts.judgements import Judgement
from casewright_contracts.observed import Observed
from casewright_contracts.runs import Draft


def investigate(
    seen: Observed, pages_max: int | None = None, judgements: Sequence[Judgement] = ()
) -> ClaimResult:
    """Past `pages_max`, only the pages that meet a requirement are read and quoted."""
    claim = seen.case(Claim)
    return decision.decide(
        claim, seen.case_evidence, _OwnReading(seen, claim, pages_max, judgements)
    )


@dataclass(frozen=True)
class _OwnReading:
    seen: Observed
    claim: Claim
    pages_max: int | None
    judgements: Sequence[Judgement]

    def repeats(self) -> decision.Repeats:
        self.seen.together(FIND_DUPLICATES(), READ_POLICY(), READ_RECEIPTS(), LIST_DOCUMENTS())
        return decision.find_repeats(self.seen)

    def terms(self) -> decision.PolicyTerms:
        return decision.find_terms(self.seen, self.claim)

    def examination(self, policy: PolicyVersion | None) -> decision.Examination:
        return decision.examine(self.seen, self.claim, policy, self.judgements, self.pages_max)

    def letter(
        self, template: Template, documents: Sequence[str], requests: Mapping[str, str]
    ) -> Draft:
        return write_letter(template, self.claim, documents, requests)
