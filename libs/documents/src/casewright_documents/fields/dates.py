"""Finds the dates in a text, and decides whether a document puts the day or the month first."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache, lru_cache
from typing import NamedTuple

from casewright_documents.fields.vocabulary import (
    FOLDER,
    entries,
    fold,
    languages,
    load,
    mend_digits,
)
from casewright_documents.model import DateOrder

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy")


class WrittenDate(NamedTuple):
    """`text[start:end]`, as read with the day first and with the month first."""

    start: int
    end: int
    dmy: date | None
    mdy: date | None
    shows: DateOrder | None = None
    """The order that this date is written in, if it leaves no doubt."""
    numeric: bool = False

    def read(self, order: DateOrder | None) -> date | None:
        if self.dmy is None or self.mdy is None or self.dmy == self.mdy:
            return self.dmy or self.mdy
        return {"dmy": self.dmy, "mdy": self.mdy, None: None}[order]


@cache
def months() -> dict[str, int]:
    from babel.dates import get_month_names

    found: dict[str, int] = {}
    for code, language in languages().items():
        for names in (
            get_month_names("wide", locale=code),
            get_month_names("abbreviated", locale=code),
        ):
            found |= {fold(name).rstrip("."): number for number, name in names.items()}
        found |= {fold(name): int(number) for name, number in language.get("months", {}).items()}
    return {name: number for name, number in found.items() if name.isascii()}


@cache
def month_pattern() -> str:
    return "(?:" + "|".join(sorted(months(), key=len, reverse=True)) + ")(?![a-z])"


# OCR often drops the space between a date and the time after it.
_END = r"(?:(?!\d)|(?=\d\d?:\d\d|\d \d\d:\d\d))"
YEAR = r"(?:19|20)\d\d"
DAY = r"(?P<d>[0-3]?\d)(?:st|nd|rd|th|er|o|°)?"
_ANY_YEAR = rf"(?P<y>{YEAR}|\d\d(?![:.,]\d\d(?!:)))" + _END


@cache
def _patterns() -> list[re.Pattern[str]]:
    month = month_pattern()
    return [
        re.compile(pattern)
        for pattern in (
            rf"(?<!\d)(?P<y>{YEAR}) ?年 ?(?P<m>\d\d?) ?月 ?(?P<d>\d\d?)(?: ?[日号])?",
            rf"(?<!\d)(?P<y>{YEAR})(?P<s>[-/.])(?P<m>\d\d?)(?P=s)(?P<d>\d\d?){_END}",
            rf"(?<!\d)(?P<y>{YEAR})[-/ ](?P<n>{month})[-/ ](?P<d>\d\d)(?![\d,.:/]\d|\d|,? {YEAR})",
            # A passport names the month twice: 12 MAR/MARS 2021.
            rf"(?<!\d)(?<!\d[.,:]){DAY}(?:\.? {{0,2}}| de | of | day of |[-/]| \d\d?月/)"
            rf"(?P<n>{month})\.?"
            rf"(?: ?/ ?[a-z]{{3,9}}\.?)?(?:,? {{0,2}}| del? |[-/']|,?\n(?={YEAR})){_ANY_YEAR}",
            rf"(?<![a-z])(?P<n>{month})\.?[ /-]?{DAY}(?:[,.] ?|[ /-]|,?\n)(?P<y>{YEAR}){_END}",
            rf"(?<!\d)(?<!\d[/.])(?P<a>\d\d?) ?(?P<s>[-/.]) ?(?P<b>\d\d?) ?(?P=s) ?"
            rf"(?P<y>{YEAR}|\d\d){_END}(?![/.]\d{{1,2}}(?![\d:/.]))",
            rf"(?<![\d.,])(?<!\d )(?P<a>\d\d)(?P<s> )(?P<b>\d\d) (?P<y>{YEAR})(?!\d)",
        )
    ]


def make_date(year: int, month: int, day: int) -> date | None:
    if year < 100:
        year += 2000 if year < 50 else 1900
    try:
        return date(year, month, day)
    except ValueError:
        return None


def _written(match: re.Match[str]) -> WrittenDate:
    parts, year = match.groupdict(), int(match["y"])
    shows: DateOrder | None = None
    if "a" in parts:
        first, second = int(match["a"]), int(match["b"])
        dmy, mdy = make_date(year, second, first), make_date(year, first, second)
        if dmy and match["s"] == "." and len(match["y"]) == 4:
            mdy = None
        # Codes and telephone numbers look like 12-34-56, so those show nothing.
        elif (dmy is None) != (mdy is None) and (len(match["y"]) == 4 or match["s"] == "/"):
            shows = "dmy" if dmy else "mdy"
        return WrittenDate(*match.span(), dmy, mdy, shows, numeric=True)
    day = make_date(
        year, months()[match["n"]] if "n" in parts else int(match["m"]), int(match["d"])
    )
    if "n" in parts:
        shows = "dmy" if match.start("d") < match.start("n") else "mdy"
    return WrittenDate(*match.span(), day, day, shows)


_OCTOBER = re.compile(r"0(?=[ck]t)|(?<=n)0(?=v)")


@lru_cache(maxsize=32)
def find_dates(text: str) -> tuple[WrittenDate, ...]:
    plain = _OCTOBER.sub("o", mend_digits(fold(text)))
    found = []

    def take(match: re.Match[str]) -> str:
        written = _written(match)
        if not (written.dmy or written.mdy):
            return match[0]
        found.append(written)
        return "\0" * len(match[0])

    for pattern in _patterns():
        plain = pattern.sub(take, plain)
    return tuple(sorted(found, key=lambda written: written.start))


@cache
def _signs() -> dict[DateOrder, list[re.Pattern[str]]]:
    listed = load(FOLDER / "countries.yaml")
    return {order: [re.compile(sign) for sign in signs] for order, signs in listed.items()}


def _language_votes(text: str) -> Counter[DateOrder | None]:
    present = set(re.findall(r"[a-z]+", fold(text)))
    counts = sorted(
        (len(present.intersection(entries(fold(language["common"])))), language.get("dates", ""))
        for language in languages().values()
    )
    count, order = counts[-1]
    rival = max((other for other, its in counts if its != order), default=0)
    return Counter([order] if order and count >= max(2, rival + 1) else [])


def _votes(texts: Sequence[str], setting: DateOrder | None) -> Iterator[Counter[DateOrder | None]]:
    written = [each for text in texts for each in find_dates(text)]
    yield Counter(each.shows for each in written if each.numeric)
    # The same day may be written out elsewhere.
    certain = {each.dmy for each in written if not each.numeric}
    doubtful = [each for each in written if each.read(None) is None]
    yield Counter(order for each in doubtful for order in _ORDERS if each.read(order) in certain)
    opening = "\n".join(texts[:3])
    yield _language_votes(opening)
    yield Counter(
        order for order, signs in _signs().items() for sign in signs if sign.search(opening)
    )
    yield Counter([setting])


def date_order(texts: Sequence[str], setting: DateOrder | None) -> DateOrder | None:
    """By the document's other dates, its language, signs of its country, and then the setting."""
    for votes in _votes(texts, setting):
        if votes["dmy"] != votes["mdy"]:
            return "dmy" if votes["dmy"] > votes["mdy"] else "mdy"
    return None
