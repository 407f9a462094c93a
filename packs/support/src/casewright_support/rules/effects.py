"""What a conclusion puts forward for approval. Recipients and amounts come from the records."""

from pydantic import ValidationError

from casewright_contracts.effects import HTTP, MAIL, Effect, Mail, Money
from casewright_contracts.observed import Observed
from casewright_contracts.rules import CannotAct
from casewright_contracts.runs import Draft
from casewright_support.logic.orders import about_order
from casewright_support.types.result import TicketResult
from casewright_support.types.routes import ORDER
from casewright_support.types.ticket import Ticket

ISSUE_REFUND, CHANGE_ORDER, SEND_REPLY = EFFECTS = ("issue_refund", "change_order", "send_reply")


def effects(result: TicketResult, seen: Observed) -> list[Effect]:
    if result.draft_notification is None:
        return []
    reply = reply_with(result.draft_notification, seen)
    return [reply, *_on_order(seen)] if result.route.casefold() == ORDER else [reply]


def reply_with(draft: Draft, seen: Observed) -> Effect:
    ticket = seen.case(Ticket)
    try:
        mail = Mail(to=ticket.from_email or "", subject=draft.subject, body=draft.body)
    except ValidationError:
        raise CannotAct(
            "The ticket's from_email is not one valid address, such as name@example.com."
            " Correct it, and investigate again."
        ) from None
    return Effect(type=SEND_REPLY, channel=MAIL, arguments=mail.model_dump())


def _on_order(seen: Observed) -> list[Effect]:
    finding = about_order(seen)
    if finding.order is None:
        return []
    order_id = finding.order.order_id
    wanted = []
    if finding.refund:
        refund = {"order_id": order_id, **finding.refund.model_dump(mode="json")}
        wanted.append(
            Effect(
                type=ISSUE_REFUND,
                channel=HTTP,
                arguments=refund,
                risk="high",
                once=order_id,
                at_stake=Money(amount=finding.refund.amount, currency=finding.refund.currency),
            )
        )
    if finding.order_change:
        change = finding.order_change.model_dump()
        wanted.append(
            Effect(type=CHANGE_ORDER, channel=HTTP, arguments=change, risk="medium", once=order_id)
        )
    return wanted
