"""The administrator's routes for accounts and sign-in links."""

from typing import Annotated

from fastapi import APIRouter, Query, Request

from casewright_approval.reviewers import accounts, history, management
from casewright_approval.reviewers.accounts import Account
from casewright_approval.reviewers.management import LinkRequest, Login, NewAccount, SignInLink
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Administrator
from casewright_runtime.http.pages import LIMIT_DEFAULT, Cursor, Limit, Page, page_of


def reviewer_routes(database: Database, public_url: str | None) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["reviewers"])

    @router.get("/reviewers")
    async def list_reviewers(
        caller: Administrator, cursor: Cursor = None, limit: Limit = LIMIT_DEFAULT
    ) -> Page[Account]:
        """The tenant's accounts, by login."""
        found = await accounts.by_login(database, caller.tenant_id, cursor or "", limit + 1)
        return page_of(found, limit, lambda account: account.login)

    @router.get("/reviewers/{login}")
    async def get_reviewer(caller: Administrator, login: Login) -> Account:
        """One account."""
        return await management.require(database, caller, login)

    @router.put("/reviewers/{login}")
    async def put_reviewer(caller: Administrator, login: Login, body: NewAccount) -> Account:
        """Create or replace an account. A new password, or disabling it, ends its sessions."""
        return await management.put(database, caller, login, body)

    @router.get("/reviewers/{login}/changes")
    async def list_changes(
        caller: Administrator,
        login: Login,
        cursor: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
        limit: Limit = LIMIT_DEFAULT,
    ) -> Page[history.AccountChange]:
        """Who changed the account and when, newest first."""
        account = await get_reviewer(caller, login)
        found = await history.newest_first(database, account, cursor, limit + 1)
        return page_of(found, limit, lambda change: str(change.number))

    @router.post("/sign-in-links")
    async def make_sign_in_link(
        caller: Administrator, request: Request, body: LinkRequest | None = None
    ) -> SignInLink:
        """A link that signs its holder in to the console, once."""
        base = public_url or str(request.base_url)
        return await management.make_link(database, caller, body or LinkRequest(), base)

    return router
