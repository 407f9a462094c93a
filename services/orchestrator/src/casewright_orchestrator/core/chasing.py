"""What `reminders` stores of a case, in the column `chase`. A migration imports it from here."""

from collections.abc import Mapping
from datetime import datetime

from pydantic import Field

from casewright_contracts.values import Frozen


class Chase(Frozen):
    """Stored as JSON, so a new field needs a default."""

    version: int = 0
    """The highest that the case is known to have."""
    gone: bool = False
    changed_at: datetime | None = None
    """Of the first change that no run has looked at yet."""
    check_at: datetime | None = None
    stale: bool = False
    """Something else than the case has changed, so its version says nothing."""
    stale_until: Mapping[str, str] = Field(default_factory=dict)
    """The new fingerprints of those records, if known. A run that has seen them ends `stale`."""
    ended_with: str = ""
    """After a cancellation: the latest run at the time. A later one takes the case up again."""
    must_send: bool = False
    """A handler has ruled that the customer be asked again."""
    wait_anew: bool = False
    """A person has dealt with the customer's mail, so the next reminder counts from then."""
    runs_started: int = 0
    reminders_made: int = 0
    reminders_sent: int = 0
    remind_at: datetime | None = None
    """The next reminder or, after the last, the escalation."""

    @property
    def wake_at(self) -> datetime | None:
        return self.check_at or self.remind_at

    def will_check(self, version_seen: int) -> bool:
        return self.check_at is not None and (self.stale or version_seen < self.version)

    def but(self, **changes: object) -> "Chase":
        return self.model_copy(update=changes)
