"""What passes between a team's agents: a handoff down, a result up, and what a person is told."""

from datetime import datetime
from decimal import Decimal
from typing import Annotated, Literal

from pydantic import Field

from casewright_contracts.observations import ToolCall
from casewright_contracts.values import Frozen, Id, Json, digest
from casewright_contracts.workspace import Confidence, Conflict, Labels, Refs, Words, WorkspaceEntry

DELEGATE = "delegate"
"""The `tool` of an observation that holds an `AgentResult`."""

Lines = Annotated[tuple[Words, ...], Field(max_length=100)]
Outcome = Literal["success", "insufficient", "failed", "unsafe"]


class Slice(Frozen):
    """The most that a child and its own children may spend of the run's one budget."""

    tool_calls: int = Field(default=12, ge=0)
    """Calls of tools."""
    model_calls: int = Field(default=4, ge=0)
    """Calls of a model."""
    cost_usd: Decimal = Field(default=Decimal("0.75"), ge=0)
    """The default is 0.75."""


class Assignment(Frozen):
    """A handoff as a planner proposes it."""

    to_agent: Id
    """The child to start."""
    reason: Words
    """Why it is asked."""
    task: Words
    """What it is to do."""
    state_summary: Words
    """What is known so far."""
    input: Json = Field(default_factory=dict, description="It must fit the agent's input schema.")
    evidence_refs: Refs = ()
    """The evidence that it is given, and may cite."""
    constraints: Lines = ()
    """What it must keep to, in words."""
    tools: tuple[Id, ...] | None = Field(default=None, description="Narrows the agent's own.")
    budget: Slice | None = Field(default=None, description="Narrows the agent's own.")
    attempt: int = Field(default=1, ge=1, description="Raised to ask again after a failure.")
    code_only: bool = Field(default=False, description="Use no model, whatever the run's contract.")

    @property
    def question(self) -> str:
        """Equal for assignments that ask the same, however they are worded around it."""
        return digest([self.to_agent, self.task, self.input])[:24]

    @property
    def call(self) -> ToolCall:
        """What its result is observed under."""
        arguments = {"to": self.to_agent, "question": self.question, "attempt": self.attempt}
        return ToolCall(tool=DELEGATE, arguments=arguments)


class Handoff(Assignment):
    """An assignment that the gate has allowed."""

    handoff_id: str
    from_agent: str
    expected_output_schema: Json
    return_to: str
    created_at: datetime
    restricted: Labels = ()


class Answer(Frozen):
    """What a specialist says when it has finished."""

    status: Outcome = "success"
    """`success`, `insufficient`, `failed` or `unsafe`."""
    output: Json | None = Field(default=None, description="A success must have one.")
    confidence: Confidence | None = None
    """From 0 to 1."""
    errors: Lines = ()
    """What went wrong."""
    missing_information: Lines = ()
    """What it could not find out."""
    evidence_refs: Refs = ()
    """What it rests on."""
    hand_to: tuple[Id, ...] = Field(default=(), description="Who should take over. At most one.")
    restricted: Labels = ()
    """The clearances needed to see it."""


class AgentResult(Answer):
    agent_name: str
    """Whose `Answer` this is."""
    by: Literal["code", "model"]
    """`code` or `model`."""


class SupervisorDecision(Frozen):
    final_status: Literal[
        "ready_to_answer",
        "needs_more_evidence",
        "conflict_detected",
        "requires_human_approval",
        "failed",
    ]
    """`ready_to_answer`, `needs_more_evidence`, `conflict_detected`, `requires_human_approval` or
    `failed`."""
    selected_findings: Refs = Field(default=(), description="Ids of entries in the workspace.")
    conflicts: Refs = Field(default=(), description="A conclusion names every unresolved one.")
    next_agent: Id | None = None
    rationale: Words
    """Why, in words."""


class AgentView(Frozen):
    """One call of an agent."""

    id: str = Field(description="Its name, and from the second call on `NAME#2`.")
    name: str
    parent: str | None
    status: Outcome | Literal["running", "cancelled"]
    by: Literal["code", "model"]
    models: tuple[str, ...]
    steps: int
    tool_calls: int = Field(description="With those of its children, like the two below.")
    model_calls: int
    cost_usd: Decimal
    errors: tuple[str, ...]


class TeamReport(Frozen):
    """Made by the orchestrator from the workspace, never by a planner."""

    agents: tuple[AgentView, ...]
    """Each call of an agent, with its status, its spending, and `by`: `code` or `model`."""
    workspace: tuple[WorkspaceEntry, ...]
    """Every entry, with its author."""
    conflicts: tuple[Conflict, ...]
    """Current findings with the same `subject` and a different `stance`. Disagreement in prose
    alone is not detected. Only a later decision on that subject, with evidence, resolves one."""
    dissent: tuple[str, ...] = Field(description="Ids of entries in `workspace`.")
    """The ids of the findings in a conflict that no decision has followed."""
    missing_evidence: tuple[str, ...]
    """What the specialists could not find out."""
    supervisor: SupervisorDecision | None
    """Its `final_status` and `rationale`."""
