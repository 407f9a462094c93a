"""The routes for callers with an API key."""

from fastapi import APIRouter

from casewright_approval import items
from casewright_approval.decisions import DecisionBody, Decisions
from casewright_approval.items import ApprovalItem
from casewright_approval.lifecycle import Status
from casewright_contracts.values import Id
from casewright_runtime import clock
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Approver, Reader
from casewright_runtime.http.pages import LIMIT_DEFAULT, Cursor, Limit, Page, page_of
from casewright_runtime.http.problems import not_found


def approval_routes(database: Database, decisions: Decisions) -> APIRouter:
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
        found = await items.newest_first(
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
        found = await items.by_ids(database, [approval_id], clock.now())
        if not found or found[0].tenant_id != caller.tenant_id:
            raise not_found("approval", approval_id)
        return found[0]

    @router.post("/{approval_id}/decision")
    async def decide(caller: Approver, approval_id: Id, body: DecisionBody) -> ApprovalItem:
        """Approve or reject. 200 means recorded, not yet carried out, also for a repeat.

        409 for a wrong digest, or an approval that is decided otherwise, expired or stale.
        """
        return await decisions.record(caller.tenant_id, approval_id, body.verdict(caller.key_id))

    return router
