"""What a person sees of a ticket: its text, the sender's own orders, and the nearest articles."""

from collections.abc import Sequence
from datetime import date

from casewright_contracts.panels import CaseText, Panel, PanelEntry
from casewright_contracts.runs import Draft
from casewright_contracts.tools import Scope
from casewright_contracts.values import Json
from casewright_support.logic.orders import in_words
from casewright_support.tools import records
from casewright_support.tools.identity import identify
from casewright_support.tools.order_history import histories
from casewright_support.types.order import Order
from casewright_support.types.reads import Identity, Passage
from casewright_support.types.ticket import Ticket

ORDERS_SHOWN_MAX = 5
ORDERS_READ_MAX = 500

_FRAME = "Hello,\n\n\n\nKind regards,\nCustomer support\n"
_WHY_NOT_ONE = {
    Identity.UNKNOWN: "The ticket names an order that is not in the records.",
    Identity.NOT_THE_SENDERS: "The ticket names an order that is not the sender's.",
    Identity.SEVERAL_NAMED: "The ticket names more than one order.",
}


def text_of(body: Json) -> CaseText:
    ticket = Ticket.model_validate(body)
    cut = f"\n[{ticket.characters_cut:,} characters were cut.]" if ticket.characters_cut else ""
    subject = ticket.subject or "Your message"
    subject = subject if subject[:3].lower() in ("re:", "aw:") else f"Re: {subject}"
    # By the id, an answer finds its ticket even if it has lost the thread's headers.
    number = "" if f"[{ticket.ticket_id}]" in subject else f"[{ticket.ticket_id}]"
    return CaseText(
        sender=ticket.from_email,
        received_at=ticket.received_at,
        subject=ticket.subject,
        text=ticket.body + cut,
        quoted=ticket.quoted,
        reply=Draft(subject=" ".join(f"{subject[:290]} {number}".split()), body=_FRAME),
    )


async def orders_panel(scope: Scope, ticket: Ticket) -> Panel:
    identity, found = await identify(scope, ticket)
    if found and identity is Identity.NAMED:
        return Panel(title="The order", entries=(await _entry(scope, Order(**found.body)),))
    key = records.customer_key(ticket.from_email or "")
    own = [Order(**each.body) for each in await scope.find(records.ORDER, key, ORDERS_READ_MAX)]
    words = f"{ticket.subject} {ticket.body}".casefold()
    own.sort(key=lambda order: _interest(order, words), reverse=True)
    notes = [_WHY_NOT_ONE.get(identity, "The ticket names no order.")]
    if not own:
        notes.append("There is none under the sender's address.")
    elif own[ORDERS_SHOWN_MAX:]:
        notes.append(f"These are {ORDERS_SHOWN_MAX} of the sender's, the open and latest first.")
    entries = tuple([await _entry(scope, order) for order in own[:ORDERS_SHOWN_MAX]])
    return Panel(title="The sender's orders", entries=entries, note=" ".join(notes))


def articles_panel(passages: Sequence[Passage]) -> Panel:
    entries = tuple(
        PanelEntry(
            title=each.article, badge="May answer it" if each.answers else None, text=each.text
        )
        for each in passages
    )
    note = None if entries else "No help article comes near it."
    return Panel(title="Nearest help articles", entries=entries, note=note)


def _interest(order: Order, words: str) -> tuple[bool, bool, date]:
    day = order.delivered_at or order.promised_by or date.min
    return order.order_id.casefold() in words, order.is_open, day


async def _entry(scope: Scope, order: Order) -> PanelEntry:
    history = (await histories(scope, order.order_id)).get(order.order_id)
    total = None if order.total is None else f"{order.total} {order.currency or ''}".strip()
    facts = {
        "Total": total,
        "Promised by": _day(order.promised_by),
        "Delivered on": _day(order.delivered_at),
        "Tracking": order.tracking,
    }
    known = {label: value for label, value in facts.items() if value}
    return PanelEntry(
        title=order.order_id,
        badge=order.status.replace("_", " ").capitalize(),
        facts=known,
        text=in_words(order, history) if history else None,
    )


def _day(day: date | None) -> str | None:
    return f"{day.day} {day:%b %Y}" if day else None
