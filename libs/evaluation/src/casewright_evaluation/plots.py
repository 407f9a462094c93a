"""Where things go in the report's plots of success against a cost."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from casewright_evaluation.scores import Score

LEFT, RIGHT, TOP, BOTTOM = 56, 300, 16, 186
_MARKER = 17


@dataclass(frozen=True)
class Point:
    number: int
    title: str
    x: float
    y: float
    low: float
    high: float


@dataclass(frozen=True)
class Plot:
    label: str
    points: Sequence[Point]
    x_ticks: Sequence[tuple[float, str]]
    y_ticks: Sequence[tuple[float, str]]


_COSTS: dict[str, Callable[[Score], float | Decimal | None]] = {
    "US dollars a run": lambda score: score.cost_per_run_usd,
    "p95 duration in seconds": lambda score: score.p95_seconds,
    "Tool and model calls a run": lambda s: s.tool_calls_per_run + s.model_calls_per_run,
}


def plots(scores: Sequence[Score]) -> list[Plot]:
    """There is none for a cost that no mode had."""
    costs = {label: [cost(score) for score in scores] for label, cost in _COSTS.items()}
    return [_plot(label, scores, each) for label, each in costs.items() if any(each)]


def _plot(label: str, scores: Sequence[Score], costs: Sequence[float | Decimal | None]) -> Plot:
    floor = min(0.8, math.floor(min(score.success_interval[0] for score in scores) * 5) / 5)
    most = _round_up(float(max(cost or 0 for cost in costs)))

    def x(cost: float) -> float:
        return round(LEFT + (RIGHT - LEFT) * cost / most, 1)

    def y(rate: float) -> float:
        return round(BOTTOM - (BOTTOM - TOP) * (rate - floor) / (1 - floor), 1)

    points: list[Point] = []
    for number, (score, cost) in enumerate(zip(scores, costs, strict=True), 1):
        if cost is None:
            continue
        across, up = x(float(cost)), y(score.success_rate)
        while any(math.dist((across, up), (p.x, p.y)) < _MARKER - 1 for p in points):
            across += 4
        title = f"{score.name}: {score.success_rate:.1%} at {float(cost):.3g}"
        points.append(Point(number, title, across, up, *map(y, score.success_interval)))
    rates = [floor + (1 - floor) * step / 4 for step in range(5)]
    return Plot(
        label,
        points,
        [(x(cost), f"{cost:g}") for cost in (0, most / 2, most)],
        [(y(rate), f"{rate:.0%}") for rate in rates],
    )


def _round_up(value: float) -> float:
    power = 10.0 ** math.floor(math.log10(value))
    return next(power * step for step in (1, 2, 4, 6, 8, 10, 20) if power * step > value)
