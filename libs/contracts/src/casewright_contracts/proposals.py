"""All that a planner can say. None of it happens until the gate allows it."""

from typing import Annotated, Literal

from pydantic import Field

from casewright_contracts.effects import Risk
from casewright_contracts.handoffs import Answer, Assignment, SupervisorDecision
from casewright_contracts.models import Grant
from casewright_contracts.observations import ToolCall
from casewright_contracts.values import Frozen, Json
from casewright_contracts.workspace import Note

REASON_CODE_LENGTH_MAX = 64
RATIONALE_LENGTH_MAX = 300
NOTES_AT_ONCE_MAX = 100

FaultClass = Literal["model", "context", "tool", "loop", "boundary"]


class Proposed(Frozen):
    by: str = Field(
        default="workflow", max_length=64, description="Which planner did the thinking."
    )
    reason_code: str | None = Field(default=None, max_length=REASON_CODE_LENGTH_MAX)
    rationale: str | None = Field(default=None, max_length=RATIONALE_LENGTH_MAX)
    risk: Risk = Field(default="read_only", description="It can raise code's, never lower it.")
    context_cut: bool = Field(default=False, description="The model was not shown everything.")
    notes: tuple[Note, ...] = Field(
        default=(),
        max_length=NOTES_AT_ONCE_MAX,
        exclude_if=lambda notes: not notes,
        description="For a team's workspace. One that stands there already is not written again.",
    )
    supervision: SupervisorDecision | None = Field(default=None, exclude_if=lambda s: s is None)


class Read(Proposed):
    """Make these reads, which do not depend on each other."""

    action: Literal["read"] = "read"
    calls: tuple[ToolCall, ...]
    then: tuple[ToolCall, ...] = Field(
        default=(), description="The rest of a plan. It is checked with these, and not yet made."
    )


class Write(Proposed):
    """Make this call once a person has approved it, and plan again with its outcome."""

    action: Literal["write"] = "write"
    call: ToolCall


class Conclude(Proposed):
    """End the investigation with this result."""

    action: Literal["conclude"] = "conclude"
    result: Json


class Clarify(Proposed):
    """End the run with a question for the desk."""

    action: Literal["clarify"] = "clarify"
    question: str


class Escalate(Proposed):
    """Hand the case to a person."""

    action: Literal["escalate"] = "escalate"
    reason: str


class Delegate(Proposed):
    """Start these children side by side, and plan again when all have ended."""

    action: Literal["delegate"] = "delegate"
    assignments: tuple[Assignment, ...]


class Report(Proposed):
    """End a child, with this answer for its parent."""

    action: Literal["report"] = "report"
    answer: Answer


class Unusable(Proposed):
    """The model's reply makes no proposal. The gate refuses it, so the model hears why."""

    action: Literal["unusable"] = "unusable"
    reason: str


class AskModel(Proposed):
    """The worker's request to have a model call and its greatest cost reserved."""

    action: Literal["ask_model"] = "ask_model"
    grant: Grant


Proposal = Annotated[
    Read | Write | Conclude | Clarify | Escalate | Delegate | Report | Unusable | AskModel,
    Field(discriminator="action"),
]


class Refusal(Frozen):
    """The gate's answer to a proposal that it does not allow."""

    check: str
    reason: str
    turn: int = Field(default=0, description="The turn whose proposal it answers.")
