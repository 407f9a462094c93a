"""Reading the table of orders."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import get_args

from casewright_contracts.tools import Stored
from casewright_contracts.values import ID_LENGTH_MAX
from casewright_intake.columns import Column, Row
from casewright_intake.faults import Faults
from casewright_intake.tables import read_table
from casewright_intake.text import quoted
from casewright_support.tools.importer.addresses import bare_address
from casewright_support.tools.importer.money import as_money, money_fault
from casewright_support.tools.importer.settings import Settings
from casewright_support.tools.order_ids import id_key
from casewright_support.tools.records import ORDER
from casewright_support.types.order import Order, OrderStatus

TOTAL_MAX = Decimal(10) ** 12

_STATUSES = {each: each for each in get_args(OrderStatus)} | {
    "canceled": "cancelled",
    "unfulfilled": "processing",
    "dispatched": "shipped",
    "in transit": "shipped",
    "partially refunded": "part_refunded",
    "partly refunded": "part_refunded",
}
_KEPT = ("total", "currency", "tracking")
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


def read_orders(
    name: str, content: bytes, settings: Settings, stored: Stored | None
) -> tuple[list[Order], list[str]]:
    """With warnings. A column that is left out, or empty, keeps what is stored of it."""
    rows = read_table(name, content, _COLUMNS, settings.layout_of(*_COLUMNS))
    orders = _orders(name, rows, settings)
    absent = [each for each in _KEPT if all(row.values[each] is None for row in rows)]
    earlier = stored.bodies(ORDER, [each.order_id for each in orders]) if stored and absent else {}
    kept = {
        order_id: {each: body[each] for each in absent if body.get(each) is not None}
        for order_id, body in earlier.items()
    }
    warnings = []
    if names := sorted({each for values in kept.values() for each in values}):
        warnings.append(f"{name} has no {' and no '.join(names)}, so the stored values stay.")
    if absent and rows and rows[0].others:
        warnings.append(
            f"{name}: these columns are not read: {', '.join(rows[0].others)}. If one is"
            f" {' or '.join(absent)}, name it under `columns` in desk.yaml."
        )
    return [Order(**each.model_dump() | kept.get(each.order_id, {})) for each in orders], warnings


def _orders(name: str, rows: Sequence[Row], settings: Settings) -> list[Order]:
    faults = Faults(name)
    by_id: dict[str, tuple[Order, int]] = {}
    for row in rows:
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
