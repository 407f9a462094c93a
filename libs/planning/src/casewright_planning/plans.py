"""A typed plan, and how far a run has got with it."""

from collections.abc import Iterator, Mapping, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Any

from pydantic import Field, ValidationError

from casewright_contracts.observations import Observation, ToolCall
from casewright_contracts.proposals import Read
from casewright_contracts.tools import ToolSpec
from casewright_contracts.values import Frozen, Json
from casewright_planning.offers import Offer

STEPS_MAX = 16


class PlanStep(Frozen, coerce_numbers_to_str=True):
    id: str = Field(max_length=40)
    tool: str = Field(max_length=200)
    arguments: Json = Field(default_factory=dict, description="Literal values only.")
    after: tuple[str, ...] = Field(default=(), description="Ids of steps that must succeed first.")
    expects: tuple[str, ...] = Field(
        default=(), description="Fields of its output. If one is null, the step has failed."
    )


class Plan(Frozen):
    steps: tuple[PlanStep, ...] = Field(min_length=1, max_length=STEPS_MAX)

    def faults(self, tools: Mapping[str, Offer]) -> Iterator[str]:
        """What is wrong with its shape. Tools, arguments and budget are for the gate to judge."""
        ids = [step.id for step in self.steps]
        if len(set(ids)) < len(ids):
            yield "Give each step an id of its own."
        for step in self.steps:
            if not set(step.after) <= set(ids):
                yield f"Step '{step.id}' comes after a step that is not in the plan."
            if (tool := tools.get(step.tool)) and not set(step.expects) <= set(tool.outputs):
                yield f"Step '{step.id}' can expect only these fields: {', '.join(tool.outputs)}."
        try:
            TopologicalSorter({step.id: step.after for step in self.steps}).prepare()
        except CycleError as error:
            yield f"These steps wait for each other in a cycle: {', '.join(error.args[1])}."


class PlanProgress:
    def __init__(
        self, plan: Plan, specs: Sequence[ToolSpec[Any, Any]], observations: Sequence[Observation]
    ) -> None:
        made = {each.call.signature: each for each in observations}
        self._steps = plan.steps
        self._calls = {step.id: _as_the_gate_makes_it(step, specs) for step in plan.steps}
        self._answers = {key: made.get(call.signature) for key, call in self._calls.items()}

    @property
    def failure(self) -> str | None:
        for step in self._steps:
            if (answer := self._answers[step.id]) is None:
                continue
            if answer.error:
                return f"Step '{step.id}' failed: {answer.error.message}"
            if lacking := [key for key in step.expects if (answer.output or {}).get(key) is None]:
                return f"Step '{step.id}' did not give the expected {', '.join(lacking)}."
        return None

    @property
    def next_read(self) -> Read | None:
        """The steps that are ready, with the rest for the gate to check again. None when done."""
        left = [step for step in self._steps if self._answers[step.id] is None]
        ready = [step for step in left if all(self._answers[key] for key in step.after)]
        if not ready:
            return None
        return Read(
            calls=tuple(self._calls[step.id] for step in ready),
            then=tuple(self._calls[step.id] for step in left if step not in ready),
        )


def _as_the_gate_makes_it(step: PlanStep, specs: Sequence[ToolSpec[Any, Any]]) -> ToolCall:
    """With its defaults filled in, or it would never match its own observation."""
    arguments = step.arguments
    if spec := next((each for each in specs if each.name == step.tool), None):
        try:
            arguments = spec.arguments.model_validate(arguments).model_dump(mode="json")
        except ValidationError:
            return ToolCall(tool=step.tool, arguments=arguments)
    return ToolCall(tool=step.tool, arguments=arguments)
