"""An order, as the shop's export has it."""

from datetime import date
from decimal import Decimal
from typing import Literal

from casewright_contracts.values import Frozen

OrderStatus = Literal["processing", "shipped", "delivered", "cancelled", "refunded"]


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
