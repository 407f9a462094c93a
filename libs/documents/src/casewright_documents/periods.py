"""Lengths of time as a policy gives them, and the periods that documents cover. Pure."""

import re
from calendar import monthrange
from collections.abc import Iterable, Iterator
from datetime import date, timedelta
from typing import Literal, NamedTuple, Self

from pydantic import Field

from casewright_contracts.languages import LOCALES, Words
from casewright_contracts.values import Frozen

DAY = timedelta(days=1)

_DURATION = re.compile(r"([1-9][0-9]{0,2}) *(day|week|month|year)s?", re.IGNORECASE)

_ONE_DAY = Words("{day}", "den {day}", "le {day}", "el {day}")
_DAYS = Words(
    "{start} to {end}",
    "den Zeitraum vom {start} bis zum {end}",
    "la période du {start} au {end}",
    "el periodo del {start} al {end}",
)
_MONTH = Words("MMMM y", "MMMM y", "MMMM y", "MMMM 'de' y")


def in_words(day: date) -> str:
    return f"{day.day} {day:%B} {day.year}"


class Duration(Frozen):
    amount: int = Field(ge=1, le=999)
    unit: Literal["day", "week", "month", "year"]

    @classmethod
    def parse(cls, text: str) -> Self:
        found = _DURATION.fullmatch(text.strip())
        if found is None:
            raise ValueError("write 1 to 999 days, weeks, months or years, such as `3 months`.")
        return cls.model_validate({"amount": int(found[1]), "unit": found[2].lower()})

    def before(self, day: date) -> date:
        """Months are the calendar's: a month before 31 March is the last of February."""
        if self.unit in ("day", "week"):
            days = self.amount * (7 if self.unit == "week" else 1)
            return date.fromordinal(max(1, day.toordinal() - days))
        months = self.amount * (12 if self.unit == "year" else 1)
        year, month = divmod(max(12, day.year * 12 + day.month - 1 - months), 12)
        return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))

    @property
    def words(self) -> Words:
        from babel.units import format_unit

        unit = f"duration-{self.unit}"
        return Words.each(lambda to: format_unit(self.amount, unit, locale=LOCALES[to]))

    def __str__(self) -> str:
        return f"{self.amount} {self.unit}{'s' * (self.amount > 1)}"


class DateRange(NamedTuple):
    """Both days are included."""

    start: date
    end: date

    @classmethod
    def month_of(cls, day: date) -> Self:
        return cls(day.replace(day=1), day.replace(day=monthrange(day.year, day.month)[1]))

    @classmethod
    def ending(cls, end: date, length: Duration) -> Self:
        return cls(length.before(end + DAY), end)

    @property
    def is_month(self) -> bool:
        return self == self.month_of(self.start)

    def lasts(self, length: Duration) -> bool:
        # From 30 November, the three months end on 27 February: that month has no 30th.
        after = self.end + DAY
        short_month = length.unit in ("month", "year") and after == self.month_of(after).end
        start = length.before(after)
        return self.start <= (self.month_of(start).end if short_month else start)

    def overlaps(self, other: "DateRange") -> bool:
        """By more than the day on which one statement closes and the next opens."""
        return self == other or max(self.start, other.start) < min(self.end, other.end)

    @property
    def words(self) -> Words:
        """As it follows "for"."""
        from babel.dates import format_date

        if self.is_month:
            return Words.each(lambda to: format_date(self.start, _MONTH[to], LOCALES[to]))
        if self.start == self.end:
            return _ONE_DAY.fill(day=self.start)
        return _DAYS.fill(start=self.start, end=self.end)

    def __str__(self) -> str:
        return self.words.en


def joined(periods: Iterable[DateRange]) -> list[DateRange]:
    """The stretches that the periods make with no day left out, the earliest first."""
    stretches: list[DateRange] = []
    for each in sorted(periods):
        if stretches and each.start <= stretches[-1].end + DAY:
            stretches[-1] = DateRange(stretches[-1].start, max(stretches[-1].end, each.end))
        else:
            stretches.append(each)
    return stretches


def gaps(wanted: DateRange, periods: Iterable[DateRange]) -> Iterator[DateRange]:
    """The parts of `wanted` that none of the periods covers."""
    start = wanted.start
    for each in joined(periods):
        if start < each.start <= wanted.end:
            yield DateRange(start, each.start - DAY)
        if each.start <= wanted.end:
            start = max(start, each.end + DAY)
    if start <= wanted.end:
        yield DateRange(start, wanted.end)
