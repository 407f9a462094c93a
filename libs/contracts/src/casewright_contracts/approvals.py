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
    """Its id. `run_id`, `tenant_id` and `case_id` say whose it is."""
    run_id: str
    tenant_id: str
    case_id: str
    status: ApprovalStatus
    """It is `pending` until it is `approved`, `rejected` or `expired`. A pending or approved one
    becomes `stale` if an edit replaces it, or if its run is cancelled or its evidence changes
    before the action is commanded.
    """
    digest: str = Field(description="SHA-256 of the action's exact bytes. A decision names it.")
    """The SHA-256 of the action's exact bytes, which include the versions of its evidence."""
    action: Json = Field(description="What will be done, and the evidence that it rests on.")
    expires_at: datetime
    """The deadline. From then on, a pending approval reads as `expired`."""
    requested_at: datetime
    requested_by: str
    """The API key or login that started the run. `requested_at` says when it asked."""
    result: Result = Field(description="The conclusion that led to the action.")
    reviewer: str | None
    """Who decided. Like `reason` and `decided_at`, it is null until then."""
    reason: str | None
    vouched_by: str | None = Field(
        description="The deciding API key's or standing approval's id, `webhook` or `console`."
    )
    decided_at: datetime | None
    earlier_rejections: list[EarlierRejection] = Field(
        description=f"Of the same case: the latest {EARLIER_REJECTIONS_MAX}, newest first."
    )
    """The case's latest 10, newest first. An equal `digest` means that this action was refused."""
    risk: Risk = "low"
    """The action's risk, which rules go by."""
    at_stake: Money | None = None
    """The action's amount, which rules and money limits go by."""
    votes: list[Vote] = Field(default=[], description="Oldest first.")
    """Each vote, oldest first, with its digest and whether it still `counts`. Those that count go
    to the run's ledger as its `approvers`.
    """
    votes_needed: int = Field(default=1, description="How many different people must approve.")
    escalated: bool = Field(default=False, description="It is pending past `escalates_at`.")
    escalates_at: datetime | None = None
    """When a rule escalates it, if one does."""
    replaces: str | None = Field(default=None, description="The approval that this is an edit of.")
    replaced_by: str | None = Field(default=None, description="The edit that took its place.")
    edited_by: str | None = None
    """Who made the edit, if this is one."""


class ApprovalEvent(Frozen):
    """The body of the approval web hook."""

    type: Literal["approval.requested", "approval.escalated"] = "approval.requested"
    timestamp: datetime
    data: ApprovalItem
