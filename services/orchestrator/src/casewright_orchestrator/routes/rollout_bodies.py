"""What the rollout routes take and answer."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, Field

from casewright_contracts.contract import Mode
from casewright_contracts.rollouts import (
    Gates,
    Rollout,
    Stage,
)
from casewright_contracts.values import Id, ModelName, clean

Name = Annotated[Id, BeforeValidator(lambda v: clean(v).strip() if isinstance(v, str) else v)]
Reason = Annotated[str, Field(max_length=2000), BeforeValidator(clean)]


class Signed(BaseModel, extra="forbid"):
    by: Name = Field(description="The person who answers for it. The API key vouches for them.")
    reason: Reason | None = Field(default=None, description="Kept for good: quote no case.")


class NewRollout(Signed):
    model: ModelName | None = None
    incumbent: Mode = "workflow"
    gates: Gates = Gates()


class NewGates(Signed):
    gates: Gates


class Allowing(BaseModel, extra="forbid"):
    types: list[Name] = Field(min_length=1, max_length=20)
    daily_cap: int = Field(ge=1, le=100_000)
    sample: float = Field(default=0.1, ge=0.01, le=1)


class Demotion(Signed):
    to: Stage


class Promotion(Signed):
    to: Stage
    standing: Allowing | None = Field(default=None, description="For `narrow_autonomous`.")


class Review(Signed):
    approval_id: Id
    verdict: Literal["passed", "failed"]


class Ended(BaseModel):
    ended: Rollout
