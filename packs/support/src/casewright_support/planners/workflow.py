"""The desk's rules, in their order."""

from casewright_contracts.observed import Observed
from casewright_support.logic.findings import TicketFinding, answered_by
from casewright_support.logic.matters import finding_on, is_for_articles, route_of, understood
from casewright_support.logic.results import result_of
from casewright_support.planners.model_steps import (
    model_denies,
    model_matter,
    model_route,
    model_wording,
)
from casewright_support.types.matters import Understanding
from casewright_support.types.reads import ROUTE_TICKET, SEARCH_KNOWLEDGE, Routing
from casewright_support.types.result import TicketResult
from casewright_support.types.routes import NONE, ORDER, OTHER, QUESTION


def resolve(seen: Observed) -> TicketResult:
    routing = seen.read(ROUTE_TICKET())
    about = understood(seen, None)
    route = route_of(seen, about)
    if routing.by_model and route != NONE and not about.foreign:
        route = model_route(seen, routing.routes) or route

    # A desk's own route to a team settles where it goes, whatever its matter.
    has_team = routing.own_routes and route.casefold() not in (ORDER, OTHER)
    judged = None if about.sure or has_team else model_matter(seen)
    if judged:
        about = understood(seen, judged)
        route = route if routing.by_model and route != OTHER else route_of(seen, about)

    asking = _question_route(route, routing, about)
    answer = _answer(seen) if asking and is_for_articles(seen, about) else None
    if asking and answer:
        route = asking
    finding = answer or finding_on(route, seen, about)
    return result_of(seen, route, finding, judged, model_wording(seen, finding))


def _question_route(route: str, routing: Routing, about: Understanding) -> str | None:
    """The route that it takes if an article answers it, which settles a classifier's doubt."""
    if routing.own_routes and route == OTHER:
        route = routing.likeliest or route
    elif about.general and not (routing.own_routes or routing.names_order):
        route = QUESTION
    return route if route.casefold() == QUESTION else None


def _answer(seen: Observed) -> TicketFinding | None:
    passages = seen.read(SEARCH_KNOWLEDGE()).passages
    answer = next((answered_by(each) for each in passages if each.answers), None)
    return None if answer is None or model_denies(seen, answer) else answer
