"""A ticket: the case that a run is about."""

from datetime import UTC, date, datetime

from pydantic import Field

from casewright_contracts.values import Frozen
from casewright_support.types.matters import Matter


class Ticket(Frozen):
    ticket_id: str
    from_email: str | None = None
    """The bare address, in lower case."""
    sent_by: str | None = Field(default=None, exclude_if=lambda sender: sender is None)
    """The mail's `From`, where its `Reply-To` gave `from_email`, as a contact form's does."""
    automatic: bool = Field(default=False, exclude_if=lambda automatic: not automatic)
    """Its headers say that it is an automatic reply or a bounce."""
    received_at: datetime | None = None
    subject: str = ""
    body: str = ""
    """The sender's own words."""
    quoted: str = ""
    """The signature and the thread below, after the end of a body that was cut."""
    characters_cut: int = 0
    matter: Matter | None = Field(default=None, exclude_if=lambda matter: matter is None)
    """A handler's ruling on what it is about."""

    @property
    def received_on(self) -> date | None:
        return self.received_at.astimezone(UTC).date() if self.received_at else None
