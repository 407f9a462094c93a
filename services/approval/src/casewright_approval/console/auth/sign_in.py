"""Signing in by password or link, and signing out.

A limit on wrong passwords holds on all replicas. A stranger can use it up, but links and OpenID
Connect still work then. Fetching a link does not use it up, so a mail scanner cannot spoil it. If a
session ends while someone writes, their text stays in the tab's session storage until they have
signed in again.
"""

import hmac
import re
import secrets
from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Depends, Query, Request, Response

from casewright_approval.console import cookies
from casewright_approval.console.rendering import render, see_other
from casewright_approval.console.visits import console_of
from casewright_approval.rate_limits import StoredRateLimit
from casewright_approval.reviewers import links, passwords, sessions
from casewright_approval.reviewers.accounts import Account
from casewright_contracts.values import clean_text
from casewright_runtime.clock import now
from casewright_runtime.database import Database
from casewright_runtime.http.limits import address_of
from casewright_runtime.http.problems import HttpProblem

HOME = "/console/"
TIME_TO_CHOOSE = timedelta(minutes=5)

_TOO_MANY = "Too many wrong passwords. Try again in 15 minutes, or ask for a sign-in link."
PER_LOGIN = StoredRateLimit("passwords of a login", 10, timedelta(minutes=15), _TOO_MANY)
"""10 wrong passwords for one login in 15 minutes."""
PER_ADDRESS = StoredRateLimit("passwords from an address", 100, timedelta(minutes=15), _TOO_MANY)
"""100 wrong passwords from one network address in 15 minutes."""

router = APIRouter()


def safe_next(wanted: str) -> str:
    """Only a page of the console, so that a link to us cannot lead elsewhere."""
    ours = re.fullmatch(r"/console/(?!sign-)[\w/-]*(\?[\w%&=+.,:*~-]*)?", wanted, re.ASCII)
    return wanted if ours and len(wanted) <= 1000 else HOME


def _next(wanted: Annotated[str, Query(alias="next")] = HOME) -> str:
    return safe_next(wanted)


async def _fields(request: Request) -> dict[str, str]:
    form = await request.form(max_files=0)
    return {name: value for name, value in form.items() if isinstance(value, str)}


Next = Annotated[str, Depends(_next)]
Fields = Annotated[dict[str, str], Depends(_fields)]


@router.get("/sign-in")
async def sign_in_page(request: Request, then: Next) -> Response:
    return form_page(request, then)


@router.post("/sign-in")
async def by_password(request: Request, then: Next, form: Fields) -> Response:
    login = clean_text(form.get("login", "")).strip()[:200]
    expected = cookies.SIGN_IN_FORM.read(request)
    if not (expected and same(form.get("csrf", ""), expected)):
        fault = "This form had expired, or your browser keeps no cookies. Try once more."
        return form_page(request, then, 403, fault, login)
    try:
        opened = await try_password(request, login, form.get("password", ""))
    except HttpProblem as refusal:
        page = form_page(request, then, refusal.status_code, refusal.detail, login)
        page.headers.update(refusal.headers or {})
        return page
    if not opened:
        return form_page(request, then, 403, "The login or the password is wrong.", login)
    return await admit(request, opened, then)


@router.api_route("/sign-in/link/{token}", methods=["GET", "HEAD"])
async def link_page(request: Request, token: str, then: Next) -> Response:
    """Mail scanners and previews fetch links, so this uses nothing up."""
    return render(request, "sign_in_link.html", token=token, then=then)


@router.post("/sign-in/link")
async def by_link(request: Request, then: Next, form: Fields) -> Response:
    if account := await links.use(_database(request), clean_text(form.get("token", ""))):
        return await admit(request, [account], then, by_link=True)
    fault = "This link has been used, or has expired. Sign in here, or ask for a new link."
    holder = await sessions.holder(_database(request), cookies.SESSION.read(request))
    return form_page(request, then, 410, fault, holder=holder)


@router.post("/sign-out")
async def sign_out(request: Request, form: Fields) -> Response:
    """Not a `Visiting`: an account that has lost the role `read` can still leave."""
    token = cookies.SESSION.read(request)
    response = see_other("/console/sign-in")
    if token:
        if not same(form.get("csrf", ""), sessions.csrf_of(token)):
            detail = "This form is not from your current session. Reload the page."
            raise HttpProblem(403, "csrf_failed", detail)
        await sessions.end(_database(request), token)
        cookies.SESSION.write(request, response, "")
    return response


def form_page(
    request: Request,
    then: str,
    status: int = 200,
    fault: str = "",
    login: str = "",
    holder: Account | None = None,
    unsent: Sequence[str] = (),
) -> Response:
    token = cookies.SIGN_IN_FORM.read(request) or secrets.token_urlsafe(24)
    page = render(
        request,
        "sign_in.html",
        status,
        form_token=token,
        then=then,
        fault=fault,
        login=login,
        holder=holder,
        unsent=unsent,
        has_provider=bool(console_of(request).settings.oidc_issuer),
    )
    cookies.SIGN_IN_FORM.write(request, page, token)
    return page


async def try_password(request: Request, login: str, password: str) -> list[Account]:
    """A try is counted before it is made, so that many at once get no further than one by one."""
    database, address = _database(request), address_of(request.scope)
    await PER_ADDRESS.take(database, address)
    await PER_LOGIN.take(database, login.casefold())
    opened = await passwords.opened_by(database, login, password)
    if opened:
        await PER_ADDRESS.give_back(database, address)
        # Not given back for the login if the password was right only in some of its tenants:
        # whoever runs one tenant could otherwise guess in the others without limit.
        if len(opened) == await passwords.count(database, login):
            await PER_LOGIN.give_back(database, login.casefold())
    return opened


async def admit(
    request: Request, accounts: Sequence[Account], then: str, *, by_link: bool = False
) -> Response:
    """Begin a session, or let a person with several accounts choose."""
    database = _database(request)
    if len(accounts) > 1:
        until = now() + TIME_TO_CHOOSE
        choices = [(account, await links.make(database, account, until)) for account in accounts]
        return render(request, "sign_in_choice.html", choices=choices, then=then)
    await sessions.end(database, cookies.SESSION.read(request))
    response = see_other(then)
    token = await sessions.begin(database, accounts[0], by_link=by_link)
    cookies.SESSION.write(request, response, token)
    return response


def same(sent: str, expected: str) -> bool:
    return hmac.compare_digest(sent.encode(errors="replace"), expected.encode(errors="replace"))


def _database(request: Request) -> Database:
    return console_of(request).database
