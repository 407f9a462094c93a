"""The page on which one approval is read and decided, `/console/approvals/{id}`.

It works while the orchestrator and the gateway are down. They are needed only for edits, outcomes,
pictures of pages and the customer's message.
"""

import asyncio
from collections.abc import Awaitable
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Response

from casewright_approval.approvals.decisions import REASON_LENGTH_MAX
from casewright_approval.approvals.lifecycle import ReviewerDecision
from casewright_approval.console.plain_errors import plain
from casewright_approval.console.rendering import see_other
from casewright_approval.console.review import queue_query
from casewright_approval.console.review.shared import (
    PLAIN,
    QUEUE,
    Placed,
    QueuePosition,
    find,
    is_mail,
    letter_of,
    path_of,
    require,
)
from casewright_approval.console.views import findings, messages, outcomes, people
from casewright_approval.console.views.case_mail import mail_of
from casewright_approval.console.views.labelled import labelled
from casewright_approval.console.views.refs import record_in_words
from casewright_approval.console.visits import Visit, Visiting
from casewright_approval.rules.terms import CONSOLE
from casewright_contracts.approvals import ApprovalItem, Outcome
from casewright_contracts.observations import Evidence
from casewright_contracts.values import Id, clean_text
from casewright_runtime.http.problems import HttpProblem

LOOKED_AHEAD_MAX = 20
MAIL_SECONDS_MAX = 2

Field = Annotated[str, Form()]

router = APIRouter(prefix="/approvals/{approval_id}")


@router.get("")
async def review(visit: Visiting, approval_id: Id, place: Placed) -> Response:
    return await _page(visit, await require(visit, approval_id), place)


@router.get("/next")
async def skip(visit: Visiting, approval_id: Id, place: Placed) -> Response:
    return see_other(place.link(await _next(visit, await require(visit, approval_id), place)))


@router.get("/discard")
async def discard_edit(visit: Visiting, approval_id: Id, place: Placed) -> Response:
    """A link to the page itself counts as a reload, after which some browsers keep typed text."""
    return see_other(place.link(path_of((await require(visit, approval_id)).approval_id)))


@router.post("/approve")
async def approve(
    visit: Visiting,
    approval_id: Id,
    place: Placed,
    digest: Field,
    subject: Field = "",
    body: Field = "",
) -> Response:
    item = await _to_decide(visit, approval_id)
    letter = {"subject": _typed(subject), "body": _typed(body)}
    if (subject or body) and not _is_unchanged(item, letter):
        refusal = "You have edited the letter. Approve it as edited, or discard the edit."
        return await _page(visit, item, place, 409, refusal, letter)
    return await _answer(visit, item, place, {}, _vote(visit, item, "approved", digest))


@router.post("/reject")
async def reject(
    visit: Visiting, approval_id: Id, place: Placed, digest: Field, reason: Field = ""
) -> Response:
    item, reason = await _to_decide(visit, approval_id), _typed(reason).strip()
    vote = _vote(visit, item, "rejected", digest, reason)
    return await _answer(visit, item, place, {"reason": reason}, vote)


@router.post("/edit")
async def edit(
    visit: Visiting,
    approval_id: Id,
    place: Placed,
    digest: Field,
    subject: Field = "",
    body: Field = "",
) -> Response:
    item, console = await _to_decide(visit, approval_id), visit.console
    letter = {"subject": _typed(subject), "body": _typed(body)}
    if _is_unchanged(item, letter):
        deciding = _vote(visit, item, "approved", digest)
    else:
        deciding = console.decisions.edit(
            console.clients, visit.caller, visit.account.login, approval_id, digest, **letter
        )
    return await _answer(visit, item, place, letter, deciding)


def _is_unchanged(item: ApprovalItem, letter: dict[str, str]) -> bool:
    arguments = item.action["arguments"]
    return is_mail(item) and all(_typed(arguments[name]) == text for name, text in letter.items())


def _typed(text: str) -> str:
    """Browsers send every line break as CRLF."""
    return clean_text(text).replace("\r\n", "\n").replace("\r", "\n")


async def _to_decide(visit: Visit, approval_id: str) -> ApprovalItem:
    item = await require(visit, approval_id)
    visit.require("approve")
    return item


async def _vote(
    visit: Visit, item: ApprovalItem, outcome: Outcome, digest: str, reason: str | None = None
) -> ApprovalItem:
    if reason is not None and not 0 < len(reason) <= REASON_LENGTH_MAX:
        detail = f"Say why you reject it, in up to {REASON_LENGTH_MAX:,} characters."
        raise HttpProblem(422, "invalid_request", detail)
    login = visit.account.login
    verdict = ReviewerDecision(outcome, digest, login, reason, CONSOLE)
    after = await visit.console.decisions.record(item.tenant_id, item.approval_id, verdict)
    if not any(vote.reviewer == login for vote in after.votes):
        # To the API, agreeing with what is decided is a repeat. A person must hear that it was.
        raise HttpProblem(409, "approval_already_decided", "")
    return after


async def _answer(
    visit: Visit,
    item: ApprovalItem,
    place: QueuePosition,
    typed: dict[str, str],
    deciding: Awaitable[ApprovalItem],
) -> Response:
    """Goes on to the next approval, or comes back with the reason and with what was typed."""
    try:
        decided = await deciding
    except HttpProblem as problem:
        refusal = PLAIN.get(problem.code) or plain(problem, {"body": "Text"})
        item = await require(visit, item.approval_id)
        return await _page(visit, item, place, problem.status_code, refusal, typed)
    return see_other(place.link(await _next(visit, item, place), done=decided.approval_id))


async def _next(visit: Visit, item: ApprovalItem, place: QueuePosition) -> str:
    """The next that this person can decide, if need be from the top again. Or else the queue."""
    console, account = visit.console, visit.account
    voted = await queue_query.voted_on(console.database, account)
    for after in (item, None):
        ahead = await queue_query.page(
            console.database, account.tenant_id, place, after, LOOKED_AHEAD_MAX, voted
        )
        barred = await console.decisions.objections(ahead, account)
        for each in ahead:
            browsing = each.status != "pending" or "approve" not in account.roles or place.voted
            if each.approval_id != item.approval_id and (
                browsing or each.approval_id not in barred
            ):
                return path_of(each.approval_id)
    return QUEUE


async def _objection(visit: Visit, item: ApprovalItem, outcome: Outcome) -> str | None:
    if "approve" not in visit.account.roles:
        return "Your account lacks the role 'approve'. Ask an administrator."
    if item.status != "pending":
        return None
    barred = await visit.console.decisions.objections([item], visit.account, outcome)
    return barred.get(item.approval_id)


async def _page(
    visit: Visit,
    item: ApprovalItem,
    place: QueuePosition,
    status: int = 200,
    refusal: str | None = None,
    typed: dict[str, str] | None = None,
) -> Response:
    account, arguments = visit.account, item.action["arguments"]
    evidence = {each["ref"]: Evidence.model_validate(each) for each in item.action["evidence"]}
    cited = {each.ref for each in item.result.evidence}
    now = await findings.restrictions_now(visit, item.case_id)
    view = findings.prepare(item.result, item.case_id, account, now)
    # A checklist is about documents, so its page need not wait for the gateway.
    written = None if view.checklist else await messages.of_case(visit, item.case_id, now)
    done, mails = await find(visit, place.done), []
    with suppress(HttpProblem, TimeoutError):  # A review goes on while the gateway is down.
        mails = await asyncio.wait_for(mail_of(visit, item.case_id), MAIL_SECONDS_MAX)
    return visit.page(
        "review.html",
        status,
        item=item,
        place=place,
        path=path_of(item.approval_id),
        path_of=path_of,
        letter=letter_of(item),
        arguments=labelled(arguments, keep_empty=True),
        bound_to=[each if account.may_see(each.restricted) else None for each in evidence.values()],
        record_in_words=record_in_words,
        view=view,
        mails=mails,
        written=written,
        cautions=list(dict.fromkeys([*view.cautions, *(written.cautions if written else ())])),
        message_changed=written and f"case://{item.case_id}@{written.version}" not in cited,
        objection=await _objection(visit, item, "approved"),
        may_reject=not await _objection(visit, item, "rejected"),
        reason_length_max=REASON_LENGTH_MAX,
        done=done,
        names=await people.names_of(visit, [item.requested_by]),
        outcomes=await outcomes.of_approvals(visit, filter(None, [item, done])),
        beside=await outcomes.beside(visit, item) if item.status == "pending" else [],
        refusal=refusal,
        typed=typed or {},
    )
