"""Reading the table of orders."""

import re
from decimal import Decimal
from typing import get_args

from casewright_contracts.values import ID_LENGTH_MAX
from casewright_intake.columns import Column, Row
from casewright_intake.faults import Faults
from casewright_intake.tables import read_table
from casewright_intake.text import quoted
from casewright_support.tools.importer.addresses import bare_address
from casewright_support.tools.importer.money import as_money, money_fault
from casewright_support.tools.importer.settings import Settings
from casewright_support.tools.order_ids import id_key
from casewright_support.types.order import Order, OrderStatus

TOTAL_MAX = Decimal(10) ** 12

_STATUSES = {each: each for each in get_args(OrderStatus)} | {"canceled": "cancelled"}
_SYMBOLS = {"€": "EUR", "£": "GBP"}
_COLUMNS = (
    Column("order_id", "id", filled=True, key=True, hints=("order", "order number", "id")),
    Column("customer_email", required=True, hints=("email", "customer", "email address")),
    Column("status", "choice", filled=True, choices=_STATUSES, hints=("order status", "state")),
    Column("promised_by", "date", required=True, hints=("due", "due date", "eta", "promised")),
    Column("delivered_at", "timestamp", hints=("delivered", "delivery date")),
    Column("total", "decimal", money=True, hints=("amount", "order total", "price")),
    Column("currency", "id"),
    Column("tracking", "id", hints=("tracking number", "tracking code")),
)


def read_orders(name: str, content: bytes, settings: Settings) -> list[Order]:
    faults = Faults(name)
    by_id: dict[str, tuple[Order, int]] = {}
    for row in read_table(name, content, _COLUMNS, settings.layout_of(*_COLUMNS)):
        if _check(row, faults, settings):
            order = _order(row)
            # Letter case must not make two orders of one, or it could be refunded twice.
            first, line = by_id.setdefault(order.order_id.casefold(), (order, row.line))
            if first != order:
                message = f"{quoted(order.order_id)} is also on line {line}. Keep one of the rows."
                faults.add(row.line, message, "order_id")
    faults.raise_any()
    return [order for order, _ in by_id.values()]


def _check(row: Row, faults: Faults, settings: Settings) -> bool:
    found = {
        column: f"it has more than {ID_LENGTH_MAX} characters."
        for column in ("order_id", "tracking")
        if len(row.text(column) or "") > ID_LENGTH_MAX
    }
    if not id_key(row.text("order_id") or ""):
        found["order_id"] = "an id needs a letter or a digit."
    if not 0 <= (row.decimal("total") or 0) < TOTAL_MAX:
        found["total"] = f"a total is between 0 and {TOTAL_MAX:,}."
    if (currency := _currency(row)) and not re.fullmatch("[A-Z]{3}", currency):
        found["currency"] = f"{quoted(currency)} is not a three-letter code, such as USD."
    elif (total := row.decimal("total")) and "total" not in found:
        has_mark = settings.layout.decimal is not None
        if fault := money_fault(*row.written["total"], total, currency, has_mark):
            found["total"] = fault
    for column, message in found.items():
        faults.add(row.line, message, column)
    return not found


def _order(row: Row) -> Order:
    delivered, total = row.timestamp("delivered_at"), row.decimal("total")
    currency = _currency(row)
    return Order.model_validate(
        row.values
        | {
            "customer_email": bare_address(row.text("customer_email")),
            "delivered_at": delivered and delivered.date(),
            "total": None if total is None else as_money(total, currency),
            "currency": currency,
        }
    )


def _currency(row: Row) -> str | None:
    text = (row.text("currency") or "").upper().rstrip(".")
    return _SYMBOLS.get(text, text) or None
