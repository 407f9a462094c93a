"""The records that the importer writes and the tools read, beside the tickets."""

from casewright_contracts.tools import CASE, Record, Scope
from casewright_contracts.values import Frozen
from casewright_support.types.ticket import Ticket

ORDER = "order"
"""An `Order`, found by the keys of its id, by `customer_key` and, while open, by `open_key`."""

ORDER_SHAPE = "order_shape"
ALL = "all"
"""The lookup key of the `ORDER_SHAPE` records: a `Shape` for each form that order ids take."""

KNOWLEDGE = "knowledge"
"""An `Article`, under its name."""

DESK = "support_desk"
ROUTER, LIBRARY, REFUNDS = "router", "library", "refunds"
"""The ids of the `DESK` records. They are apart, so that a new article stops no refund."""


class Article(Frozen):
    sha256: str
    """Of its text, which the index holds."""


class Router(Frozen):
    key: str | None = None
    """Of the classifier of the desk's own routes, if it has any."""
    routes: tuple[str, ...] = ()
    matters: str | None = None
    """The key of the classifier of matters, if the desk's examples have added to it."""
    by_model: bool


class Library(Frozen):
    key: str | None = None


class Refunds(Frozen):
    after_days: int | None = None


def open_key(address: str) -> str:
    return f"open:{address}"


def customer_key(address: str) -> str:
    return f"customer:{address}"


async def stored(scope: Scope, kind: str, record_id: str) -> Record:
    record = await scope.get(kind, record_id)
    if record is None:
        raise LookupError(f"a {kind} record is no longer stored")
    return record


async def ticket_of(scope: Scope) -> Ticket:
    return Ticket.model_validate((await stored(scope, CASE, scope.case_id)).body)
