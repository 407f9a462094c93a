"""The console as an application of its own, whose errors are pages."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.staticfiles import StaticFiles

from casewright_approval.console import error_pages, letter_views, page_images
from casewright_approval.console.admin import routes as admin
from casewright_approval.console.auth import own_account, sign_in
from casewright_approval.console.auth.openid import provider_routes
from casewright_approval.console.desk import routes as desk
from casewright_approval.console.review import approval_page, queue
from casewright_approval.console.visits import Console, NotSignedIn
from casewright_runtime.failures import Outage


def console_app(console: Console) -> FastAPI:
    app = FastAPI(openapi_url=None)
    app.state.console = console
    app.include_router(sign_in.router)
    app.include_router(own_account.router)
    for pages in (queue, approval_page, letter_views, page_images):
        app.include_router(pages.router)
    app.include_router(desk.router)
    app.include_router(admin.router)
    app.include_router(provider_routes(console.settings))
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    app.add_exception_handler(NotSignedIn, error_pages.to_sign_in)
    for kind in (HTTPException, RequestValidationError, Outage):
        app.add_exception_handler(kind, error_pages.error_page)
    return app
