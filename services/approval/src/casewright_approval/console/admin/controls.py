"""The emergency stop of one desk, and lifting what it has revoked."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Response

from casewright_approval.console.admin.forms import Administering, Sent
from casewright_approval.console.rendering import see_other
from casewright_approval.console.views import people
from casewright_contracts.revocations import Controls

CHANGES_SHOWN = 20

router = APIRouter(prefix="/admin/stop")


@router.get("")
async def controls(visit: Administering) -> Response:
    found = await visit.console.clients.orchestrator.get(visit.caller, "/v1/controls", Controls)
    changes = found.history[::-1][:CHANGES_SHOWN]
    names = await people.names_of(visit, (each.by for each in changes))
    return visit.page("admin/stop.html", in_force=found.in_force, changes=changes, names=names)


@router.post("")
async def change(
    visit: Administering, typed: Sent, action: Annotated[Literal["revoke", "lift"], Form()]
) -> Response:
    body = {name: typed.text(name) or None for name in ("kind", "name", "reason")}
    path = f"/v1/controls/{action}"
    await visit.console.clients.orchestrator.call(visit.caller, "POST", path, json=body)
    return see_other("/console/admin/stop")
