"""What a person sees when a request fails. Whatever they had written is handed back."""

from urllib.parse import urlencode, urlsplit

from fastapi import Request, Response
from starlette.exceptions import HTTPException

from casewright_approval.console import cookies
from casewright_approval.console.auth.sign_in import HOME, form_page, safe_next
from casewright_approval.console.plain_errors import plain
from casewright_approval.console.rendering import render, see_other
from casewright_contracts.values import clean_text
from casewright_runtime.http.problems import HttpProblem, as_problem

_NOT_FOUND = "There is nothing at this address for your account. Check the link."
_MALFORMED = "The console did not understand this request. Go back, and try again."
_ENDED = "Your session had ended, so nothing was done. Sign in, and send it again."
_WRITTEN = frozenset({"subject", "body", "reason", "note"})
_SECRET = frozenset({"password", "again", "current"})


async def to_sign_in(request: Request, _: Exception) -> Response:
    if request.method == "GET":
        wanted = f"{request.url.path}?{request.url.query}".removesuffix("?")
        return see_other(f"/console/sign-in?{urlencode({'next': wanted})}")
    back = _came_from(request)
    if unsent := await _unsent(request):
        return form_page(request, back, 403, _ENDED, unsent=unsent)
    return see_other("/console/sign-in" + f"?{urlencode({'next': back})}" * (back != HOME))


async def error_page(request: Request, error: Exception) -> Response:
    problem = as_problem(error)
    status = problem.status_code
    if status == 405 and request.method == "GET":
        # A refused form leaves its own address in the bar. Its page is one step up.
        above = f"{request.url.path.rpartition('/')[0]}?{request.url.query}".removesuffix("?")
        return see_other(safe_next(above))
    if status == 404:
        detail = _NOT_FOUND
    elif isinstance(error, HTTPException) and not isinstance(error, HttpProblem):
        detail = _MALFORMED if status == 405 else f"{error.detail.rstrip('.')}."
    else:
        detail = plain(problem)
    values = {"code": status, "detail": detail, "unsent": await _unsent(request)}
    values["back"] = _came_from(request) if request.method == "POST" else HOME
    if visit := getattr(request.state, "visit", None):
        page: Response = visit.page("error.html", status, **values)
    else:
        page = render(request, "error.html", status, **values)
    page.headers.update(problem.headers or {})
    return page


def _came_from(request: Request) -> str:
    try:
        page = urlsplit(request.headers.get("referer", ""))
    except ValueError:
        return HOME
    return safe_next(f"{page.path}?{page.query}".removesuffix("?"))


async def _unsent(request: Request) -> list[str]:
    """The prose in a form of our own. Another site must not put its words on our page."""
    ours = (cookies.public_url(request).netloc, request.headers.get("host"))
    origin = request.headers.get("origin")
    is_plain_form = request.headers.get("content-type", "").startswith("application/x-www-form")
    if not is_plain_form or (origin and origin.partition("://")[2] not in ours):
        return []
    try:
        form = await request.form()
    except (HTTPException, RuntimeError):
        return []  # It is past a limit, which may be the very error that is being shown.
    return [
        clean_text(text)
        for name, text in form.multi_items()
        if isinstance(text, str) and text.strip() and name not in _SECRET
        if name in _WRITTEN or " " in text.strip()
    ]
