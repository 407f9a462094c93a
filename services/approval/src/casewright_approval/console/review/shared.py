"""What the queue and the review page share."""

from typing import Annotated

from fastapi import Query
from pydantic import ValidationError

from casewright_approval.approvals import queries
from casewright_approval.console.review.queue_query import QueueFilter
from casewright_approval.console.visits import Visit
from casewright_approval.service_clients import segment
from casewright_contracts.approvals import ApprovalItem
from casewright_contracts.effects import MAIL, FinishedMail
from casewright_contracts.values import Id
from casewright_runtime.clock import now

QUEUE = "/console/queue"

PLAIN = {
    "approval_expired": "It expired before your decision arrived.",
    "approval_stale": "It was withdrawn before your decision arrived.",
    "approval_already_decided": "It had been decided before your decision arrived.",
    "digest_mismatch": "The action is not the one that you were shown. Read it again.",
}
"""For refusals whose own words are meant for callers of the API."""


class QueuePosition(QueueFilter, frozen=True):
    after: Id | None = None
    """The approval that ends the page before."""
    done: Id | None = None
    """The approval just decided. The confirmation is read from it, so no link can make one up."""


Placed = Annotated[QueuePosition, Query()]


def path_of(approval_id: str) -> str:
    return f"/console/approvals/{segment(approval_id)}"


def is_mail(item: ApprovalItem) -> bool:
    """Whether a letter shows all of the action."""
    return letter_of(item) is not None


def letter_of(item: ApprovalItem) -> FinishedMail | None:
    if item.action["channel"] != MAIL:
        return None
    try:
        return FinishedMail.model_validate(item.action["arguments"], extra="forbid")
    except ValidationError:
        return None


async def find(visit: Visit, approval_id: str | None) -> ApprovalItem | None:
    found = (
        await queries.by_ids(visit.console.database, [approval_id], now()) if approval_id else []
    )
    return next((item for item in found if item.tenant_id == visit.account.tenant_id), None)


async def require(visit: Visit, approval_id: str) -> ApprovalItem:
    return await queries.one(visit.console.database, visit.account.tenant_id, approval_id)
