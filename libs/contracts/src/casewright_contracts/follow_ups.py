"""How a case stands between its runs."""

from datetime import date, datetime

from pydantic import Field

from casewright_contracts.runs import Status
from casewright_contracts.values import Frozen


class Standing(Frozen):
    case_id: str
    run_id: str = Field(description="Its latest run.")
    status: Status
    decision: str | None = Field(description="Of its latest conclusion.")
    awaited: tuple[str, ...] = Field(description="What that found missing, in a letter's words.")
    checking: bool = Field(description="It has changed, or a run is at work: `awaited` may be old.")
    reminders_sent: int
    next_reminder_at: datetime | None
    deadline: datetime | None
    overdue: bool


class NewDeadline(Frozen, extra="forbid"):
    """A day, or a number of days from today. With neither, the desk's default holds again."""

    on: date | None = None
    days: int | None = Field(default=None, ge=0, le=3660)
    working_days: bool = False
