"""The administrator's routes for accounts and sign-in links."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import AfterValidator, Field, SecretStr

from casewright_approval.reviewers import accounts, history, identities, links, passwords, sessions
from casewright_approval.reviewers.accounts import Account
from casewright_contracts.case_files import EVERY_CLEARANCE
from casewright_contracts.values import Frozen, Id
from casewright_runtime.access import Caller, Role
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.callers import Administrator
from casewright_runtime.http.pages import LIMIT_DEFAULT, Cursor, Limit, Page, page_of
from casewright_runtime.http.problems import HttpProblem, not_found

OWNER = "owner"


def _login(text: str) -> str:
    if not text.isprintable() or {" ", "/"} & set(text) or not text.strip("."):
        raise ValueError("use a word or an e-mail address, with no space or slash")
    return text.casefold()


Login = Annotated[Id, AfterValidator(_login)]


class NewAccount(Frozen, extra="forbid"):
    name: Id
    roles: tuple[Id, ...] = Field(max_length=50, description="`read` opens the console.")
    clearance: tuple[Id, ...] = Field(default=(), max_length=50)
    money_limit: Decimal | None = Field(default=None, ge=0, max_digits=20)
    disabled: bool = False
    password: SecretStr | None = Field(
        default=None,
        min_length=passwords.LENGTH_MIN,
        max_length=passwords.LENGTH_MAX,
        description="Left out, it stays as it is.",
    )
    forget_identity: bool = Field(
        default=False, description="Unpin the account from its identity at the OpenID provider."
    )


class LinkRequest(Frozen, extra="forbid"):
    login: Login | None = Field(default=None, description="By default `owner`, made on demand.")
    minutes: int = Field(default=60, ge=1, le=7 * 24 * 60, description="How long it is valid.")


class SignInLink(Frozen):
    url: str
    login: str
    expires_at: datetime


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
        if account := await accounts.find(database, caller.tenant_id, login):
            return account
        raise not_found("reviewer", login)

    @router.put("/reviewers/{login}")
    async def put_reviewer(caller: Administrator, login: Login, body: NewAccount) -> Account:
        """Create or replace an account. A new password, or disabling it, ends its sessions."""
        fields = body.model_dump(exclude={"password", "forget_identity"})
        account = Account(tenant_id=caller.tenant_id, login=login, **fields)
        hashed = None
        if body.password:
            hashed = await passwords.hash_for(database, login, body.password.get_secret_value())
        async with database.transaction() as transaction:
            await _save(transaction, account, caller)
            if hashed:
                await passwords.store(transaction, account, hashed, caller.key_id)
            if body.forget_identity:
                await identities.forget(transaction, account, caller.key_id)
            if account.disabled:
                await sessions.end_all(transaction, account)
        return account

    @router.get("/reviewers/{login}/changes")
    async def list_changes(
        caller: Administrator,
        login: Login,
        cursor: Annotated[int | None, Query(ge=1, lt=2**63)] = None,
        limit: Limit = LIMIT_DEFAULT,
    ) -> Page[history.Change]:
        """Who changed the account and when, newest first."""
        account = await get_reviewer(caller, login)
        found = await history.newest_first(database, account, cursor, limit + 1)
        return page_of(found, limit, lambda change: str(change.number))

    @router.post("/sign-in-links")
    async def make_sign_in_link(
        caller: Administrator, request: Request, body: LinkRequest | None = None
    ) -> SignInLink:
        """A link that signs its holder in to the console, once."""
        asked = body or LinkRequest()
        until = now() + timedelta(minutes=asked.minutes)
        async with database.transaction() as transaction:
            account = await _account_for_link(transaction, caller, asked.login or OWNER)
            token = await links.make(transaction, account, until)
            await history.note(transaction, account, caller.key_id, "made a sign-in link")
        base = (public_url or str(request.base_url)).rstrip("/")
        return SignInLink(url=f"{base}{links.PATH}/{token}", login=account.login, expires_at=until)

    return router


async def _save(transaction: Transaction, account: Account, by: Caller) -> None:
    before = await accounts.find(transaction, account.tenant_id, account.login)
    if change := history.difference(before, account):
        await accounts.save(transaction, account)
        await history.note(transaction, account, by.key_id, change)


async def _account_for_link(transaction: Transaction, caller: Caller, login: str) -> Account:
    account = await accounts.find(transaction, caller.tenant_id, login)
    if account is None and login == OWNER:
        account = Account(
            tenant_id=caller.tenant_id,
            login=OWNER,
            name="Owner",
            roles=tuple(role.value for role in Role),
            clearance=(EVERY_CLEARANCE,),
        )
        await _save(transaction, account, caller)
    if account is None:
        raise not_found("reviewer", login)
    if account.disabled:
        detail = f"The account '{login}' is disabled. Enable it, or name another login."
        raise HttpProblem(409, "reviewer_disabled", detail)
    return account
