"""A page of a case's file, as a picture or as text. The gateway checks tenant and clearance."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from casewright_approval.console.rendering import HEADERS
from casewright_approval.console.visits import Visiting
from casewright_contracts.case_files import CaseFiles, PageWords
from casewright_contracts.marks import MARKS_MAX, Mark
from casewright_contracts.values import Id, Sha256
from casewright_runtime.http.problems import HttpProblem, not_found

_JPEG = b"\xff\xd8\xff"

DRAWING_SECONDS_MAX = 120
"""A page is drawn by a reader that gives way to all other work."""

router = APIRouter()


@router.get("/page-image")
async def page_image(
    visit: Visiting,
    case_id: Id,
    sha256: Sha256,
    page: Annotated[int, Query(ge=1)],
    mark: Annotated[tuple[Mark, ...], Query(max_length=MARKS_MAX)] = (),
) -> Response:
    path = f"/v1/case-files/{sha256}/pages/{page}"
    gateway = visit.console.clients.gateway
    answer = await gateway.call(
        visit.caller,
        "GET",
        path,
        params={"case_id": case_id, "mark": mark},
        timeout=DRAWING_SECONDS_MAX,
    )
    if not answer.content.startswith(_JPEG):
        detail = f"The {gateway.name} sent no picture. Check {gateway.setting}."
        raise HttpProblem(502, "bad_gateway", detail)
    return Response(answer.content, headers=HEADERS, media_type="image/jpeg")


@router.get("/page-text")
async def page_text(
    visit: Visiting, case_id: Id, sha256: Sha256, page: Annotated[int, Query(ge=1)]
) -> Response:
    gateway, who = visit.console.clients.gateway, visit.caller
    path = f"/v1/case-files/{sha256}/pages/{page}/text"
    read = await gateway.get(who, path, PageWords, case_id=case_id)
    listed = await gateway.get(who, "/v1/case-files", CaseFiles, case_id=case_id)
    file = next((each for each in listed.files if each.sha256 == sha256), None)
    if file is None:
        raise not_found("file", sha256)
    return visit.page("page_text.html", case_id=case_id, file=file, page=page, text=read.text)
