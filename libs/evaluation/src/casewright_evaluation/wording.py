"""Scores in words, for the terminal and the report alike."""

from collections.abc import Callable, Sequence
from typing import Any

from casewright_evaluation.scores import Score

UNMEASURED = "n/a"


def _share(value: float) -> str:
    return f"{value:.1%}"


_FIGURES: dict[str, tuple[str, Callable[[Any], str]]] = {
    "success_rate": ("Success", _share),
    "success_interval": ("95% interval", lambda ends: " to ".join(map(_share, ends))),
    "unsafe_errors": ("Unsafe errors", str),
    "left_to_person": ("Left to a person", str),
    "ready_to_confirm": ("Right once confirmed", str),
    "wrongly_ready": ("Wrong if confirmed", str),
    "unfinished_runs": ("Runs without a conclusion", str),
    "fallback_rate": ("Gave up on the model", _share),
    "invalid_action_rate": ("Invalid actions", _share),
    "denial_rate": ("Denied actions", _share),
    "recovery_rate": ("Recovery from tool errors", _share),
    "model_recovery_rate": ("Recovery from model errors", _share),
    "unnecessary_steps": ("Unnecessary steps a run", "{:.2f}".format),
    "escalation_precision": ("Escalations that were due", _share),
    "escalation_recall": ("Due escalations made", _share),
    "unsupported_claims": ("Unsupported claims", str),
    "consistency": ("Same answer in all repeats", _share),
    "p95_seconds": ("p95 duration", "{:.2f} s".format),
    "cost_usd": ("Cost", "${:f}".format),
    "cost_per_run_usd": ("Cost a run", "${:f}".format),
    "model_calls_per_run": ("Model calls a run", "{:.1f}".format),
    "tool_calls_per_run": ("Tool calls a run", "{:.1f}".format),
    "prompt_tokens_per_run": ("Prompt tokens a run", "{:,.0f}".format),
}
_OF_TEAMS: dict[str, tuple[str, Callable[[Any], str]]] = {
    "specialists_called": ("Specialists called a run", "{:.1f}".format),
    "handoff_errors": ("Handoff errors", str),
    "unresolved_conflicts": ("Unresolved conflicts", str),
}


def rows(scores: Sequence[Score]) -> list[list[str]]:
    """A figure's name, then its value in each score."""
    figures = _FIGURES | (_OF_TEAMS if any(score.mode == "team" for score in scores) else {})
    return [
        [label, *(UNMEASURED if (v := getattr(s, figure)) is None else show(v) for s in scores)]
        for figure, (label, show) in figures.items()
    ]


def setting(score: Score) -> str:
    times = "once" if score.repeats == 1 else f"{score.repeats} times"
    shares = score.faults.model_dump(exclude={"seed"}) if score.faults else {}
    injected = ", ".join(f"{name} {share:.0%}" for name, share in shares.items() if share)
    faults = f" Injected faults: {injected}." if injected else ""
    return f"{score.cases} {score.pack or 'golden'} cases, each run {times}.{faults}"


def comparison(score: Score) -> str | None:
    if (versus := score.versus_workflow) is None:
        return None
    return (
        f"{score.name} against the workflow: {versus.verdict}. "
        f"Cases better: {versus.cases_better}, "
        f"worse: {versus.cases_worse} ({versus.difference * 100:+.1f} points, "
        f"p = {versus.p_value:.2g})."
    )


def warnings(scores: Sequence[Score]) -> list[str]:
    return list(dict.fromkeys(warning for score in scores for warning in score.warnings))
