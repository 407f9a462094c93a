"""The tool that says what a ticket is about, and which of the desk's own routes it takes."""

import asyncio
from functools import partial

from casewright_contracts.tools import Reading, Scope, ToolArguments
from casewright_contracts.values import digest
from casewright_support.tools import records
from casewright_support.tools.built_in import built_in
from casewright_support.tools.corrections import lessons
from casewright_support.tools.gist import gists
from casewright_support.tools.identity import names_order
from casewright_support.tools.learning import Learnt
from casewright_support.tools.loaded import Loaded
from casewright_support.tools.router import OwnRouter
from casewright_support.tools.router_format_1 import BUILT_IN_KEYS
from casewright_support.tools.understanding import labelled, understand
from casewright_support.types.matters import Matter, Understanding
from casewright_support.types.reads import Routing
from casewright_support.types.routes import BUILT_IN_ROUTES, route_for

_classifiers: Loaded[Learnt] = Loaded()
_routers: Loaded[OwnRouter] = Loaded()


async def route_ticket(scope: Scope, _: ToolArguments) -> Reading[Routing]:
    ticket = await records.ticket_of(scope)
    desk = records.Router(**(await records.stored(scope, records.DESK, records.ROUTER)).body)
    texts, learnt = gists(ticket), await _classifier(scope, desk)
    about = await asyncio.to_thread(understand, texts, learnt.scores)
    if ticket.automatic:
        about = Understanding(matters=(Matter.AUTOMATIC,), sure=True)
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
