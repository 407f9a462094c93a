"""The console as an application of its own, whose errors are pages."""

from pathlib import Path
from urllib.parse import urlencode

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from casewright_approval.console import own_account, page_images, queue, review, sign_in
from casewright_approval.console.at_provider import provider_routes
from casewright_approval.console.desk import routes as desk
from casewright_approval.console.rendering import render, see_other
from casewright_approval.console.visits import Console, NotSignedIn
from casewright_runtime.failures import Outage
from casewright_runtime.http.problems import as_problem

_NOT_FOUND = "There is nothing at this address for your account. Check the link."


def console_app(console: Console) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.console = console
    app.include_router(sign_in.router)
    app.include_router(own_account.router)
    for pages in (queue, review, page_images):
        app.include_router(pages.router)
    app.include_router(desk.router)
    app.include_router(provider_routes(console.settings))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_exception_handler(NotSignedIn, _to_sign_in)
    for kind in (HTTPException, RequestValidationError, Outage):
        app.add_exception_handler(kind, _error_page)
    return app


async def _to_sign_in(request: Request, _: Exception) -> Response:
    wanted = f"{request.url.path}?{request.url.query}".removesuffix("?")
    back = f"?{urlencode({'next': wanted})}" if request.method == "GET" else ""
    return see_other(f"/console/sign-in{back}")


async def _error_page(request: Request, error: Exception) -> Response:
    problem = as_problem(error)
    status = problem.status_code
    detail = _NOT_FOUND if status == 404 else problem.detail
    if visit := getattr(request.state, "visit", None):
        page: Response = visit.page("error.html", status, code=status, detail=detail)
    else:
        page = render(request, "error.html", status, code=status, detail=detail)
    page.headers.update(problem.headers or {})
    return page
