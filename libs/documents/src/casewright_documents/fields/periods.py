"""The stretch of time that a statement, a pay slip, a bill or a tax form covers."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from functools import cache
from itertools import islice
from typing import NamedTuple

from dateutil.relativedelta import relativedelta

from casewright_contracts.documents import FieldValue
from casewright_documents.fields.amounts import CENTS
from casewright_documents.fields.date_roles import LabelledDate, agreed, of_kind, only
from casewright_documents.fields.dates import YEAR, find_dates, make_date, month_pattern, months
from casewright_documents.fields.labels import Label
from casewright_documents.fields.layout import PageLayout, Span
from casewright_documents.fields.vocabulary import words

Ends = tuple[FieldValue | None, FieldValue | None]

_DAY = timedelta(days=1)
_LONGEST = timedelta(days=550)
_NOT_ITS_OWN = frozenset(
    {"other_period", "other_date", "not_this", "valid", "expires", "birth", "tax_year"}
    | {"reference", "issued"}
)
_YEARS = re.compile(rf"(?:[a-z]{{2,3}} )?({YEAR})(?: ?(?:[-/]|to) ?(\d{{2,4}}))?(?![\d./-]\d)")
_BRITISH = re.compile(r"hmrc|hm revenue|\bp60\b|\bsa302\b")


class Period(NamedTuple):
    sheet: PageLayout
    span: Span
    start: date
    end: date

    def ends(self) -> Ends:
        first, last = (
            self.sheet.quote(day.isoformat(), self.span) for day in (self.start, self.end)
        )
        return first, last


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    month, day = month_pattern(), r"(?P<d>\d\d?)(?:st|nd|rd|th|er)?"
    until = r"\s{0,2}(?:-|~|" + "|".join(sorted(words("until"))) + r")\s{0,2}"
    patterns = {
        # The first date of a range often leaves out what it shares with the last.
        "short": rf"(?<![\w/.])(?:{day}\.?(?:(?: de | |-)?(?P<n>{month})\.?|[./](?P<m>\d\d?)\.?)?"
        rf"|(?P<n2>{month})\.? (?P<d2>\d\d?)(?:st|nd|rd|th)?){until}$",
        "days": rf"(?<![a-z])(?P<n>{month})\.? (?P<d>\d\d?){until}(?P<e>\d\d?),? (?P<y>{YEAR})",
        "month": rf"(?<![a-z])(?:(?P<first>{month})\.?(?: (?P<fy>{YEAR}))?{until})?"
        rf"(?P<n>{month})\.?(?:,? {{0,2}}| del? |[-/])(?P<y>{YEAR})(?!\d)",
        "short_year": rf"(?<![a-z])(?P<n>{month})(?:-| ?')(?P<y>\d\d)(?![\d/.,-])",
        "quarter": rf"(?<![a-z\d])q(?P<q>[1-4])[ /-](?P<y>{YEAR})(?!\d)",
        "numbers": rf"(?<![\d/.-])(?P<m>\d\d?) ?[/.-] ?(?P<y>{YEAR})(?![\d/-])",
        "year_first": rf"(?<![\d/.-])(?P<y>{YEAR})(?: ?年 ?|[-/])(?P<m>\d\d?)(?: ?月|(?![\d/.-]))",
    }
    return {name: re.compile(pattern) for name, pattern in patterns.items()}


def _short_start(each: LabelledDate) -> Period | None:
    match = _patterns()["short"].search(each.lead[-40:])
    if not match or not each.day:
        return None
    day, name = int(match["d"] or match["d2"]), match["n"] or match["n2"]
    month = months()[name] if name else int(match["m"] or each.day.month)
    if match["m"] and each.day != each.written.dmy:
        day, month = month, day
    start = make_date(each.day.year - (month > each.day.month), month, day)
    span = each.written.start - len(match[0]), each.written.end
    return Period(each.sheet, span, start, each.day) if start else None


def _ranges(sheets: Sequence[PageLayout], dates: Sequence[LabelledDate]) -> Iterator[Period]:
    for each in dates:
        if each.until and each.day and each.until.day:
            span = each.written.start, each.until.written.end
            yield Period(each.sheet, span, each.day, each.until.day)
        elif not each.in_range and (period := _short_start(each)):
            yield period
    for sheet in sheets:
        for match in _patterns()["days"].finditer(sheet.plain):
            start, end = (
                make_date(int(match["y"]), months()[match["n"]], int(match[d])) for d in "de"
            )
            if start and end:
                yield Period(sheet, match.span(), start, end)


def _months(sheet: PageLayout) -> Iterator[Period]:
    plain = list(sheet.plain)
    for written in find_dates(sheet.text):
        plain[written.start : written.end] = "\0" * (written.end - written.start)
    for name in ("month", "short_year", "quarter", "numbers", "year_first"):
        for match in _patterns()[name].finditer("".join(plain)):
            parts = match.groupdict()
            month = months()[match["n"]] if "n" in parts else int(parts.get("m") or match["q"])
            if not (last := make_date(int(match["y"]), month * 3 if "q" in parts else month, 1)):
                continue
            first = last - relativedelta(months=2 if "q" in parts else 0)
            if parts.get("first"):
                month = months()[match["first"]]
                first = date(int(match["fy"] or last.year - (month > last.month)), month, 1)
            yield Period(sheet, match.span(), first, last + relativedelta(months=1) - _DAY)


def _label_of(period: Period) -> Label | None:
    """The label before a period or over it."""
    sheet, start = period.sheet, period.span[0]
    row = sheet.row_at(start)
    leading: list[Label] = []
    for label in reversed(sheet.labels_in(max(row.start, start - 80), start)):
        end = leading[-1].start if leading else start
        if not only(["before_date"], sheet.plain[min(sheet.value_start(label), end) : end]):
            break
        leading.append(label)
    # In "Meter readings from 1 May", it is the first label that says what the period is.
    telling = [label for label in leading if not label.keys & {"period_start", "date"}]
    if telling:
        before = sheet.before(telling[0])
        return before if before and "not_this" in before.keys else telling[0]
    for above in sheet.rows[max(row.number - 2, 0) : row.number]:
        for label in above.labels[:12]:
            if label.keys & {"period", "tax_year", "other_period"} and sheet.is_heading(label):
                cell = next(sheet.below(label), None)
                if cell and cell[0] <= start < cell[1]:
                    return label
    return leading[0] if leading else None


def _joined(periods: Sequence[Period]) -> Ends:
    """The first period, and the later ones that carry it on."""
    last = periods[0]
    for period in periods[1:]:
        if period.start == last.end + _DAY:
            last = period
    return periods[0].ends()[0], last.ends()[1]


def _back_from(found: Sequence[LabelledDate], length: relativedelta) -> Ends | None:
    if not (end := agreed(found)):
        return None
    start = date.fromisoformat(str(end.value)) + _DAY - length
    return end.model_copy(update={"value": start.isoformat()}), end


def _pair(start: FieldValue | None, end: FieldValue | None) -> Ends | None:
    if not start or not end:
        return None
    length = date.fromisoformat(str(end.value)) - date.fromisoformat(str(start.value))
    return (start, end) if timedelta(0) < length < _LONGEST else None


def _balance(dates: Sequence[LabelledDate], kind: str) -> list[LabelledDate]:
    """The dates that a balance's label has after it, or before it in its row."""

    def in_row(each: LabelledDate) -> bool:
        labels = each.sheet.labels_in(each.written.end, each.written.end + min(len(each.tail), 8))
        return bool(labels) and kind in labels[0].keys

    return [each for each in dates if kind in each.kinds or in_row(each)]


def _by_balances(dates: Sequence[LabelledDate]) -> Ends | None:
    opening, closing = _balance(dates, "opening"), _balance(dates, "closing")
    if not opening or not closing:
        return None
    start, first, last = opening[0].quoted(), opening[0].day, closing[-1].day
    # From the balance of 30 September to that of 31 October is October.
    if start and first and last and (first + _DAY).day == (last + _DAY).day == 1:
        start = start.model_copy(update={"value": (first + _DAY).isoformat()})
    return _pair(start, closing[-1].quoted())


def _tax_year(sheets: Sequence[PageLayout]) -> Ends | None:
    for sheet in sheets:
        british = _BRITISH.search(sheet.plain)
        for place in (p for label in sheet.labelled("tax_year") for p in sheet.places(label)):
            if not (match := _YEARS.match(sheet.plain, *place)):
                continue
            year = int(match[1])
            if not match[2] and not british:
                return Period(sheet, match.span(), date(year, 1, 1), date(year, 12, 31)).ends()
            # A year that spans two starts on another day in each country.
            if match[2] and british:
                return Period(sheet, match.span(), date(year, 4, 6), date(year + 1, 4, 5)).ends()
    return None


def _sorted_out(periods: Sequence[Period], names: set[str]) -> tuple[list[Period], list[Period]]:
    """Those with a label that names the document's period, and those not called anything else."""
    named, free = [], []
    for period in periods[:200]:
        if not timedelta(0) < period.end - period.start < _LONGEST:
            continue
        label, (start, end) = _label_of(period), period.span
        keys = label.keys if label else frozenset()
        rest = period.sheet.plain[end : min(period.sheet.row_at(start).end, end + 200)]
        if keys & names:
            named.append(period)
        elif not keys & _NOT_ITS_OWN and not CENTS.search(rest):
            free.append(period)
    return named, free


def _sole(periods: Sequence[Period]) -> Ends | None:
    return periods[0].ends() if len({period[2:] for period in periods}) == 1 else None


def _in_words(month: Period) -> bool:
    return bool(re.search("[a-z月]", month.sheet.plain[slice(*month.span)]))


def _in_heading(month: Period) -> bool:
    has_year = re.search(YEAR, month.sheet.plain[slice(*month.span)])
    return bool(has_year) and _in_words(month) and month.sheet.row_at(month.span[0]).number < 12


def read_expiry_month(sheets: Sequence[PageLayout]) -> FieldValue | None:
    """A card that expires in 01/2030 holds until the end of that month."""
    found = (month for sheet in sheets for month in islice(_months(sheet), 200))
    ends = _sole([m for m in found if (label := _label_of(m)) and "expires" in label.keys])
    return ends[1] if ends else None


def read_period(
    sheets: Sequence[PageLayout], dates: Sequence[LabelledDate], how: Sequence[str]
) -> Ends:
    """Its first and last day. `how` is the type's `period` in `types.yaml`."""
    names = {"period"} if "labelled" in how else {"period", "title"}
    all_ranges = list(_ranges(sheets, dates))
    ranges, free_ranges = _sorted_out(all_ranges, names)
    if ranges:
        return _joined(ranges)
    single = [each for each in dates if not each.in_range]
    end = agreed(of_kind(single, "period_end"))
    if found := _pair(agreed(of_kind(single, "period_start")), end):
        return found
    if found := _back_from(of_kind(dates, "month_end"), relativedelta(months=1)):
        return found
    if found := _back_from(of_kind(dates, "week_end"), relativedelta(weeks=1)):
        return found
    if "year" in how:
        year = _back_from(of_kind(single, "year_end"), relativedelta(years=1)) or _tax_year(sheets)
        years = [each for each in all_ranges if (each.end - each.start).days in (364, 365)]
        return year or _sole(years) or (None, None)
    named, free = _sorted_out([month for sheet in sheets for month in _months(sheet)], names)
    if "month" not in how:
        # "Statement 3/2025" is the year's third statement.
        named = [m for m in named if _in_words(m) or _sorted_out([m], {"period"})[0]]
    if "labelled" in how:
        return _sole(named) or (None, None)
    # A statement "for October" may run from the 5th to the 4th, so exact days come first.
    exact = _sole(free_ranges) or _by_balances(dates)
    if named and not (exact and str(named[0].start)[:7] in {str(e.value)[:7] for e in exact if e}):
        return _joined(named)
    return exact or _sole([month for month in free if _in_heading(month)]) or (None, end)
