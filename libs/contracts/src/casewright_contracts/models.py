"""How a planner asks a language model, and how the call is paid for.

A planner never calls a model. It looks up the answer to a `Prompt`; if there is none yet, the
worker has the call's greatest cost reserved, makes it, and plans again with the answer observed.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from pydantic import Field, InstanceOf

from casewright_contracts.observations import Image, ToolCall
from casewright_contracts.values import Frozen, Json
from casewright_contracts.values import ModelName as ModelName

ASK_MODEL = "ask_model"
"""The `tool` of an observation that holds a `ModelAnswer`, or the error that no model answered."""

RATE_LIMITED = "rate_limited"
"""The fault of a call that has to wait for its provider. That costs the run no budget."""


class Function(Frozen):
    """One way in which the model may answer."""

    name: str
    """What the model calls."""
    description: str
    """What the model is told about it."""
    parameters: Json = Field(description="A JSON Schema of type object.")
    needs_images: bool = Field(default=False, description="Offered only to a model that sees.")


class Prompt(Frozen):
    """One whole question. There is no transcript: it is built from the run's state each time."""

    slot: str = Field(description="Names the question within its run. The answer is kept under it.")
    instructions: str
    """The trusted part."""
    content: str
    """The case, and what the run has read."""
    functions: tuple[Function, ...]
    """The ways in which the model may answer."""
    images: tuple[Image, ...] = ()

    @property
    def call(self) -> ToolCall:
        return ToolCall(tool=ASK_MODEL, arguments={"slot": self.slot})


@dataclass(frozen=True)
class Conversation:
    """A governed agent's own request, in the types of Pydantic AI. It never leaves the worker."""

    messages: Any = field(compare=False)
    settings: Any = field(compare=False)
    parameters: Any = field(compare=False)
    models: Mapping[str, Any] = field(compare=False)
    """The agent's own by name, in the order to try them. None stands for the worker's."""


class AgentPrompt(Prompt):
    """The conversation is sent as it is. The other fields put it in words, to price and trace."""

    conversation: InstanceOf[Conversation] = Field(exclude=True)


class ModelAnswer(Frozen):
    """The functions that the model called. Its prose and its reasoning are not kept."""

    model: str
    calls: tuple[ToolCall, ...] = ()
    """Each has a `tool`, which is the function's name, and `arguments`."""
    flaw: str | None = Field(
        default=None,
        description="Why the reply is of no use, such as being cut off. No calls then.",
    )
    response: Json | None = Field(
        default=None,
        exclude_if=lambda response: response is None,
        description="To a governed agent, in place of `calls`: all of it, since it is replayed.",
    )


class Grant(Frozen):
    """Leave to call this model once, for no more than this cost. Both are already counted."""

    model: str
    cost_usd: Decimal = Field(ge=0)


class Spent(Frozen):
    """What became of a grant."""

    model: str
    calls: int = Field(ge=0, description="0 if the model was not called after all.")
    cost_usd: Decimal = Field(default=Decimal(0), ge=0)
    input_tokens: int = Field(default=0, ge=0)
    output_tokens: int = Field(default=0, ge=0)
    estimated: bool = Field(default=False, description="The provider reported no usage.")
    waited_seconds: float = Field(
        default=0,
        ge=0,
        exclude_if=lambda seconds: not seconds,
        description="For the provider's rate limit. The run's clock gets them back.",
    )


class ModelFailure(Frozen):
    """A call in this run that gave no answer."""

    model: str
    code: str
    message: str
    retryable: bool
