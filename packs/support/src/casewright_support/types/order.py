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
    customer_email: str | None = None
    status: OrderStatus
    promised_by: date | None = None
    delivered_at: date | None = None
    total: Decimal | None = None
    currency: str | None = None
    tracking: str | None = None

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
