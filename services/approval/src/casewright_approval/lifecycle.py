"""The life of an approval. Only `transition` changes one, and it is pure."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, assert_never

from casewright_contracts.messages import RequestApproval, WithdrawApproval

Status = Literal["pending", "approved", "rejected", "expired", "stale"]
Refusal = Literal[
    "approval_expired", "approval_stale", "approval_already_decided", "digest_mismatch"
]


@dataclass(frozen=True)
class Approval:
    """It is `unknown` until its first message, and has no digest until its request."""

    approval_id: str
    tenant_id: str
    run_id: str
    status: Status | Literal["unknown"] = "unknown"
    digest: str | None = None
    expires_at: datetime | None = None
    traceparent: str | None = None
    reviewer: str | None = None
    reason: str | None = None
    vouched_by: str | None = None
    decided_at: datetime | None = None


@dataclass(frozen=True)
class Verdict:
    """A person's decision on the action with this digest, and the credential that brought it."""

    outcome: Literal["approved", "rejected"]
    digest: str
    reviewer: str
    reason: str | None
    vouched_by: str


@dataclass(frozen=True)
class Step:
    approval: Approval
    answer: bool = False
    """Whether to tell the orchestrator how the approval stands."""
    refusal: Refusal | None = None


def transition(
    approval: Approval, event: RequestApproval | WithdrawApproval | Verdict, now: datetime
) -> Step:
    if approval.status == "pending" and approval.expires_at and approval.expires_at <= now:
        approval = replace(approval, status="expired")
    match event:
        case RequestApproval():
            return _requested(approval, event)
        case WithdrawApproval():
            return _withdrawn(approval, event)
        case Verdict():
            return _decided(approval, event, now)
        case _:
            assert_never(event)


def _requested(approval: Approval, request: RequestApproval) -> Step:
    if approval.digest is not None:
        # A second request must not swap the action under a reviewer who is reading it.
        return Step(approval)
    # A withdrawal that overtook the request holds.
    status = "pending" if approval.status == "unknown" else approval.status
    return Step(
        replace(
            approval, status=status, digest=request.action.digest, expires_at=request.expires_at
        )
    )


def _withdrawn(approval: Approval, withdrawal: WithdrawApproval) -> Step:
    undecided = approval.status in ("unknown", "pending")
    if withdrawal.reason == "expired":
        # A decision made in time stands, though its message may still be on the way.
        return Step(replace(approval, status="expired") if undecided else approval, answer=True)
    if undecided or approval.status == "approved":
        return Step(replace(approval, status="stale"))
    return Step(approval)


def _decided(approval: Approval, verdict: Verdict, now: datetime) -> Step:
    if approval.status == "expired":
        return Step(approval, refusal="approval_expired")
    if approval.status == "stale":
        return Step(approval, refusal="approval_stale")
    if verdict.digest != approval.digest:
        # Consent covers exactly the action that the reviewer saw.
        return Step(approval, refusal="digest_mismatch")
    if approval.status == verdict.outcome:
        return Step(approval)
    if approval.status != "pending":
        return Step(approval, refusal="approval_already_decided")
    decided = replace(
        approval,
        status=verdict.outcome,
        reviewer=verdict.reviewer,
        reason=verdict.reason,
        vouched_by=verdict.vouched_by,
        decided_at=now,
    )
    return Step(decided, answer=True)
