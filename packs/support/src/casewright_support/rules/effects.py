"""What a conclusion puts forward for approval. Recipients and amounts come from the records."""

from decimal import Decimal

from pydantic import ValidationError

from casewright_contracts.effects import HTTP, MAIL, Effect, Mail, Money
from casewright_contracts.observed import Observed
from casewright_contracts.rules import CannotAct
from casewright_contracts.runs import Draft
from casewright_support.logic.reply import confirmation
from casewright_support.types.order import CHANGE_ORDER, ISSUE_REFUND
from casewright_support.types.result import OrderChange, Refund, TicketResult
from casewright_support.types.ticket import Ticket

SEND_REPLY, SEND_CONFIRMATION = "send_reply", "send_confirmation"
EFFECTS = (ISSUE_REFUND, CHANGE_ORDER, SEND_REPLY)


def effects(result: TicketResult, seen: Observed) -> list[Effect]:
    """With `send_after_approval`, each of these effects waits for an approval of its own.

    - `send_reply`, a mail of low risk: the draft, to the ticket's sender. No standing approval
      covers it if the result has `cautions` or a model's `wording`.
    - `issue_refund`, by HTTP, of high risk: `{"order_id", "amount", "currency"}`, from the order.
      It is offered once for an order, across tickets and runs.
    - `change_order`, by HTTP, of medium risk: `{"order_id", "change": "cancel"}`, once for an
      order. From a handler it may also be `{"order_id", "change": "address", "address"}`.
    - `send_confirmation`, a mail of low risk: it tells the sender of a refund or a change, once
      that is delivered.
    """
    # The verifier has checked the result's order, refund and change against the records.
    if result.draft_notification is None:
        return []
    must_be_read = bool(result.cautions or result.wording)
    reply = reply_with(result.draft_notification, seen)
    wanted = [reply.model_copy(update={"must_be_read": must_be_read})]
    if result.order_id and result.refund:
        wanted.append(refund_of(result.order_id, result.refund, seen))
    if result.order_change:
        wanted.append(cancellation_of(result.order_change.order_id, seen))
    return wanted


def reply_with(draft: Draft, seen: Observed, kind: str = SEND_REPLY) -> Effect:
    ticket = seen.case(Ticket)
    try:
        mail = Mail(to=ticket.from_email or "", subject=draft.subject, body=draft.body)
    except ValidationError:
        raise CannotAct(
            "The ticket's from_email is not one valid address, such as name@example.com."
            " Correct it, and investigate again."
        ) from None
    return Effect(type=kind, channel=MAIL, arguments=mail.model_dump())


def refund_of(
    order_id: str,
    refund: Refund,
    seen: Observed,
    once: str | None = None,
    earlier: Decimal = Decimal(0),
) -> Effect:
    news = f"We have refunded {refund.amount} {refund.currency} for your order {order_id}."
    if earlier:
        news += f" That makes {earlier + refund.amount} {refund.currency} in all."
    return Effect(
        type=ISSUE_REFUND,
        channel=HTTP,
        arguments={"order_id": order_id, **refund.model_dump(mode="json")},
        risk="high",
        once=once or order_id,
        at_stake=Money(amount=refund.amount, currency=refund.currency),
        then=_confirming(order_id, news, seen),
    )


def cancellation_of(order_id: str, seen: Observed) -> Effect:
    return Effect(
        type=CHANGE_ORDER,
        channel=HTTP,
        arguments=OrderChange(order_id=order_id).model_dump(),
        risk="medium",
        once=order_id,
        then=_confirming(order_id, f"We have cancelled your order {order_id}.", seen),
    )


def new_address_of(order_id: str, address: str, seen: Observed) -> Effect:
    news = f"We have changed the delivery address of your order {order_id} to:\n\n{address}"
    return Effect(
        type=CHANGE_ORDER,
        channel=HTTP,
        arguments={"order_id": order_id, "change": "address", "address": address},
        risk="medium",
        then=_confirming(order_id, news, seen),
    )


def _confirming(order_id: str, news: str, seen: Observed) -> tuple[Effect]:
    draft = confirmation(seen.case(Ticket).ticket_id, order_id, news)
    return (reply_with(draft, seen, SEND_CONFIRMATION),)
