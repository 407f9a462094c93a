"""A ticket: the case that a run is about."""

from datetime import UTC, date, datetime

from casewright_contracts.values import Frozen


class Ticket(Frozen):
    ticket_id: str
    from_email: str | None = None
    """The bare address, in lower case."""
    sent_by: str | None = None
    """The mail's `From`, where its `Reply-To` gave `from_email`, as a contact form's does."""
    automatic: bool = False
    """Its headers say that it is an automatic reply or a bounce."""
    received_at: datetime | None = None
    subject: str = ""
    body: str = ""
    """The sender's own words."""
    quoted: str = ""
    """The signature and the thread below, after the end of a body that was cut."""
    characters_cut: int = 0

    @property
    def received_on(self) -> date | None:
        return self.received_at.astimezone(UTC).date() if self.received_at else None
