"""The queue, `/console/queue`, lists 50 waiting actions to a page, and updates by itself.

It is ordered by deadline or by risk, and filtered by status, risk, type of action and escalation.
Its search looks at the case id, the recipient and the subject, and never at evidence. Ticked
low-risk notices are approved together, each for the digest that the page showed.
"""

from typing import Annotated

from fastapi import APIRouter, Form, Response
from pydantic import StringConstraints

from casewright_approval.approvals import queries
from casewright_approval.approvals.decisions import fit_for_bulk
from casewright_approval.approvals.lifecycle import ReviewerDecision
from casewright_approval.console.rendering import see_other
from casewright_approval.console.review import queue_query
from casewright_approval.console.review.queue_query import COUNTED_MAX, PAGE_SIZE
from casewright_approval.console.review.shared import (
    PLAIN,
    QUEUE,
    Placed,
    find,
    is_mail,
    path_of,
    require,
)
from casewright_approval.console.views import messages, outcomes
from casewright_approval.console.visits import Visiting
from casewright_approval.rules.terms import CONSOLE
from casewright_runtime.clock import now

# The digest that the page showed, and the approval's id.
Tick = Annotated[str, StringConstraints(pattern=r"^[0-9a-f]{64}:[^\x00-\x1f]{1,200}$")]

router = APIRouter()


@router.get("/")
async def home(visit: Visiting) -> Response:
    return see_other(QUEUE)


@router.get("/queue")
async def queue(visit: Visiting, place: Placed) -> Response:
    database, tenant_id = visit.console.database, visit.account.tenant_id
    after = await require(visit, place.after) if place.after else None
    voted = await queue_query.voted_on(database, visit.account)
    found = await queue_query.page(database, tenant_id, place, after, PAGE_SIZE + 1, voted)
    rows, done = found[:PAGE_SIZE], await find(visit, place.done)
    deciding = rows if place.status == "pending" and "approve" in visit.account.roles else []
    barred = await visit.console.decisions.objections(deciding, visit.account)
    open_to_me = [item for item in deciding if item.approval_id not in barred]
    return visit.page(
        "queue.html",
        place=place,
        rows=rows,
        more=len(found) > PAGE_SIZE,
        tickable={item.approval_id for item in open_to_me if fit_for_bulk(item)},
        waiting=await queue_query.count_waiting(database, tenant_id, voted),
        voted=len(voted),
        barred=barred,
        counted_max=COUNTED_MAX,
        types=[(name, "") for name in await queue_query.types(database, tenant_id)],
        done=done,
        outcomes=await outcomes.of_approvals(visit, filter(None, [*rows, done])),
        customers=await messages.customers(visit, {e.case_id for e in rows if not is_mail(e)}),
        is_mail=is_mail,
        path_of=path_of,
    )


@router.post("/queue/approve")
async def approve_ticked(
    visit: Visiting, place: Placed, ticked: Annotated[list[Tick], Form(default_factory=list)]
) -> Response:
    visit.require("approve")
    account = visit.account
    verdicts = [
        (approval_id, ReviewerDecision("approved", digest, account.login, None, CONSOLE))
        for digest, _, approval_id in (each.partition(":") for each in dict.fromkeys(ticked))
    ]
    votes = await visit.console.decisions.record_many(account.tenant_id, verdicts)
    found = await queries.by_ids(
        visit.console.database, [each.approval_id for each in votes], now()
    )
    by_id = {item.approval_id: item for item in found if item.tenant_id == account.tenant_id}
    return visit.page(
        "queue_outcomes.html",
        place=place,
        outcomes=votes,
        delivery=await outcomes.of_approvals(visit, by_id.values()),
        plain=PLAIN,
        by_id=by_id,
        path_of=path_of,
    )
