"""A run's page."""

from collections.abc import AsyncIterator
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import APIRouter, Query, Response

from casewright_approval.console.desk import reasons, timeline
from casewright_approval.console.desk.cases import standings_of
from casewright_approval.console.views import findings, outcomes
from casewright_approval.console.visits import Visit, Visiting
from casewright_approval.service_clients import segment
from casewright_contracts.contract import Budgets
from casewright_contracts.runs import Run
from casewright_contracts.values import Id
from casewright_runtime.http.pages import Page

LINES_PER_PAGE = 50
ENTRIES_AT_ONCE = 200

router = APIRouter()


@dataclass
class Story:
    lines: list[timeline.TimelineLine] = field(default_factory=list)
    labels: set[str] = field(default_factory=set)
    budgets: Budgets | None = None

    def add(self, entry: timeline.TimelineEntry) -> None:
        self.lines.append(timeline.line(entry))
        self.labels.update(timeline.labels(entry.payload))
        if entry.payload and entry.kind == "contract_bound":
            self.budgets = Budgets(**entry.payload["contract"]["budgets"])
        elif entry.payload and entry.kind == "resumed":
            self.budgets = Budgets(**entry.payload["budgets"])


@router.get("/runs/{run_id}")
async def run_page(visit: Visiting, run_id: Id, page: Annotated[int, Query(ge=1)] = 1) -> Response:
    path = f"/v1/runs/{segment(run_id)}"
    run = await visit.console.clients.orchestrator.get(visit.caller, path, Run)
    story = Story()
    async for entry in _ledger(visit, path):
        story.add(entry)
    pages = max(1, -(-len(story.lines) // LINES_PER_PAGE))
    page = min(page, pages)
    now = await findings.restrictions_now(visit, run.case_id)
    jaeger = visit.console.settings.jaeger_url
    return visit.page(
        "desk/run.html",
        run=run,
        view=findings.prepare(run.result, run.case_id, visit.account, now) if run.result else None,
        reasons=reasons,
        outcome_of=outcomes.of_effect,
        may_send=await _draft_still_holds(visit, run),
        cleared=_is_cleared(visit, story, now),
        budgets=story.budgets,
        refusals=[line for line in story.lines if line.kind == "refused"],
        lines=story.lines[(page - 1) * LINES_PER_PAGE : page * LINES_PER_PAGE],
        page=page,
        pages=pages,
        trace=f"{jaeger.rstrip('/')}/trace/{run.trace_id}" if jaeger else None,
    )


async def _draft_still_holds(visit: Visit, run: Run) -> bool:
    """An outdated draft, or one whose letter waits or has gone, cannot be put forward."""
    if run.trial or run.effects or not (run.result and run.result.draft_notification):
        return False
    case = (await standings_of(visit, [run.case_id])).get(run.case_id)
    if case is None:
        return True
    forbidden = any(each.reason == "do_not_contact" for each in case.open_items)
    return case.concluded_in == run.run_id and case.state == "needs_person" and not forbidden


async def _ledger(visit: Visit, path: str) -> AsyncIterator[timeline.TimelineEntry]:
    cursor: str | None = "0"
    while cursor:
        page = await visit.console.clients.orchestrator.get(
            visit.caller,
            f"{path}/ledger",
            Page[timeline.TimelineEntry],
            cursor=cursor,
            limit=ENTRIES_AT_ONCE,
        )
        for entry in page.items:
            yield entry
        cursor = page.next


def _is_cleared(visit: Visit, story: Story, now: findings.Labels | None) -> bool:
    """Whether the reader may see all that the run has read, and all of the case's files."""
    return now is not None and visit.account.may_see(story.labels.union(*now.values()))
