"""All that a planner can say. None of it happens until the gate allows it."""

from typing import Annotated, Literal

from pydantic import Field

from casewright_contracts.observations import ToolCall
from casewright_contracts.values import Frozen, Json


class Read(Frozen):
    """Make these reads, which do not depend on each other."""

    action: Literal["read"] = "read"
    calls: tuple[ToolCall, ...]


class Conclude(Frozen):
    """End the investigation with this result."""

    action: Literal["conclude"] = "conclude"
    result: Json


class Escalate(Frozen):
    """Hand the case to a person."""

    action: Literal["escalate"] = "escalate"
    reason: str


Proposal = Annotated[Read | Conclude | Escalate, Field(discriminator="action")]


class Refusal(Frozen):
    """The gate's answer to a proposal that it does not allow."""

    check: str
    reason: str
