"""What a handler can do on a case's page. The case is named in the query, as `id`."""

import asyncio
import re
from contextlib import suppress
from datetime import date
from typing import Annotated, Literal
from urllib.parse import quote, urlencode

from fastapi import APIRouter, Form, Query, Response

from casewright_approval.console.desk import reasons
from casewright_approval.console.desk.case_list import assign
from casewright_approval.console.desk.cases import Done, standings_of
from casewright_approval.console.desk.forms import (
    TRANSFER_SECONDS_MAX,
    InvestigateForm,
    Note,
    Token,
    uploads,
)
from casewright_approval.console.rendering import HEADERS, see_other
from casewright_approval.console.visits import Visit, Visiting
from casewright_approval.service_clients import segment
from casewright_contracts.case_files import Case, CaseFiles
from casewright_contracts.follow_ups import Standing
from casewright_contracts.mail import ReceivedMail
from casewright_contracts.rulings import CaseRulings, NewRuling
from casewright_contracts.runs import Run
from casewright_contracts.values import ID_LENGTH_MAX, Id, Json, Sha256, digest
from casewright_runtime.http.problems import HttpProblem, not_found
from casewright_runtime.roles import Role

PATIENCE_SECONDS = 2.5

CaseId = Annotated[Id, Query(alias="id")]

# A path, a control character or a change of writing direction could disguise a saved file.
_DISGUISES = re.compile("[\x00-\x1f\x7f/\\\\\u200e\u200f\u202a-\u202e\u2066-\u2069]")

router = APIRouter(prefix="/case")


@router.post("/investigate")
async def investigate(
    visit: Visiting, case_id: CaseId, once: Token, how: Annotated[InvestigateForm, Form()]
) -> Response:
    visit.require(Role.INVESTIGATE)
    clients, path = visit.console.clients, f"/v1/cases/{segment(case_id)}"
    # A request that does not wait would make a run even for a case that is not there.
    await clients.gateway.get(visit.caller, path, Case)
    run = await clients.orchestrator.post(
        visit.caller,
        f"{path}/investigations",
        Run,
        json=how.model_dump(),
        headers={"Idempotency-Key": how.key(once), "Prefer": "respond-async"},
    )
    if how.mode != "workflow":
        return see_other(f"/console/runs/{run.run_id}")
    return await back_to(visit, case_id, "started")


@router.post("/rulings")
async def rule(visit: Visiting, case_id: CaseId) -> Response:
    visit.require(Role.IMPORT)
    form = await visit.request.form()
    said = {name: form[name] for name in NewRuling.model_fields if form.get(name)}
    if said.get("kind") != "refuse":
        said.pop("message", None)  # One form has a button for each ruling on a document.
    ruled = await visit.console.clients.gateway.post(
        visit.caller, "/v1/rulings", CaseRulings, params={"case_id": case_id}, json=said
    )
    return await back_to(visit, case_id, "ruled", ruled.version)


@router.post("/letters")
async def write(
    visit: Visiting,
    case_id: CaseId,
    once: Token,
    subject: Annotated[str, Form()],
    body: Annotated[str, Form()],
    frame: Annotated[str, Form()] = "",
) -> Response:
    visit.require(Role.INVESTIGATE)
    if frame and body.split() == frame.split():
        detail = "The reply holds only the greeting. Write your answer. Nothing was put forward."
        raise HttpProblem(422, "invalid_request", detail)
    letter = {"subject": subject, "body": body.replace("\r\n", "\n")}
    await _put_forward(visit, case_id, once, "letter", letter)
    return await back_to(visit, case_id, "written")


@router.post("/actions")
async def propose(visit: Visiting, case_id: CaseId, once: Token, action: Id) -> Response:
    """The pack's fields are named `field.NAME`, so that none can be taken for one of ours."""
    visit.require(Role.INVESTIGATE)
    typed = {
        name.removeprefix("field."): value.strip().replace("\r\n", "\n")
        for name, value in (await visit.request.form()).items()
        if name.startswith("field.") and isinstance(value, str) and value.strip()
    }
    await _put_forward(visit, case_id, once, "action", {"action": action, "fields": typed})
    return await back_to(visit, case_id, "proposed")


async def _put_forward(
    visit: Visiting, case_id: str, once: str, what: Literal["letter", "action"], body: Json
) -> None:
    run = await visit.console.clients.orchestrator.post(
        visit.caller,
        f"/v1/cases/{segment(case_id)}/{what}s",
        Run,
        json=body,
        headers={"Idempotency-Key": f"console-{once}-{digest(body)[:16]}"},
        timeout=TRANSFER_SECONDS_MAX,
    )
    if run.stop_reason and not run.effects:
        why = run.stop_detail if run.stop_reason == "cannot_act" else reasons.reason(run)
        raise HttpProblem(409, run.stop_reason, f"The {what} was not put forward. {why}")


@router.post("/assignee")
async def hand_over(
    visit: Visiting, case_id: CaseId, to: Annotated[str, Form(max_length=ID_LENGTH_MAX)] = ""
) -> Response:
    visit.require(Role.INVESTIGATE)
    await assign(visit, case_id, to)
    return await back_to(visit, case_id, "assigned")


@router.post("/documents")
async def add_document(visit: Visiting, case_id: CaseId) -> Response:
    visit.require(Role.IMPORT)
    sent = await uploads(visit, "file")
    if len(sent) != 1 or not sent[0].size:
        detail = "Choose one file that is not empty. Nothing was added."
        raise HttpProblem(422, "invalid_request", detail)
    gateway, path = visit.console.clients.gateway, f"/v1/cases/{segment(case_id)}"
    before = await gateway.get(visit.caller, path, Case)
    added = await gateway.call(
        visit.caller,
        "POST",
        f"{path}/documents",
        files={"file": (sent[0].filename, await sent[0].read())},
        timeout=TRANSFER_SECONDS_MAX,
    )
    version = added.json()["version"]
    return await back_to(visit, case_id, "added" if version > before.version else "known", version)


@router.get("/files/{sha256}")
async def download(visit: Visiting, case_id: CaseId, sha256: Sha256) -> Response:
    gateway, who = visit.console.clients.gateway, visit.caller
    listed = await gateway.get(who, "/v1/case-files", CaseFiles, case_id=case_id)
    file = next((each for each in listed.files if each.sha256 == sha256), None)
    if file is None:
        raise not_found("file", sha256)
    answer = await gateway.call(
        who,
        "GET",
        f"/v1/case-files/{sha256}",
        params={"case_id": case_id},
        timeout=TRANSFER_SECONDS_MAX,
    )
    name = quote(_DISGUISES.sub("_", file.name), safe="")
    headers = HEADERS | {
        "Content-Disposition": f"attachment; filename*=UTF-8''{name}",
        "Content-Security-Policy": "default-src 'none'; sandbox",
    }
    return Response(answer.content, headers=headers, media_type="application/octet-stream")


@router.post("/files/{sha256}/correction")
async def correct(
    visit: Visiting,
    case_id: CaseId,
    sha256: Sha256,
    reason: Note,
    types: Annotated[list[Id] | None, Form()] = None,
    ask_again: Annotated[bool, Form()] = False,
) -> Response:
    visit.require(Role.IMPORT)
    await visit.console.clients.gateway.call(
        visit.caller,
        "POST",
        "/v1/case-files/corrections",
        params={"case_id": case_id},
        json={"sha256": sha256, "types": types or [], "reason": reason},
    )
    # Else a customer who has been asked already would hear nothing until a reminder.
    standing = (await standings_of(visit, [case_id])).get(case_id) if ask_again else None
    if standing and standing.state != "closed" and standing.decision and not standing.no_contact:
        ruling = {"kind": "ask_again", "reason": reason}
        await visit.console.clients.gateway.call(
            visit.caller, "POST", "/v1/rulings", params={"case_id": case_id}, json=ruling
        )
    return await back_to(visit, case_id, "corrected")


@router.post("/deadline")
async def set_deadline(
    visit: Visiting,
    case_id: CaseId,
    kind: Annotated[Literal["date", "calendar", "working", "default"], Form()],
    on: Annotated[date | None, Form()] = None,
    days: Annotated[int | None, Form()] = None,
) -> Response:
    visit.require(Role.INVESTIGATE)
    body: dict[str, object] = {}
    if kind == "date" and on:
        body = {"on": on.isoformat()}
    elif kind in ("calendar", "working") and days is not None:
        body = {"days": days, "working_days": kind == "working"}
    elif kind != "default":
        detail = "Give a date, or a number of days. The deadline was not changed."
        raise HttpProblem(422, "invalid_request", detail)
    await visit.console.clients.orchestrator.call(
        visit.caller, "PUT", f"/v1/follow-ups/{segment(case_id)}/deadline", json=body
    )
    return await back_to(visit, case_id, "deadline")


async def back_to(
    visit: Visit, case_id: str, done: Done, version: int = 0, mail: ReceivedMail | None = None
) -> Response:
    """Waits a moment for the case to go on, so that its page shows what came of the step."""

    def lags(now: Standing) -> bool:
        if mail and (mail.state == "open") != any(
            i.mail_id == mail.mail_id for i in now.open_items
        ):
            return True
        return now.version < version or now.checking

    with suppress(TimeoutError, HttpProblem):
        async with asyncio.timeout(PATIENCE_SECONDS):
            while (now := (await standings_of(visit, [case_id])).get(case_id)) and lags(now):
                await asyncio.sleep(0.15)
    return see_other(f"/console/case?{urlencode({'id': case_id, 'done': done})}")
