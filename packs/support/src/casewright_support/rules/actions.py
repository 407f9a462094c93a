"""What a handler may propose for an order of the ticket's sender."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, Field, field_validator

from casewright_contracts.effects import Effect
from casewright_contracts.observations import Evidence
from casewright_contracts.observed import Observed
from casewright_contracts.own_actions import ActionPlan, OwnAction
from casewright_contracts.rules import CannotAct
from casewright_support.logic.orders import in_words
from casewright_support.rules.effects import cancellation_of, new_address_of, refund_of
from casewright_support.types.order import Order, OrderHistory
from casewright_support.types.reads import READ_ORDER, Identity
from casewright_support.types.result import Refund
from casewright_support.types.ticket import Ticket


class OfOrder(BaseModel, extra="forbid", str_strip_whitespace=True, coerce_numbers_to_str=True):
    order_id: str | None = Field(
        default=None,
        max_length=200,
        title="Order",
        description="Leave it empty for the order that the ticket is about.",
    )


class RefundFields(OfOrder):
    amount: Decimal | None = Field(
        default=None,
        gt=0,
        max_digits=18,
        title="Amount",
        description="In the order's currency. Leave it empty for all that is not refunded yet.",
    )

    @field_validator("amount", mode="before")
    @classmethod
    def _empty_is_all(cls, amount: object) -> object:
        return None if amount == "" else amount


class AddressFields(OfOrder):
    address: str = Field(
        min_length=5,
        max_length=500,
        title="New delivery address",
        json_schema_extra={"format": "lines"},
    )


@dataclass(frozen=True)
class _Found:
    order: Order
    history: OrderHistory
    notes: tuple[str, ...]
    evidence: tuple[Evidence, ...]

    def plan(self, effect: Effect, what: str) -> ActionPlan:
        said = f"A handler proposes to {what}. The order is {self.order.status}."
        return ActionPlan([effect], " ".join([said, *self.notes]), self.evidence)


def _refund(fields: RefundFields, seen: Observed) -> ActionPlan:
    """A handler's action `refund` takes an `amount`. Without one, it refunds all that is left.

    It is refused if the order's refunds would exceed its total, if the export shows the order as
    refunded, or if an earlier refund is under way or unknown. It is also refused if an earlier
    refund's amount is not on record: after a part refund in the shop, an erasure, retention or a
    restore.
    """
    found = _find(fields, seen)
    order = found.order
    if order.status == "refunded":
        raise CannotAct(f"The shop's export shows order {order.order_id} as refunded already.")
    if not order.total or not order.currency:
        raise CannotAct(f"Order {order.order_id} has no total or no currency. Import it with both.")
    paid = _paid(found)
    if order.status == "part_refunded" and not paid:
        raise CannotAct(
            f"The shop has refunded a part of order {order.order_id}, and the export does not say"
            " how much. Make any further refund in the shop."
        )
    left = order.total - sum(paid)
    if left <= 0:
        raise CannotAct(f"Order {order.order_id} has been refunded in full.")
    amount = fields.amount or left
    if amount > left:
        raise CannotAct(
            f"At most {left} {order.currency} can be refunded: the total of order"
            f" {order.order_id} is {order.total}, and {sum(paid)} has been refunded."
        )
    # An imported total has as many decimals as its currency.
    if amount != amount.quantize(order.total):
        raise CannotAct(f"The amount has more decimals than the order's total, {order.total}.")
    refund = Refund(amount=amount.quantize(order.total), currency=order.currency)
    what = f"refund {refund.amount} of the {order.total} {order.currency} of order {order.order_id}"
    effect = refund_of(
        order.order_id, refund, seen, found.history.next_refund_key, order.total - left
    )
    return found.plan(effect, what)


def _paid(found: _Found) -> list[Decimal]:
    paid = []
    for refund in found.history.refunds:
        if refund.outcome == "by_hand":
            continue
        if refund.outcome != "delivered":
            raise CannotAct(
                f"Refund {refund.approval_id} of this order is under way, or its outcome is"
                " unknown. Wait for it, or settle it, first."
            )
        if not refund.arguments or refund.arguments["currency"] != found.order.currency:
            raise CannotAct(
                "This order has had a refund whose amount is no longer on record, or was in"
                " another currency. Make any further one in the shop."
            )
        paid.append(Decimal(refund.arguments["amount"]))
    return paid


def _cancel(fields: OfOrder, seen: Observed) -> ActionPlan:
    found = _find_open(fields, seen)
    seen.read(READ_ORDER())  # So that a new ticket of the sender's withdraws the cancellation.
    order_id = found.order.order_id
    return found.plan(cancellation_of(order_id, seen), f"cancel order {order_id}")


def _change_address(fields: AddressFields, seen: Observed) -> ActionPlan:
    found = _find_open(fields, seen)
    order_id, address = found.order.order_id, "\n".join(fields.address.splitlines())
    what = f"send order {order_id} to another address"
    return found.plan(new_address_of(order_id, address, seen), what)


def _find_open(fields: OfOrder, seen: Observed) -> _Found:
    """`cancel`, and `change_address` with its `address`, are refused unless the order is open."""
    found = _find(fields, seen)
    order, cancellation = found.order, found.history.cancellation
    if not order.is_open or order.delivered_at:
        status = "delivered" if order.is_open else order.status.replace("_", " ")
        raise CannotAct(f"Order {order.order_id} is {status}, so it can no longer be changed.")
    if cancellation and cancellation.outcome != "by_hand":
        raise CannotAct(in_words(order, OrderHistory(cancellation=cancellation)))
    return found


def _find(fields: OfOrder, seen: Observed) -> _Found:
    """Each action takes an optional `order_id`. The order must be the sender's own."""
    call = READ_ORDER(order_id=fields.order_id or "")
    reading, ticket = seen.read(call), seen.case(Ticket)
    order = reading.requested if fields.order_id else reading.order
    if order is None:
        raise CannotAct(
            "The ticket's sender has no order with this id. Check the id and the sender's address."
            if fields.order_id
            else "The ticket does not name one order of its sender's. Give the order's id."
        )
    history = reading.history.get(order.order_id, OrderHistory())
    notes = [in_words(order, history)]
    if order != reading.order or reading.identity != Identity.NAMED:
        notes.append("The ticket does not name just this order: check that it is the one meant.")
    if ticket.sent_by:
        notes.append(f"The mail came from {ticket.sent_by}, and only its Reply-To is the owner's.")
    return _Found(order, history, tuple(filter(None, notes)), seen.evidence(call))


ACTIONS: tuple[OwnAction[Any], ...] = (
    OwnAction("refund", "Refund", RefundFields, _refund),
    OwnAction("cancel", "Cancel the order", OfOrder, _cancel),
    OwnAction("change_address", "Change the delivery address", AddressFields, _change_address),
)
