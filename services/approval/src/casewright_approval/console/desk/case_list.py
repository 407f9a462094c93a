"""The list of cases, and the shorter one of those that need a person."""

import asyncio
import uuid
from contextlib import suppress
from typing import Annotated, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Query, Response

from casewright_approval.console.desk import reasons
from casewright_approval.console.desk.forms import InvestigateForm, Token
from casewright_approval.console.rendering import see_other
from casewright_approval.console.visits import Visit, Visiting
from casewright_approval.reviewers import accounts
from casewright_approval.service_clients import segment
from casewright_contracts.follow_ups import Standing, State
from casewright_contracts.mail import Mailroom
from casewright_contracts.run_counts import TeamCount, TeamTally
from casewright_contracts.runs import Run
from casewright_contracts.values import ID_LENGTH_MAX, Frozen, Id
from casewright_runtime.http.pages import Cursor, Page
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.roles import Role

PER_PAGE = 25
HANDLERS_MAX = 500

Team = Annotated[str | None, Query(max_length=ID_LENGTH_MAX)]

router = APIRouter()


class CaseListQuery(Frozen):
    state: State | None = None
    q: Annotated[str, Query(max_length=ID_LENGTH_MAX)] = ""
    whose: Literal["all", "mine", "nobodys"] = "all"
    team: Team = None
    overdue: bool = False
    cursor: Cursor = None

    def but(self, **changes: object) -> str:
        """The address of the list with these changes, from its first page."""
        changed = self.model_copy(update={"cursor": None, **changes})
        return f"/console/cases?{urlencode(changed.model_dump(exclude_defaults=True))}"


@router.get("/cases")
async def case_list(visit: Visiting, wanted: Annotated[CaseListQuery, Query()]) -> Response:
    found, handlers = await asyncio.gather(_find(visit, wanted), handlers_of(visit))
    return visit.page(
        "desk/cases.html", found=found, wanted=wanted, handlers=handlers, once=uuid.uuid4().hex
    )


@router.post("/cases")
async def act_on_ticked(
    visit: Visiting,
    wanted: Annotated[CaseListQuery, Query()],
    once: Annotated[Token, Form()],
    do: Annotated[Literal["assign", "investigate"], Form()],
    case_id: Annotated[list[Id] | None, Form(max_length=PER_PAGE)] = None,
    to: Annotated[str, Form(max_length=ID_LENGTH_MAX)] = "",
) -> Response:
    visit.require(Role.INVESTIGATE)
    if not case_id:
        raise HttpProblem(422, "invalid_request", "Tick at least one case. Nothing was done.")
    if do == "assign":
        for each in case_id:
            await assign(visit, each, to)
    else:
        how = InvestigateForm(notification_action="send_after_approval")
        await visit.console.clients.orchestrator.call(
            visit.caller,
            "POST",
            "/v1/investigations",
            json={"case_ids": case_id, **how.model_dump()},
            headers={"Idempotency-Key": how.key(once)},
        )
    return see_other(wanted.but(cursor=wanted.cursor))


@router.get("/attention")
async def attention(visit: Visiting, team: Team = None, cursor: Cursor = None) -> Response:
    wanted, room = CaseListQuery(state="needs_person", team=team, cursor=cursor), None
    found, teams = await asyncio.gather(_find(visit, wanted), teams_of(visit))
    items = [item for each in found.items if not each.triage for item in each.open_items]
    with suppress(HttpProblem):  # The list is of use also while the gateway is down.
        room = await visit.console.clients.gateway.get(visit.caller, "/v1/mailroom", Mailroom)
    return visit.page(
        "desk/attention.html",
        found=found,
        cursor=cursor,
        team=team and team.casefold(),
        teams=teams,
        runs=await runs_by_id(visit, [item.run_id for item in items if item.run_id]),
        room=room,
        reasons=reasons,
        cleared=visit.caller.clearance is None,
    )


async def runs_by_id(visit: Visit, run_ids: list[str]) -> dict[str, Run]:
    wanted = sorted(set(run_ids))[:200]
    if not wanted:
        return {}
    page = await visit.console.clients.orchestrator.get(
        visit.caller, "/v1/runs", Page[Run], run_id=wanted, limit=len(wanted)
    )
    return {run.run_id: run for run in page.items}


async def teams_of(visit: Visit) -> tuple[TeamCount, ...]:
    """Those with a case that needs a person. Empty at a desk that has no teams."""
    tally = await visit.console.clients.orchestrator.get(visit.caller, "/v1/team-tally", TeamTally)
    return tally.teams if any(each.team for each in tally.teams) else ()


async def handlers_of(visit: Visit) -> dict[str, str]:
    """The names of those who can work on a case, by their logins."""
    known = await accounts.by_login(
        visit.console.database, visit.account.tenant_id, "", HANDLERS_MAX
    )
    able = [a for a in (*known, visit.account) if Role.INVESTIGATE in a.roles and not a.disabled]
    return {each.login: each.name for each in able}


async def assign(visit: Visit, case_id: str, login: str) -> None:
    if login and login not in await handlers_of(visit):
        detail = f"'{login}' is not one of this desk's handlers. Choose another."
        raise HttpProblem(422, "invalid_request", detail)
    path = f"/v1/follow-ups/{segment(case_id)}/assignee"
    await visit.console.clients.orchestrator.call(
        visit.caller, "PUT", path, json={"to": login or None}
    )


async def _find(visit: Visit, wanted: CaseListQuery) -> Page[Standing]:
    return await visit.console.clients.orchestrator.get(
        visit.caller,
        "/v1/follow-ups",
        Page[Standing],
        all=True,
        state=wanted.state,
        q=wanted.q.strip() or None,
        assignee={"mine": visit.account.login, "nobodys": ""}.get(wanted.whose),
        team=wanted.team,
        overdue=wanted.overdue or None,
        cursor=wanted.cursor,
        limit=PER_PAGE,
    )
