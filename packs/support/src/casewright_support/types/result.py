"""What a run concludes about a ticket."""

from decimal import Decimal
from enum import StrEnum
from typing import Literal

from pydantic import Field

from casewright_contracts.runs import Result
from casewright_contracts.values import Frozen
from casewright_support.types.matters import Matter, Urgency


class Code(StrEnum):
    ROUTED = "ROUTED"
    ANSWERED = "ANSWERED"
    INSUFFICIENT_EVIDENCE = "INSUFFICIENT_EVIDENCE"
    ORDER_NOT_FOUND = "ORDER_NOT_FOUND"
    IDENTITY_UNCLEAR = "IDENTITY_UNCLEAR"
    ORDER_CLOSED = "ORDER_CLOSED"
    ORDER_DELIVERED = "ORDER_DELIVERED"
    ORDER_ON_TIME = "ORDER_ON_TIME"
    ORDER_DELAYED = "ORDER_DELAYED"
    NEEDS_PERSON = "NEEDS_PERSON"
    NO_REPLY_NEEDED = "NO_REPLY_NEEDED"


class Refund(Frozen):
    amount: Decimal
    currency: str


class OrderChange(Frozen):
    order_id: str
    change: Literal["cancel"] = "cancel"


class Wording(Frozen):
    """The parts of a reply that a model wrote. The template's stand in for empty ones."""

    opening: str = ""
    closing: str = ""


class Judged(Frozen):
    """A model's word on a ticket that the classifier was unsure of."""

    matters: tuple[Matter, ...] = Field(min_length=1, description="The main one first.")
    quote: str = Field(max_length=500, description="The sender's words that show it.")
    urgent: tuple[Urgency, ...] = ()


class TicketResult(Result):
    route: str
    intent: str | None = Field(default=None, description="A `Matter`, or `several`.")
    urgent: tuple[Urgency, ...] = ()
    cautions: tuple[str, ...] = Field(
        default=(), description="With any, a person reads the ticket before anything goes out."
    )
    order_id: str | None = None
    refund: Refund | None = None
    order_change: OrderChange | None = None
    wording: Wording | None = None
    judged: Judged | None = None
