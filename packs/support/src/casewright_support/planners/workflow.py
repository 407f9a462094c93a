"""The desk's rules, in their order."""

from casewright_contracts.observed import Observed
from casewright_support.logic.concluding import result_of
from casewright_support.logic.findings import Finding, answered_by, routed, undecided
from casewright_support.logic.orders import about_order
from casewright_support.planners.slots import model_route, model_wording
from casewright_support.types.reads import ROUTE_TICKET, SEARCH_KNOWLEDGE, Passage, Routing
from casewright_support.types.result import TicketResult
from casewright_support.types.routes import ORDER, OTHER, QUESTION, spelling


def resolve(seen: Observed) -> TicketResult:
    routing = seen.read(ROUTE_TICKET())
    route = _route(seen, routing)
    finding = _finding(seen, route, routing)
    return result_of(seen, route, finding, model_wording(seen, finding))


def _route(seen: Observed, routing: Routing) -> str:
    route = routing.route or OTHER
    if routing.by_model and not routing.unreadable:
        route = model_route(seen, routing.routes) or route

    order = spelling(ORDER, routing.routes) if routing.names_order else None
    if route.casefold() == QUESTION and order and not _answer(seen):
        return order
    if route.casefold() != OTHER:
        return route
    if order:
        return order
    # An article that answers it settles the classifier's doubt.
    leaning = routing.likeliest or OTHER
    return leaning if leaning.casefold() == QUESTION and _answer(seen) else OTHER


def _finding(seen: Observed, route: str, routing: Routing) -> Finding:
    if route.casefold() == ORDER:
        return about_order(seen)
    if route.casefold() == QUESTION:
        passage = _answer(seen)
        return answered_by(passage) if passage else undecided("No article answers the question.")
    if route == OTHER:
        return undecided(routing.unreadable or "No route clearly fits the ticket.")
    return routed(route)


def _answer(seen: Observed) -> Passage | None:
    return next((each for each in seen.read(SEARCH_KNOWLEDGE()).passages if each.answers), None)
