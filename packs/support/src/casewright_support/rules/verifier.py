"""What must hold of any conclusion, whoever proposed it."""

from collections.abc import Iterator

from casewright_contracts.observed import Observed
from casewright_support.logic.concluding import result_of
from casewright_support.logic.findings import Finding, answered_by, routed, undecided
from casewright_support.logic.orders import about_order
from casewright_support.logic.wording import wording_fault
from casewright_support.types.reads import ROUTE_TICKET, SEARCH_KNOWLEDGE, answered
from casewright_support.types.result import Code, TicketResult
from casewright_support.types.routes import ORDER, OTHER, QUESTION

_COMPUTED = (
    *("order_id", "refund", "order_change", "cautions"),
    *("draft_notification", "recommended_action"),
)


def verify(result: TicketResult, seen: Observed) -> Iterator[str]:
    if result.model_extra:
        yield "The result has fields that a ticket's result lacks."
    supported = _supported(result.route, seen)
    fitting = [each for each in supported if each.code == result.decision.code]
    if not supported:
        yield "The desk has no such route. Use one that route_ticket lists."
    elif not fitting:
        found = supported[0]
        yield f"On this route, what was read supports {found.code}. {found.explanation}"
    else:
        yield from min((list(_faults(result, each, seen)) for each in fitting), key=len)


def _supported(route: str, seen: Observed) -> list[Finding]:
    """Every finding that the observations allow on this route."""
    if route.casefold() == ORDER:
        return [about_order(seen)]
    if route.casefold() == QUESTION:
        searches = [seen.read(call) for call in answered(seen, SEARCH_KNOWLEDGE)]
        answers = [answered_by(each) for found in searches for each in found.passages]
        return [*answers, undecided("No passage was found.")]
    if route == OTHER:
        return [undecided("No other decision goes without a route.")]
    known = route.casefold() != OTHER and route in seen.read(ROUTE_TICKET()).routes
    return [routed(route)] if known else []


def _faults(result: TicketResult, finding: Finding, seen: Observed) -> Iterator[str]:
    right = result_of(seen, result.route, finding, result.wording)
    if set(result.evidence) != set(right.evidence):
        yield f"Cite exactly: {', '.join(each.ref for each in right.evidence)}."
    for field in _COMPUTED:
        if getattr(result, field) != getattr(right, field):
            yield f"`{field}` is not what the records give."
    if result.wording and finding.code == Code.IDENTITY_UNCLEAR:
        yield "A sender whose order is unclear gets the standard reply."
    if result.wording and (fault := wording_fault(result.wording, finding)):
        yield f"The reply's wording is refused. {fault}"
