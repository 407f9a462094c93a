"""The run contract: what a run is for, what it may do, and when it must stop."""

from decimal import Decimal
from typing import Literal

from pydantic import Field

from casewright_contracts.values import Frozen

Mode = Literal["workflow", "agent", "team", "auto"]

ANY_WRITE = "*"
"""Among `allowed_tools`: any write may be put forward for approval, whatever its name."""


class Goal(Frozen):
    type: str
    """A short name for the job, such as `decide_case`."""
    success: str
    """When the job is done, in words. A model is shown them."""


class Authority(Frozen):
    """What a planner may ask for. A goal grants nothing, and no planner can widen this."""

    allowed_tools: tuple[str, ...] = ()
    """The tools that it may call. In `contract.yaml`, the default is the pack's and the tenant's
    own reading tools. For a governed agent, `*` stands for every write."""
    forbidden_effects: tuple[str, ...] = ()
    """A desk's are added to the pack's. No planner can cause an effect by itself in any case. For a
    governed agent, these are the names of tools."""
    page_images: bool = Field(default=False, description="Whether a model may be shown pages.")


class Budgets(Frozen):
    """Every attempt counts, answered or not. The clock runs from admission to conclusion."""

    wall_clock_seconds: float = Field(default=360, gt=0, le=86_400)
    """Waiting in the queue, for files, for a rate limit or for a person does not count."""
    model_calls: int = Field(default=8, ge=0)
    """Calls of a model."""
    tool_calls: int = Field(default=12, ge=0)
    """Calls of tools. The claims pack allows 60, since each page is a call."""
    cost_usd: Decimal = Field(default=Decimal(2), ge=0)
    """What model calls may cost. The default is 2."""
    context_tokens: int = Field(default=12_000, ge=1000, description="Of each prompt.")
    """The size of each prompt, with its instructions and functions."""


class Termination(Frozen):
    max_replans: int = Field(default=2, ge=0, description="Refusals that a planner may mend.")
    no_progress_steps: int = Field(
        default=3, ge=1, description="Plans in a row that may bring nothing new."
    )
    """Plans in a row that may bring nothing new. A plan brings nothing new if it is refused,
    repeats earlier reads, or gets only errors and answers that the run has seen."""
    on_ambiguity: Literal["escalate"] = "escalate"
    """An unclear case goes to a person. There is no other choice."""
    step_seconds: float = Field(
        default=10, gt=0, description="How long a step's first attempt may stay unanswered."
    )
    """How long a step's first attempt may stay unanswered. Only a pack can set it."""
    step_attempts: int = Field(default=3, ge=1, description="Attempts at one step.")
    """Attempts at one step. Only a pack can set it."""
    model_seconds: float = Field(default=120, gt=0, description="How long one model call may take.")
    on_model_failure: Literal["workflow", "escalate"] = Field(
        default="workflow", description="Who takes over when no model answers."
    )
    """Who takes over when no model answers: the `workflow`, or with `escalate` a person. The run
    then asks no model again."""


class Staffing(Frozen):
    models: dict[str, str] = Field(
        default_factory=dict,
        description="By agent: a model's name, or `default`. The other agents are code.",
    )


class RunContract(Frozen):
    goal: Goal
    """What the run is for."""
    authority: Authority
    """What its planner may ask for."""
    budgets: Budgets = Budgets()
    """What it may spend."""
    termination: Termination = Termination()
    """When it gives up."""
    team: Staffing = Field(default_factory=Staffing, exclude_if=lambda team: not team.models)
    instructions: str = Field(
        default="", exclude_if=lambda text: not text, description="The desk's own, for its models."
    )


def workflow_contract(goal: Goal, authority: Authority) -> RunContract:
    """A contract that calls no model and outlasts an outage of about nine minutes."""
    return RunContract(
        goal=goal,
        authority=authority,
        budgets=Budgets(wall_clock_seconds=900, model_calls=0, tool_calls=200, cost_usd=Decimal(0)),
        termination=Termination(step_attempts=20, model_seconds=40),
    )


def team_contract(goal: Goal, authority: Authority) -> RunContract:
    """A team's contract: 240 tool calls, 24 model calls, $5 and 900 seconds for all its agents."""
    return RunContract(
        goal=goal,
        authority=authority,
        budgets=Budgets(
            wall_clock_seconds=900, model_calls=24, tool_calls=240, cost_usd=Decimal(5)
        ),
        termination=Termination(step_attempts=20),
    )
