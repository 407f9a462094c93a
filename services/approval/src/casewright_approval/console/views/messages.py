"""What a reviewer reads beside an action on a case that is a message, such as a ticket."""

import asyncio
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass

from casewright_approval.console.views import findings
from casewright_approval.console.visits import Visit
from casewright_approval.service_clients import segment
from casewright_contracts.case_files import Case
from casewright_contracts.follow_ups import Standing
from casewright_contracts.panels import CaseText, Panels
from casewright_contracts.runs import Run
from casewright_runtime.http.pages import Page
from casewright_runtime.http.problems import HttpProblem

SECONDS_MAX = 3


@dataclass
class MessageView:
    version: int
    text: CaseText
    panels: Panels | None = None
    standing: Standing | None = None
    cautions: tuple[str | None, ...] = ()
    """Of the case's latest conclusion, which a person's own reply or refund does not carry."""


async def of_case(
    visit: Visit, case_id: str, restricted: findings.Labels | None
) -> MessageView | None:
    """As much as can be had, since reviewing must go on while the other services are down."""
    clients, who, written = visit.console.clients, visit.caller, None
    with suppress(HttpProblem, TimeoutError):
        async with asyncio.timeout(SECONDS_MAX):
            case = await clients.gateway.get(who, f"/v1/cases/{segment(case_id)}", Case)
            if case.text is None:
                return None
            written = MessageView(case.version, case.text)
            path = f"/v1/follow-ups/{segment(case_id)}"
            written.standing = await clients.orchestrator.get(who, path, Standing)
            if run_id := written.standing.concluded_in:
                run = await clients.orchestrator.get(who, f"/v1/runs/{segment(run_id)}", Run)
                if run.result:
                    view = findings.prepare(run.result, case_id, visit.account, restricted)
                    written.cautions = view.cautions
    if written:
        written.panels = await panels_of(visit, case_id)
    return written


async def customers(visit: Visit, case_ids: Collection[str]) -> dict[str, str]:
    """Their names, by case. None while the orchestrator is down."""
    if not case_ids:
        return {}
    with suppress(HttpProblem, TimeoutError):
        async with asyncio.timeout(SECONDS_MAX):
            found = await visit.console.clients.orchestrator.get(
                visit.caller, "/v1/follow-ups", Page[Standing], case_id=sorted(case_ids), all=True
            )
            return {each.case_id: each.name for each in found.items if each.name}
    return {}


async def panels_of(visit: Visit, case_id: str) -> Panels | None:
    """None if they cannot be had, which must not keep anyone from the ticket."""
    with suppress(HttpProblem, TimeoutError):
        async with asyncio.timeout(SECONDS_MAX):
            gateway = visit.console.clients.gateway
            return await gateway.get(visit.caller, "/v1/case-panels", Panels, case_id=case_id)
    return None
