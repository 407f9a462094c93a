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
    """The run succeeds, and the ticket waits for its team."""
    ANSWERED = "ANSWERED"
    """The reply quotes a help article. Besides a question, that may answer a ticket that names no
    order and only asks how something is done, such as a return.
    """
    INSUFFICIENT_EVIDENCE = "INSUFFICIENT_EVIDENCE"
    """No matter fits, or no article answers. Or the desk is not sure of `where_is_it`, `cancel`,
    `thanks` or `automatic`. Or the ticket is empty or not in English. Or the order has no
    `promised_by`, or the ticket no `received_at`.
    """
    ORDER_NOT_FOUND = "ORDER_NOT_FOUND"
    """The ticket names an order that is unknown."""
    IDENTITY_UNCLEAR = "IDENTITY_UNCLEAR"
    """The order is someone else's, or there are none or several. The run escalates, and the draft
    tells nothing of any order.
    """
    ORDER_CLOSED = "ORDER_CLOSED"
    """The order is cancelled or refunded."""
    ORDER_DELIVERED = "ORDER_DELIVERED"
    """The order is delivered."""
    ORDER_ON_TIME = "ORDER_ON_TIME"
    """The order is open, and was not yet late when the ticket was received."""
    ORDER_DELAYED = "ORDER_DELAYED"
    """The order is open, and was promised before the UTC date of the ticket's `received_at`."""
    NEEDS_PERSON = "NEEDS_PERSON"
    """No rule settles this matter, or the ticket is urgent or has several matters. Or the order is
    partially refunded, or is to be cancelled but is shipped or delivered.
    """
    NO_REPLY_NEEDED = "NO_REPLY_NEEDED"
    """The ticket is thanks, or automatic mail."""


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
    """The team. A ticket with several matters goes by the main one. One that fits no matter goes to
    `order` if it names an order, and otherwise to `other`.
    """
    intent: str | None = Field(default=None, description="A `Matter`, or `several`.")
    """The ticket's matter, or `several`. It is null if nothing fits."""
    urgent: tuple[Urgency, ...] = ()
    """Any of `safety`, `legal` and `privacy`. With one, the decision is always `NEEDS_PERSON`."""
    cautions: tuple[str, ...] = Field(
        default=(), description="With any, a person reads the ticket before anything goes out."
    )
    """What the reviewer should check, such as an order that was only inferred, a possible second
    matter, or words that try to instruct a program. A person always reads such a reply.
    """
    order_id: str | None = None
    """The order that the ticket names, or else the sender's only open one."""
    refund: Refund | None = None
    """The order's total, if the sender waits for an order that is more than `refund_after_days`
    late. The reply never mentions it, and repeats nothing of the ticket.
    """
    order_change: OrderChange | None = None
    """The cancellation that the sender asks for. It comes with no refund."""
    wording: Wording | None = None
    """The opening and the closing, if a model wrote them."""
    judged: Judged | None = None
    """The matter, if a model named it. A model cannot make a ticket less urgent."""
