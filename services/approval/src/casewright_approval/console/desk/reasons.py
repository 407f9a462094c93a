"""Why a run stands as it does, in a handler's words."""

from casewright_approval.console.views import outcomes
from casewright_contracts.narration import in_words
from casewright_contracts.reasons import IN_WORDS
from casewright_contracts.runs import Run, Status

# The details of these tell a caller of the API what the page shows or offers anyway.
_FOR_PROGRAMS = ("effect_", "unresolved_conflict", "already_queued", "rejected_before")

# The details of these are written by casewright, and quote nothing that a run has read.
_QUOTING_NOTHING = (
    "budget_spent",
    "cancelled",
    "mode_not_available",
    "model_not_configured",
    "emergency_stop",
    "tenant_revoked",
    "no_answer",
    "pack_not_installed",
    "planner_not_installed",
    "pack_error",
)


_OCCASIONS = {
    "case_changed": "the case had changed",
    "effect_stale": "an approved action was out of date",
    "reminder": "a reminder was due",
    "escalation": "the reminders were used up",
}


def occasion(run: Run) -> str | None:
    return f"It started by itself, as {_OCCASIONS[run.automatic]}." if run.automatic else None


def reason(run: Run) -> str:
    if run.effects and (run.stop_reason or "effect_").startswith("effect_"):
        return outcomes.of_run(run)
    if run.stop_reason is None:
        return "It is at work."
    for_a_person = run.status in (Status.ESCALATED, Status.INSUFFICIENT_EVIDENCE)
    if run.stop_reason == "concluded" and for_a_person and run.result:
        return f"The conclusion is one for a person: {in_words(run.result.decision.code).lower()}."
    return IN_WORDS.get(run.stop_reason, f"{in_words(run.stop_reason)}.")


def detail(run: Run, cleared: bool) -> str | None:
    """`cleared`: the reader may see everything that the run has read."""
    if (run.stop_reason or "").startswith(_FOR_PROGRAMS):
        return None
    return run.stop_detail if cleared or run.stop_reason in _QUOTING_NOTHING else None
