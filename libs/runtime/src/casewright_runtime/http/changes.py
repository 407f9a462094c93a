"""The routes of a log of changes, alike in every service that has one."""

from typing import Annotated

from fastapi import APIRouter, Query

from casewright_runtime.changes import ChangeLog, LoggedChange, LogVerdict
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Administrator, Reader
from casewright_runtime.http.pages import LIMIT_DEFAULT, Limit, Page, page_of

Position = Annotated[int, Query(ge=0, lt=2**31)]


def change_routes(database: Database, log: ChangeLog) -> APIRouter:
    router = APIRouter(prefix=f"/v1/audit/changes/{log.schema}", tags=["audit"])

    @router.get("")
    async def list_audited_changes(
        caller: Administrator, cursor: Position = 0, limit: Limit = LIMIT_DEFAULT
    ) -> Page[LoggedChange]:
        """Who changed what and when, oldest first."""
        found = await log.read(database, caller.tenant_id, cursor, limit + 1)
        return page_of(found, limit, lambda change: str(change.seq))

    @router.get("/verdict")
    async def verify_changes(
        caller: Reader, length: Position = 0, head: Annotated[str, Query(max_length=64)] = ""
    ) -> LogVerdict:
        """Check the chain, and that it once ended as a checkpoint's `length` and `head` say."""
        return await log.verify(database, caller.tenant_id, length, head)

    return router
