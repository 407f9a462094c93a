"""The approval rules as forms. Each form changes one rule of the version that it showed."""

from collections.abc import Callable
from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import ValidationError

from casewright_approval.console.admin.forms import Administering, FormError, Sent, SubmittedForm
from casewright_approval.console.rendering import see_other
from casewright_approval.console.review import queue_query
from casewright_approval.console.views import people
from casewright_approval.console.visits import Visit
from casewright_approval.rules import rule_store, updates
from casewright_approval.rules.model import APPROVERS_MAX, Rule, Rules
from casewright_contracts.values import Json
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.roles import Role

_LABELS = {
    "above": "Amounts above",
    "escalate_after": "Escalate after",
    "expire_after": "Expire after",
}
_FOR_A_FORM = {
    "Escalate_to needs escalate_after, such as 4h": "Say after how long it is escalated",
    "Expire_after must be longer than escalate_after": "It must expire later than it escalates",
    "A rule with 'above' needs a currency: add 'currency: USD' at the top": (
        "A rule with an amount needs a currency, such as USD"
    ),
    "“Currency” is not valid": "Give the currency in three letters, such as USD",
    "write a whole number and a unit, such as 90s, 30m, 4h or 2d": "give a whole number above 0",
}

Version = Annotated[int, Form()]
Position = Annotated[int, Form(ge=0)]

router = APIRouter(prefix="/admin/rules")


@router.get("")
async def rules(visit: Administering, saved: bool = False) -> Response:
    return await _page(visit, saved=saved)


@router.post("/general")
async def set_general(visit: Administering, typed: Sent, version: Version) -> Response:
    general = {
        "currency": typed.text("currency") or None,
        "never_the_requester": bool(typed.text("never_the_requester")),
    }
    return await _change(visit, "general", typed, version, lambda _: general)


@router.post("/rule")
async def set_rule(
    visit: Administering, typed: Sent, version: Version, position: Position
) -> Response:
    """The position after the last adds a rule."""

    def changes(old: Rules) -> Json:
        return {
            "rules": (*old.rules[:position], _entered(typed), *old.rules[position + 1 :]),
            "currency": old.currency or typed.text("currency") or None,
        }

    return await _change(visit, f"rule-{position}", typed, version, changes)


@router.post("/remove")
async def remove_rule(
    visit: Administering, typed: Sent, version: Version, position: Position
) -> Response:
    def changes(old: Rules) -> Json:
        return {"rules": old.rules[:position] + old.rules[position + 1 :]}

    return await _change(visit, "page", typed, version, changes)


def _entered(typed: SubmittedForm) -> Rule:
    waits = {
        name: typed.text(name) + typed.text(f"{name}_unit") if typed.text(name) else None
        for name in ("escalate_after", "expire_after")
    }
    return Rule.model_validate(
        {
            "name": typed.text("name"),
            "risk_at_least": typed.text("risk_at_least") or None,
            "above": typed.text("above") or None,
            "accounts_only": bool(typed.text("accounts_only")),
            "approvers": typed.text("approvers") or 1,
            **{name: typed.names(name) for name in ("types", "roles", "escalate_to")},
            **waits,
        }
    )


async def _change(
    visit: Visit, form: str, typed: SubmittedForm, version: int, changes: Callable[[Rules], Json]
) -> Response:
    database = visit.console.database
    current = await rule_store.find(database, visit.account.tenant_id)
    try:
        updates.require_version(current, version)
        new = Rules.model_validate(dict(current.rules) | changes(current.rules))
        await updates.replace(database, visit.caller, new, based_on=version)
    except HttpProblem as problem:
        # Positions may have moved, so what was typed must not be put into another rule's form.
        return await _page(visit, FormError.of("page", problem, typed))
    except ValidationError as error:
        fault = FormError.of(form, error, typed, _LABELS).fault
        for in_a_file, on_a_page in _FOR_A_FORM.items():
            fault = fault.replace(in_a_file, on_a_page)
        return await _page(visit, FormError(form, 422, fault, typed))
    return see_other("/console/admin/rules?saved=true")


async def _page(visit: Visit, refusal: FormError | None = None, *, saved: bool = False) -> Response:
    database, tenant_id = visit.console.database, visit.account.tenant_id
    current = await rule_store.find(database, tenant_id)
    return visit.page(
        "admin/rules.html",
        refusal.status if refusal else 200,
        current=current,
        blank=Rule.model_construct(name=""),
        refusal=refusal,
        saved=saved,
        warnings=await updates.doubts_about(database, tenant_id, current.rules),
        known_roles=sorted(await updates.roles_held(database, tenant_id) - set(Role)),
        known_types=await queue_query.types(database, tenant_id),
        approvers_max=APPROVERS_MAX,
        names=await people.names_of(visit, [current.set_by]),
    )
