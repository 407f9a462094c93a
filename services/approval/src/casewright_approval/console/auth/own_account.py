"""A reviewer's own account, and their password."""

from fastapi import APIRouter, Response

from casewright_approval.console import cookies
from casewright_approval.console.auth.sign_in import Fields, try_password
from casewright_approval.console.rendering import see_other
from casewright_approval.console.visits import Visit, Visiting
from casewright_approval.reviewers import passwords, sessions

router = APIRouter()


@router.get("/account")
async def account_page(visit: Visiting, changed: bool = False) -> Response:
    return await _page(visit, changed=changed)


@router.post("/account/password")
async def set_password(visit: Visiting, form: Fields) -> Response:
    database, account, new = visit.console.database, visit.account, form.get("password", "")
    if not passwords.LENGTH_MIN <= len(new) <= passwords.LENGTH_MAX:
        fault = f"Use {passwords.LENGTH_MIN} to {passwords.LENGTH_MAX} characters."
        return await _page(visit, 422, fault)
    if new != form.get("again"):
        return await _page(visit, 422, "The two new passwords differ.")
    if await _needs_current(visit):
        opened = await try_password(visit.request, account.login, form.get("current", ""))
        if not any(each.tenant_id == account.tenant_id for each in opened):
            return await _page(visit, 403, "The current password is wrong.")
    hashed = await passwords.hash_for(database, account.login, new)
    async with database.transaction() as transaction:
        await passwords.store(transaction, account, hashed, visit.caller.key_id)
    response = see_other("/console/account?changed=true")
    cookies.SESSION.write(visit.request, response, await sessions.begin(database, account))
    return response


async def _needs_current(visit: Visit) -> bool:
    database, token = visit.console.database, cookies.SESSION.read(visit.request)
    if await sessions.may_reset_password(database, token):
        return False
    return await passwords.is_set(database, visit.account)


async def _page(
    visit: Visit, status: int = 200, fault: str = "", *, changed: bool = False
) -> Response:
    return visit.page(
        "account.html",
        status,
        fault=fault,
        changed=changed,
        has_password=await passwords.is_set(visit.console.database, visit.account),
        needs_current=await _needs_current(visit),
        least=passwords.LENGTH_MIN,
    )
