"""Adding, changing and disabling accounts, and links with which to set a password."""

import json
from typing import Annotated, Any, Literal
from urllib.parse import urlencode

from fastapi import APIRouter, Form, Response
from pydantic import ValidationError

from casewright_approval.console import cookies
from casewright_approval.console.admin.forms import Administering, FormError, Sent, SubmittedForm
from casewright_approval.console.rendering import see_other
from casewright_approval.console.views import people
from casewright_approval.console.visits import Visit
from casewright_approval.reviewers import accounts, history, management, passwords
from casewright_approval.reviewers.accounts import Account
from casewright_approval.reviewers.management import LinkRequest, Login, NewAccount, SignInLink
from casewright_approval.rules import rule_store, updates
from casewright_contracts.narration import in_words
from casewright_contracts.values import Frozen
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.roles import Role

PAGE_SIZE = 100
CHANGES_SHOWN = 20
LINK_MINUTES = 24 * 60

Done = Literal["saved", "disabled", "enabled"]

router = APIRouter(prefix="/admin")


class _Named(Frozen):
    login: Login


@router.get("/reviewers")
async def reviewers(visit: Administering, after: Login | None = None) -> Response:
    return await _list_page(visit, after or "")


@router.post("/reviewers")
async def add(visit: Administering, typed: Sent) -> Response:
    database = visit.console.database
    try:
        login = _Named(login=typed.text("login")).login
        if await accounts.find(database, visit.account.tenant_id, login):
            detail = f"There is already an account '{login}'. Open it to change it."
            raise HttpProblem(409, "reviewer_exists", detail)
        account = await management.put(database, visit.caller, login, _entered(typed))
    except (HttpProblem, ValidationError) as error:
        return await _list_page(visit, "", FormError.of("account", error, typed))
    return await _account_page(visit, account, "added", link=await _link(visit, login))


@router.get("/reviewer")
async def reviewer(visit: Administering, login: Login, done: Done | None = None) -> Response:
    return await _account_page(visit, await _require(visit, login), done)


@router.post("/reviewer")
async def change(visit: Administering, login: Login, typed: Sent) -> Response:
    account = await _require(visit, login)
    try:
        await _put(visit, login, _entered(typed, disabled=account.disabled))
    except (HttpProblem, ValidationError) as error:
        return await _account_page(visit, account, refusal=FormError.of("account", error, typed))
    return _back(login, "saved")


@router.post("/reviewer/status")
async def set_status(
    visit: Administering, login: Login, to: Annotated[Literal["disabled", "enabled"], Form()]
) -> Response:
    kept = (await _require(visit, login)).model_dump(exclude={"tenant_id", "login", "disabled"})
    await _put(visit, login, NewAccount(**kept, disabled=to == "disabled"))
    return _back(login, to)


@router.post("/reviewer/link")
async def make_link(visit: Administering, login: Login) -> Response:
    """The link is shown in the answer, since only its hash is stored."""
    account = await _require(visit, login)
    return await _account_page(visit, account, link=await _link(visit, login))


def _entered(typed: SubmittedForm, *, disabled: bool = False) -> NewAccount:
    return NewAccount.model_validate(
        {
            "name": typed.text("name"),
            "roles": typed.names("roles"),
            "clearance": typed.names("clearance"),
            "money_limit": typed.text("money_limit") or None,
            "forget_identity": bool(typed.text("forget_identity")),
            "disabled": disabled,
        }
    )


async def _require(visit: Visit, login: str) -> Account:
    return await management.require(visit.console.database, visit.caller, login)


async def _put(visit: Visit, login: str, new: NewAccount) -> None:
    locked_out = new.disabled or not {Role.READ, Role.ADMIN} <= set(new.roles)
    if login == visit.account.login and locked_out:
        detail = "That would lock you out of these pages. Another administrator can do it for you."
        raise HttpProblem(409, "own_account", detail)
    await management.put(visit.console.database, visit.caller, login, new)


async def _link(visit: Visit, login: str) -> SignInLink:
    asked = LinkRequest(login=login, minutes=LINK_MINUTES)
    public = cookies.public_url(visit.request)
    base = f"{public.scheme}://{public.netloc}"
    link = await management.make_link(visit.console.database, visit.caller, asked, base)
    return link.model_copy(update={"url": f"{link.url}?next=/console/account"})


def _back(login: str, done: Done) -> Response:
    return see_other(f"/console/admin/reviewer?{urlencode({'login': login, 'done': done})}")


async def _list_page(visit: Visit, after: str, refusal: FormError | None = None) -> Response:
    database, tenant_id = visit.console.database, visit.account.tenant_id
    found = await accounts.by_login(database, tenant_id, after, PAGE_SIZE + 1)
    more = len(found) > PAGE_SIZE
    return await _page(visit, "reviewers", refusal, accounts=found[:PAGE_SIZE], more=more)


async def _account_page(
    visit: Visit,
    account: Account,
    done: str | None = None,
    link: SignInLink | None = None,
    refusal: FormError | None = None,
) -> Response:
    database = visit.console.database
    changes = await history.newest_first(database, account, None, CHANGES_SHOWN)
    return await _page(
        visit,
        "reviewer",
        refusal,
        account=account,
        done=done,
        link=link,
        has_password=await passwords.is_set(database, account),
        has_provider=bool(visit.console.settings.oidc_issuer),
        changes=[(each, _in_words(each.change)) for each in changes],
        names=await people.names_of(visit, (each.changed_by for each in changes)),
    )


async def _page(visit: Visit, name: str, refusal: FormError | None, **values: Any) -> Response:
    database, tenant_id = visit.console.database, visit.account.tenant_id
    rules = (await rule_store.find(database, tenant_id)).rules.rules
    named = {role for rule in rules for role in rule.roles + rule.escalate_to}
    roles = sorted(named | await updates.roles_held(database, tenant_id))
    status = refusal.status if refusal else 200
    return visit.page(f"admin/{name}.html", status, refusal=refusal, known_roles=roles, **values)


def _in_words(change: str) -> str:
    """`changed: {"roles":["read"]}` as "Changed. Roles: read"."""
    verb, _, fields = change.partition(": ")
    if verb not in ("created", "changed"):
        return change[:1].upper() + change[1:]
    said = (f"{in_words(name)}: {_value(value)}" for name, value in json.loads(fields).items())
    return f"{in_words(verb)}. {'. '.join(said)}"


def _value(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return (", ".join(value) if isinstance(value, list) else str(value or "")) or "none"
