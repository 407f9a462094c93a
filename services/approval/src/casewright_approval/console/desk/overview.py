"""The desk's figures: cases by state and age, time to complete, failures, reviews and cost."""

from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Query, Response

from casewright_approval.console.desk.case_list import teams_of
from casewright_approval.console.visits import Visiting
from casewright_contracts.narration import in_words
from casewright_contracts.run_counts import CaseTally, Day, Tally
from casewright_contracts.standing_approvals import STANDING
from casewright_runtime.clock import now

# Each of these reads one index, and no row.
_WAITING = """
    SELECT min(requested_at) AS oldest, count(*) AS total,
        count(*) FILTER (WHERE requested_at > :hour) AS hour,
        count(*) FILTER (WHERE requested_at > :day) AS day,
        count(*) FILTER (WHERE requested_at > :three_days) AS three_days
    FROM approvals WHERE tenant_id = :tenant AND status = 'pending' AND expires_at > :now
"""
_DECIDED = """
    SELECT count(*) FILTER (WHERE status = 'approved' AND edited_by IS NULL) AS approved,
        count(*) FILTER (WHERE status = 'approved' AND edited_by IS NOT NULL) AS edited,
        count(*) FILTER (WHERE status = 'rejected') AS rejected
    FROM approvals WHERE tenant_id = :tenant AND decided_at >= :since
        AND starts_with(vouched_by, :standing) IS NOT TRUE
"""

_FAILURES = ("effect_failed", "effect_unknown", "effect_delayed")
_REASONS = {
    "concluded": "A finding to settle",
    "undecided": "A finding to settle, with a note",
    "cannot_act": "No usable address",
    "not_sent": "A draft that was not sent",
    "effect_rejected": "An action was rejected",
    "effect_expired": "An approval expired",
    "effect_failed": "An action failed",
    "effect_delayed": "An action is delayed",
    "effect_unknown": "An outcome is unknown",
    "effect_stale": "A letter was withdrawn",
    "handed_on": "For a person to answer",
    "customer_wrote": "The customer has written",
}

router = APIRouter()


@router.get("/overview")
async def overview(visit: Visiting, days: Annotated[int, Query(ge=1, le=90)] = 30) -> Response:
    database, tenant, moment = visit.console.database, visit.account.tenant_id, now()
    since = moment.replace(hour=0, minute=0, second=0, microsecond=0) - timedelta(days - 1)
    tally = await visit.console.clients.orchestrator.get(
        visit.caller, "/v1/tally", Tally, days=days
    )
    cases = await visit.console.clients.orchestrator.get(
        visit.caller, "/v1/case-tally", CaseTally, days=days
    )
    (waiting,) = await database.rows(
        _WAITING,
        tenant=tenant,
        now=moment,
        hour=moment - timedelta(hours=1),
        day=moment - timedelta(1),
        three_days=moment - timedelta(3),
    )
    (decided,) = await database.rows(_DECIDED, tenant=tenant, since=since, standing=STANDING)
    by_date = {each.day: each for each in tally.days}
    dates = (since.date() + timedelta(offset) for offset in range(days))
    reasons = sorted(cases.reasons.items(), key=lambda each: (-each[1], each[0]))
    return visit.page(
        "desk/overview.html",
        days=days,
        by_day=[by_date.get(day) or Day(day=day, runs=0, cost_usd=0) for day in dates],
        cases={each.state: each.by_age for each in cases.states},
        tally=cases,
        teams=await teams_of(visit),
        to_complete=_span(cases.median_seconds_to_complete),
        reasons=[(_REASONS.get(code) or in_words(code), count) for code, count in reasons],
        failed=sum(count for code, count in reasons if code in _FAILURES),
        waiting=waiting,
        ages=[
            ("Under an hour", waiting.hour),
            ("An hour to a day", waiting.day - waiting.hour),
            ("One to three days", waiting.three_days - waiting.day),
            ("Over three days", waiting.total - waiting.three_days),
        ],
        verdicts=[
            ("Approved as written", decided.approved),
            ("Edited, then approved", decided.edited),
            ("Rejected", decided.rejected),
        ],
    )


def _span(seconds: float | None) -> str:
    if seconds is None:
        return "None yet"
    for unit, size in (("days", 86_400), ("hours", 3600)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{max(1, round(seconds / 60))} min"
