"""How the order of a ticket stands, and what follows from that."""

from dataclasses import replace

from casewright_contracts.effects import Done
from casewright_contracts.observed import Observed
from casewright_support.logic.findings import TicketFinding, for_person, undecided
from casewright_support.types.matters import Matter
from casewright_support.types.order import Order, OrderHistory
from casewright_support.types.reads import READ_ORDER, Identity
from casewright_support.types.result import Code, OrderChange, Refund
from casewright_support.types.ticket import Ticket

_GUESSED = "The ticket names no order: check that it means this one, the sender's only open one."
_STANDS = (Code.ORDER_ON_TIME, Code.ORDER_DELAYED, Code.ORDER_DELIVERED)
_HAS_COME = {Matter.THANKS, Matter.DAMAGED, Matter.WRONG_OR_MISSING_ITEM}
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


def about_order(seen: Observed, *, cancel: bool) -> TicketFinding:
    """A sender who waits for an order, or asks to cancel it, is answered from `orders.csv`.

    That export may not yet show a refund or a cancellation that was made through casewright. A new
    ticket about such an order gets `NEEDS_PERSON`, with no reply and no refund, and other tickets'
    waiting actions for the order are withdrawn. The same holds if a person has settled a run whose
    refund or cancellation did not go out.

    A new ticket from the same sender withdraws what waits, and the earlier one is decided again. If
    the new one may take a cancellation back, or shows that the order has come, a person gets both.
    """
    call = READ_ORDER()
    reading, ticket = seen.read(call), seen.case(Ticket)
    order = reading.order
    if reading.identity == Identity.UNKNOWN:
        return TicketFinding(Code.ORDER_NOT_FOUND, "The ticket names an order that the shop lacks.")
    if reading.identity == Identity.NONE_OPEN and reading.history:
        done = ", ".join(reading.history)
        return for_person(f"The sender has no open order. This desk has acted on {done}.")
    if order is None:
        return TicketFinding(Code.IDENTITY_UNCLEAR, _UNCLEAR[reading.identity])

    history = reading.history.get(order.order_id)
    if history and order.status not in _CLOSED:
        # The export does not show it, so a reply made from the export would contradict it.
        why = f"{in_words(order, history)} So nothing is offered, and a person answers."
        return TicketFinding(Code.NEEDS_PERSON, why, seen.evidence(call), order)

    finding = _standing(order, ticket, None if cancel else reading.refund_after_days)
    if cancel and finding.code in _STANDS:
        finding = _cancelling(order, finding)
    cautions = []
    if finding.order_change or finding.refund:
        cautions += [_GUESSED] * (reading.identity == Identity.ONLY_OPEN)
        for ticket_id, about in reading.later.items():
            again = f"The sender has written again since, in ticket {ticket_id}"
            if about.hedged if cancel else not _HAS_COME.isdisjoint(about.matters):
                return for_person(f"{again}, and may have taken this back. Read both.")
            cautions.append(f"{again}: read that too.")
    return replace(finding, cautions=tuple(cautions), evidence=seen.evidence(call))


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


def _cancelling(order: Order, standing: TicketFinding) -> TicketFinding:
    asks = f"{standing.explanation} The sender asks to cancel it"
    if order.status != "processing":
        return for_person(f"{asks}, but it is {order.status} already.")
    change = OrderChange(order_id=order.order_id)
    return replace(standing, explanation=f"{asks}.", order_change=change)


def _standing(order: Order, ticket: Ticket, refund_after_days: int | None) -> TicketFinding:
    name = f"Order {order.order_id}"
    if order.status in _CLOSED:
        return TicketFinding(Code.ORDER_CLOSED, f"{name} is {order.status}.", order=order)
    if order.status == "part_refunded":
        return for_person(f"{name} is refunded in part, and the export does not say where it is.")
    if order.status == "delivered":
        return TicketFinding(Code.ORDER_DELIVERED, f"{name} is delivered.", order=order)
    if order.delivered_at:
        conflict = f"{name} is {order.status}, yet it was delivered on {order.delivered_at}."
        return TicketFinding(Code.NEEDS_PERSON, f"{conflict} Check it in the shop.", order=order)
    if order.promised_by is None:
        return undecided(f"{name} has no promised_by, so it may or may not be late.")
    if ticket.received_on is None:
        return undecided(f"The ticket has no received_at, so {order.order_id} may be late or not.")

    days = (ticket.received_on - order.promised_by).days
    if days <= 0:
        return TicketFinding(
            Code.ORDER_ON_TIME, f"{name} is due by {order.promised_by}.", order=order
        )
    late = f"{name} was due by {order.promised_by} and is {days} day{'s' * (days > 1)} late."
    if refund_after_days is None or days <= refund_after_days:
        return TicketFinding(Code.ORDER_DELAYED, late, order=order)
    late += f" That is more than {refund_after_days}"
    if not order.total or not order.currency:
        late += ", but it has no total or no currency to refund."
        return TicketFinding(Code.ORDER_DELAYED, late, order=order)
    refund = Refund(amount=order.total, currency=order.currency)
    late += f", so a refund of {refund.amount} {refund.currency} is recommended."
    return TicketFinding(Code.ORDER_DELAYED, late, order=order, refund=refund)
