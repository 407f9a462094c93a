"""Closing a ticket. No reply, refund or mail is lost by it that the handler has not seen."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from casewright_approval.console.desk.case_actions import CaseId, back_to
from casewright_approval.console.desk.cases import standings_of
from casewright_approval.console.desk.loose_ends import LooseEnds
from casewright_approval.console.visits import Visit, Visiting
from casewright_approval.service_clients import segment
from casewright_contracts.mail import ReceivedMail
from casewright_contracts.rulings import CaseRulings
from casewright_contracts.runs import Run
from casewright_contracts.values import Json
from casewright_runtime.http.pages import Page
from casewright_runtime.http.problems import HttpProblem, not_found
from casewright_runtime.roles import Role

RUNS_MAX = 500

_NEWS = "Something has happened on this ticket since you opened it. Nothing was done. Look again."
_UNDER_WAY = "Closing would withdraw what has not gone out yet. Nothing was done. Look again."
_TOO_LATE = (
    "An approved action is already on its way, and may arrive. The ticket is still open:"
    " see what came of it, and then close it."
)

router = APIRouter(prefix="/case")


@router.post("/close")
async def close(
    visit: Visiting,
    case_id: CaseId,
    how: Annotated[Literal["close", "finish", "withdraw"], Form()],
    seen: Annotated[list[str] | None, Form()] = None,
    note: Annotated[str, Form(max_length=500)] = "",
) -> Response:
    """While a reply, a refund or a confirmation has not gone out, a ticket closes in two ways.

    - "Finish once all has gone out" takes it off the list, and it ends as `complete`. If something
      is rejected, expires or fails, it comes back.
    - "Withdraw it, and close" withdraws what waits for approval.

    Closing does nothing if a message or an action has come since the page was loaded. The ruling
    `close`, by command or HTTP, does not check this. If that ruling withdraws a handler's reply or
    refund, the ticket stays on the list. A confirmation that it withdraws is submitted again.
    """
    # `finish` makes no ruling, since a ruling withdraws whatever waits.
    visit.require(Role.INVESTIGATE)
    visit.require(Role.IMPORT)
    clients, who, note = visit.console.clients, visit.caller, note.strip() or "Dealt with."
    runs = await clients.orchestrator.get(
        who, "/v1/runs", Page[Run], case_id=case_id, limit=RUNS_MAX
    )
    if (standing := (await standings_of(visit, [case_id])).get(case_id)) is None:
        raise not_found("case", case_id)
    ends = LooseEnds.of(standing, runs.items)
    if not ends.keys <= set(seen or ()):
        raise HttpProblem(409, "case_changed", _NEWS)
    if ends.runs and how == "close":
        raise HttpProblem(409, "case_changed", _UNDER_WAY)
    if how == "withdraw":
        if any(each.status == "approved" for each in ends.under_way):
            raise HttpProblem(409, "effect_commanded", _TOO_LATE)
        for run in ends.runs:
            await clients.orchestrator.call(who, "POST", f"/v1/runs/{segment(run.run_id)}/cancel")

    unsettled = [item.run_id for item in ends.items if how == "finish" or item.approval_id]
    if how == "finish":
        unsettled.append(standing.concluded_in)
    for run_id in dict.fromkeys(filter(None, unsettled)):
        await _settle(visit, run_id, {"note": note})
    version = 0
    if how != "finish":
        ruling = {"kind": "close", "reason": note}
        ruled = await clients.gateway.post(
            who, "/v1/rulings", CaseRulings, params={"case_id": case_id}, json=ruling
        )
        version = ruled.version
    mail = None
    for mail_id in filter(None, (item.mail_id for item in ends.items)):
        path = f"/v1/mail/{mail_id}/done"
        mail = await clients.gateway.post(who, path, ReceivedMail, json={"note": note})
    return await back_to(visit, case_id, "finished" if how == "finish" else "closed", version, mail)


async def _settle(visit: Visit, run_id: str, body: Json) -> None:
    """What a note cannot settle, such as an unknown outcome, stays open."""
    try:
        path = f"/v1/runs/{segment(run_id)}/settle"
        await visit.console.clients.orchestrator.call(visit.caller, "POST", path, json=body)
    except HttpProblem as problem:
        if problem.code != "nothing_to_settle":
            raise
