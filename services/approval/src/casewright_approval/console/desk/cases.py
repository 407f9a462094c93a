"""The list of cases, and one case's page."""

import uuid
from collections.abc import Sequence
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Response
from pydantic import BaseModel

from casewright_approval import items
from casewright_approval.console.desk import reasons
from casewright_approval.console.desk.folders import FILE_BYTES_MAX, MIB
from casewright_approval.console.visits import Visit, Visiting
from casewright_approval.peers import segment
from casewright_contracts.case_files import CaseFiles, CaseLine
from casewright_contracts.follow_ups import Standing
from casewright_contracts.runs import Run
from casewright_contracts.values import ID_LENGTH_MAX, Id, Json
from casewright_runtime.clock import now
from casewright_runtime.http.pages import Page

PER_PAGE = 25
HISTORY_MAX = 20

Done = Literal["added", "known", "corrected", "deadline"]

router = APIRouter()


class Case(BaseModel):
    case_id: str
    version: int
    shown: Json


@router.get("/cases")
async def case_list(
    visit: Visiting,
    q: Annotated[str, Query(max_length=ID_LENGTH_MAX)] = "",
    overdue: bool = False,
    cursor: Annotated[str | None, Query(max_length=2000)] = None,
) -> Response:
    peers, q = visit.console.peers, "" if overdue else q.strip()
    rows: Sequence[tuple[str, Standing | None]]
    if overdue:
        late = await peers.orchestrator.get(
            visit.caller,
            "/v1/follow-ups",
            Page[Standing],
            overdue=True,
            cursor=cursor,
            limit=PER_PAGE,
        )
        rows, more = [(each.case_id, each) for each in late.items], late.next
    else:
        found = await peers.gateway.get(
            visit.caller, "/v1/cases", Page[CaseLine], q=q or None, cursor=cursor, limit=PER_PAGE
        )
        ids = [each.case_id for each in found.items]
        standings = await _standings(visit, ids)
        rows, more = [(case_id, standings.get(case_id)) for case_id in ids], found.next
    return visit.page("desk/cases.html", rows=rows, more=more, q=q, overdue=overdue, cursor=cursor)


@router.get("/case")
async def case_page(
    visit: Visiting, case_id: Annotated[Id, Query(alias="id")], done: Done | None = None
) -> Response:
    peers, who = visit.console.peers, visit.caller
    case = await peers.gateway.get(who, f"/v1/cases/{segment(case_id)}", Case)
    return visit.page(
        "desk/case.html",
        case=case,
        done=done,
        files=await peers.gateway.get(who, "/v1/case-files", CaseFiles, case_id=case_id),
        standing=(await _standings(visit, [case_id])).get(case_id),
        runs=await peers.orchestrator.get(
            who, "/v1/runs", Page[Run], case_id=case_id, limit=HISTORY_MAX
        ),
        approvals=await items.newest_first(
            visit.console.database,
            now(),
            tenant_id=who.tenant_id,
            case_id=case_id,
            status=None,
            run_id=None,
            before=None,
            limit=HISTORY_MAX,
        ),
        reasons=reasons,
        once=uuid.uuid4().hex,
        file_mib=FILE_BYTES_MAX // MIB,
    )


async def _standings(visit: Visit, case_ids: list[str]) -> dict[str, Standing]:
    if not case_ids:
        return {}
    found = await visit.console.peers.orchestrator.get(
        visit.caller, "/v1/follow-ups", Page[Standing], case_id=case_ids, limit=PER_PAGE
    )
    return {each.case_id: each for each in found.items}
