"""A letter as its reader's mail program will show it, and the desk's logo."""

from fastapi import APIRouter, Response
from fastapi.responses import HTMLResponse

from casewright_approval.console.rendering import HEADERS
from casewright_approval.console.review.shared import letter_of, require
from casewright_approval.console.visits import Visiting
from casewright_contracts.values import Id, Sha256
from casewright_runtime.http.problems import not_found

_NOTHING_RUNS = {
    "Content-Security-Policy": (
        "default-src 'none'; style-src 'unsafe-inline'; img-src 'self'; form-action 'none'; "
        "base-uri 'none'; frame-ancestors 'none'"
    )
}

router = APIRouter()


@router.get("/approvals/{approval_id}/html")
async def sealed_html(visit: Visiting, approval_id: Id) -> Response:
    """The very HTML that the digest covers, with an address at which a browser finds the logo."""
    letter = letter_of(await require(visit, approval_id))
    if letter is None or (html := letter.html) is None:
        raise not_found("letter", approval_id)
    if logo := letter.logo:
        html = html.replace(
            f'src="cid:{logo.content_id}"', f'src="/console/logos/{logo.sha256}"', 1
        )
    return HTMLResponse(html, headers=HEADERS | _NOTHING_RUNS)


@router.get("/logos/{sha256}")
async def desk_logo(visit: Visiting, sha256: Sha256) -> Response:
    logo = await visit.console.clients.gateway.call(visit.caller, "GET", f"/v1/logos/{sha256}")
    return Response(logo.content, media_type=logo.headers["content-type"], headers=HEADERS)
