"""One case's page: who it is, whose move it is, what it lacks, and what has happened."""

import asyncio
import uuid
from contextlib import suppress
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Response

from casewright_approval.approvals import queries
from casewright_approval.console.desk import case_story, reasons, thread
from casewright_approval.console.desk.case_list import handlers_of, runs_by_id
from casewright_approval.console.desk.loose_ends import LooseEnds
from casewright_approval.console.imports.folders import FILE_BYTES_MAX, MIB
from casewright_approval.console.views import findings, messages, outcomes
from casewright_approval.console.views.case_mail import mail_of
from casewright_approval.console.views.people import names_of
from casewright_approval.console.visits import Visit, Visiting
from casewright_approval.service_clients import segment
from casewright_contracts.case_files import Case, CaseFiles, PageWords
from casewright_contracts.follow_ups import Standing
from casewright_contracts.own_actions import OfferedActions
from casewright_contracts.rulings import CaseRulings
from casewright_contracts.runs import Run
from casewright_contracts.values import Id
from casewright_runtime.clock import now
from casewright_runtime.http.pages import Page
from casewright_runtime.http.problems import HttpProblem

HISTORY_MAX = 50

Done = Literal[
    "added",
    "known",
    "corrected",
    "deadline",
    "ruled",
    "written",
    "assigned",
    "started",
    "noted",
    "filed",
    "confirmed",
    "proposed",
    "finished",
    "closed",
]

router = APIRouter()


@router.get("/case")
async def case_page(
    visit: Visiting, case_id: Annotated[Id, Query(alias="id")], done: Done | None = None
) -> Response:
    clients, who = visit.console.clients, visit.caller
    case = await clients.gateway.get(who, f"/v1/cases/{segment(case_id)}", Case)
    files, rulings, mail, found, history = await asyncio.gather(
        clients.gateway.get(who, "/v1/case-files", CaseFiles, case_id=case_id),
        clients.gateway.get(who, "/v1/rulings", CaseRulings, case_id=case_id),
        mail_of(visit, case_id),
        standings_of(visit, [case_id]),
        clients.orchestrator.get(who, "/v1/runs", Page[Run], case_id=case_id, limit=HISTORY_MAX),
    )
    standing, runs = found.get(case_id), {run.run_id: run for run in history.items}
    needed = [standing.concluded_in, *(i.run_id for i in standing.open_items)] if standing else []
    runs |= await runs_by_id(visit, [each for each in needed if each and each not in runs])
    last = runs.get(standing.concluded_in or "") if standing else None
    restricted = await findings.restrictions_now(visit, case_id)
    approvals = await queries.newest_first(
        visit.console.database,
        now(),
        tenant_id=who.tenant_id,
        case_id=case_id,
        status=None,
        run_id=None,
        before=None,
        limit=HISTORY_MAX,
    )
    of_approved = await outcomes.of_approvals(visit, approvals)
    story = case_story.told(
        history.items,
        approvals,
        of_approved,
        files,
        rulings,
        [each for each in mail if each.case_id],
    )
    view = None
    if last and last.result:
        view = findings.prepare(last.result, case_id, visit.account, restricted)
    of_ticket: dict[str, Any] = {}
    if case.text and not files.types:
        of_ticket = {
            "posts": thread.posts(mail, approvals, of_approved),
            "panels": await messages.panels_of(visit, case_id),
            "offered": (await actions_of(visit, case_id)).items if standing else (),
            "ends": LooseEnds.of(standing, history.items),
        }
    return visit.page(
        "desk/ticket.html" if of_ticket else "desk/case.html",
        **of_ticket,
        is_ticket=bool(of_ticket),
        case=case,
        done=done,
        files=files,
        rulings=rulings,
        mails={each.mail_id: each for each in mail},
        in_force=[each for each in rulings.rulings if each.number in rulings.in_force],
        standing=standing,
        runs=runs,
        view=view,
        page_texts=await _judged_pages(visit, view) if view else {},
        advice_stands=last is not None and is_about_version(last, case.version),
        alike=await standings_of(visit, list(rulings.choices.alike[:10])),
        waiting=[each for each in approvals if each.status == "pending"],
        story=story,
        is_cut=history.next is not None,
        people=await names_of(visit, (each.by for each in story)),
        handlers=await handlers_of(visit),
        reasons=reasons,
        cleared=restricted is not None and all(map(visit.account.may_see, restricted.values())),
        once=uuid.uuid4().hex,
        file_mib=FILE_BYTES_MAX // MIB,
    )


async def actions_of(visit: Visit, case_id: str) -> OfferedActions:
    path = f"/v1/cases/{segment(case_id)}/actions"
    return await visit.console.clients.orchestrator.get(visit.caller, path, OfferedActions)


def is_about_version(run: Run, version: int) -> bool:
    cited = run.result.evidence if run.result else ()
    return any(each.ref == f"case://{run.case_id}@{version}" for each in cited)


async def _judged_pages(visit: Visit, view: findings.FindingsView) -> dict[tuple[str, int], str]:
    """Their text stands in where a file has no picture."""
    suggestion, texts = view.advice.suggestion, {}
    pages = [(j.sha256, n) for j in view.advice.judgements if j for n in (j.page, *j.pages[:3])]
    if suggestion and suggestion.sha256 and suggestion.page:
        pages.append((suggestion.sha256, suggestion.page))
    for sha256, number in dict.fromkeys(pages):
        path = f"/v1/case-files/{sha256}/pages/{number}/text"
        with suppress(HttpProblem):  # The file may have been removed since.
            read = await visit.console.clients.gateway.get(
                visit.caller, path, PageWords, case_id=view.case_id
            )
            texts[sha256, number] = read.text
    return texts


async def standings_of(visit: Visit, case_ids: list[str]) -> dict[str, Standing]:
    """A case that was imported a moment ago has none yet."""
    if not case_ids:
        return {}
    found = await visit.console.clients.orchestrator.get(
        visit.caller, "/v1/follow-ups", Page[Standing], case_id=case_ids, all=True
    )
    return {each.case_id: each for each in found.items}
