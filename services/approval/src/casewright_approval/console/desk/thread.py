"""A ticket's thread: what the customer has written since, and what we have put forward."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from casewright_approval.console.views import outcomes
from casewright_approval.console.views.outcomes import OutcomeView
from casewright_contracts.approvals import ApprovalItem
from casewright_contracts.mail import ReceivedMail


@dataclass(frozen=True)
class ThreadItem:
    """Either their `mail`, or our `approval` with its `outcome`."""

    at: datetime
    mail: ReceivedMail | None = None
    approval: ApprovalItem | None = None
    outcome: OutcomeView | None = None


def posts(
    mail: Sequence[ReceivedMail],
    approvals: Sequence[ApprovalItem],
    of_approved: Mapping[str, OutcomeView],
) -> list[ThreadItem]:
    """Oldest first, without the mail that the ticket was made of and the copies of our own."""
    theirs = (
        ThreadItem(each.received_at, mail=each)
        for each in mail
        if each.case_id and each.found_by != "new_case" and each.kind != "own"
    )
    ours = (
        ThreadItem(
            each.decided_at or each.requested_at,
            approval=each,
            outcome=of_approved.get(each.approval_id) or outcomes.of_unapproved(each),
        )
        for each in approvals
        if not each.replaced_by
    )
    return sorted([*theirs, *ours], key=lambda post: post.at)
