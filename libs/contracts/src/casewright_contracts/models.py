"""How a planner asks a language model, and how the call is paid for.

A planner never calls a model. It looks up the answer to a `Prompt`; if there is none yet, the
worker has the call's greatest cost reserved, makes it, and plans again with the answer observed.
"""

from decimal import Decimal

from pydantic import Field

from casewright_contracts.observations import Image, ToolCall
from casewright_contracts.values import Frozen, Json
from casewright_contracts.values import ModelName as ModelName

ASK_MODEL = "ask_model"
"""The `tool` of an observation that holds a `ModelAnswer`, or the error that no model answered."""


class Function(Frozen):
    """One way in which the model may answer."""

    name: str
    description: str
    parameters: Json = Field(description="A JSON Schema of type object.")
    needs_images: bool = Field(default=False, description="Offered only to a model that sees.")


class Prompt(Frozen):
    """One whole question. There is no transcript: it is built from the run's state each time."""

    slot: str = Field(description="Names the question within its run. The answer is kept under it.")
    instructions: str
    content: str
    functions: tuple[Function, ...]
    images: tuple[Image, ...] = ()

    @property
    def call(self) -> ToolCall:
        return ToolCall(tool=ASK_MODEL, arguments={"slot": self.slot})


class ModelAnswer(Frozen):
    """The functions that the model called. Its prose and its reasoning are not kept."""

    model: str
    calls: tuple[ToolCall, ...] = ()
    flaw: str | None = Field(
        default=None,
        description="Why the reply is of no use, such as being cut off. No calls then.",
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


class ModelFailure(Frozen):
    """A call in this run that gave no answer."""

    model: str
    code: str
    message: str
    retryable: bool
