"""The life of an approval. Only these functions change one, and they are pure."""

from dataclasses import dataclass, replace
from datetime import datetime
from typing import Literal, assert_never

from casewright_approval.rules.terms import ApprovalTerms, Objection, RuleSubject
from casewright_contracts.approvals import ApprovalStatus, Outcome, Vote
from casewright_contracts.messages import RequestApproval, WithdrawApproval
from casewright_contracts.values import clean

Status = ApprovalStatus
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
    matter: RuleSubject | None = None
    votes: tuple[Vote, ...] = ()
    votes_needed: int = 1
    escalates_at: datetime | None = None
    withdrawn_for: str | None = None


@dataclass(frozen=True)
class ReviewerDecision:
    """A person's decision on the action with this digest, and the credential that brought it."""

    outcome: Outcome
    digest: str
    reviewer: str
    reason: str | None
    vouched_by: str


@dataclass(frozen=True)
class Transition:
    approval: Approval
    answer: bool = False
    """Whether to tell the orchestrator how the approval stands."""
    refusal: Refusal | Objection | None = None


def transition(
    approval: Approval,
    event: RequestApproval | WithdrawApproval | ReviewerDecision,
    now: datetime,
    terms: ApprovalTerms,
) -> Transition:
    approval = as_of(approval, now)
    match event:
        case RequestApproval():
            return _requested(approval, event, now, terms)
        case WithdrawApproval():
            return _withdrawn(approval, event)
        case ReviewerDecision():
            return _decided(approval, event, now, terms)
        case _:
            assert_never(event)


def as_of(approval: Approval, now: datetime) -> Approval:
    if approval.status == "pending" and approval.expires_at and approval.expires_at <= now:
        return replace(approval, status="expired")
    return approval


def under(terms: ApprovalTerms, approval: Approval, now: datetime) -> Approval:
    """As it stands by these terms. That alone never approves it: only a person's vote does."""
    if (matter := approval.matter) is None:
        return approval
    return replace(
        approval,
        votes=terms.counted(matter, approval.votes, now),
        votes_needed=terms.votes_needed(matter),
        escalates_at=terms.escalates_at(matter),
        expires_at=terms.expires_at(matter),
    )


def taking_over(
    old: Approval | None, edit: Approval, now: datetime, terms: ApprovalTerms
) -> Approval:
    """An edit has waited as long as what it replaces, so it puts off no escalation or expiry."""
    if not (old and old.matter and edit.matter):
        return edit
    matter = replace(edit.matter, requested_at=old.matter.requested_at)
    return under(terms, replace(edit, matter=matter), now)


def _requested(
    approval: Approval, request: RequestApproval, now: datetime, terms: ApprovalTerms
) -> Transition:
    if approval.digest is not None:
        # A second request must not swap the action under a reviewer who is reading it.
        return Transition(approval)
    # A withdrawal that overtook the request holds.
    status = "pending" if approval.status == "unknown" else approval.status
    action = request.action.open()
    matter = RuleSubject(
        type=clean(action.type),
        channel=clean(action.channel),
        risk=action.risk,
        amount=action.at_stake.amount if action.at_stake else None,
        currency=clean(action.at_stake.currency) if action.at_stake else None,
        requested_by=clean(request.requested_by),
        requested_at=now,
        asked_until=request.expires_at,
    )
    requested = replace(approval, status=status, digest=request.action.digest, matter=matter)
    return Transition(under(terms, requested, now))


def _withdrawn(approval: Approval, withdrawal: WithdrawApproval) -> Transition:
    undecided = approval.status in ("unknown", "pending")
    if withdrawal.reason == "expired":
        # A decision made in time stands, though its message may still be on the way.
        return Transition(
            replace(approval, status="expired") if undecided else approval, answer=True
        )
    if undecided or approval.status == "approved":
        return Transition(replace(approval, status="stale", withdrawn_for=withdrawal.reason))
    return Transition(approval)


def _decided(
    approval: Approval, verdict: ReviewerDecision, now: datetime, terms: ApprovalTerms
) -> Transition:
    if approval.status == "expired":
        return Transition(approval, refusal="approval_expired")
    if approval.status == "stale":
        return Transition(approval, refusal="approval_stale")
    if verdict.digest != approval.digest or approval.matter is None:
        # Consent covers exactly the action that the reviewer saw.
        return Transition(approval, refusal="digest_mismatch")
    if approval.status == verdict.outcome:
        return Transition(approval)
    if approval.status != "pending":
        return Transition(approval, refusal="approval_already_decided")
    vote = Vote(**vars(verdict), at=now)
    if objection := terms.objection(approval.matter, vote, now):
        return Transition(approval, refusal=objection)
    return _voted(under(terms, approval, now), vote, terms)


def _voted(approval: Approval, vote: Vote, terms: ApprovalTerms) -> Transition:
    if not terms.has_voted(vote, approval.votes):
        approval = replace(approval, votes=(*approval.votes, vote))
    in_favour = sum(each.counts for each in approval.votes)
    if vote.outcome == "approved" and in_favour < approval.votes_needed:
        return Transition(approval)
    decided = replace(
        approval,
        status=vote.outcome,
        reviewer=vote.reviewer,
        reason=vote.reason,
        vouched_by=vote.vouched_by,
        decided_at=vote.at,
    )
    return Transition(decided, answer=True)
