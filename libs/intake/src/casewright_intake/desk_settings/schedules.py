"""The `follow_up` of desk.yaml. Every key is optional.

A time is a number of `seconds`, `minutes`, `hours`, `days`, `weeks` or `working days`, up to ten
years. Days are counted in UTC. A link or a deadline in days lasts until the end of its last day.
"""

import re
from datetime import date
from typing import get_args

from casewright_contracts.schedules import Period, Schedule, Unit
from casewright_intake.faults import Faults
from casewright_intake.text import quoted
from casewright_intake.yaml_files import Yaml, YamlMap

KEY = "follow_up"
REMINDERS_MAX = 10
HOLIDAYS_MAX = 400
YEARS_MAX = 10

_PERIOD = re.compile(r"([0-9]{1,9}) ?([a-z ]+?)s?")
_UNITS: dict[str, Unit] = {
    **{unit.removesuffix("s"): unit for unit in get_args(Unit)},
    "calendar day": "days",
    "business day": "working days",
}
_IN_A_YEAR: dict[Unit, int] = {
    "seconds": 366 * 86_400,
    "minutes": 366 * 1440,
    "hours": 366 * 24,
    "days": 366,
    "weeks": 53,
    "working days": 262,
}


def parse_schedule(name: str, document: Yaml) -> Schedule | None:
    """`document` is the whole settings file."""
    if not isinstance(document, YamlMap) or (given := document.get(KEY)) is None:
        return None
    faults, found = Faults(name), dict[str, object]()
    if not isinstance(given, YamlMap):
        message = f"`{KEY}` takes settings, like `{KEY}: {{remind_after: [7 days, 7 days]}}`."
        faults.add(document.lines.get(KEY), message)
        given = YamlMap()
    for key, value in given.items():
        try:
            if value is not None:
                found[key] = _setting(key, value)
        except ValueError as error:
            faults.add(given.lines.get(key), f"{quoted(key)} in `{KEY}` {error}")
    faults.raise_any()
    return Schedule.model_validate(found) if found else None


def _setting(key: str, value: Yaml) -> object:
    if key == "remind_after":
        return [parse_period(each) for each in _entries(value, REMINDERS_MAX)]
    if key == "holidays":
        return sorted({_day(each) for each in _entries(value, HOLIDAYS_MAX)})
    if key in Schedule.model_fields:
        return parse_period(value)
    raise ValueError(f"is not a setting. Settings: {', '.join(Schedule.model_fields)}.")


def _entries(value: Yaml, most: int) -> list[Yaml]:
    entries: list[Yaml] = value if isinstance(value, list) else [value]
    if len(entries) > most:
        raise ValueError(f"takes at most {most} entries.")
    return entries


def parse_period(value: Yaml) -> Period:
    found = _PERIOD.fullmatch(" ".join(value.lower().split())) if isinstance(value, str) else None
    if not found or found[2] not in _UNITS:
        raise ValueError(
            f"needs a whole number and a unit, such as `7 days`{_instead_of(value)}."
            f" Units: {', '.join(get_args(Unit))}."
        )
    period = Period(count=int(found[1]), unit=_UNITS[found[2]])
    if not 0 < period.count <= YEARS_MAX * _IN_A_YEAR[period.unit]:
        raise ValueError(f"must be more than nothing, and at most {YEARS_MAX} years.")
    return period


def _day(value: Yaml) -> date:
    try:
        return date.fromisoformat(value if isinstance(value, str) else "")
    except ValueError:
        raise ValueError(f"needs dates like 2027-01-31{_instead_of(value)}.") from None


def _instead_of(value: Yaml) -> str:
    return f", not {quoted(value)}" if isinstance(value, str) else ""
