"""Whether a later mail on a ticket is about safety, a legal threat or personal data."""

from casewright_contracts.mail import ReceivedMail, Urgency
from casewright_support.tools.built_in import built_in
from casewright_support.tools.gist import gists
from casewright_support.tools.understanding import understand
from casewright_support.types.matters import Matter, due_on
from casewright_support.types.ticket import Ticket


def mail_urgency(mail: ReceivedMail) -> Urgency | None:
    """A later mail about safety, a legal threat or personal data makes its ticket urgent.

    That lasts until the mail is dealt with. A privacy request's month counts from that mail.
    """
    # It is also read without its subject, which most often is that of the earlier matter.
    whole = Ticket(
        ticket_id="", received_at=mail.received_at, subject=mail.subject, body=mail.words
    )
    tickets = whole, whole.model_copy(update={"subject": ""})
    readings = [understand(gists(each), built_in().scores) for each in tickets]
    urgent = {why for each in readings for why in each.urgent}
    if any(Matter.PRIVACY in each.matters for each in readings):
        urgent.add("privacy")
    if not urgent:
        return None
    return Urgency(reasons=tuple(sorted(urgent)), due=due_on(urgent, whole.received_on))
