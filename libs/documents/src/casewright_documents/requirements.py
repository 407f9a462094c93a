"""Whether some documents together meet a requirement, and what to ask for if not. Pure."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import partial
from typing import Literal, NamedTuple, TypeVar

from casewright_contracts.comparisons import Check
from casewright_contracts.languages import NOTHING, Words, listed, long_date
from casewright_documents import reasons
from casewright_documents.catalog import known_types
from casewright_documents.checks import (
    FOR_A_PERIOD,
    IDENTITY,
    CaseFacts,
    CheckedDocument,
    Demands,
    Fault,
    FiledDocument,
    check_document,
)
from casewright_documents.periods import DAY, DateRange, Duration, gaps, joined

_FAULTS_TOLD_MAX = 3
_PERIODS_TOLD_MAX = 6
_PAY_DAYS_APART_MIN = timedelta(days=5)
_ISSUED_WITHIN = timedelta(days=10)

_Text = TypeVar("_Text", str, Words)


class Shortfall(NamedTuple):
    reason: str
    """For a handler."""
    request: Words
    """For the letter."""


@dataclass(frozen=True)
class Assessment:
    documents: tuple[CheckedDocument, ...]
    """In the order given."""
    totals: tuple[Check, ...]
    """The checks of `count` and `covers`."""
    shortfall: Shortfall | None
    """What the documents that count leave wanting."""

    @property
    def outcome(self) -> Literal["met", "unmet", "other_incident", "unclear"]:
        """One that fails does no harm beside others that are enough."""
        kinds = {each.fault.kind if each.fault else None for each in self.documents}
        if None in kinds and not self.shortfall:
            return "met"
        if "other_incident" in kinds:
            return "other_incident"
        return "unclear" if "unreadable" in kinds else "unmet"

    @property
    def checks(self) -> list[Check]:
        failed_first = sorted(self.documents, key=lambda each: each.fault is None)
        return [*self.totals, *(check for each in failed_first for check in each.checks)]

    @property
    def reason(self) -> str:
        told = [f"In {d.file}, the {d.label} {fault.text}." for d, fault in self._faults]
        return " ".join([*_first(told), self.shortfall.reason if self.shortfall else ""]).strip()

    @property
    def request(self) -> Words:
        told = [
            reasons.SENT_HAS_FAULT.fill(sent=reasons.sent(document.label), fault=fault.text)
            for document, fault in self._faults
        ]
        remedy = self._faults[0][1].remedy if self._faults else NOTHING
        return Words.join([*_first(told), self.shortfall.request if self.shortfall else remedy])

    @property
    def _faults(self) -> list[tuple[FiledDocument, Fault]]:
        return [(each.document, each.fault) for each in self.documents if each.fault]


def assess(documents: Sequence[FiledDocument], case: CaseFacts, demands: Demands) -> Assessment:
    """`documents` are of the requirement's type, and filled in."""
    checked = [check_document(each, case, demands) for each in documents]
    totals: list[tuple[Check, Shortfall | None]] = []
    if checked and demands.covers:
        checked = [_with_period(each) for each in checked]
        totals.append(_coverage(_counting(checked), case, demands.covers, demands.max_age))
    if checked and demands.count > 1:
        checked, different = _told_apart(checked)
        totals.append(_number(different, len(_counting(checked)), case, demands))
    shortfall = next((lack for _, lack in totals if lack), None)
    return Assessment(tuple(checked), tuple(check for check, _ in totals), shortfall)


def unchecked(demands: Demands, why: str) -> list[Check]:
    """For a requirement that is taken as met though no document was read."""
    asked = {
        "Number": str(demands.count) if demands.count > 1 else None,
        "Period covered": str(demands.covers) if demands.covers else None,
        "Date": f"At most {demands.max_age} old" if demands.max_age else None,
    }
    return [
        Check(label=label, case_says=wanted, outcome="unchecked", note=why)
        for label, wanted in asked.items()
        if wanted
    ]


def demanded(demands: Demands) -> Words:
    """What a letter adds to a document's name while none has come."""
    wanted = [reasons.DIFFERENT_ONES.fill(count=demands.count)] if demands.count > 1 else []
    if demands.covers:
        wanted.append(reasons.WITH_NO_GAP.fill(length=demands.covers.words))
    if demands.max_age:
        if not wanted:
            return reasons.MUST_BE_NO_OLDER.fill(length=demands.max_age.words)
        wanted.append(reasons.NO_OLDER.fill(length=demands.max_age.words))
    return reasons.WE_NEED.fill(wanted=Words.join(wanted, ", ")) if wanted else NOTHING


def _counting(checked: Sequence[CheckedDocument]) -> list[FiledDocument]:
    return [each.document for each in checked if each.fault is None]


def _with_period(checked: CheckedDocument) -> CheckedDocument:
    document, fault = checked.document, checked.fault
    if period := document.period:
        read = document.fields["period_end"]
        check = document.check("Period", "passed", read, None, says=str(period))
    else:
        check = document.check("Period", "unchecked", None, None, "No period could be read.")
        fault = fault or Fault("unreadable", reasons.NO_PERIOD)
    return CheckedDocument(document, (*checked.checks, check), fault)


def _coverage(
    documents: Sequence[FiledDocument], case: CaseFacts, covers: Duration, max_age: Duration | None
) -> tuple[Check, Shortfall | None]:
    stretches = joined(each.period for each in documents if each.period)
    earliest = max_age.before(case.day) if max_age else date.min
    recent = [each for each in stretches if each.end >= earliest]
    met = any(each.lasts(covers) for each in recent)
    wanted = reasons.WITH_NO_GAP.fill(length=covers.words)
    if max_age:
        wanted = reasons.UP_TO.fill(wanted=wanted, day=earliest)
    have = _listed([each.words for each in stretches]).en
    check = Check(
        label="Period covered",
        document_says=have or None,
        case_says=wanted.en,
        outcome="passed" if met else "failed",
    )
    if met:
        return check, None
    if not stretches:
        return check, Shortfall("", reasons.SEND_YOUR_OWN_COVERING.fill(wanted=wanted))
    reason = f"What was sent covers {have}, but must cover {wanted}."
    need = reasons.WE_NEED.fill(wanted=wanted)
    if not recent:
        too_old = reasons.ALL_END_TOO_EARLY.fill(day=stretches[-1].end)
        return check, Shortfall(reason, Words.join([too_old, need]))
    options = (
        list(gaps(DateRange.ending(each.end, covers), stretches)) for each in reversed(recent)
    )
    fewest = min(options, key=lambda lacks: sum((p.end - p.start).days + 1 for p in lacks))
    request = Words.join([_still_missing(documents[0].label, fewest), need])
    return check, Shortfall(reason, request)


def _told_apart(
    checked: Sequence[CheckedDocument],
) -> tuple[list[CheckedDocument], list[FiledDocument]]:
    """For `count`, documents are told apart by their period, date, expiry and total.

    A PDF and a photo of it are one, and a passport and a driving licence are two. Two statements
    for one period are one. So are two pay slips, unless neither is a scan and both their pay dates
    and their sums differ. One that may be a copy of another is treated as unreadable.
    """
    # `different` gets one of each different document.
    result, different = list(checked), list[FiledDocument]()
    best_first = sorted(range(len(checked)), key=lambda at: -_telling(checked[at].document))
    for at in best_first:
        document, checks, fault = checked[at]
        if fault:
            continue
        answers = [is_same(document, other) for other in different]
        if None in answers and True not in answers and not document.vouched:
            fault = Fault("unreadable", reasons.NOT_TOLD_APART)
            result[at] = CheckedDocument(document, checks, fault)
        elif True not in answers:
            different.append(document)
    return result, different


def _telling(document: FiledDocument) -> int:
    return 2 * bool(document.period) + bool(document.day("date"))


def is_same(one: FiledDocument, other: FiledDocument) -> bool | None:
    """By what they say, so that a PDF and a photo of it are one. None if they say too little."""
    periodic = one.type in FOR_A_PERIOD
    exact = all(each.matches and not each.matches.scanned for each in (one, other))
    kinds = {one.label, other.label} & known_types()[IDENTITY].kinds.keys()
    if one.type == IDENTITY and len(kinds) == 2:
        return False
    if one.period and other.period:
        overlap = one.period.overlaps(other.period)
        # Someone who is paid twice a month has two pay slips for it.
        paid_twice = exact and one.type == "PAY_SLIP" and one.day("date") and other.day("date")
        if not overlap or (periodic and not (paid_twice and len(set(_totals(one, other))) == 2)):
            return overlap
    agree = []
    for name in ("date", "expires"):
        if (a := one.day(name)) and (b := other.day(name)):
            # Nobody is paid twice in a few days: one of the two dates is misread.
            agree.append(a == b or (periodic and abs(a - b) < _PAY_DAYS_APART_MIN))
    for dated, spanning in ((one, other), (other, one)):
        day, period = dated.day("date"), spanning.period
        if periodic and not agree and day and period:
            inside = period.start + _ISSUED_WITHIN < day <= period.end
            outside = not period.start <= day <= period.end + _ISSUED_WITHIN
            agree += [inside] if inside or outside else []
    totals = _totals(one, other)
    if len(set(totals)) == 2 and not periodic and (exact or not _is_slip(*totals)):
        return False
    return all(agree) if agree else None


def _totals(*documents: FiledDocument) -> list[str]:
    return [str(read.value) for each in documents if (read := each.fields.get("total"))]


def _is_slip(one: str, other: str) -> bool:
    """Whether two sums are equal but for what OCR may have done to one digit."""
    wrong = sum(a != b for a, b in zip(one, other, strict=False))
    return len(one) == len(other) and wrong <= (len(one) > len("99.99"))


def _number(
    different: Sequence[FiledDocument], sent: int, case: CaseFacts, demands: Demands
) -> tuple[Check, Shortfall | None]:
    have, lacking = len(different), demands.count - len(different)
    copies = reasons.SENT_TWICE if sent > have else NOTHING
    check = Check(
        label="Number",
        document_says=str(have),
        case_says=str(demands.count),
        outcome="failed" if lacking > 0 else "passed",
        note=copies.en or None,
    )
    if lacking <= 0:
        return check, None
    earliest = demands.max_age.before(case.day) if demands.max_age else date.min
    wanted = reasons.DIFFERENT_ONES.fill(count=demands.count)
    if demands.max_age:
        wanted = reasons.SINCE.fill(wanted=wanted, day=earliest)
    days = sorted(day for each in different if (day := each.day("date")))
    dates = _listed([Words.each(partial(long_date, day)) for day in days])
    dated = reasons.DATED.fill(days=dates) if len(days) == have else NOTHING
    standing = reasons.HAVE_SOME if have else reasons.HAVE_NONE
    request = [standing.fill(wanted=wanted, have=have, dated=dated)]
    periods = [each.period for each in different if each.period]
    if have and len(periods) == have and all(each.is_month for each in periods):
        months = list(_other_months(periods, earliest, case.day, lacking))
        if len(months) == lacking:
            request.append(_still_missing(different[0].label, sorted(months)))
    reason = f"{demands.count} different ones are needed, and the files hold {have}."
    return check, Shortfall(f"{reason} {copies}".strip(), Words.join([copies, *request]))


def _other_months(
    have: Sequence[DateRange], earliest: date, day: date, most: int
) -> Iterator[DateRange]:
    """The latest months that were over by `day`."""
    month = DateRange.month_of(day)
    while most and month.start.year > 1:
        month = DateRange.month_of(month.start - DAY)
        if month.end < earliest:
            return
        if month not in have:
            most -= 1
            yield month


def _still_missing(label: str, periods: Sequence[DateRange]) -> Words:
    return reasons.STILL_MISSING.fill(label=label, periods=_listed([p.words for p in periods]))


def _listed(periods: Sequence[Words]) -> Words:
    more = len(periods) - _PERIODS_TOLD_MAX
    rest = [reasons.MORE.fill(count=more)] if more > 0 else []
    return listed([*periods[:_PERIODS_TOLD_MAX], *rest])


def _first(faults: Sequence[_Text]) -> list[_Text]:
    return list(dict.fromkeys(faults))[:_FAULTS_TOLD_MAX]
