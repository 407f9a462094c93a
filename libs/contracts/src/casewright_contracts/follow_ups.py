"""How a case stands between its runs."""

from datetime import date, datetime
from typing import Self

from pydantic import Field, model_validator

from casewright_contracts.runs import Draft, Status
from casewright_contracts.schedules import Schedule
from casewright_contracts.values import Frozen


class FollowUp(Frozen):
    """What a pack says is to follow a conclusion."""

    finished: bool = Field(description="Nothing is left to chase, and no deadline holds.")
    awaited: tuple[str, ...] = Field(default=(), description="In a letter's words.")
    invites_uploads: bool = Field(default=False, description="Its mail gets an upload link.")
    schedule: Schedule | None = None
    reminder: Draft | None = Field(
        default=None, exclude=True, description="The mail, as a reminder words it."
    )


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
    deadline_set_by: str | None = Field(default=None, description="Who last set or cleared it.")
    deadline_set_at: datetime | None = None
    overdue: bool


class NewDeadline(Frozen, extra="forbid"):
    """A day, or a number of days from today. With neither, the desk's default holds again."""

    on: date | None = Field(default=None, ge=date(2000, 1, 1), le=date(2999, 12, 31))
    days: int | None = Field(default=None, ge=0, le=3660)
    working_days: bool = False

    @model_validator(mode="after")
    def _one_way(self) -> Self:
        if self.on is not None and self.days is not None:
            raise ValueError("give either `on` or `days`, not both")
        return self
