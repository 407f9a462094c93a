"""What the three parts of a governed agent's pack share."""

from typing import Any, Self

from pydantic import BaseModel, Field, RootModel
from pydantic_ai import ModelRetry, ToolFailed, ToolReturn
from pydantic_ai.messages import (
    ModelMessagesTypeAdapter,
    ModelRequest,
    ToolReturnPart,
    UserPromptPart,
)
from pydantic_core import to_json

from casewright_contracts.runs import Result
from casewright_contracts.values import Frozen, Json

PROMPT_LENGTH_MAX = 100_000


class Case(BaseModel, extra="allow", frozen=True):
    """What the agent is asked. Any other field is kept, for its dependencies to use."""

    case_id: str
    prompt: str = Field(min_length=1, max_length=PROMPT_LENGTH_MAX)


class Arguments(RootModel[Json]):
    """As the model gave them. The tool's own schema checks them, in the worker and the gateway."""


class Returned(Frozen):
    """A tool's answer, in a form that can be stored."""

    value: Any = None
    content: Any = Field(default=None, exclude_if=lambda content: content is None)
    retry: str | None = Field(default=None, exclude_if=lambda message: message is None)
    failure: str | None = Field(default=None, exclude_if=lambda message: message is None)

    in_doubt: bool = Field(default=False, exclude_if=lambda in_doubt: not in_doubt)
    """The call may have taken effect, in spite of its `failure`."""

    @classmethod
    def of(cls, result: object) -> Self:
        whole = result if isinstance(result, ToolReturn) else ToolReturn(result)
        said = ModelRequest(
            [ToolReturnPart("tool", whole.return_value), UserPromptPart(whole.content or "")]
        )
        value, content = ModelMessagesTypeAdapter.dump_python([said], mode="json", by_alias=True)[
            0
        ]["parts"]
        return cls(value=value["content"], content=content["content"] or None)

    def restored(self) -> ToolReturn:
        """Or raises what the tool raised."""
        if self.retry is not None:
            raise ModelRetry(self.retry)
        if self.failure is not None:
            raise ToolFailed(self.failure)
        parts = [
            {"part_kind": "tool-return", "tool_name": "tool", "content": self.value},
            {"part_kind": "user-prompt", "content": self.content or ""},
        ]
        stored = to_json([{"kind": "request", "parts": parts}])
        value, content = ModelMessagesTypeAdapter.validate_json(stored)[0].parts
        assert isinstance(value, ToolReturnPart) and isinstance(content, UserPromptPart)
        return ToolReturn(value.content, content=content.content or None)


class WriteOutcome(Frozen):
    tool: str
    """The tool that the agent asked to call."""
    arguments: Json
    """What it was to be called with."""
    outcome: str
    """What the agent was told: one of the outcomes below. The run's `effects` show how each stands
    now."""


class Answer(Result):
    output: Any
    """The agent's own, as JSON."""
    writes: tuple[WriteOutcome, ...] = ()
    """Each that it asked for, whatever came of it."""
