"""The pack's part in the gateway.

Every look-up is repeated before an effect, and a changed answer stops the effect. So each tool
looks up only what its answer depends on.
"""

import asyncio

from casewright_contracts.panels import Panel
from casewright_contracts.tools import (
    CASE,
    Headline,
    Reading,
    Record,
    Scope,
    Tool,
    ToolArguments,
    Tools,
)
from casewright_intake.files import packaged_folder
from casewright_intake.routing import Classifier
from casewright_intake.search import Index
from casewright_support.logic.wording import courtesy_fault
from casewright_support.tools import records
from casewright_support.tools.gist import gists
from casewright_support.tools.identity import identify, names_order, own_order
from casewright_support.tools.importer import folder
from casewright_support.tools.importer.desk import import_case, import_changes, import_desk
from casewright_support.tools.importer.tickets import ticket_from_mail
from casewright_support.tools.language import is_english
from casewright_support.tools.loaded import Loaded
from casewright_support.tools.order_history import histories
from casewright_support.tools.panels import articles_panel, orders_panel, text_of
from casewright_support.types import reads
from casewright_support.types.order import Order
from casewright_support.types.ticket import Ticket

PASSAGES_MAX = 3

_classifiers = Loaded(Classifier.load)
_indexes = Loaded(Index.load)


async def _route_ticket(scope: Scope, _: ToolArguments) -> Reading[reads.Routing]:
    ticket = await _ticket(scope)
    router = records.Router(**(await _stored(scope, records.DESK, records.ROUTER)).body)
    texts = gists(ticket)
    routing = reads.Routing(
        route=None,
        routes=router.routes,
        names_order=await names_order(scope, ticket),
        by_model=router.by_model,
    )
    if not texts or (router.english and not is_english(texts[0])):
        why = "The ticket is not in English." if texts else "The ticket says nothing to go by."
        return Reading(routing.model_copy(update={"unreadable": why}))

    classifier = await _classifiers.get(scope, router.key)
    for text in texts:
        guess = await asyncio.to_thread(classifier.classify, text)
        if guess.label:
            break
    said = {"route": guess.label, "likeliest": guess.best, "confidence": round(guess.confidence, 3)}
    return Reading(routing.model_copy(update=said))


async def _search_knowledge(scope: Scope, asked: reads.KnowledgeQuery) -> Reading[reads.Passages]:
    library = records.Library(**(await _stored(scope, records.DESK, records.LIBRARY)).body)
    queries = [asked.query] if asked.query else gists(await _ticket(scope))
    if library.key is None or not queries:
        return Reading(reads.Passages())
    index = await _indexes.get(scope, library.key)
    for query in queries:
        hits = await asyncio.to_thread(index.search, query, PASSAGES_MAX)
        if any(hit.answers for hit in hits):
            break
    passages = [
        reads.Passage(
            article=hit.article,
            text=hit.passage,
            score=round(hit.score, 3),
            answers=hit.answers,
            evidence=(await _stored(scope, records.KNOWLEDGE, hit.article)).evidence,
        )
        for hit in hits
    ]
    evidence = list(dict.fromkeys(each.evidence for each in passages))
    return Reading(reads.Passages(passages=tuple(passages)), evidence)


async def _read_order(scope: Scope, asked: reads.OrderQuery) -> Reading[reads.OrderReading]:
    ticket = await _ticket(scope)
    identity, found = await identify(scope, ticket)
    other = await own_order(scope, ticket, asked.order_id) if asked.order_id else None
    refunds = await _stored(scope, records.DESK, records.REFUNDS) if found else None
    reading = reads.OrderReading(
        identity=identity,
        order=Order(**found.body) if found else None,
        refund_after_days=records.Refunds(**refunds.body).after_days if refunds else None,
        requested=Order(**other.body) if other else None,
        history=await histories(scope, *(each.id for each in (found, other) if each)),
    )
    cited = (each.evidence for each in (found, refunds, other) if each)
    return Reading(reading, list(dict.fromkeys(cited)))


async def _draft_reply(_: Scope, said: reads.Courtesies) -> Reading[reads.DraftCheck]:
    fault = courtesy_fault(said.opening) or courtesy_fault(said.closing)
    return Reading(reads.DraftCheck(accepted=fault is None, fault=fault))


async def _panels(scope: Scope) -> list[Panel]:
    found = await _search_knowledge(scope, reads.KnowledgeQuery())
    return [await orders_panel(scope, await _ticket(scope)), articles_panel(found.output.passages)]


async def _ticket(scope: Scope) -> Ticket:
    return Ticket.model_validate((await _stored(scope, CASE, scope.case_id)).body)


async def _stored(scope: Scope, kind: str, record_id: str) -> Record:
    record = await scope.get(kind, record_id)
    if record is None:
        raise LookupError(f"a {kind} record is no longer stored")
    return record


TOOLS = Tools(
    recognises=folder.recognises,
    expects=folder.EXPECTS,
    wants=folder.wants,
    import_desk=import_desk,
    import_changes=import_changes,
    import_case=import_case,
    demo=lambda: packaged_folder("casewright_support", "demo"),
    tools=(
        Tool(reads.ROUTE_TICKET, _route_ticket),
        Tool(reads.SEARCH_KNOWLEDGE, _search_knowledge),
        Tool(reads.READ_ORDER, _read_order),
        Tool(reads.DRAFT_REPLY, _draft_reply),
    ),
    headline=lambda body: Headline(body.get("from_email"), email=body.get("from_email")),
    text=text_of,
    panels=_panels,
    case_from_mail=ticket_from_mail,
)
