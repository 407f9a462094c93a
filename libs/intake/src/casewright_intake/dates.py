"""Dates and times as people and spreadsheets write them.

dateutil reads the words. Left alone, it and dateparser would guess at 3/4/2026.
"""

import re
import unicodedata
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta
from functools import lru_cache
from typing import Literal

from dateutil import parser, tz

from casewright_intake.text import quoted

DateOrder = Literal["dmy", "mdy"]

_CHARS_MAX = 80
_CENTURY_PIVOT = 69  # As in strptime. A pivot near today would change a file's meaning over time.
_SERIAL_ZERO = datetime(1899, 12, 30, tzinfo=UTC)
_SERIAL = re.compile(r"[1-7]\d{4}(?:[.,]\d+)?")
_UNIX_TIME = re.compile(r"(1\d{9})(?:\.?\d{3})?")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:.*)?|\d{8}(?:T.*)?")
_EAST_ASIAN = re.compile(r"(\d{4}) ?[年년] ?(\d\d?) ?[月월] ?(\d\d?) ?[日号일]? ?")
_NUMERIC = re.compile(r"(\d{4}|\d\d?) ?([-/. ]) ?(\d\d?) ?\2 ?(\d{4}|\d\d?)\.?(?:[ ,T]+(.+))?")
_CLOCK = re.compile(r"(?:at )?(\d\d?(?::\d\d| ?[ap]\.?m).*)", re.IGNORECASE)
_MONTHS = (
    "jan january januar jänner janvier janv enero ene gennaio gen janeiro januari января",
    "feb february februar février févr fevrier febrero febbraio fevereiro fev februari февраля",
    "mar march märz mär mrz mars marzo março maart mrt марта",
    "apr april avril avr abril abr aprile апреля",
    "may mai mayo maggio mag maio mei мая",
    "jun june juni juin junio giugno giu junho июня",
    "jul july juli juillet juil julio luglio lug julho июля",
    "aug august août aout agosto ago augustus августа",
    "sep sept september septembre septiembre settembre set setembro сентября",
    "oct october oktober okt octobre octubre ottobre ott outubro out октября",
    "nov november novembre noviembre novembro ноября",
    "dec december dezember dez décembre déc diciembre dic dicembre dezembro декабря",
)
# Abbreviations with several meanings, such as CST and IST, are left out and so refused.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3, "JST": 9}
_ZONE_HOURS |= {"EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


class _Spellings(parser.parserinfo):
    MONTHS = [tuple(names.split()) for names in _MONTHS]  # type: ignore[misc]  # noqa: RUF012
    JUMP = [*parser.parserinfo.JUMP, "de", "er", "г"]  # noqa: RUF012

    def convertyear(self, year: int, century_specified: bool = False) -> int:
        return year if century_specified else _full_year(year)


_SPELLINGS = _Spellings(dayfirst=True)
_DEFAULTS = (datetime(2000, 1, 1, tzinfo=UTC), datetime(2004, 3, 3, tzinfo=UTC))


def date_readings(text: str) -> dict[str, date]:
    """What a date means under each order of day and month that it allows.

    It may be written in ways such as `2026-03-24`, `24/03/2026`, `3/24/26`, `24.03.2026`, `24 Mar
    2026`, `24. März 2026` or `2026年3月24日`.

    A spreadsheet's serial number works too. A two-digit year comes last, and means 1969 to 2068.
    """
    return {order: moment.date() for order, moment in _readings(text).items()}


def timestamp_readings(text: str) -> dict[str, datetime]:
    """What moment, in UTC, a timestamp means under each order of day and month that it allows.

    It is Unix time, or a date and a time with an optional offset or a clear zone such as `CET`. No
    zone means UTC.
    """
    try:
        return {order: moment.astimezone(UTC) for order, moment in _readings(text).items()}
    except OverflowError:
        raise _not_a_date(text) from None


def parse_date(text: str, dates: DateOrder | None = None) -> date:
    """Raise ValueError, with a message for the user, unless the text is one date."""
    readings = date_readings(text)
    if dates in readings:
        return readings[dates]
    first, *others = dict.fromkeys(readings.values())
    if others:
        raise ValueError(f"{quoted(text)} could be {first} or {others[0]}. Write one of those.")
    return first


def _readings(text: str) -> dict[str, datetime]:
    if len(text) <= _CHARS_MAX:
        with suppress(ValueError, ArithmeticError):
            plain = " ".join(unicodedata.normalize("NFKC", text).split())
            if readings := _parse(_EAST_ASIAN.sub(r"\1-\2-\3 ", plain).strip()):
                return readings
    raise _not_a_date(text)


def _not_a_date(text: str) -> ValueError:
    return ValueError(
        f"{quoted(text)} is not a date. Write it like 2026-01-31 or 2026-01-31 14:30+01:00."
    )


def _parse(text: str) -> dict[str, datetime]:
    moment = _machine_written(text)
    if moment is None and (found := _NUMERIC.fullmatch(text)):
        first, _, second, third, rest = found.groups()
        clock = _clock(rest) if rest else time(tzinfo=UTC)
        days = _numeric_days(first, second, third)
        return {order: datetime.combine(day, clock) for order, day in days.items()}
    return dict.fromkeys(("dmy", "mdy"), moment or _with_month_name(text))


def _machine_written(text: str) -> datetime | None:
    if _ISO.fullmatch(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
    if _SERIAL.fullmatch(text):
        return _SERIAL_ZERO + timedelta(seconds=round(float(text.replace(",", ".")) * 86_400))
    if found := _UNIX_TIME.fullmatch(text):
        return datetime.fromtimestamp(int(found[1]), UTC)
    return None


def _numeric_days(first: str, second: str, third: str) -> dict[str, date]:
    if len(first) == 4:
        return dict.fromkeys(("dmy", "mdy"), date(int(first), int(second), int(third)))
    days = {}
    if len(third) > 1:
        for order, day, month in (("dmy", first, second), ("mdy", second, first)):
            with suppress(ValueError):
                days[order] = date(_full_year(int(third)), int(month), int(day))
    return days


def _full_year(year: int) -> int:
    return year if year >= 100 else year + (1900 if year >= _CENTURY_PIVOT else 2000)


@lru_cache(maxsize=4096)
def _clock(text: str) -> time:
    found = _CLOCK.fullmatch(text)
    if not found:
        raise ValueError(text)
    with suppress(ValueError):
        clock = time.fromisoformat(found[1])
        return clock if clock.tzinfo else clock.replace(tzinfo=UTC)
    return _dateutil(found[1], _DEFAULTS[0]).timetz()


def _with_month_name(text: str) -> datetime:
    # Without a month's name, dateutil would pick an order of day and month by itself.
    if not any(_SPELLINGS.month(word) for word in re.findall(r"[^\W\d]+", text)):
        raise ValueError(text)
    moment = _dateutil(text, _DEFAULTS[0])
    # It also takes whatever the text lacks from the default.
    may_lack_part = moment.day == _DEFAULTS[0].day or moment.year == _DEFAULTS[0].year
    if may_lack_part and moment.date() != _dateutil(text, _DEFAULTS[1]).date():
        raise ValueError(text)
    return moment


def _dateutil(text: str, default: datetime) -> datetime:
    # dateutil reads GMT+2 as POSIX does, two hours behind, where people mean ahead.
    text = re.sub(r"(?:UTC|GMT) ?(?=[-+]\d)", "", text, flags=re.IGNORECASE)
    moment = parser.parse(text, _SPELLINGS, default=default, tzinfos=_zone)
    moment.utcoffset()  # Raises here, and not in the caller's hands, for an offset beyond a day.
    return moment


def _zone(name: str | None, offset_seconds: int | None) -> tz.tzoffset:
    if offset_seconds is not None:
        return tz.tzoffset(None, offset_seconds)
    if name is not None and name not in _ZONE_HOURS:
        raise ValueError(name)
    return tz.tzoffset(None, _ZONE_HOURS[name or "UTC"] * 3600)
