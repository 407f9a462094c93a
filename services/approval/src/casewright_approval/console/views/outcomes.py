"""What came of an action, and why. "Approved" alone would hide a letter that never went.

The macros `outcome_badge` and `outcome_notice` in `parts.html` show an `OutcomeView`.
"""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass, replace

from casewright_approval.console.visits import Visit
from casewright_contracts.approvals import ApprovalItem
from casewright_contracts.effects import EffectStatus
from casewright_contracts.narration import in_words
from casewright_contracts.runs import EffectView, Run
from casewright_runtime.http.pages import Page
from casewright_runtime.http.problems import HttpProblem

SECONDS_MAX = 3


@dataclass(frozen=True)
class OutcomeView:
    label: str
    tone: str
    sentence: str
    cause: str | None = None
    """The gateway's own words, or the reviewer's reason for a rejection."""


_BY_STATUS: dict[EffectStatus, OutcomeView] = {
    "pending": OutcomeView("Waiting for approval", "info", "It waits for a person's approval."),
    "approved": OutcomeView("On its way", "info", "It is approved, and on its way."),
    "delivered": OutcomeView("Delivered", "good", "It was delivered."),
    "failed": OutcomeView("Failed", "bad", "It was approved, but could not be delivered."),
    "unknown": OutcomeView("Outcome unknown", "bad", "It may or may not have arrived."),
    "stale": OutcomeView("Not sent", "warn", "It was withdrawn before it went out."),
    "expired": OutcomeView("Expired", "warn", "Nobody decided in time, so it did not go out."),
    "rejected": OutcomeView(
        "Rejected", "bad", "A reviewer rejected the action, so it did not go out."
    ),
}
_DELAYED = OutcomeView("Delayed", "warn", "It is approved, but has not been delivered yet.")
_NOT_KNOWN = OutcomeView("Approved", "", "What came of it cannot be looked up just now.")


def of_effect(effect: EffectView) -> OutcomeView:
    is_delayed = effect.status == "approved" and effect.detail
    return replace(_DELAYED if is_delayed else _BY_STATUS[effect.status], cause=effect.detail)


def of_unapproved(approval: ApprovalItem) -> OutcomeView:
    return replace(_BY_STATUS[approval.status], cause=approval.reason)


def of_run(run: Run) -> str:
    """One sentence for each of its actions, as they may have ended differently."""
    return " ".join(f"{in_words(each.type)}: {of_effect(each).sentence}" for each in run.effects)


async def of_approvals(visit: Visit, approvals: Iterable[ApprovalItem]) -> dict[str, OutcomeView]:
    """By id, for those that were approved. Reviewing goes on while the orchestrator is down."""
    approved = [each for each in approvals if each.status == "approved"]
    runs = await _runs(visit, sorted({each.run_id for each in approved})) if approved else {}
    return {each.approval_id: _of_approval(each, runs.get(each.run_id)) for each in approved}


async def beside(visit: Visit, approval: ApprovalItem) -> list[tuple[str, OutcomeView]]:
    """The type and outcome of each other action of its run."""
    run = (await _runs(visit, [approval.run_id])).get(approval.run_id)
    others = (e for e in run.effects if e.type != approval.action["type"]) if run else ()
    return [(each.type, of_effect(each)) for each in others]


def _of_approval(approval: ApprovalItem, run: Run | None) -> OutcomeView:
    if run is None or run.removed:
        return _NOT_KNOWN
    for effect in run.effects:
        if effect.approval_id == approval.approval_id:
            # The run hears of a decision a moment after it was made.
            return _BY_STATUS["approved"] if effect.status == "pending" else of_effect(effect)
    # An edit or a recalled standing approval took its place.
    return _BY_STATUS["stale"]


async def _runs(visit: Visit, run_ids: list[str]) -> dict[str, Run]:
    try:
        async with asyncio.timeout(SECONDS_MAX):
            page = await visit.console.clients.orchestrator.get(
                visit.caller, "/v1/runs", Page[Run], run_id=run_ids, limit=len(run_ids)
            )
    except (HttpProblem, TimeoutError):
        return {}
    return {run.run_id: run for run in page.items}
