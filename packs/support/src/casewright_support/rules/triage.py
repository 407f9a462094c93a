"""Which team's list a ticket is on, and how it shows there."""

from casewright_contracts.follow_ups import Triage
from casewright_contracts.observed import Observed
from casewright_support.logic.matters import understood
from casewright_support.types.matters import LABELS, SEVERAL, Matter, due_on
from casewright_support.types.result import Code, TicketResult
from casewright_support.types.ticket import Ticket

TITLE_LENGTH_MAX = 80

_ABOUT: dict[str | None, str] = {SEVERAL: "more than one matter"}
_ABOUT |= {matter.value: LABELS[matter] for matter in Matter}


def triage(result: TicketResult, seen: Observed) -> Triage:
    ticket = seen.case(Ticket)
    title = ticket.subject or " ".join(ticket.body.split())
    return Triage(
        team=result.route,
        subject=title if len(title) <= TITLE_LENGTH_MAX else f"{title[:TITLE_LENGTH_MAX]}…",
        about=_about(result, seen),
        urgent=result.urgent,
        received_at=ticket.received_at,
        due=due_on(result.urgent, ticket.received_on),
    )


def _about(result: TicketResult, seen: Observed) -> str | None:
    """A guess must not read as a finding, least of all one that says that nothing is wanted."""
    label = _ABOUT.get(result.intent)
    if not label or result.intent == Matter.OTHER:
        return label
    if result.decision.code == Code.INSUFFICIENT_EVIDENCE and (
        result.intent in (Matter.THANKS, Matter.AUTOMATIC)
        or not understood(seen, result.judged).sure
    ):
        return f"an unclear matter (perhaps {label})"
    return label
