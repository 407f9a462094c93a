"""Routes with which a tenant's administrator stops its runs, or revokes a tool or a model.

What holds for all tenants is set only with the database, by `casewright controls`.
"""

from typing import Literal, Self

from fastapi import APIRouter
from pydantic import BaseModel, Field, model_validator

from casewright_contracts.revocations import Controls, Revocation
from casewright_contracts.values import Id, clean_text
from casewright_orchestrator.admin import controls
from casewright_runtime.access import Caller
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Administrator, Reader
from casewright_runtime.signing import KeyRing


class Control(BaseModel, extra="forbid"):
    kind: Literal["stop", "tool", "model"]
    name: Id | None = Field(default=None, description="The tool, effect or model.")
    reason: str | None = Field(default=None, max_length=2000)

    @model_validator(mode="after")
    def _named(self) -> Self:
        Revocation(kind=self.kind, name=self.name or "")
        return self


class Changed(BaseModel):
    changed: bool = Field(description="False if it was so already.")


def routes(database: Database, ledger_key: KeyRing) -> APIRouter:
    router = APIRouter(prefix="/v1/controls", tags=["controls"])

    async def change(caller: Caller, control: Control, *, lift: bool) -> Changed:
        what = Revocation(kind=control.kind, name=control.name or "", tenant_id=caller.tenant_id)
        reason = control.reason and clean_text(control.reason)
        return Changed(
            changed=await controls.change(
                database, ledger_key, what, lift=lift, by=caller.key_id, reason=reason
            )
        )

    @router.get("")
    async def get_controls(caller: Reader) -> Controls:
        """What is revoked for this tenant, and who changed that."""
        tenant = caller.tenant_id
        return Controls(
            in_force=[each for each in await controls.in_force(database) if each.binds(tenant)],
            history=[
                c for c in await controls.history(database) if c.revocation.tenant_id == tenant
            ],
        )

    @router.post("/revoke")
    async def revoke(caller: Administrator, control: Control) -> Changed:
        """Stop the tenant's runs at their next action, or revoke a tool or a model for them.

        `kind` is `stop`, or else `tool` or `model` with a `name`.
        """
        return await change(caller, control, lift=False)

    @router.post("/lift")
    async def lift(caller: Administrator, control: Control) -> Changed:
        """Undo one of this tenant's own revocations."""
        return await change(caller, control, lift=True)

    return router
