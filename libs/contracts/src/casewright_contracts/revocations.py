"""What an operator has withdrawn. It takes hold at the next action of every live run."""

from typing import Literal, Self

from pydantic import Field, model_validator

from casewright_contracts.values import Frozen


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
        if self.kind == "model" and not self.name.startswith(("anthropic:", "openai:")):
            raise ValueError("name the model as anthropic:NAME or openai:NAME")
        return self

    def binds(self, tenant_id: str) -> bool:
        return self.tenant_id in (None, tenant_id) and (
            self.kind != "tenant" or self.name == tenant_id
        )
