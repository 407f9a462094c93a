"""Approvals as reviewers and other systems see them."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from casewright_contracts.effects import Money, Risk
from casewright_contracts.runs import Result
from casewright_contracts.values import Frozen, Json

REVIEWER = "reviewer:"
"""With a login after it, this stands where a key's id does, as in `requested_by`."""

ApprovalStatus = Literal["pending", "approved", "rejected", "expired", "stale"]
Outcome = Literal["approved", "rejected"]

EARLIER_REJECTIONS_MAX = 10


class Vote(Frozen):
    outcome: Outcome
    digest: str
    reviewer: str
    reason: str | None
    vouched_by: str
    at: datetime
    counts: bool = Field(default=True, description="False if the rules no longer allow it.")


class EarlierRejection(Frozen):
    approval_id: str
    run_id: str
    digest: str = Field(description="Equal to the new approval's if the action is unchanged.")
    reviewer: str
    reason: str | None
    decided_at: datetime


class ApprovalItem(Frozen):
    approval_id: str
    run_id: str
    tenant_id: str
    case_id: str
    status: ApprovalStatus
    digest: str = Field(description="SHA-256 of the action's exact bytes. A decision names it.")
    action: Json = Field(description="What will be done, and the evidence that it rests on.")
    expires_at: datetime
    requested_at: datetime
    requested_by: str
    result: Result = Field(description="The conclusion that led to the action.")
    reviewer: str | None
    reason: str | None
    vouched_by: str | None = Field(
        description="The deciding API key's or standing approval's id, `webhook` or `console`."
    )
    decided_at: datetime | None
    earlier_rejections: list[EarlierRejection] = Field(
        description=f"Of the same case: the latest {EARLIER_REJECTIONS_MAX}, newest first."
    )
    risk: Risk = "low"
    at_stake: Money | None = None
    votes: list[Vote] = Field(default=[], description="Oldest first.")
    votes_needed: int = Field(default=1, description="How many different people must approve.")
    escalated: bool = Field(default=False, description="It is pending past `escalates_at`.")
    escalates_at: datetime | None = None
    replaces: str | None = Field(default=None, description="The approval that this is an edit of.")
    replaced_by: str | None = Field(default=None, description="The edit that took its place.")
    edited_by: str | None = None


class ApprovalEvent(Frozen):
    """The body of the approval web hook."""

    type: Literal["approval.requested", "approval.escalated"] = "approval.requested"
    timestamp: datetime
    data: ApprovalItem
