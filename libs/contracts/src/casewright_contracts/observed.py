"""A run's observations, as workflows and verifiers look things up in them."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

from casewright_contracts.models import ModelAnswer, Prompt
from casewright_contracts.observations import (
    OPEN_CASE,
    Evidence,
    Fault,
    Observation,
    OpenedCase,
    ToolCall,
)
from casewright_contracts.tools import Call, Output

_OPENING = Call(ToolCall(tool=OPEN_CASE), OpenedCase)


class NotObserved(Exception):
    """These reads have not been made yet."""

    def __init__(self, calls: Sequence[ToolCall]) -> None:
        super().__init__(", ".join(call.tool for call in calls))
        self.calls = tuple(calls)


class ToolFailed(Exception):
    """The read was made, and its answer is an error."""

    def __init__(self, call: ToolCall, fault: Fault) -> None:
        super().__init__(f"{call.tool} failed: {fault.message}")
        self.fault = fault


class NotAsked(Exception):
    """No model has answered this yet. Let it pass: the worker catches it."""

    def __init__(self, prompt: Prompt) -> None:
        super().__init__(prompt.slot)
        self.prompt = prompt


class Observed:
    """What a run has read so far. Looking up a read that has not been made ends this pass of a
    planner, and has the read made.

    Observations match by tool and arguments, never by position. The latest stands.
    """

    def __init__(self, observations: Sequence[Observation]) -> None:
        self._observations = tuple(observations)

    @cached_property
    def _by_signature(self) -> dict[str, Observation]:
        return {each.call.signature: each for each in self._observations}

    def unanswered(self, calls: Iterable[ToolCall]) -> list[ToolCall]:
        """Those of the calls that have not been made, each once."""
        by_signature = {call.signature: call for call in calls}
        return [call for key, call in by_signature.items() if key not in self._by_signature]

    @property
    def all(self) -> Sequence[Observation]:
        return list(self._by_signature.values())

    @cached_property
    def opened(self) -> OpenedCase:
        return self.read(_OPENING)

    @property
    def case_evidence(self) -> tuple[Evidence, ...]:
        """The citation of the case itself."""
        return self.evidence(_OPENING)

    def case(self, model: type[Output]) -> Output:
        """The case, as this model."""
        return model.model_validate(self.opened.body)

    def together(self, *calls: Call[Any]) -> None:
        """Have these independent reads made in one step, if they are not made yet."""
        if wanted := self.unanswered(call.request for call in calls):
            raise NotObserved(wanted)

    def read(self, call: Call[Output]) -> Output:
        """A tool's output, as in `seen.read(SPEC(…))`. Raises `ToolFailed` if it is an error."""
        return call.output.model_validate(self._answer(call.request).output)

    def ask(self, prompt: Prompt) -> ModelAnswer:
        """A model's answer. Raises `ToolFailed` if there is no model, or none has answered."""
        if self.unanswered([prompt.call]):
            raise NotAsked(prompt)
        return ModelAnswer.model_validate(self._answer(prompt.call).output)

    def evidence(self, call: Call[Any]) -> tuple[Evidence, ...]:
        """What a conclusion may cite for this read."""
        return self._answer(call.request).evidence

    def _answer(self, call: ToolCall) -> Observation:
        observation = self._by_signature.get(call.signature)
        if observation is None:
            raise NotObserved([call])
        if observation.error:
            raise ToolFailed(call, observation.error)
        return observation
