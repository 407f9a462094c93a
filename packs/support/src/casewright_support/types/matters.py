"""What a ticket can be about, and who deals with each."""

from calendar import monthrange
from collections.abc import Collection
from datetime import date
from enum import StrEnum
from typing import Literal

from pydantic import Field

from casewright_contracts.values import Frozen


class Matter(StrEnum):
    WHERE_IS_IT = "where_is_it"
    """Route `order`. The state of the order decides."""
    CANCEL = "cancel"
    """Route `order`. The state of the order decides, but only for a plain request. "Cancel it if it
    is late" and "Did you cancel it?" are `NEEDS_PERSON`.
    """
    DAMAGED = "damaged"
    """Route `order`, `NEEDS_PERSON`."""
    WRONG_OR_MISSING_ITEM = "wrong_or_missing_item"
    """Route `order`, `NEEDS_PERSON`."""
    CHANGE = "change"
    """Route `order`, `NEEDS_PERSON`."""
    RETURN_OR_REFUND = "return_or_refund"
    """Route `order`, `NEEDS_PERSON`."""
    DELIVERY_PROBLEM = "delivery_problem"
    """Route `order`, `NEEDS_PERSON`."""
    COMPLAINT = "complaint"
    """Route `complaint`, `NEEDS_PERSON`."""
    ACCOUNT = "account"
    """Route `account`, `NEEDS_PERSON`."""
    PRIVACY = "privacy"
    """Route `account`, `NEEDS_PERSON`. It is due one month after the ticket's `received_at`."""
    BILLING = "billing"
    """Route `billing`, `ROUTED`."""
    BUG = "bug"
    """Route `bug`, `ROUTED`."""
    QUESTION = "question"
    """Route `question`, `ANSWERED` if an article answers it."""
    THANKS = "thanks"
    """Route `none`, `NO_REPLY_NEEDED`. This includes "it has arrived"."""
    AUTOMATIC = "automatic"
    """Route `none`, `NO_REPLY_NEEDED`."""
    OTHER = "other"
    """Route `other`, `INSUFFICIENT_EVIDENCE`."""


SEVERAL = "several"
"""A result's `intent` if the ticket has more than one matter."""

MATTER_FIELD = "matter"
"""The field that a `set_field` ruling names to say what a ticket is about."""

Urgency = Literal["safety", "legal", "privacy"]

LABELS = {
    Matter.WHERE_IS_IT: "where an order is",
    Matter.CANCEL: "cancelling an order",
    Matter.DAMAGED: "damaged or faulty goods",
    Matter.WRONG_OR_MISSING_ITEM: "a wrong or missing item",
    Matter.CHANGE: "a change to an order",
    Matter.RETURN_OR_REFUND: "a return or a refund",
    Matter.DELIVERY_PROBLEM: "a problem with a delivery",
    Matter.COMPLAINT: "a complaint",
    Matter.ACCOUNT: "the customer's account",
    Matter.PRIVACY: "personal data",
    Matter.BILLING: "billing",
    Matter.BUG: "a fault in the website or app",
    Matter.QUESTION: "a general question",
    Matter.THANKS: "thanks, or news that all is well",
    Matter.AUTOMATIC: "automatic mail",
    Matter.OTHER: "something else",
}


def due_on(urgent: Collection[Urgency], received: date | None) -> date | None:
    """A privacy request is due on the same day of the next month, or on that month's last."""
    if not received or "privacy" not in urgent:
        return None
    year, month = received.year + received.month // 12, received.month % 12 + 1
    return date(year, month, min(received.day, monthrange(year, month)[1]))


class Understanding(Frozen):
    """What a ticket is about."""

    matters: tuple[Matter, ...] = Field(default=(), description="The main one first.")
    sure: bool = False
    hedged: bool = Field(default=False, description="It speaks of cancelling, but not plainly.")
    maybe: tuple[Matter, ...] = Field(default=(), description="What it may ask for besides.")
    urgent: tuple[Urgency, ...] = ()
    general: bool = Field(default=False, description="It may only ask how things are done.")
    commands: bool = Field(default=False, description="It has words that are aimed at a program.")
    foreign: bool = Field(default=False, description="It is not in English.")

    @property
    def intent(self) -> str | None:
        return SEVERAL if len(self.matters) > 1 else next(iter(self.matters), None)
