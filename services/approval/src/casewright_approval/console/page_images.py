"""Pictures of a case's pages. The gateway draws them, and checks tenant and clearance."""

from typing import Annotated

from fastapi import APIRouter, Query, Response

from casewright_approval.console.rendering import HEADERS
from casewright_approval.console.visits import Visiting
from casewright_contracts.marks import MARKS_MAX, Mark
from casewright_contracts.values import Id, Sha256
from casewright_runtime.http.problems import HttpProblem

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
    gateway = visit.console.peers.gateway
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
