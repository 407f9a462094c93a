"""How the order of a ticket stands, and what follows from that."""

from collections.abc import Iterator
from dataclasses import replace

from casewright_contracts.effects import Done
from casewright_contracts.observed import Observed
from casewright_support.logic.cancelling import asks_to_cancel, speaks_of_cancelling
from casewright_support.logic.findings import Finding, undecided
from casewright_support.types.order import Order, OrderHistory
from casewright_support.types.reads import READ_ORDER, Identity, answered
from casewright_support.types.result import Code, OrderChange, Refund
from casewright_support.types.ticket import Ticket

_OPEN = (Code.ORDER_ON_TIME, Code.ORDER_DELAYED)
_CLOSED = ("cancelled", "refunded")

_OUTCOMES = {
    "delivered": "has already been made",
    "under_way": "is under way",
    "unknown": "may already have been made",
    "by_hand": "was settled by a person, who may have made it in the shop",
}
_UNCLEAR = {
    Identity.NOT_THE_SENDERS: "The ticket names an order that is not the sender's.",
    Identity.SEVERAL_NAMED: "The ticket names more than one order.",
    Identity.SEVERAL_OPEN: "The ticket names no order, and the sender has several open.",
    Identity.NONE_OPEN: "The ticket names no order, and the sender has none open.",
}


def about_order(seen: Observed) -> Finding:
    call = next(answered(seen, READ_ORDER), READ_ORDER())
    reading, ticket = seen.read(call), seen.case(Ticket)
    order = reading.order
    if reading.identity == Identity.UNKNOWN:
        return Finding(Code.ORDER_NOT_FOUND, "The ticket names an order that the shop lacks.")
    if order is None:
        return Finding(Code.IDENTITY_UNCLEAR, _UNCLEAR[reading.identity])

    history = reading.history.get(order.order_id)
    if history and order.status not in _CLOSED:
        # The export does not show it, so a reply made from the export would contradict it.
        why = f"{in_words(order, history)} So nothing is offered, and a person answers."
        return Finding(Code.NEEDS_PERSON, why, seen.evidence(call), order)

    finding = _standing(order, ticket, reading.refund_after_days)
    can_cancel = finding.code in _OPEN and order.status == "processing"
    if can_cancel and asks_to_cancel(ticket, order.order_id):
        finding = replace(finding, order_change=OrderChange(order_id=order.order_id))
    cautions = tuple(_cautions(finding, ticket, reading.identity))
    explanation = " ".join([finding.explanation, *cautions])
    return replace(
        finding, explanation=explanation, cautions=cautions, evidence=seen.evidence(call)
    )


def in_words(order: Order, history: OrderHistory) -> str:
    done = [(_refund_in_words(each), each) for each in history.refunds]
    if history.cancellation:
        done.append(("A cancellation", history.cancellation))
    return " ".join(
        f"{what} for order {order.order_id} {_OUTCOMES[each.outcome]}." for what, each in done
    )


def _refund_in_words(refund: Done) -> str:
    said = refund.arguments
    return f"A refund of {said['amount']} {said['currency']}" if said else "A refund"


def _cautions(finding: Finding, ticket: Ticket, identity: Identity) -> Iterator[str]:
    """What whoever approves should know."""
    if finding.order_change:
        yield "The sender asks to cancel it."
    elif finding.code in _OPEN and speaks_of_cancelling(ticket):
        yield "The ticket may ask to cancel it, and no cancellation is proposed: read it."
    if finding.order_change and finding.refund:
        yield "If cancelling refunds an order by itself, approve only one of the two."
    if (finding.order_change or finding.refund) and identity == Identity.ONLY_OPEN:
        yield "The ticket names no order: check that it means this one, the sender's only open one."


def _standing(order: Order, ticket: Ticket, refund_after_days: int | None) -> Finding:
    name = f"Order {order.order_id}"
    if order.status in _CLOSED:
        return Finding(Code.ORDER_CLOSED, f"{name} is {order.status}.", order=order)
    if order.status == "delivered":
        return Finding(Code.ORDER_DELIVERED, f"{name} is delivered.", order=order)
    if order.delivered_at:
        conflict = f"{name} is {order.status}, yet it was delivered on {order.delivered_at}."
        return Finding(Code.NEEDS_PERSON, f"{conflict} Check it in the shop.", order=order)
    if order.promised_by is None:
        return undecided(f"{name} has no promised_by, so it may or may not be late.")
    if ticket.received_on is None:
        return undecided(f"The ticket has no received_at, so {order.order_id} may be late or not.")

    days = (ticket.received_on - order.promised_by).days
    if days <= 0:
        return Finding(Code.ORDER_ON_TIME, f"{name} is due by {order.promised_by}.", order=order)
    late = f"{name} was due by {order.promised_by} and is {days} day{'s' * (days > 1)} late."
    if refund_after_days is None or days <= refund_after_days:
        return Finding(Code.ORDER_DELAYED, late, order=order)
    late += f" That is more than {refund_after_days}"
    if not order.total or not order.currency:
        late += ", but it has no total or no currency to refund."
        return Finding(Code.ORDER_DELAYED, late, order=order)
    refund = Refund(amount=order.total, currency=order.currency)
    late += f", so a refund of {refund.amount} {refund.currency} is recommended."
    return Finding(Code.ORDER_DELAYED, late, order=order, refund=refund)
