"""The pack's part in the gateway.

Every look-up is repeated before an effect, and a changed answer stops the effect. So each tool
looks up only what its answer depends on.
"""

import asyncio

from casewright_contracts.panels import Panel
from casewright_contracts.tools import (
    Headline,
    Reading,
    Scope,
    Tool,
    Tools,
)
from casewright_intake.files import packaged_folder
from casewright_intake.search.search_index import Index
from casewright_support.logic.wording import wording_fault
from casewright_support.tools import records
from casewright_support.tools.corrections import RULEBOOK
from casewright_support.tools.gist import gists
from casewright_support.tools.identity import identify, own_order
from casewright_support.tools.importer import folder
from casewright_support.tools.importer.desk import import_case, import_changes, import_desk
from casewright_support.tools.importer.tickets import ticket_from_mail
from casewright_support.tools.mail_urgency import mail_urgency
from casewright_support.tools.model_cache import ModelCache
from casewright_support.tools.order_history import histories
from casewright_support.tools.panels import articles_panel, orders_panel, text_of
from casewright_support.tools.records import stored, ticket_of
from casewright_support.tools.routing import later_tickets, route_ticket
from casewright_support.types import reads
from casewright_support.types.order import Order
from casewright_support.types.result import Wording

PASSAGES_MAX = 3

_indexes: ModelCache[Index] = ModelCache()


async def _search_knowledge(scope: Scope, asked: reads.KnowledgeQuery) -> Reading[reads.Passages]:
    library = records.Library(**(await stored(scope, records.DESK, records.LIBRARY)).body)
    queries = [asked.query] if asked.query else gists(await ticket_of(scope))
    if library.key is None or not queries:
        return Reading(reads.Passages())
    index = await _indexes.stored(scope, library.key, Index.load)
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
            evidence=(await stored(scope, records.KNOWLEDGE, hit.article)).evidence,
        )
        for hit in hits
    ]
    evidence = list(dict.fromkeys(each.evidence for each in passages))
    return Reading(reads.Passages(passages=tuple(passages)), evidence)


async def _read_order(scope: Scope, asked: reads.OrderQuery) -> Reading[reads.OrderReading]:
    ticket = await ticket_of(scope)
    identity, found = await identify(scope, ticket)
    other = await own_order(scope, ticket, asked.order_id) if asked.order_id else None
    refunds = await stored(scope, records.DESK, records.REFUNDS) if found else None
    order, orders = (
        Order(**found.body) if found else None,
        [each for each in (found, other) if each],
    )
    if identity == reads.Identity.NONE_OPEN and ticket.from_email:
        orders += await scope.find(records.ORDER, records.customer_key(ticket.from_email))
    decides = asked.order_id is None and order and order.is_open
    reading = reads.OrderReading(
        identity=identity,
        order=order,
        refund_after_days=records.Refunds(**refunds.body).after_days if refunds else None,
        requested=Order(**other.body) if other else None,
        history=await histories(scope, *(each.id for each in orders)),
        later=await later_tickets(scope, ticket) if decides else {},
    )
    cited = (each.evidence for each in (found, refunds, other) if each)
    return Reading(reading, list(dict.fromkeys(cited)))


async def _draft_reply(_: Scope, said: reads.Courtesies) -> Reading[reads.DraftCheck]:
    fault = wording_fault(Wording(opening=said.opening, closing=said.closing))
    return Reading(reads.DraftCheck(accepted=fault is None, fault=fault))


async def _panels(scope: Scope) -> list[Panel]:
    found = await _search_knowledge(scope, reads.KnowledgeQuery())
    return [
        await orders_panel(scope, await ticket_of(scope)),
        articles_panel(found.output.passages),
    ]


TOOLS = Tools(
    recognises=folder.recognises,
    expects=folder.EXPECTS,
    wants=folder.wants,
    import_desk=import_desk,
    import_changes=import_changes,
    import_case=import_case,
    demo=lambda: packaged_folder("casewright_support", "demo"),
    tools=(
        Tool(reads.ROUTE_TICKET, route_ticket),
        Tool(reads.SEARCH_KNOWLEDGE, _search_knowledge),
        Tool(reads.READ_ORDER, _read_order),
        Tool(reads.DRAFT_REPLY, _draft_reply),
    ),
    headline=lambda body: Headline(body.get("from_email"), email=body.get("from_email")),
    text=text_of,
    panels=_panels,
    rulebook=RULEBOOK,
    case_from_mail=ticket_from_mail,
    mail_urgency=mail_urgency,
)
