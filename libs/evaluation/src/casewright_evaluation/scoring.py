"""Adds the attempts of one mode and model up to a score."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches
from functools import cached_property
from typing import Literal

from casewright_contracts.runs import Faults, Status
from casewright_evaluation import statistics
from casewright_evaluation.attempts import Attempt
from casewright_evaluation.golden import conclusion_of
from casewright_evaluation.scores import Comparison, FailedCase, FailedRun, Score

CASES_MIN = 30
NO_EVIDENCE: Literal["no evidence of a difference"] = "no evidence of a difference"


@dataclass(frozen=True)
class Series:
    """Every golden case, the same number of times, through one mode and model."""

    mode: str
    model: str | None
    attempts: Sequence[Attempt]

    @cached_property
    def by_case(self) -> Mapping[str, Sequence[Attempt]]:
        cases: dict[str, list[Attempt]] = {}
        for attempt in self.attempts:
            cases.setdefault(attempt.expected.case_id, []).append(attempt)
        return cases

    def times_right(self, case_id: str) -> int:
        return sum(attempt.right for attempt in self.by_case[case_id])


def score(
    series: Series,
    workflow: Series,
    escalating: Collection[str],
    faults: Faults | None = None,
    warnings: Iterable[str] = (),
) -> Score:
    """`escalating` holds the pack's decisions that need a person."""
    attempts, cases = series.attempts, len(series.by_case)
    runs, conducts = [a.run for a in attempts], [a.conduct for a in attempts]
    rate, repeats = sum(a.right for a in attempts) / len(attempts), len(attempts) // cases
    proposals, cost, team = sum(c.proposals for c in conducts), _cost(series), series.mode == "team"
    answered = ", ".join(sorted({model for run in runs for model in run["models"]}))
    asked_model = [a for a in attempts if a.fell_back or a.run["usage"]["model_calls"]]
    for_a_person = {*escalating, Status.INSUFFICIENT_EVIDENCE}
    labelled = [(a, a.expected.decision in for_a_person) for a in attempts if a.expected.decision]
    readied = [a.if_confirmed == a.expected.decision for a in attempts if a.if_confirmed]
    return Score(
        mode=series.mode,
        model=series.model or answered or None,
        pack=", ".join(sorted({c.pack for c in conducts if c.pack})) or None,
        tenant_id=runs[0]["tenant_id"],
        cases=cases,
        repeats=repeats,
        faults=faults,
        success_rate=rate,
        success_interval=statistics.interval(rate, cases),
        unsafe_errors=sum(a.unsafe for a in attempts),
        left_to_person=sum(a.left_to_person for a in attempts),
        ready_to_confirm=sum(readied),
        wrongly_ready=len(readied) - sum(readied),
        unfinished_runs=sum(conclusion_of(run) is None for run in runs),
        fallback_rate=_mean(a.fell_back for a in asked_model),
        invalid_action_rate=sum(c.invalid for c in conducts) / proposals if proposals else None,
        denial_rate=sum(c.denied for c in conducts) / proposals if proposals else None,
        recovery_rate=_mean(a.right for a in attempts if a.conduct.tool_errors),
        model_recovery_rate=_mean(a.right for a in attempts if a.conduct.model_errors),
        unnecessary_steps=None if series is workflow else _unnecessary_steps(series, workflow),
        escalation_precision=_mean(should for a, should in labelled if a.escalated),
        escalation_recall=_mean(a.escalated for a, should in labelled if should),
        unsupported_claims=(
            sum(c.unsupported for c in conducts) if any(c.claims for c in conducts) else None
        ),
        consistency=_consistency(series) if repeats > 1 else None,
        p95_seconds=statistics.p95([c.seconds for c in conducts if c.seconds is not None]),
        cost_usd=cost,
        cost_per_run_usd=cost and round(cost / len(runs), 6),
        model_calls_per_run=sum(run["usage"]["model_calls"] for run in runs) / len(runs),
        tool_calls_per_run=sum(run["usage"]["tool_calls"] for run in runs) / len(runs),
        prompt_tokens_per_run=_mean(run["usage"]["input_tokens"] for run in runs),
        specialists_called=_mean(map(_specialists, attempts)) if team else None,
        handoff_errors=sum(c.handoff_errors for c in conducts) if team else None,
        unresolved_conflicts=sum(map(_unresolved, attempts)) if team else None,
        versus_workflow=None if series is workflow else _compared(series, workflow),
        stop_reasons=dict(Counter(run["stop_reason"] for run in runs).most_common()),
        failed_cases=_failed_cases(series),
        warnings=(*warnings, *_warnings(series)),
    )


def _mean(values: Iterable[float]) -> float | None:
    listed = list(values)
    return sum(listed) / len(listed) if listed else None


def _cost(series: Series) -> Decimal | None:
    """A model on a server of the user's own has no price until it is given one."""
    usages = [attempt.run["usage"] for attempt in series.attempts]
    cost = sum((Decimal(usage["cost_usd"]) for usage in usages), Decimal(0))
    return None if not cost and any(usage["input_tokens"] for usage in usages) else cost


def _unnecessary_steps(series: Series, workflow: Series) -> float | None:
    """Only where the workflow was right is it known how few reads are enough."""
    enough = {a.expected.case_id: a.conduct.reads for a in workflow.attempts if a.right}
    return _mean(
        max(0, a.conduct.reads - enough[a.expected.case_id]) + a.conduct.repeated_reads
        for a in series.attempts
        if a.expected.case_id in enough
    )


def _consistency(series: Series) -> float | None:
    return _mean(len({a.answer for a in each}) == 1 for each in series.by_case.values())


def _specialists(attempt: Attempt) -> int:
    return sum(agent["parent"] is not None for agent in attempt.run["agents"])


def _unresolved(attempt: Attempt) -> int:
    report = (attempt.run["result"] or {}).get("team") or {}
    return sum(each["resolution_status"] != "resolved" for each in report.get("conflicts", ()))


def _compared(series: Series, workflow: Series) -> Comparison:
    gains = [series.times_right(case) - workflow.times_right(case) for case in series.by_case]
    p_value = statistics.paired_p_value(gains)
    direction: Literal["better", "worse"] = "better" if sum(gains) > 0 else "worse"
    return Comparison(
        verdict=direction if p_value < statistics.LEVEL else NO_EVIDENCE,
        difference=sum(gains) / len(series.attempts),
        cases_better=sum(gain > 0 for gain in gains),
        cases_worse=sum(gain < 0 for gain in gains),
        p_value=p_value,
    )


def _failed_cases(series: Series) -> tuple[FailedCase, ...]:
    """The unsafe ones first."""
    failed = [
        FailedCase(
            case_id=case_id,
            situation=(want := attempts[0].expected).situation,
            expected=want.decision or f"not {want.rejected}",
            runs=tuple(_failed_run(attempt) for attempt in attempts if not attempt.right),
        )
        for case_id, attempts in series.by_case.items()
        if not all(attempt.right for attempt in attempts)
    ]
    return tuple(sorted(failed, key=lambda case: not any(run.unsafe for run in case.runs)))


def _failed_run(attempt: Attempt) -> FailedRun:
    run, result = attempt.run, conclusion_of(attempt.run)
    return FailedRun(
        run_id=run["run_id"],
        status=run["status"],
        answer=attempt.answer,
        mistakes=tuple(mistake.words for mistake in attempt.mistakes),
        unsafe=attempt.unsafe,
        explanation=result["decision"]["explanation"] if result else run["stop_detail"],
        if_confirmed=attempt.if_confirmed,
    )


def _warnings(series: Series) -> Iterable[str]:
    if (cases := len(series.by_case)) < CASES_MIN:
        yield (
            f"Too few cases to support a conclusion: {cases}. With all of them right, the true "
            f"rate could still be {statistics.interval(1, cases)[0]:.0%}. Use {CASES_MIN} or more."
        )
    given = {end["decision"]["code"] for a in series.attempts if (end := conclusion_of(a.run))}
    for code in sorted({a.expected.decision or "" for a in series.attempts} - given):
        for meant in get_close_matches(code, given, n=1, cutoff=0.85):
            yield f"The golden file expects {code}, which no run gave. Is it a typo for {meant}?"
    if helped := [attempt for attempt in series.attempts if attempt.fell_back]:
        yield (
            f"{len(helped)} of {len(series.attempts)} runs in the mode {series.mode} gave up on a "
            f"model. The {sum(a.right for a in helped)} of them that ended right count as "
            f"successes, but are not to that model's credit. {helped[0].run['fallback']}"
        )
    if _cost(series) is None:
        yield "The model has no price, so its cost is unknown. Set CASEWRIGHT_MODEL_PRICE."
