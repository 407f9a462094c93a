"""What an operator has withdrawn. It takes hold at the next action of every live run."""

from typing import Literal

from pydantic import Field

from casewright_contracts.values import Frozen


class Revocation(Frozen):
    kind: Literal["stop", "tenant", "tool", "model"]
    name: str = Field(
        default="", description="The tenant, tool, effect or model. Empty for a stop."
    )
    tenant_id: str | None = Field(default=None, description="Null: it holds for all tenants.")
