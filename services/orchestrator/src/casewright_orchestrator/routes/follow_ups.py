"""Routes that show how cases stand, and set their deadlines and handlers."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import timedelta
from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import BaseModel, Field

from casewright_contracts.follow_ups import DeadlineHistory, NewDeadline, Standing, State
from casewright_contracts.own_actions import OfferedActions
from casewright_contracts.rules import Rules
from casewright_contracts.run_counts import CaseTally, TeamTally
from casewright_contracts.values import Id, clean_text
from casewright_orchestrator.cases import case_queries
from casewright_orchestrator.cases.case_queries import CaseFilter, ListPosition
from casewright_runtime.access import Caller
from casewright_runtime.clock import now
from casewright_runtime.connections import Row
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Investigator, Reader
from casewright_runtime.http.pages import LIMIT_DEFAULT, Cursor, Limit, Page, page_of
from casewright_runtime.http.problems import HttpProblem

Words = Annotated[str, Query(max_length=200, description="Found in the id, name or short fields.")]
Assignee = Annotated[str | None, Query(max_length=320, description="Empty: those that nobody has.")]
Team = Annotated[
    str | None, Query(max_length=200, description="In any letter case. Empty: those with none.")
]


class Assignment(BaseModel, extra="forbid"):
    to: Id | None = Field(description="A reviewer's name, or null for nobody.")


def routes(database: Database, packs: Mapping[str, Rules[Any]]) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["follow-ups"])

    async def row_of(caller: Caller, case_id: str) -> Row:
        for row in await case_queries.rows(database, CaseFilter(caller.tenant_id, [case_id])):
            return row
        detail = "No such case is known here. Check its id. A new one shows a moment after import."
        raise HttpProblem(404, "case_not_investigated", detail)

    @router.get("/follow-ups")
    async def list_follow_ups(
        caller: Reader,
        state: State | None = None,
        q: Words = "",
        assignee: Assignee = None,
        team: Team = None,
        overdue: bool | None = None,
        case_id: Annotated[list[Id] | None, Query(max_length=500)] = None,
        every: Annotated[bool, Query(alias="all", description="Also the uninvestigated.")] = False,
        cursor: Cursor = None,
        limit: Limit = LIMIT_DEFAULT,
    ) -> Page[Standing]:
        """Cases, oldest first. Without `all`, `state`, `q` or `assignee`, the investigated ones.

        With a `team`, and no `all` or `state`, those that need a person. That list has the urgent
        ones first.
        """
        if team is not None and not every:
            state = state or "needs_person"
        wanted = CaseFilter(
            caller.tenant_id,
            case_id,
            state,
            investigated=None if every or state or q or assignee is not None else True,
            overdue=overdue,
            assignee=assignee and clean_text(assignee),
            words=case_queries.patterns_for(clean_text(q)),
            team=team and clean_text(team).casefold(),
        )
        after = _place(cursor) if cursor else None
        rows = await case_queries.rows(database, wanted, limit + 1, after)
        cursors = {row.case_id: case_queries.cursor_of(row) for row in rows}
        found = [case_queries.standing(row, packs) for row in rows]
        return page_of(found, limit, lambda each: cursors[each.case_id])

    @router.get("/cases/{case_id:path}/actions")
    async def list_actions(case_id: Id, caller: Reader) -> OfferedActions:
        """The actions that a person may propose for the case, each with the fields of its form."""
        rules = case_queries.rules_of(await row_of(caller, case_id), packs)
        return OfferedActions(items=tuple(each.offer() for each in rules.actions) if rules else ())

    @router.get("/case-tally")
    async def tally(caller: Reader, days: Annotated[int, Query(ge=1, le=366)] = 30) -> CaseTally:
        """Cases by state and age, and those completed today or in the days before."""
        today = now().replace(hour=0, minute=0, second=0, microsecond=0)
        return await case_queries.tally(
            database, caller.tenant_id, today - timedelta(days=days - 1)
        )

    @router.get("/team-tally")
    async def team_tally(caller: Reader) -> TeamTally:
        """How many cases wait in each team's list, and how many of them are urgent."""
        return await case_queries.team_tally(database, caller.tenant_id)

    @router.get("/deadline-history")
    async def deadline_history(caller: Reader, case_id: Id) -> DeadlineHistory:
        """Who set or cleared a case's own deadline, and when."""
        return await case_queries.deadline_history(database, caller.tenant_id, case_id)

    @router.get("/follow-ups/{case_id:path}")
    async def get_follow_up(case_id: Id, caller: Reader) -> Standing:
        """One case's state and open items."""
        return case_queries.standing(await row_of(caller, case_id), packs)

    @router.put("/follow-ups/{case_id:path}/deadline")
    async def set_deadline(case_id: Id, caller: Investigator, new: NewDeadline) -> Standing:
        """Give a case its own deadline, which lasts to the end of that day in UTC."""
        await case_queries.set_deadline(database, await row_of(caller, case_id), new, caller.key_id)
        return await get_follow_up(case_id, caller)

    @router.put("/follow-ups/{case_id:path}/assignee")
    async def assign(case_id: Id, caller: Investigator, assignment: Assignment) -> Standing:
        """Say whose case it is. That sorts the list, and keeps nobody else from acting."""
        await case_queries.assign(database, await row_of(caller, case_id), assignment.to)
        return await get_follow_up(case_id, caller)

    return router


def _place(cursor: str) -> ListPosition:
    with suppress(ValueError, OverflowError):
        if 0 <= (place := ListPosition.after(cursor)).position < 2**63:
            return place
    detail = "cursor: give the `next` of the page before, or leave it out."
    raise HttpProblem(422, "invalid_request", detail)
