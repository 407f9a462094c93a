"""The upload page. Its words are all its own: no other service's error reaches a stranger."""

import asyncio
import logging
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, FastAPI, Request, Response
from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from casewright_approval.console.rendering import render, see_other
from casewright_approval.console.visits import Console, console_of
from casewright_approval.uploads import links, phrases
from casewright_approval.uploads.links import MEGABYTE, UploadLink
from casewright_approval.uploads.progress import progress_of
from casewright_contracts.feedback import Feedback
from casewright_contracts.languages import Language, Words, your
from casewright_runtime import upload_links
from casewright_runtime.clock import now
from casewright_runtime.failures import Outage
from casewright_runtime.http.limits import address_of
from casewright_runtime.http.problems import HttpProblem, as_problem

_PRIVATE = {"Referrer-Policy": "no-referrer", "X-Robots-Tag": "noindex, nofollow"}
_LIMITS = phrases.LIMITS.fill(
    files=links.FILES_AT_ONCE_MAX,
    each=links.FILE_BYTES_MAX // MEGABYTE,
    all=links.BYTES_AT_ONCE_MAX // MEGABYTE,
)
_NO_FILE = Words.join([phrases.NOT_SENT, phrases.NO_FILE])

log = logging.getLogger("casewright.uploads")


async def _link(request: Request, token: str) -> UploadLink:
    console = console_of(request)
    await links.REQUESTS_FROM_AN_ADDRESS.take(console.database, address_of(request.scope))
    link = await links.live_link(console.database, token, console.settings.key_approvals)
    if link is None:
        raise HTTPException(404)
    request.state.language = link.language
    await links.REQUESTS.take(console.database, link.run_id)
    return link


LiveLink = Annotated[UploadLink, Depends(_link)]


def upload_app(console: Console) -> FastAPI:
    app = FastAPI(openapi_url=None, redirect_slashes=False)
    app.state.console = console
    # Also here, so that a proxy can publish /upload and nothing else.
    app.mount("/static", StaticFiles(directory=Path(__file__).parents[1] / "console" / "static"))
    for kind in (HTTPException, Outage):
        app.add_exception_handler(kind, _error_page)

    @app.api_route("/{token}", methods=["GET", "HEAD"])
    async def show(request: Request, link: LiveLink) -> Response:
        standing, feedback, sent = await asyncio.gather(
            link.standing(console.clients), _feedback(console, link), link.sent(console.database)
        )
        language = request.state.language = feedback.language if feedback else link.language
        noun = feedback.case_noun if feedback else phrases.A_CASE[language]
        return _page(
            request,
            "upload.html",
            desk=(feedback and feedback.desk) or link.tenant_id,
            case_noun=noun,
            your=your(noun, language),
            case_id=link.case_id,
            progress=progress_of(standing, feedback, sent, now()),
            limits=_LIMITS,
            most=(links.FILES_AT_ONCE_MAX, links.FILE_BYTES_MAX, links.BYTES_AT_ONCE_MAX),
        )

    @app.post("/{token}")
    async def take(request: Request, token: str, link: LiveLink) -> Response:
        """The answer is the same whether or not the case had a file already."""
        await links.SENDINGS.take(console.database, link.run_id)
        async with request.form(max_files=links.FILES_AT_ONCE_MAX, max_fields=4) as form:
            files = [each for each in form.getlist("file") if isinstance(each, UploadFile)]
            if not files or not all(file.size for file in files):
                raise HttpProblem(422, "no_file", _NO_FILE.en)
            if any((file.size or 0) > links.FILE_BYTES_MAX for file in files):
                raise HTTPException(413)
            await _store(console, link, files)
        response = see_other(f"{upload_links.PATH}/{token}")
        response.headers.update(_PRIVATE)
        return response

    return app


async def _feedback(console: Console, link: UploadLink) -> Feedback | None:
    try:
        return await link.feedback(console.clients)
    except HttpProblem as problem:
        log.warning("an upload page has no feedback: %d %s", problem.status_code, problem.code)
        return None


async def _store(console: Console, link: UploadLink, files: list[UploadFile]) -> None:
    await links.FILES.take(console.database, link.run_id, len(files))
    for stored, file in enumerate(files):
        try:
            name = (file.filename or "document")[-200:]
            await link.add(console.database, console.clients, name, await file.read())
        except HttpProblem:
            await links.FILES.give_back(console.database, link.run_id, len(files) - stored)
            raise


async def _error_page(request: Request, error: Exception) -> Response:
    problem = as_problem(error)
    status = problem.status_code
    if status in (404, 405):
        return _page(request, "upload_refused.html", 404, fault=None)
    if status in (400, 413):
        fault = Words.join([phrases.NOT_SENT, _LIMITS])
    elif status == 429:
        fault = phrases.FULL if problem.detail == links.FILES.refusal else phrases.TOO_OFTEN
    elif problem.code == "no_file":
        fault = _NO_FILE
    else:
        log.warning("an upload page failed: %d %s", status, problem.code)
        status, fault = 503, phrases.AWAY
    page = _page(request, "upload_refused.html", status, fault=fault)
    page.headers.update(problem.headers or {})
    return page


def _page(request: Request, template: str, status: int = 200, **values: Any) -> Response:
    asked = phrases.of_browser(request.headers.get("accept-language", ""))
    language: Language = getattr(request.state, "language", asked)
    page = render(request, template, status, language=language, words=phrases, **values)
    page.headers.update(_PRIVATE)
    return page
