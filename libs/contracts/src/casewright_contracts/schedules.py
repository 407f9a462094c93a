"""When a desk reminds, escalates and wants a case finished. Days are those of UTC."""

from datetime import UTC, date, datetime, time, timedelta
from typing import Literal

from pydantic import Field

from casewright_contracts.values import Frozen

Unit = Literal["seconds", "minutes", "hours", "days", "weeks", "working days"]

_SATURDAY = 5


class Period(Frozen):
    count: int = Field(ge=0)
    unit: Unit


class Schedule(Frozen):
    remind_after: tuple[Period, ...] = Field(
        default=(), description="One for each reminder, from the letter before it."
    )
    """One wait for each reminder, up to 10. The first counts from the letter's delivery, and each
    other from the delivery, rejection or expiry of the reminder before it."""
    escalate_after: Period | None = Field(
        default=None, description="From the last reminder. By default, as long as before that one."
    )
    """How long after the last reminder a person is needed. By default, the last `remind_after`."""
    upload_link: Period = Period(count=30, unit="days")
    """How long a letter's link works, from its submission for approval. By default, 30 days."""
    deadline: Period | None = Field(default=None, description="From the first investigation.")
    """The time that a case may take, from its first investigation under this setting. Changing it
    moves no existing deadline."""
    holidays: tuple[date, ...] = ()
    """Up to 400 dates that, like Saturdays and Sundays, are no working days."""

    def after(self, start: datetime, period: Period) -> datetime:
        if period.unit != "working days":
            return start + timedelta(**{period.unit: period.count})
        moment, left, holidays = start, period.count, set(self.holidays)
        while left:
            moment += timedelta(days=1)
            left -= moment.weekday() < _SATURDAY and moment.date() not in holidays
        return moment

    def until(self, start: datetime, period: Period) -> datetime:
        """What is allowed in days lasts to the end of its last day."""
        moment = self.after(start, period)
        return moment if period.unit in ("seconds", "minutes", "hours") else end_of(moment.date())

    def next_step(self, start: datetime, reminders_made: int) -> datetime | None:
        """When the next reminder is due or, after the last, the escalation."""
        if reminders_made < len(self.remind_after):
            return self.after(start, self.remind_after[reminders_made])
        if self.escalate_after:
            return self.after(start, self.escalate_after)
        return self.after(start, self.remind_after[-1]) if self.remind_after else None


def end_of(day: date) -> datetime:
    return datetime.combine(day, time(23, 59, 59), UTC)
