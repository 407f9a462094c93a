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
    """The action is `none`, and the run ends as `SUCCEEDED`."""
    POSSIBLE_DUPLICATE = "POSSIBLE_DUPLICATE"
    """The action is `review_duplicates`, and the run ends as `ESCALATED`."""
    INSUFFICIENT_EVIDENCE = "INSUFFICIENT_EVIDENCE"
    """The action is `complete_case`, and the run ends as `INSUFFICIENT_EVIDENCE`."""
    POLICY_NOT_APPLICABLE = "POLICY_NOT_APPLICABLE"
    """The action is `review_policy`, and the run ends as `ESCALATED`."""
    CONFLICTING_EVIDENCE = "CONFLICTING_EVIDENCE"
    """The action is `resolve_conflict`, and the run ends as `ESCALATED`."""
    MISSING_REQUIRED_DOCUMENTS = "MISSING_REQUIRED_DOCUMENTS"
    """The action is `draft_notification`, and the run ends as `SUCCEEDED`. Only this decision has a
    draft, and the `execution_policy` `human_approval_required`."""
    DOCUMENTS_COMPLETE = "DOCUMENTS_COMPLETE"
    """The action is `assess_claim`, or `assess_case` if the desk is not about claims. The run ends
    as `SUCCEEDED`."""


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
    """`present`, `missing`, `conflicting`, `not_required` or `undetermined`."""
    reason: str
    """Why it has that state."""
    file: str | None = Field(default=None, exclude_if=_absent, description="Where it was found.")
    page: int | None = Field(default=None, exclude_if=_absent)
    """The page of that file."""
    checks: tuple[Check, ...] = Field(
        default=(), exclude_if=lambda made: not made, description="Each value, beside the case's."
    )
    request: str | None = Field(
        default=None, exclude_if=_absent, description="What the letter says is wrong with it."
    )

    @property
    def lack(self) -> str | None:
        # What the desk still needs to have or to know about it.
        return f"{self.name} ({self.state})." if self.state in ("missing", "undetermined") else None


class DocumentReport(Frozen):
    type: str
    """A type's code, or `OTHER`."""
    pages: tuple[int, ...]
    """The numbers of its pages in the file."""
    counts: bool
    """Whether it can meet a requirement."""
    reason: str
    """Why, in a sentence for a handler."""
    # Absent where the file was listed without them, so that stored runs replay as they were.
    verdict: Verdict | None = Field(default=None, exclude_if=_absent)
    """`counts`, `blank`, `mention`, `unrelated`, `misfiled` or `doubtful`."""
    fields: dict[str, FieldValue] | None = Field(default=None, exclude_if=_absent)
    """What was read from it, each with its `value`, `page` and `quote`."""


class FileReport(Frozen):
    name: str
    """The file's name."""
    sha256: str
    """The hash of its bytes."""
    readable: bool
    """Whether it could be read."""
    reason: str | None = Field(
        default=None, exclude_if=_absent, description="Why it is unreadable, or holds nothing."
    )
    documents: tuple[DocumentReport, ...]
    """The documents that it holds."""


EscalationStatus = Literal[
    "escalation_required", "not_required", "insufficient_evidence", "conflicting"
]


class Escalation(Frozen):
    """Whether the claim meets its policy's `escalate_when`. It never changes the decision."""

    status: EscalationStatus
    """`escalation_required`, `not_required`, `insufficient_evidence` or `conflicting`."""
    rationale: str
    """Why, in words."""
    citations: tuple[str, ...]
    """The case, policy and receipts that it rests on."""
    missing_information: tuple[str, ...]
    """Blank fields, and documents that are missing or undetermined."""
    confidence: Literal["low", "medium", "high"]
    """`low` for `conflicting` and `insufficient_evidence`, `medium` if information is missing or a
    model judged a document, and otherwise `high`."""


class ClaimResult(Result):
    case_noun: str = Field(default=CLAIM, exclude_if=lambda noun: noun == CLAIM)
    """The desk's word for a case, unless that is "claim"."""
    missing_documents: tuple[Document, ...] = ()
    """The `code` and `name` of each. Empty unless the decision is `MISSING_REQUIRED_DOCUMENTS`."""
    checklist: tuple[ChecklistItem, ...] = ()
    """Once a version is chosen, an item for each of its documents, with its `code` and `name`."""
    files: tuple[FileReport, ...] = ()
    """Each of the case's files, unless the case is closed."""
    judgements: tuple[Judgement, ...] = Field(default=(), exclude_if=lambda made: not made)
    """What a model said of each document that it judged, with `sha256`, `page` and `counts`."""
    if_confirmed: Literal["DOCUMENTS_COMPLETE"] | None = Field(
        default=None, exclude_if=_absent, description="The decision, once a person confirms them."
    )
    """`DOCUMENTS_COMPLETE`, if the case only needs a person to confirm those judgements."""
    suggested_ruling: Suggestion | None = Field(default=None, exclude_if=_absent)
    """A ruling that a model suggests."""
    model_says: str | None = Field(default=None, exclude_if=_absent, description="Unverified.")
    """The model's own sentence, which nothing has verified."""
    escalation: Escalation | None = Field(default=None, exclude_if=_absent, description="A team's.")
    """Only in the mode `team`: whether the claim needs a senior person."""

    @property
    def must_escalate(self) -> bool:
        return self.escalation is not None and self.escalation.status == "escalation_required"
