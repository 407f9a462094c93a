"""What an operator has withdrawn. It takes hold at the next action of every live run.

- After a stop, or if its tenant is revoked, the run stops as `PERMISSION_DENIED`.
- The gate refuses a revoked tool, and a model is no longer offered it. A workflow that needs it
  stops as `PERMISSION_DENIED`.
- An effect's type, or a governed agent's write, is revoked as a tool. Such effects are held,
  including those that wait for a retry.
- A revoked model's answer is refused, even if it is under way. The fallback model, the workflow or
  a person takes over.
"""

import re
from datetime import datetime
from typing import Literal, Self

from pydantic import Field, model_validator

from casewright_contracts.values import MODEL_NAME, Frozen


class Revocation(Frozen):
    kind: Literal["stop", "tenant", "tool", "model"]
    name: str = Field(
        default="", description="The tenant, tool, effect or model. Empty for a stop."
    )
    tenant_id: str | None = Field(default=None, description="Null: it holds for all tenants.")

    @model_validator(mode="after")
    def _names_something(self) -> Self:
        """A revocation that could never match would give a false sense of safety."""
        if (self.kind == "stop") != (self.name == ""):
            raise ValueError("a stop has no name, and a tool, model or tenant needs one")
        if self.kind == "model" and not re.match(MODEL_NAME, self.name):
            raise ValueError("name the model as PROVIDER:NAME, such as anthropic:NAME")
        return self

    def binds(self, tenant_id: str) -> bool:
        return self.tenant_id in (None, tenant_id) and (
            self.kind != "tenant" or self.name == tenant_id
        )


class ControlChange(Frozen):
    at: datetime
    action: str
    revocation: Revocation
    by: str
    reason: str | None


class Controls(Frozen):
    in_force: list[Revocation]
    history: list[ControlChange] = Field(description="This tenant's changes, oldest first.")
