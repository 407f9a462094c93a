"""Routes that show how cases stand between their runs, and set their deadlines."""

from typing import Annotated

from fastapi import APIRouter, Query

from casewright_contracts.follow_ups import NewDeadline, Standing
from casewright_contracts.values import Id
from casewright_orchestrator import standings
from casewright_runtime.access import Caller
from casewright_runtime.connections import Row
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Investigator, Reader
from casewright_runtime.http.pages import LIMIT_DEFAULT, Cursor, Limit, Page, page_of
from casewright_runtime.http.problems import HttpProblem


def routes(database: Database) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["follow-ups"])

    async def row_of(caller: Caller, case_id: str) -> Row:
        for row in await standings.rows(database, caller.tenant_id, [case_id]):
            return row
        detail = "No run has come to a conclusion on this case. Check its id, or investigate it."
        raise HttpProblem(404, "case_not_investigated", detail)

    @router.get("/follow-ups")
    async def list_follow_ups(
        caller: Reader,
        overdue: bool | None = None,
        case_id: Annotated[list[Id] | None, Query(max_length=500)] = None,
        cursor: Cursor = None,
        limit: Limit = LIMIT_DEFAULT,
    ) -> Page[Standing]:
        """The investigated cases, oldest first. `case_id` may be repeated."""
        rows = await standings.rows(
            database, caller.tenant_id, case_id, limit + 1, overdue=overdue, after=cursor
        )
        cursors = {row.case_id: row.first_run_id for row in rows}
        return page_of([*map(standings.standing, rows)], limit, lambda s: cursors[s.case_id])

    @router.get("/follow-ups/{case_id:path}")
    async def get_follow_up(case_id: Id, caller: Reader) -> Standing:
        return standings.standing(await row_of(caller, case_id))

    @router.put("/follow-ups/{case_id:path}/deadline")
    async def set_deadline(case_id: Id, caller: Investigator, new: NewDeadline) -> Standing:
        """Give a case its own deadline, which lasts to the end of that day in UTC."""
        await standings.set_deadline(database, await row_of(caller, case_id), new, caller.key_id)
        return await get_follow_up(case_id, caller)

    return router
