"""The routes for callers with an API key."""

from typing import Literal

from fastapi import APIRouter
from pydantic import Field

from casewright_approval.approvals import queries
from casewright_approval.approvals.decisions import (
    BULK_MAX,
    BulkOutcome,
    DecisionBody,
    Decisions,
    Reason,
    Reviewer,
)
from casewright_approval.approvals.lifecycle import ReviewerDecision, Status
from casewright_approval.service_clients import ServiceClients
from casewright_contracts.approvals import ApprovalItem
from casewright_contracts.values import Frozen, Id
from casewright_runtime import clock
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Approver, Reader
from casewright_runtime.http.pages import LIMIT_DEFAULT, Cursor, Limit, Page, page_of


class EditBody(Frozen):
    digest: str = Field(description="The `digest` of the approval that is edited.")
    reviewer: Reviewer
    subject: str
    body: str


class Seen(Frozen):
    approval_id: Id
    digest: str


class BulkBody(Frozen):
    approvals: list[Seen] = Field(min_length=1, max_length=BULK_MAX)
    decision: Literal["approve"] = "approve"
    reviewer: Reviewer
    reason: Reason | None = None


class BulkOutcomes(Frozen):
    items: list[BulkOutcome]


def approval_routes(database: Database, decisions: Decisions, clients: ServiceClients) -> APIRouter:
    router = APIRouter(prefix="/v1/approvals", tags=["approvals"])

    @router.get("")
    async def list_approvals(
        caller: Reader,
        status: Status | None = None,
        run_id: Id | None = None,
        case_id: Id | None = None,
        cursor: Cursor = None,
        limit: Limit = LIMIT_DEFAULT,
    ) -> Page[ApprovalItem]:
        """The tenant's approvals, newest first."""
        found = await queries.newest_first(
            database,
            clock.now(),
            tenant_id=caller.tenant_id,
            status=status,
            run_id=run_id,
            case_id=case_id,
            before=cursor,
            limit=limit + 1,
        )
        return page_of(found, limit, lambda item: item.approval_id)

    @router.get("/{approval_id}")
    async def get_approval(caller: Reader, approval_id: Id) -> ApprovalItem:
        """One approval, with all that a reviewer needs to decide it."""
        return await queries.one(database, caller.tenant_id, approval_id)

    @router.post("/{approval_id}/decision")
    async def decide(caller: Approver, approval_id: Id, body: DecisionBody) -> ApprovalItem:
        """Approve or reject. 200 means recorded, not yet carried out, also for a repeat.

        It stays `pending` while the rules ask for another vote. 403 if they forbid this one.
        409 for a wrong digest, or an approval that is decided otherwise, expired or stale.
        """
        return await decisions.record(caller.tenant_id, approval_id, body.verdict(caller.key_id))

    @router.post("/{approval_id}/edit")
    async def edit_and_approve(caller: Approver, approval_id: Id, edit: EditBody) -> ApprovalItem:
        """Replace a mail's subject and body. Answers with the new approval and the editor's vote.

        422 if the gate refuses the text. 504 if the new approval has not arrived yet.

        Earlier votes do not count for the new approval, but the time already waited does. If the
        new approval takes more than 5 s, approve it in the queue, or repeat the edit.
        """
        return await decisions.edit(
            clients, caller, edit.reviewer, approval_id, edit.digest, edit.subject, edit.body
        )

    @router.post("/decisions")
    async def approve_many(caller: Approver, body: BulkBody) -> BulkOutcomes:
        """Approve up to 100 low-risk mails, each given by its `approval_id` and `digest`.

        The answer's `items` have an outcome for each: a `status`, or the `code` and `detail` of its
        refusal.
        """
        vote = (body.reviewer, body.reason or None, caller.key_id)
        verdicts = [
            (s.approval_id, ReviewerDecision("approved", s.digest, *vote)) for s in body.approvals
        ]
        return BulkOutcomes(items=await decisions.record_many(caller.tenant_id, verdicts))

    return router
