"""What an investigation of a claim concludes."""

from enum import StrEnum
from typing import Literal, NamedTuple

from pydantic import Field

from casewright_claims.types.claim import CLAIM, Claim
from casewright_claims.types.files import Verdict
from casewright_contracts.comparisons import Check
from casewright_contracts.documents import FieldValue
from casewright_contracts.judgements import Judgement, Suggestion
from casewright_contracts.runs import RecommendedAction, Result
from casewright_contracts.values import Frozen


class Code(StrEnum):
    CASE_CLOSED = "CASE_CLOSED"
    POSSIBLE_DUPLICATE = "POSSIBLE_DUPLICATE"
    INSUFFICIENT_EVIDENCE = "INSUFFICIENT_EVIDENCE"
    POLICY_NOT_APPLICABLE = "POLICY_NOT_APPLICABLE"
    CONFLICTING_EVIDENCE = "CONFLICTING_EVIDENCE"
    MISSING_REQUIRED_DOCUMENTS = "MISSING_REQUIRED_DOCUMENTS"
    DOCUMENTS_COMPLETE = "DOCUMENTS_COMPLETE"


ACTIONS: dict[str, RecommendedAction] = {
    Code.CASE_CLOSED: RecommendedAction(type="none"),
    Code.POSSIBLE_DUPLICATE: RecommendedAction(type="review_duplicates"),
    Code.INSUFFICIENT_EVIDENCE: RecommendedAction(type="complete_case"),
    Code.POLICY_NOT_APPLICABLE: RecommendedAction(type="review_policy"),
    Code.CONFLICTING_EVIDENCE: RecommendedAction(type="resolve_conflict"),
    Code.MISSING_REQUIRED_DOCUMENTS: RecommendedAction(
        type="draft_notification", execution_policy="human_approval_required"
    ),
    Code.DOCUMENTS_COMPLETE: RecommendedAction(type="assess_claim"),
}


def action_for(code: str, claim: Claim) -> RecommendedAction:
    if code == Code.DOCUMENTS_COMPLETE and not claim.is_claim:
        return RecommendedAction(type="assess_case")
    return ACTIONS[code]


class ClaimFinding(NamedTuple):
    """A decision, and what it tells a handler."""

    code: Code
    explanation: str


class Document(Frozen):
    code: str
    name: str


State = Literal["present", "missing", "conflicting", "not_required", "undetermined"]


def _absent(value: object) -> bool:
    return value is None


class ChecklistItem(Document):
    state: State
    reason: str
    file: str | None = Field(default=None, exclude_if=_absent, description="Where it was found.")
    page: int | None = Field(default=None, exclude_if=_absent)
    checks: tuple[Check, ...] = Field(
        default=(), exclude_if=lambda made: not made, description="Each value, beside the case's."
    )
    request: str | None = Field(
        default=None, exclude_if=_absent, description="What the letter says is wrong with it."
    )

    @property
    def lack(self) -> str | None:
        """What the desk still needs to have or to know about it."""
        return f"{self.name} ({self.state})." if self.state in ("missing", "undetermined") else None


class DocumentReport(Frozen):
    type: str
    pages: tuple[int, ...]
    counts: bool
    reason: str
    # Absent where the file was listed without them, so that stored runs replay as they were.
    verdict: Verdict | None = Field(default=None, exclude_if=_absent)
    fields: dict[str, FieldValue] | None = Field(default=None, exclude_if=_absent)


class FileReport(Frozen):
    name: str
    sha256: str
    readable: bool
    reason: str | None = Field(
        default=None, exclude_if=_absent, description="Why it is unreadable, or holds nothing."
    )
    documents: tuple[DocumentReport, ...]


EscalationStatus = Literal[
    "escalation_required", "not_required", "insufficient_evidence", "conflicting"
]


class Escalation(Frozen):
    """Whether the claim meets its policy's `escalate_when`. It never changes the decision."""

    status: EscalationStatus
    rationale: str
    citations: tuple[str, ...]
    missing_information: tuple[str, ...]
    confidence: Literal["low", "medium", "high"]


class ClaimResult(Result):
    case_noun: str = Field(default=CLAIM, exclude_if=lambda noun: noun == CLAIM)
    missing_documents: tuple[Document, ...] = ()
    checklist: tuple[ChecklistItem, ...] = ()
    files: tuple[FileReport, ...] = ()
    judgements: tuple[Judgement, ...] = Field(default=(), exclude_if=lambda made: not made)
    if_confirmed: Literal["DOCUMENTS_COMPLETE"] | None = Field(
        default=None, exclude_if=_absent, description="The decision, once a person confirms them."
    )
    suggested_ruling: Suggestion | None = Field(default=None, exclude_if=_absent)
    model_says: str | None = Field(default=None, exclude_if=_absent, description="Unverified.")
    escalation: Escalation | None = Field(default=None, exclude_if=_absent, description="A team's.")

    @property
    def must_escalate(self) -> bool:
        return self.escalation is not None and self.escalation.status == "escalation_required"
