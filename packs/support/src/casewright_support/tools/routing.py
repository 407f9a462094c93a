"""The tool that says what a ticket is about, and which of the desk's own routes it takes."""

import asyncio
from functools import partial

from casewright_contracts.tools import CASE, Reading, Scope, ToolArguments, email_key
from casewright_contracts.values import digest
from casewright_support.tools import records
from casewright_support.tools.built_in import built_in
from casewright_support.tools.corrections import lessons
from casewright_support.tools.gist import gists
from casewright_support.tools.identity import names_order
from casewright_support.tools.learning import Learnt
from casewright_support.tools.model_cache import ModelCache
from casewright_support.tools.router import OwnRouter
from casewright_support.tools.router_format_1 import BUILT_IN_KEYS
from casewright_support.tools.understanding import labelled, understand
from casewright_support.types.matters import Matter, Understanding
from casewright_support.types.reads import Routing
from casewright_support.types.routes import BUILT_IN_ROUTES, route_for
from casewright_support.types.ticket import Ticket

LATER_MAX = 5

_classifiers: ModelCache[Learnt] = ModelCache()
_routers: ModelCache[OwnRouter] = ModelCache()


async def route_ticket(scope: Scope, _: ToolArguments) -> Reading[Routing]:
    ticket = await records.ticket_of(scope)
    desk, texts, about = await _desk(scope), gists(ticket), await _about(scope, ticket)
    routing = Routing(
        route=route_for(about),
        routes=BUILT_IN_ROUTES,
        about=about,
        names_order=await names_order(scope, ticket),
        by_model=desk.by_model,
    )
    if desk.key is None or desk.key in BUILT_IN_KEYS:
        return Reading(routing)

    router = await _routers.stored(scope, desk.key, OwnRouter.load)
    guesses = [await asyncio.to_thread(router.guess, text) for text in texts]
    own = {
        "route": next((each.best for each in guesses if each.sure), None),
        "likeliest": guesses[0].best if guesses else None,
        "routes": desk.routes,
        "own_routes": True,
    }
    return Reading(routing.model_copy(update=own))


async def later_tickets(scope: Scope, ticket: Ticket) -> dict[str, Understanding]:
    """The sender's latest since this one, by id. A new one withdraws what waits for this one."""
    if not (ticket.from_email and (since := ticket.received_at)):
        return {}
    own = (Ticket(**each.body) for each in await scope.find(CASE, email_key(ticket.from_email)))
    later = [each for each in own if each.received_at and each.received_at > since]
    later.sort(key=lambda each: each.received_at or since)
    return {each.ticket_id: await _about(scope, each) for each in later[-LATER_MAX:]}


async def _desk(scope: Scope) -> records.Router:
    return records.Router(**(await records.stored(scope, records.DESK, records.ROUTER)).body)


async def _about(scope: Scope, ticket: Ticket) -> Understanding:
    if ticket.automatic:
        return Understanding(matters=(Matter.AUTOMATIC,), sure=True)
    learnt = await _classifier(scope, await _desk(scope))
    return await asyncio.to_thread(understand, gists(ticket), learnt.scores)


async def _classifier(scope: Scope, desk: records.Router) -> Learnt:
    if desk.matters:
        learnt = await _classifiers.stored(scope, desk.matters, Learnt.load)
    else:
        learnt = await asyncio.to_thread(built_in)
    if corrected := await lessons(scope):
        key = desk.matters, digest(corrected)
        return await _classifiers.made(key, partial(_taught, learnt, corrected))
    return learnt


def _taught(learnt: Learnt, corrected: list[tuple[str, str]]) -> Learnt:
    return learnt.taught(labelled(corrected, learnt.scores))
