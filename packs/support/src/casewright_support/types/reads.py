"""The pack's tools, which the workflow and the agent call."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Any

from pydantic import Field

from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.tools import Call, Output, ToolArguments, ToolSpec
from casewright_contracts.values import Frozen
from casewright_support.types.matters import Understanding
from casewright_support.types.order import Order, OrderHistory


class Routing(Frozen):
    route: str | None = Field(description="Null when the classifier is unsure.")
    likeliest: str | None = None
    routes: tuple[str, ...]
    own_routes: bool = False
    about: Understanding = Understanding()
    names_order: bool
    by_model: bool = Field(description="Whether the desk wants a model to route.")


class Identity(StrEnum):
    """How the ticket's order was found, or why it was not."""

    NAMED = "named"
    ONLY_OPEN = "only_open"
    UNKNOWN = "unknown"
    NOT_THE_SENDERS = "not_the_senders"
    SEVERAL_NAMED = "several_named"
    SEVERAL_OPEN = "several_open"
    NONE_OPEN = "none_open"


class OrderQuery(ToolArguments):
    order_id: str | None = Field(
        default=None, max_length=200, description="Only to see another of the sender's orders."
    )


class OrderReading(Frozen):
    identity: Identity
    order: Order | None = Field(default=None, description="The one that the ticket is about.")
    refund_after_days: int | None = None
    requested: Order | None = Field(default=None, description="`order_id`, if it is the sender's.")
    history: dict[str, OrderHistory] = Field(
        default={},
        exclude_if=lambda history: not history,
        description="By order: the refunds and the cancellation that this desk has made.",
    )
    later: dict[str, Understanding] = Field(
        default_factory=dict, description="Without `order_id`: the sender's later tickets."
    )


class KnowledgeQuery(ToolArguments):
    query: str | None = Field(
        default=None, max_length=2000, description="Leave it out to search by the ticket's words."
    )


class Passage(Frozen):
    article: str
    text: str
    score: float
    answers: bool
    evidence: Evidence


class Passages(Frozen):
    passages: tuple[Passage, ...] = ()


class Courtesies(ToolArguments):
    opening: str = Field(max_length=400, description="One or two sentences, after the greeting.")
    closing: str = Field(max_length=400, description="One sentence, before the signature.")


class DraftCheck(Frozen):
    accepted: bool
    fault: str | None = None


ROUTE_TICKET = ToolSpec(
    "route_ticket",
    "The desk's routes, and what its classifier takes the ticket to be about.",
    ToolArguments,
    Routing,
    seconds=30,  # After a correction, the classifier learns again.
)
"""`route_ticket()` gives the desk's routes, and what the classifier takes the ticket for."""
READ_ORDER = ToolSpec(
    "read_order",
    "The order that the ticket names, or else the sender's only open one."
    " It shows nobody else's orders.",
    OrderQuery,
    OrderReading,
)
"""`read_order(order_id?)` gives the ticket's order, or why there is none. `order_id` adds another
of the sender's orders, which decides nothing. It shows nobody else's.
"""
SEARCH_KNOWLEDGE = ToolSpec(
    "search_knowledge",
    "The best passages of the help articles, and whether each seems to answer.",
    KnowledgeQuery,
    Passages,
)
"""`search_knowledge(query?)` gives the three best passages. The default query is the ticket."""
DRAFT_REPLY = ToolSpec(
    "draft_reply",
    "Words the reply around the facts, which code writes. No numbers, links, addresses, promises"
    " or facts. It sends nothing.",
    Courtesies,
    DraftCheck,
)
"""`draft_reply(opening, closing)` checks a wording. The latest that passes is used."""
READS: tuple[ToolSpec[Any, Any], ...] = (ROUTE_TICKET, SEARCH_KNOWLEDGE, READ_ORDER, DRAFT_REPLY)


def answered(seen: Observed, spec: ToolSpec[Any, Output]) -> Iterator[Call[Output]]:
    """The calls of this tool that have an output, whatever their arguments, latest first."""
    for each in reversed(seen.all):
        if each.call.tool == spec.name and each.error is None:
            yield Call(each.call, spec.output)
