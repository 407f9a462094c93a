"""An order, as the shop's export has it."""

from datetime import date
from decimal import Decimal
from typing import Literal

from casewright_contracts.effects import Done
from casewright_contracts.values import Frozen

OrderStatus = Literal[
    "processing", "shipped", "delivered", "cancelled", "refunded", "part_refunded"
]

ISSUE_REFUND, CHANGE_ORDER = "issue_refund", "change_order"


class Order(Frozen):
    order_id: str
    """Required. The forms of the shop's ids are learnt from this column."""
    customer_email: str | None = None
    """Required. A ticket can be about the order only if it comes from this address."""
    status: OrderStatus
    """Required: `processing` or `shipped`, which are open, or `delivered`, `cancelled`, `refunded`
    or `partially refunded`.
    """
    promised_by: date | None = None
    """Required. The order is late if a ticket is received after this day, in UTC."""
    delivered_at: date | None = None
    """If an open order has one, a person gets the ticket."""
    total: Decimal | None = None
    """The most that can be refunded. An export without this column keeps the stored value."""
    currency: str | None = None
    """A three-letter code. An export without this column keeps the stored value."""
    tracking: str | None = None
    """The parcel's number. An export without this column keeps the stored value."""

    @property
    def is_open(self) -> bool:
        return self.status in ("processing", "shipped")


class OrderHistory(Frozen):
    """What was done to an order from this desk, which the shop's export may not show yet."""

    refunds: tuple[Done, ...] = ()
    cancellation: Done | None = None
    next_refund_key: str | None = None
    """The `once` key of a further refund. The first has the order's id.

    Two refunds that were proposed on the same earlier ones share a key, so one at most is paid.
    That keeps their sum within the total.
    """
