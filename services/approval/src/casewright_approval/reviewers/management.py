"""What an administrator does to accounts, through the API or the console."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Annotated

from pydantic import AfterValidator, Field, SecretStr

from casewright_approval.reviewers import accounts, history, identities, links, passwords, sessions
from casewright_approval.reviewers.accounts import Account
from casewright_contracts.case_files import EVERY_CLEARANCE
from casewright_contracts.values import Frozen, Id
from casewright_runtime.access import Caller, Role
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction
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


async def require(database: Database, caller: Caller, login: str) -> Account:
    if account := await accounts.find(database, caller.tenant_id, login):
        return account
    raise not_found("reviewer", login)


async def put(database: Database, caller: Caller, login: str, new: NewAccount) -> Account:
    fields = new.model_dump(exclude={"password", "forget_identity"})
    account = Account(tenant_id=caller.tenant_id, login=login, **fields)
    hashed = None
    if new.password:
        hashed = await passwords.hash_for(database, login, new.password.get_secret_value())
    async with database.transaction() as transaction:
        await _save(transaction, account, caller)
        if hashed:
            await passwords.store(transaction, account, hashed, caller.key_id)
        if new.forget_identity:
            await identities.forget(transaction, account, caller.key_id)
        if account.disabled:
            await sessions.end_all(transaction, account)
    return account


async def make_link(
    database: Database, caller: Caller, asked: LinkRequest, base: str
) -> SignInLink:
    until = now() + timedelta(minutes=asked.minutes)
    async with database.transaction() as transaction:
        account = await _account_for_link(transaction, caller, asked.login or OWNER)
        token = await links.make(transaction, account, until)
        await history.note(transaction, account, caller.key_id, "made a sign-in link")
    url = f"{base.rstrip('/')}{links.PATH}/{token}"
    return SignInLink(url=url, login=account.login, expires_at=until)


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
