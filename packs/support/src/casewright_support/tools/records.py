"""The records that the importer writes and the tools read, beside the tickets."""

from casewright_contracts.values import Frozen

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
    key: str
    routes: tuple[str, ...]
    by_model: bool
    english: bool
    """Whether the examples are, so that a ticket in another language cannot be routed."""


class Library(Frozen):
    key: str | None = None


class Refunds(Frozen):
    after_days: int | None = None


def open_key(address: str) -> str:
    return f"open:{address}"


def customer_key(address: str) -> str:
    return f"customer:{address}"
