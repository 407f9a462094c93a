"""The reply. Its facts come from records, and no word of the ticket is echoed in it."""

from datetime import date

from casewright_contracts.runs import Draft
from casewright_support.logic.findings import TicketFinding
from casewright_support.types.order import Order
from casewright_support.types.result import Code, Wording

_OPENING = "Thank you for your message."
_CLOSING = "If there is anything else, just reply to this message."
_WITHOUT_ORDER = {
    Code.ORDER_NOT_FOUND: (
        "We could not find an order with that number."
        " Please check it against your confirmation and send it again."
    ),
    Code.IDENTITY_UNCLEAR: (
        "We could not tell which order you mean."
        " Please send us its number, from the address that you ordered with."
    ),
}


def facts(finding: TicketFinding) -> str | None:
    """What the reply must say. None where the ticket gets no reply from us."""
    if finding.code == Code.NEEDS_PERSON:
        return None
    if finding.order:
        return " ".join(_order_facts(finding, finding.order))
    return finding.passage or _WITHOUT_ORDER.get(finding.code)


def compose(ticket_id: str, finding: TicketFinding, wording: Wording | None) -> Draft | None:
    if (stated := facts(finding)) is None:
        return None
    said = wording or Wording()
    paragraphs = said.opening or _OPENING, stated, said.closing or _CLOSING
    about = f"Your order {finding.order.order_id}" if finding.order else "Your message"
    return _letter(ticket_id, about, *paragraphs)


def confirmation(ticket_id: str, order_id: str, news: str) -> Draft:
    return _letter(ticket_id, f"Your order {order_id}", news, _CLOSING)


def _letter(ticket_id: str, about: str, *said: str) -> Draft:
    paragraphs = "Hello,", *said, "Kind regards,\nCustomer support"
    # An id that a mail's file name gave may hold anything.
    subject = " ".join(f"{about} [{ticket_id}]".split())
    return Draft(subject=subject, body="\n\n".join(paragraphs) + "\n")


def _order_facts(finding: TicketFinding, order: Order) -> list[str]:
    name = f"Your order {order.order_id}"
    if finding.code == Code.ORDER_CLOSED:
        return [f"{name} is closed: our records show it as {order.status}."]
    if finding.code == Code.ORDER_DELIVERED:
        return [
            f"{name} was delivered{_dated(' on ', order.delivered_at)}, according to our records.",
            "If you do not have it, please tell us.",
        ]
    if finding.order_change:
        # It may go out before or after the cancellation, so it must be true at either time.
        return [
            f"We have your request to cancel your order {order.order_id}.",
            "We confirm a cancellation in a message of its own.",
        ]
    due = _dated(" by ", order.promised_by)
    late = finding.code == Code.ORDER_DELAYED
    said = [
        f"{name} was due{due}, and we are sorry that it is late."
        if late
        else f"{name} is due{due}."
    ]
    if order.status == "processing":
        said.append("It has not been shipped yet.")
    else:
        tracked = f", with the tracking number {order.tracking}" if order.tracking else ""
        said.append(f"It has been shipped{tracked}.")
    return said


def _dated(lead: str, day: date | None) -> str:
    return f"{lead}{day.day} {day:%B %Y}" if day else ""
