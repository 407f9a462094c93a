"""Mail that has come in: what waits for its case, what waits for an answer, and all the rest."""

import asyncio
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query, Response

from casewright_approval.console.desk.case_actions import back_to
from casewright_approval.console.desk.forms import TRANSFER_SECONDS_MAX
from casewright_approval.console.rendering import HEADERS, see_other
from casewright_approval.console.views.people import names_of
from casewright_approval.console.visits import Visiting
from casewright_contracts.mail import MailId, Mailroom, ReceivedMail
from casewright_contracts.values import ID_LENGTH_MAX
from casewright_runtime.http.downloads import INERT
from casewright_runtime.http.pages import Cursor, Page
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.roles import Role

Shown = Annotated[Literal["unmatched", "open", "all"], Query()]

router = APIRouter(prefix="/mail")


@router.get("")
async def mail_list(visit: Visiting, show: Shown = "unmatched", cursor: Cursor = None) -> Response:
    gateway, who = visit.console.clients.gateway, visit.caller
    state = None if show == "all" else show
    found, room = await asyncio.gather(
        gateway.get(who, "/v1/mail", Page[ReceivedMail], state=state, cursor=cursor),
        gateway.get(who, "/v1/mailroom", Mailroom),
    )
    return visit.page("desk/mail_list.html", found=found, room=room, show=show)


@router.get("/{mail_id}")
async def mail_page(visit: Visiting, mail_id: MailId) -> Response:
    gateway, who = visit.console.clients.gateway, visit.caller
    mail, room = await asyncio.gather(
        gateway.get(who, f"/v1/mail/{mail_id}", ReceivedMail),
        gateway.get(who, "/v1/mailroom", Mailroom),
    )
    people = await names_of(visit, [mail.handled_by])
    return visit.page("desk/mail.html", mail=mail, room=room, people=people)


@router.get("/{mail_id}/raw")
async def download(visit: Visiting, mail_id: MailId) -> Response:
    answer = await visit.console.clients.gateway.call(
        visit.caller, "GET", f"/v1/mail/{mail_id}/raw", timeout=TRANSFER_SECONDS_MAX
    )
    headers = HEADERS | INERT | {"Content-Disposition": answer.headers["Content-Disposition"]}
    return Response(answer.content, headers=headers, media_type="application/octet-stream")


@router.post("/{mail_id}/case")
async def file(
    visit: Visiting,
    mail_id: MailId,
    case_id: Annotated[str, Form(max_length=ID_LENGTH_MAX)] = "",
    new_case: Annotated[bool, Form()] = False,
) -> Response:
    visit.require(Role.IMPORT)
    if not (new_case or case_id.strip()):
        raise HttpProblem(422, "invalid_request", "Give the number of a case. Nothing was done.")
    try:
        mail = await visit.console.clients.gateway.post(
            visit.caller,
            f"/v1/mail/{mail_id}/case",
            ReceivedMail,
            json={"new_case": True} if new_case else {"case_id": case_id.strip()},
            timeout=TRANSFER_SECONDS_MAX,
        )
    except HttpProblem as problem:
        if problem.code != "case_not_found":
            raise
        detail = f"There is no case “{case_id}”. The mail was not filed. Look it up under Cases."
        raise HttpProblem(422, "unknown_case", detail) from None
    return await back_to(visit, mail.case_id or "", "filed", mail=mail)


@router.post("/{mail_id}/done")
async def done(
    visit: Visiting,
    mail_id: MailId,
    note: Annotated[str, Form(max_length=2000)] = "",
    as_file: Annotated[bool, Form()] = False,
) -> Response:
    visit.require(Role.IMPORT)
    mail = await visit.console.clients.gateway.post(
        visit.caller,
        f"/v1/mail/{mail_id}/done",
        ReceivedMail,
        json={"note": note, "as_file": as_file},
    )
    if mail.case_id:
        return await back_to(visit, mail.case_id, "noted", mail=mail)
    return see_other("/console/mail")


@router.post("/{mail_id}/erase")
async def erase(visit: Visiting, mail_id: MailId) -> Response:
    visit.require(Role.ADMIN)
    await visit.console.clients.gateway.call(visit.caller, "DELETE", f"/v1/mail/{mail_id}")
    return see_other("/console/mail")
