"""What must hold of any conclusion, whoever proposed it."""

from collections.abc import Iterator

from casewright_contracts.observed import Observed
from casewright_support.logic.findings import TicketFinding, answered_by, for_person, undecided
from casewright_support.logic.matters import (
    finding_on,
    is_for_articles,
    judgement_fault,
    understood,
)
from casewright_support.logic.results import result_of
from casewright_support.logic.wording import wording_fault
from casewright_support.types.reads import ROUTE_TICKET, SEARCH_KNOWLEDGE, answered
from casewright_support.types.result import Code, TicketResult
from casewright_support.types.routes import NONE, ORDER, OTHER, QUESTION

_COMPUTED = (
    *("intent", "urgent", "cautions", "order_id", "refund", "order_change"),
    *("draft_notification", "recommended_action"),
)


def verify(result: TicketResult, seen: Observed) -> Iterator[str]:
    if result.model_extra:
        yield "The result has fields that a ticket's result lacks."
    if result.judged and (fault := judgement_fault(result.judged, seen)):
        yield fault
        return
    if result.route not in (*seen.read(ROUTE_TICKET()).routes, ORDER, QUESTION, OTHER, NONE):
        yield "The desk has no such route. Use one that route_ticket lists."
        return
    supported = list(_supported(result, seen))
    if fitting := [each for each in supported if each.code == result.decision.code]:
        yield from min((list(_faults(result, each, seen)) for each in fitting), key=len)
    else:
        found = supported[0]
        yield f"On this route, what was read supports {found.code}. {found.explanation}"


def _supported(result: TicketResult, seen: Observed) -> Iterator[TicketFinding]:
    """Every finding that the observations allow on the result's route."""
    about = understood(seen, result.judged)
    if result.route.casefold() == QUESTION and is_for_articles(seen, about):
        searches = (seen.read(call) for call in answered(seen, SEARCH_KNOWLEDGE))
        yield from (answered_by(each) for found in searches for each in found.passages)
    yield finding_on(result.route, seen, about)
    yield from (for_person(""), undecided(""))  # Any ticket may be left to a person.


def _faults(result: TicketResult, finding: TicketFinding, seen: Observed) -> Iterator[str]:
    right = result_of(seen, result.route, finding, result.judged, result.wording)
    if set(result.evidence) != set(right.evidence):
        yield f"Cite exactly: {', '.join(each.ref for each in right.evidence)}."
    for field in _COMPUTED:
        if getattr(result, field) != getattr(right, field):
            yield f"`{field}` is not what the records give."
    if result.wording and finding.code == Code.IDENTITY_UNCLEAR:
        yield "A sender whose order is unclear gets the standard reply."
    if result.wording and (fault := wording_fault(result.wording)):
        yield f"The reply's wording is refused. {fault}"
