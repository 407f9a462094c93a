"""Tells a document's dates apart: its own, the incident's, and the day that it expires."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from datetime import date
from itertools import combinations, pairwise

from casewright_contracts.documents import FieldValue
from casewright_documents.fields.amounts import CENTS
from casewright_documents.fields.dates import WrittenDate, find_dates
from casewright_documents.fields.labels import Label
from casewright_documents.fields.layout import PageLayout
from casewright_documents.fields.mrz import Mrz
from casewright_documents.fields.vocabulary import words
from casewright_documents.model import DateOrder

_KINDS = frozenset(
    {
        "date",
        "issued",
        "title",
        "pay_date",
        "visit",
        "incident_date",
        "expires",
        "valid",
        "other_date",
    }
    | {
        "birth",
        "period",
        "period_start",
        "period_end",
        "week_end",
        "month_end",
        "year_end",
        "tax_year",
    }
    | {"opening", "closing", "date_and_time", "own"}
)
_WORD = re.compile(r"[a-z]+|[^\W\d_]")
_TIME = re.compile(r"\d[:h]\d\d|\d ?[ap]m\b|\d\d? ?时")
_NUMBER = re.compile(r"[\w/-]*\d[\w/-]*")
_FULL_STOP = re.compile(r"(?<=[a-z\d]{3})\. |\.\n|。|\n\n|:\s")
_LICENCE_FIELD = re.compile(r"(?<![\w.])(4 ?[ab]|3)(?:iss|exp|dob)?[.):]? {0,2}$")
_LICENCE_KINDS = {"4a": "issued", "4b": "expires", "3": "birth"}


@dataclass
class LabelledDate:
    """A date on a page, and what the page calls it."""

    sheet: PageLayout
    written: WrittenDate
    day: date | None
    label: Label | None = None
    kinds: frozenset[str] = field(default_factory=frozenset)
    until: "LabelledDate | None" = None
    """The date that ends the range which this one starts."""
    in_range: bool = False

    @property
    def lead(self) -> str:
        start = self.written.start
        return self.sheet.plain[max(self.sheet.row_at(start).start, start - 120) : start]

    @property
    def tail(self) -> str:
        end = self.written.end
        return self.sheet.plain[end : min(self.sheet.row_at(end - 1).end, end + 120)]

    @property
    def timed(self) -> bool:
        return bool(_TIME.search(self.tail[:20]) or _TIME.search(self.lead[-14:]))

    def quoted(self) -> FieldValue | None:
        span = self.written.start, self.written.end
        return self.sheet.quote(self.day.isoformat(), span, self.label) if self.day else None


def only(kinds: Sequence[str], text: str) -> bool:
    """Whether the text has no words but those of these kinds."""
    return words(*kinds).issuperset(_WORD.findall(text))


def _leads_to(sheet: PageLayout, label: Label, start: int, each: LabelledDate) -> bool:
    between = sheet.plain[start : each.written.start]
    if "title" in label.keys:
        # Invoice no. 12 of 3 May
        said = _WORD.findall(_NUMBER.sub("", between))
        return bool(said) and said[-1] in words("dated") and len(said) < 4
    between = re.sub(r"\d\d?[:h.]\d\d(?::\d\d)?", "", between)
    return not re.search(r"\d", between) and only(["before_date", "weekdays"], between)


def _attach(
    sheet: PageLayout, label: Label, found: Sequence[LabelledDate], starts: Sequence[int]
) -> None:
    row = sheet.row_at(label.start)
    beside = (sheet.value_start(label), row.end)
    under = (
        [*sheet.below(label)][:2] if sheet.is_heading(label) and "title" not in label.keys else []
    )
    if "date" in label.keys and any("column" in other.keys for other in row.labels[:30]):
        under = []
    for start, end in (beside, *under[:1]):
        at = bisect_left(starts, start)
        if (
            at < len(found)
            and starts[at] < min(end, start + 50)
            and _leads_to(sheet, label, start, found[at])
        ):
            each = found[at]
            # Of "Date of birth  on 3 May" and "Due  Date", the label that says more holds.
            if each.label is None or (start == beside[0] and not _is_bare(label, each)):
                each.label, each.kinds = label, _kinds(sheet, label)
            return


def _is_bare(label: Label, each: LabelledDate) -> bool:
    assert each.label is not None
    return each.label.start >= each.sheet.row_at(label.start).start and (
        "date" in label.keys or "period_start" in label.keys
    )


def _kinds(sheet: PageLayout, label: Label) -> frozenset[str]:
    if "date" in label.keys and not sheet.opens(label):
        return frozenset({"some_date"})
    before = sheet.before(label)
    if before and "not_this" in before.keys:
        return frozenset({"other_date"})
    return label.keys


def _by_order(sheet: PageLayout, found: Sequence[LabelledDate]) -> None:
    """Without positions or cells, a row of headings still pairs with a row of as many dates."""
    rows: dict[int, list[LabelledDate]] = {}
    for each in found:
        rows.setdefault(sheet.row_at(each.written.start).number, []).append(each)
    for number, dates in rows.items():
        above = sheet.rows[number - 1]
        labels = [label for label in above.labels if label.keys & _KINDS - {"title"}]
        if (
            number
            and number - 1 not in rows
            and len(above.cells) == 1
            and len(labels) == len(dates) > 1
        ):
            for label, each in zip(labels, dates, strict=True):
                each.label, each.kinds = label, label.keys


def dates_on(sheet: PageLayout, order: DateOrder | None) -> list[LabelledDate]:
    found = [
        LabelledDate(sheet, written, written.read(order)) for written in find_dates(sheet.text)
    ]
    starts = [each.written.start for each in found]
    if not found:
        return []
    for label in sheet.labelled(*_KINDS):
        _attach(sheet, label, found, starts)
    if not sheet.page.boxes:
        _by_order(sheet, found)
    for each, following in pairwise(found):
        between = sheet.plain[each.written.end : following.written.start].strip(" :*\n")
        joins = between in ("-", "--", "~") or between in words("until")
        if between in words("and"):
            joins = bool(words("between").intersection(_WORD.findall(each.lead)[-2:]))
        # Date of issue / expiry  15 JAN 2010 / 14 JAN 2020
        joins |= between in ("", "/") and each.kinds >= {"issued", "expires"}
        if joins and not each.in_range:
            each.until, each.in_range, following.in_range = following, True, True
    return found


def agreed(found: Iterable[LabelledDate]) -> FieldValue | None:
    """The day that most of these give. A tie is no answer."""
    listed = list(found)
    counts = Counter(each.day for each in listed).most_common(2)
    if not counts or (len(counts) > 1 and counts[0][1] == counts[1][1]):
        return None
    return next(each for each in listed if each.day == counts[0][0]).quoted()


def of_kind(dates: Sequence[LabelledDate], *kinds: str) -> list[LabelledDate]:
    return [each for each in dates if not each.kinds.isdisjoint(kinds)]


def _in_table(each: LabelledDate) -> bool:
    """Whether its row has a sum, or it is one in a column of dates."""
    if CENTS.search(f"{each.lead} {each.tail}"):
        return True
    sheet = each.sheet
    row = sheet.row_at(each.written.start)
    if each.lead.strip(" |") or len(row.cells) < 3:
        return False
    starts = [other.cells[0] for other in sheet.rows[max(row.number - 1, 0) : row.number + 2]]
    return sum(bool(find_dates(sheet.text[slice(*cell)][:30])) for cell in starts) > 1


def _ends_range(each: LabelledDate) -> bool:
    """As the date does in `1-31 October 2025`, or in `between 3 and 5 May`."""
    match = re.search(r"(?<![\w/.:-])\d\d?\.? ?(-|[a-z]+)(?: [a-z]{2})? ?$", each.lead[-20:])
    return each.in_range or bool(match and match[1] in {"-", *words("until", "and")})


def _stands_free(each: LabelledDate) -> bool:
    """Whether a date with no label heads a letter or stamps a receipt."""
    if each.kinds - {"some_date"} or _ends_range(each) or _in_table(each):
        return False
    lead, tail = each.lead.split("  ")[-1], each.tail.split("  ")[0]
    said = _WORD.findall(lead)
    ends_cell = len(lead) < 50 and not tail.strip(" .*")
    after_place = re.search(r"[a-z], ?(?:[a-z]{1,3} )?$", lead)
    in_heading = each.sheet.row_at(each.written.start).number < 2 and ":" not in lead
    alone = only(["weekdays"], lead) and not re.search(r"[a-z]{4}", tail)
    stamped = each.timed and not words("on").intersection(said[-1:])
    return bool((ends_cell and (after_place or in_heading)) or alone or stamped)


def read_date(dates: Sequence[LabelledDate], kinds: Sequence[str]) -> FieldValue | None:
    """The document's own date, from the first of these kinds of label that it has."""
    likely = (each for each in dates if not each.day or 1980 < each.day.year < 2050)
    usable = [each for each in likely if not _ends_range(each)]
    for kind in kinds:
        if kind == "unlabelled":
            found = [each for each in usable if _stands_free(each)]
            found = [each for each in found if each.timed] or found
        elif kind == "only":
            found = [e for e in usable if e.kinds <= {"some_date"}]
            found = found if len({each.day for each in found}) == 1 else []
        else:
            found = of_kind(usable, kind)
        if kind == "date":
            found = [each for each in found if not _under_incident(each)]
        if found:
            first_page = [each for each in found if each.sheet is found[0].sheet]
            read = agreed(first_page)
            return None if read and _is_contradicted(read, found[0].sheet) else read
    return None


def _is_contradicted(day: FieldValue, sheet: PageLayout) -> bool:
    """Tills put the date in a receipt's number too. If only the years differ, OCR misread one."""
    year, month_and_day = str(day.value).split("-", 1)
    years = re.findall(rf"(?<!\d)(20\d\d){month_and_day.replace('-', '')}", sheet.plain)
    return sheet.scanned and bool(years) and year not in years


def licence_fields(dates: Sequence[LabelledDate]) -> None:
    """Driving licences number their fields, and need no words."""
    for each in dates:
        if (match := _LICENCE_FIELD.search(each.lead)) and not each.kinds:
            each.kinds = frozenset({_LICENCE_KINDS[match[1].replace(" ", "")]})


def _by_term(dates: Sequence[LabelledDate]) -> LabelledDate | None:
    """With illegible labels: the latest of three dates, if it is a usual term after another."""
    known = sorted((each for each in dates[:8] if each.day), key=lambda each: each.day or date.min)
    for issued, last in combinations(known[1:], 2):
        assert issued.day and last.day
        days = (last.day - issued.day).days
        if (
            last is known[-1]
            and not last.kinds
            and any(abs(days - 365.25 * n) < 3 for n in (5, 10, 15, 20))
        ):
            return last
    return None


def read_expiry(
    dates: Sequence[LabelledDate], zone: Mrz | None, *, identity: bool
) -> FieldValue | None:
    found = [each.until or each for each in of_kind(dates, "expires")]
    found += [each.until for each in of_kind(dates, "valid") if each.until]
    if zone and zone.expires:
        readings = {day for each in dates for day in (each.written.dmy, each.written.mdy)}
        # Check digits make the zone the surer reading, but a printed date that differs is a doubt.
        if zone.expires in readings or not found:
            return FieldValue(value=zone.expires.isoformat(), page=zone.page, quote=zone.quote)
        return None
    if not identity:
        return agreed(found)
    until = words("until") - words("before_date") - {"to", "a"}
    found = found or [e for e in dates if until.intersection(_WORD.findall(e.lead)[-1:])]
    if not found:
        return last.quoted() if (last := _by_term(dates)) else None
    # The classes on a licence outlast the card itself.
    found = [each for each in found if _LICENCE_FIELD.search(each.lead)] or found
    issued = {each.day for each in of_kind(dates, "issued") if each.day}
    day = found[0].day
    # An expiry on or before the day of issue is a misread digit or column.
    if not day or any(each.day != day for each in found) or (issued and day <= min(issued)):
        return None
    return found[0].quoted()


def _under_incident(each: LabelledDate) -> bool:
    """Whether a bare "Date" belongs to a section about the incident."""
    sheet = each.sheet
    number = sheet.row_at(each.written.start).number
    for row in reversed(sheet.rows[max(number - 3, 0) : number]):
        if any(
            "incident_section" in label.keys and sheet.is_set_off(label) for label in row.labels[:5]
        ):
            return row.number > 0
    return False


def _beside_place(each: LabelledDate) -> bool:
    number = each.sheet.row_at(each.written.start).number
    rows = each.sheet.rows[max(number - 1, 0) : number + 2]
    return any("place" in label.keys for row in rows for label in row.labels[:9])


def _sentence(each: LabelledDate) -> str:
    """The sentence that tells what happened on this date. Empty if it tells of the report."""
    if each.kinds - {"period_start"} or _ends_range(each):
        return ""
    sheet, (start, end) = each.sheet, each.written[:2]
    lead = _FULL_STOP.split(sheet.plain[max(start - 140, 0) : start])[-1]
    tail = _FULL_STOP.split(sheet.plain[end : end + 200] + " ")[0]
    if not (words("on").intersection(_WORD.findall(lead)[-3:]) or "年" in sheet.plain[start:end]):
        if not each.timed:
            return ""
        lead, tail = each.lead, ""
    near = sheet.labels_in(start - min(len(lead), 50), end + min(len(tail), 40))
    if any("reported" in e.keys or ("not_this" in e.keys and e.start < start) for e in near):
        return ""
    return f"{lead} {tail}"


def _told(dates: Sequence[LabelledDate]) -> list[LabelledDate]:
    """The dates of sentences that name the incident, or else the one date of the whole story."""
    told = [(each, sentence) for each in dates if (sentence := _sentence(each))]
    stems = re.compile("(?<![a-z])(?:" + "|".join(sorted(words("incident"))) + ")")
    if named := [each for each, sentence in told if stems.search(sentence)]:
        return named
    story = [each for each, _ in told if len(_WORD.findall(each.tail.split("  ")[0])) > 5]
    return story if len({each.day for each, _ in told}) == 1 else []


def read_incident_date(dates: Sequence[LabelledDate], *, is_report: bool) -> FieldValue | None:
    """In a report of the incident, a bare date with a time or a place is the incident's."""
    if found := of_kind(dates, "incident_date"):
        return agreed(found)
    bare = of_kind(dates, "date", "date_and_time")
    if found := [each for each in bare if _under_incident(each)]:
        return agreed(found)
    if not is_report:
        return None
    if found := _told(dates):
        return agreed(found)
    found = [e for e in bare if _beside_place(e) or "date_and_time" in e.kinds or e.timed]
    others = [e for e in dates if not e.kinds and e.day]
    stamps = [each for each in others if each.timed and not re.search("[a-z]", each.lead)]
    found = found or stamps
    # An earlier date that nothing explains may be the incident's, and this one the report's.
    if any(e.day and o.day and o.day < e.day for e in found[:9] for o in others):
        return None
    return agreed(found)
