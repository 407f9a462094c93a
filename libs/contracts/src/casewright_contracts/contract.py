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
    success: str


class Authority(Frozen):
    """What a planner may ask for. A goal grants nothing, and no planner can widen this."""

    allowed_tools: tuple[str, ...] = ()
    forbidden_effects: tuple[str, ...] = ()
    page_images: bool = Field(default=False, description="Whether a model may be shown pages.")


class Budgets(Frozen):
    """Every attempt counts, answered or not. The clock runs from admission to conclusion."""

    wall_clock_seconds: float = Field(default=360, gt=0, le=86_400)
    model_calls: int = Field(default=8, ge=0)
    tool_calls: int = Field(default=12, ge=0)
    cost_usd: Decimal = Field(default=Decimal(2), ge=0)
    context_tokens: int = Field(default=12_000, ge=1000, description="Of each prompt.")


class Termination(Frozen):
    max_replans: int = Field(default=2, ge=0, description="Refusals that a planner may mend.")
    no_progress_steps: int = Field(
        default=3, ge=1, description="Plans in a row that may bring nothing new."
    )
    on_ambiguity: Literal["escalate"] = "escalate"
    step_seconds: float = Field(
        default=10, gt=0, description="How long a step's first attempt may stay unanswered."
    )
    step_attempts: int = Field(default=3, ge=1, description="Attempts at one step.")
    model_seconds: float = Field(default=120, gt=0, description="How long one model call may take.")
    on_model_failure: Literal["workflow", "escalate"] = Field(
        default="workflow", description="Who takes over when no model answers."
    )


class Staffing(Frozen):
    models: dict[str, str] = Field(
        default_factory=dict,
        description="By agent: a model's name, or `default`. The other agents are code.",
    )


class RunContract(Frozen):
    goal: Goal
    authority: Authority
    budgets: Budgets = Budgets()
    termination: Termination = Termination()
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
    """A workflow's patience, with a budget for the agents that are switched to a model."""
    return RunContract(
        goal=goal,
        authority=authority,
        budgets=Budgets(
            wall_clock_seconds=900, model_calls=24, tool_calls=240, cost_usd=Decimal(5)
        ),
        termination=Termination(step_attempts=20),
    )
