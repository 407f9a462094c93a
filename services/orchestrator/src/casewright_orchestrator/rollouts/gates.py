"""How the gates stand, given the evidence. Pure."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import NamedTuple, get_args

from casewright_contracts.rollouts import STAGES, Gates, GateStatus, Measure, Rollout, Stage


class Count(NamedTuple):
    """Of distinct cases. One is bad if any of its runs was."""

    cases: int = 0
    bad: int = 0


Counts = Mapping[str, Count]


def stage_after(stage: Stage) -> Stage | None:
    return next(iter(STAGES[STAGES.index(stage) + 1 :]), None)


def stage_before(stage: Stage) -> Stage:
    return STAGES[max(0, STAGES.index(stage) - 1)]


def promotion(rollout: Rollout, gates: Gates, counts: Counts) -> list[GateStatus]:
    """To be promoted, a planner must stay within each share on at least `cases` different cases, at
    its present stage and with its present model and prompt.

    A case is bad if any of its runs was, so repeating it does not help. The shares are plain ones,
    with no confidence interval.
    """
    if (stage := stage_after(rollout.stage)) is None:
        return []
    limits = getattr(gates.promotion, stage).model_dump()
    needed = limits.pop("cases")
    if rollout.incumbent is None:
        del limits["disagreements"]
    readings = []
    for measure, share in limits.items():
        cases, bad = counts.get(measure, Count())
        allowed = _allowed(share, max(cases, needed))
        detail = f"{bad} of {_cases(cases)}; at most {_percent(share)} of at least {needed}."
        if cases < needed:
            detail += f" Cases short: {needed - cases}."
        if bad > allowed:
            detail += f" Too many: {bad - allowed}."
        readings.append(
            GateStatus(gate=measure, met=cases >= needed and bad <= allowed, detail=detail)
        )
    return readings


def rollback(rollout: Rollout, gates: Gates, recent: Counts, waiting: int) -> list[GateStatus]:
    """A planner is demoted in the transaction that records the fault. A window that is not yet full
    is breached as soon as it could no longer end well."""
    if rollout.stage == "shadow":
        return []
    measures: list[Measure] = list(get_args(Measure))
    if rollout.incumbent is None:
        measures.remove("disagreements")
    if rollout.stage == "read_only":
        measures.remove("corrections")
    if rollout.standing is None:
        measures.remove("failed_reviews")
    limits, readings = gates.rollback, []
    for measure in measures:
        cases, bad = recent.get(measure, Count())
        allowed = _allowed(getattr(limits, measure), limits.window)
        detail = f"{bad} of {_cases(cases)}; at most {allowed} in the last {limits.window}."
        readings.append(GateStatus(gate=measure, met=bad <= allowed, detail=detail))
    if rollout.standing:
        most = limits.reviews_waiting
        detail = f"{waiting} waiting; at most {most}."
        readings.append(GateStatus(gate="reviews_waiting", met=waiting <= most, detail=detail))
    return readings


def unmet(readings: list[GateStatus]) -> str:
    return " ".join(f"{each.gate}: {each.detail}" for each in readings if not each.met)


def _allowed(share: float, cases: int) -> int:
    # In floating point, 0.29 of 100 is less than 29.
    return math.floor(Fraction(str(share)) * cases)


def _cases(count: int) -> str:
    return "1 case" if count == 1 else f"{count} cases"


def _percent(share: float) -> str:
    return f"{share * 100:g}%"
