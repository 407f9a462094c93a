"""One request of a signed-in reviewer: `async def page(visit: Visiting)`."""

import hmac
from dataclasses import dataclass
from typing import Annotated, Any

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse

from casewright_approval.approvals.decisions import Decisions
from casewright_approval.console import cookies
from casewright_approval.console.rendering import render
from casewright_approval.reviewers import sessions
from casewright_approval.reviewers.accounts import Account
from casewright_approval.service_clients import ServiceClients
from casewright_approval.settings import Settings
from casewright_runtime.access import Caller
from casewright_runtime.database import Database
from casewright_runtime.http.problems import HttpProblem

FORM_FILES_MAX = 2000


@dataclass(frozen=True)
class Console:
    """What the pages work with."""

    settings: Settings
    database: Database
    decisions: Decisions
    clients: ServiceClients


class NotSignedIn(Exception):
    """Answered by sending the browser to the sign-in page."""


@dataclass(frozen=True)
class Visit:
    console: Console
    request: Request
    account: Account
    csrf: str

    @property
    def caller(self) -> Caller:
        return self.account.caller

    def require(self, role: str) -> None:
        if role not in self.account.roles:
            detail = (
                f"Your account lacks the role '{role}'. Nothing was done. Ask an administrator."
            )
            raise HttpProblem(403, "role_required", detail)

    def page(self, template: str, /, status: int = 200, **values: Any) -> HTMLResponse:
        return render(self.request, template, status, me=self.account, csrf=self.csrf, **values)


def console_of(request: Request) -> Console:
    console: Console = request.app.state.console
    return console


async def _visit(request: Request) -> Visit:
    console, token = console_of(request), cookies.SESSION.read(request)
    account = await sessions.holder(console.database, token) if token else None
    if account is None:
        raise NotSignedIn
    visit = request.state.visit = Visit(console, request, account, sessions.csrf_of(token))
    visit.require("read")
    if request.method not in ("GET", "HEAD"):
        await _require_own_form(visit)
    return visit


async def _require_own_form(visit: Visit) -> None:
    """Every request that changes something comes through here, so no page can forget it."""
    sent = (await visit.request.form(max_files=FORM_FILES_MAX)).get("csrf")
    if not (isinstance(sent, str) and hmac.compare_digest(sent.encode(), visit.csrf.encode())):
        detail = "This form is not from your current session. Nothing was done. Reload the page."
        raise HttpProblem(403, "csrf_failed", detail)


Visiting = Annotated[Visit, Depends(_visit)]
