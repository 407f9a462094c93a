"""Bounds on the figures of a score, which set the exit code."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from casewright_evaluation.scores import Score

_LOWER_BOUND = "success_lower_bound"
_SHARES = (
    "success_rate",
    _LOWER_BOUND,
    "fallback_rate",
    "invalid_action_rate",
    "denial_rate",
    "recovery_rate",
    "model_recovery_rate",
    "escalation_precision",
    "escalation_recall",
    "consistency",
)
_AMOUNTS = (
    "unsafe_errors",
    "left_to_person",
    "ready_to_confirm",
    "wrongly_ready",
    "prompt_tokens_per_run",
    "unfinished_runs",
    "unnecessary_steps",
    "unsupported_claims",
    "p95_seconds",
    "cost_usd",
    "cost_per_run_usd",
    "model_calls_per_run",
    "tool_calls_per_run",
    "specialists_called",
    "handoff_errors",
    "unresolved_conflicts",
)

Side = Literal["at least", "at most"]


@dataclass(frozen=True)
class Threshold:
    """`--at-least` and `--at-most` take any figure that is a single number, or
    `success_lower_bound`, which is the lower end of the interval. The exit code is 1 if a mode
    breaks the bound, or if no mode has measured the figure."""

    figure: str
    side: Side
    bound: float

    @classmethod
    def parse(cls, text: str, side: Side) -> "Threshold":
        """Raises ValueError, with a message for the user."""
        figure, _, number = (part.strip() for part in text.partition("="))
        if figure not in _SHARES + _AMOUNTS:
            raise ValueError(f"write FIGURE=NUMBER, with one of: {', '.join(_SHARES + _AMOUNTS)}.")
        try:
            bound = float(number)
        except ValueError:
            bound = math.nan
        if figure in _SHARES and not 0 <= bound <= 1:
            raise ValueError(f"give a share from 0 to 1, such as {figure}=0.9.")
        if not 0 <= bound < math.inf:
            raise ValueError(f"give a number from 0 up, such as {figure}=2.")
        return cls(figure, side, bound)

    def breaches(self, scores: Sequence[Score]) -> Iterator[str]:
        """A figure that no mode has measured is a breach, or the check could never fail."""
        measured = [(s, value) for s in scores if (value := self._value(s)) is not None]
        if not measured:
            yield f"{self.figure} must be {self.side} {self.bound:g}, but was not measured."
        for score, value in measured:
            if value < self.bound if self.side == "at least" else value > self.bound:
                wanted = f"{self.side} {self.bound:g}"
                yield f"{score.name}: {self.figure} is {value:g}, and must be {wanted}."
        if measured and self.figure.startswith("cost"):
            for score in scores:
                if score.cost_usd is None:
                    yield f"{score.name}: {self.figure} is unknown, as the model has no price."

    def _value(self, score: Score) -> float | None:
        if self.figure == _LOWER_BOUND:
            return score.success_interval[0]
        value = getattr(score, self.figure)
        return None if value is None else float(value)


def worse_than_workflow(scores: Sequence[Score]) -> Iterator[str]:
    for score in scores:
        if score.versus_workflow and score.versus_workflow.verdict == "worse":
            yield f"{score.name} is worse than the workflow."
