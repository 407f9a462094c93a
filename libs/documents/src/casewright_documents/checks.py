"""Checks one document against its case: whose it is, which incident, expiry and age. Pure."""

import operator
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Annotated, Literal, NamedTuple

from pydantic import Field

from casewright_contracts.comparisons import Check, Outcome
from casewright_contracts.documents import FieldValue
from casewright_contracts.languages import NOTHING, Words
from casewright_contracts.values import Frozen
from casewright_documents import reasons
from casewright_documents.periods import DateRange, Duration, in_words

IDENTITY = "IDENTITY_DOCUMENT"
ABOUT_A_PERSON = frozenset(
    {IDENTITY, "MEDICAL_REPORT", "PAY_SLIP", "BANK_STATEMENT", "UTILITY_BILL", "TAX_FORM"}
)
"""One of these is always somebody's, so with no readable name it may be anybody's."""
ABOUT_AN_INCIDENT = frozenset({"ACCIDENT_CERTIFICATE", "LOSS_STATEMENT"})
FOR_A_PERIOD = frozenset({"PAY_SLIP", "BANK_STATEMENT"})
_NEVER_EXPIRING = (ABOUT_A_PERSON | ABOUT_AN_INCIDENT | {"REPAIR_ESTIMATE", "INVOICE"}) - {IDENTITY}
"""An estimate's "valid until" is no expiry. That of a desk's own permit or licence is."""

_REPORTED_WITHIN = timedelta(days=60)
_ISSUED_WITHIN = timedelta(days=31)
_MISREAD_AFTER = timedelta(days=2 * 366)
_YEARS = range(1900, 2200)

Switch = Literal["whose", "incident", "expiry"]
FaultKind = Literal["someone_else", "other_incident", "expired", "too_old", "unreadable"]


class Demands(Frozen):
    """What a requirement asks for beyond a type. A default is left out, so it changes no hash."""

    count: int = Field(default=1, exclude_if=lambda count: count == 1)
    """So many different documents must count. There may be gaps between them."""
    max_age: Duration | None = Field(default=None, exclude_if=operator.not_)
    """How old the document's date, or the end of its period, may be on the case's date: a number of
    `days`, `weeks`, `months` or `years`. With `covers`, it applies to the end of the whole
    stretch."""
    covers: Duration | None = Field(default=None, exclude_if=operator.not_)
    """The documents' periods must join, with no day left out, into a stretch this long."""
    skip_checks: tuple[Switch, ...] = Field(default=(), exclude_if=operator.not_)
    """Switches off any of `whose`, `incident` and `expiry`."""


_Place = Annotated[FieldValue | None, Field(exclude_if=operator.not_)]
_Flag = Annotated[bool, Field(exclude_if=operator.not_)]


class Matches(Frozen):
    """Where a document's own text gives what the case knows. See `case_matching`."""

    name: _Place = None
    similar_name: _Place = None
    """One that may be a longer or a shorter form of the case's."""
    judged_ours: _Place = None
    """A name or a reference that differs from the case's, and is judged to be the customer's."""
    reference: _Place = None
    other_reference: _Place = None
    """One of the same shape, if it has neither the case's name nor its reference."""
    misread_reference: _Place = None
    """The same, in a scan, if only one character differs."""
    case_id: _Place = None
    day: _Place = None
    nearest_day: _Place = None
    """If it does not give the case's."""
    lapsed: _Place = None
    """An ID's expiry date as written, if that is past in each of its readings."""
    may_have_lapsed: _Flag = False
    scanned: _Flag = False


@dataclass(frozen=True)
class CaseFacts:
    day: date
    name: str | None = None
    reference: str | None = None
    is_incident: bool = True
    """Whether `day` is that of an incident, and not of an application, say."""
    values: Mapping[str, str] = field(default_factory=dict)
    """To show beside a document's fields of the same name, such as `total`."""


@dataclass(frozen=True)
class FiledDocument:
    type: str
    label: str
    """What a letter calls it."""
    file: str
    sha256: str
    fields: Mapping[str, FieldValue]
    matches: Matches | None
    """None in a stored run that was made without them."""
    vouched: bool = False
    """A handler has said that it counts. That settles all but the dates that were read."""

    def day(self, name: str) -> date | None:
        return _as_day(self.fields.get(name))

    @property
    def period(self) -> DateRange | None:
        start, end = self.day("period_start"), self.day("period_end")
        return DateRange(start, end) if start and end and start <= end else None

    def check(
        self,
        label: str,
        outcome: Outcome,
        read: FieldValue | None,
        case_says: str | None,
        note: str | None = None,
        says: str | None = None,
    ) -> Check:
        return Check(
            label=label,
            document_says=says or (_shown(read) if read else None),
            case_says=case_says,
            outcome=outcome,
            note=note,
            file=self.file,
            sha256=self.sha256,
            page=read.page if read else None,
            quote=read.quote if read else None,
        )


class Fault(NamedTuple):
    """Its words name nobody, so a letter may repeat them."""

    kind: FaultKind
    text: Words
    """Completes "It …"."""
    remedy: Words = NOTHING


class CheckedDocument(NamedTuple):
    document: FiledDocument
    checks: tuple[Check, ...]
    fault: Fault | None
    """Why it does not count."""


_Row = tuple[Check, Fault | None]
_UNCLEAR_WHOSE = Fault("unreadable", reasons.UNCLEAR_WHOSE)
_GRAVEST_FIRST = ("someone_else", "expired", "too_old", "other_incident", "unreadable")
_OVERRULED = ("someone_else", "other_incident", "unreadable")
_COMMON_FIELDS = frozenset(
    {
        "date",
        "people",
        "references",
        "vehicles",
        "incident_date",
        "expires",
        "period_start",
        "period_end",
    }
)


def check_document(document: FiledDocument, case: CaseFacts, demands: Demands) -> CheckedDocument:
    checks, faults = [], []
    for check, fault in _rows(document, case, demands):
        if fault and document.vouched and fault.kind in _OVERRULED:
            note = "A handler's correction says that it counts."
            checks.append(check.model_copy(update={"outcome": "unchecked", "note": note}))
        else:
            checks.append(check)
            faults += [fault] if fault else []
    gravest = min(faults, key=lambda each: _GRAVEST_FIRST.index(each.kind), default=None)
    return CheckedDocument(document, tuple(checks), gravest)


def _rows(document: FiledDocument, case: CaseFacts, demands: Demands) -> Iterator[_Row]:
    if (matches := document.matches) is not None:
        if "whose" not in demands.skip_checks:
            yield from _whose(document, matches, case)
        if "incident" not in demands.skip_checks:
            yield from _incident(document, matches, case)
        if "expiry" not in demands.skip_checks:
            yield from _expiry(document, matches, case)
    if demands.max_age and not demands.covers:
        yield _age(document, case, demands.max_age)
    for name, read in document.fields.items():
        if name not in _COMMON_FIELDS:
            # Net pay, or an electricity bill, is no part of the amount that is asked for.
            apart = name == "total" and document.type in ABOUT_A_PERSON - {"MEDICAL_REPORT"}
            yield _beside(document, name, read, None if apart else case.values.get(name)), None


def _whose(document: FiledDocument, matches: Matches, case: CaseFacts) -> Iterator[_Row]:
    """A document is the customer's if it names them, among others too, or the case's reference.

    One that names only other people or vehicles does not count. In a report or an estimate, a code
    shaped like the case's reference is taken for another vehicle's. One that names nobody counts,
    as a till receipt does, and so does any if the case has no name.

    A person must look if the name is an unusual short form, or a scanned reference is one character
    off. They must also look if a personal document has neither a readable name nor the case's id:
    an ID, medical report, pay slip, bank statement, utility bill or tax form, or a police report or
    claim form that lacks the case's date.
    """
    people, others = document.fields.get("people"), _other_vehicles(document, case)
    whom = reasons.OTHER_VEHICLE if others else reasons.OTHER_REFERENCE
    others = others or matches.other_reference
    if matches.name:
        yield document.check("Name", "passed", matches.name, case.name), None
    if matches.reference:
        yield document.check("Reference", "passed", matches.reference, case.reference), None
    if matches.name or matches.reference:
        if not matches.name:
            note = "It counts by its reference."
            yield document.check("Name", "unchecked", people, case.name, note), None
        elif others and not matches.reference:
            note = "It counts by its name."
            yield document.check("Reference", "unchecked", others, case.reference, note), None
        return
    if judged := matches.judged_ours:
        note = "They differ, but it is judged to be the customer's."
        yield document.check("Name", "unchecked", judged, case.name, note), None
        return
    # With another name and another day as well, one character is no slip of the reader's.
    is_unlike = people and case.name and document.day("incident_date") and not matches.day
    if (slip := matches.misread_reference) and not is_unlike:
        note = "One character differs, which may be misread."
        yield document.check("Reference", "unchecked", slip, case.reference, note), _UNCLEAR_WHOSE
    elif similar := matches.similar_name:
        note = "One may be short for the other."
        yield document.check("Name", "unchecked", similar, case.name, note), _UNCLEAR_WHOSE
    elif (people and case.name) or others:
        whom = reasons.SOMEONE_ELSE if people and case.name else whom
        fault = Fault("someone_else", whom, reasons.SEND_YOUR_OWN)
        if case.name:
            yield document.check("Name", "failed", people, case.name), fault
        if others:
            yield document.check("Reference", "failed", others, case.reference), fault
    elif not case.name:
        note = "The case has no name to compare."
        yield document.check("Name", "unchecked", people, None, note), None
    elif not matches.case_id and (
        document.type in ABOUT_A_PERSON or (document.type in ABOUT_AN_INCIDENT and not matches.day)
    ):
        note = "No name could be read."
        yield document.check("Name", "unchecked", None, case.name, note), _UNCLEAR_WHOSE
    else:
        yield document.check("Name", "unchecked", None, case.name, "It names nobody."), None


def _other_vehicles(document: FiledDocument, case: CaseFacts) -> FieldValue | None:
    """Only if the case's reference is of the same sort: a plate says nothing against a VIN."""
    read = document.fields.get("vehicles")
    if not read or not case.reference or document.type in ABOUT_A_PERSON:
        return None
    ours = "".join(filter(str.isalnum, case.reference))
    written = (read.value,) if isinstance(read.value, str) else read.value
    alike = any(
        abs(len(theirs) - len(ours)) <= 2 and theirs.isdigit() == ours.isdigit()
        for theirs in ("".join(filter(str.isalnum, each)) for each in written)
    )
    return read if alike else None


def _incident(document: FiledDocument, matches: Matches, case: CaseFacts) -> Iterator[_Row]:
    """The customer's own document about an incident on another date is a conflict."""
    read, stated = document.fields.get("incident_date"), document.day("incident_date")
    if document.type not in ABOUT_AN_INCIDENT and not (stated and case.is_incident):
        return
    what = "incident" if case.is_incident else "event"
    label, ours, near = f"Date of the {what}", in_words(case.day), _as_day(matches.nearest_day)
    if read and stated:
        # 03/04 may have been read the other way round.
        if stated == case.day or (matches.day and matches.day.quote in read.quote):
            yield document.check(label, "passed", read, ours, says=ours), None
        else:
            other = reasons.OTHER_INCIDENT.fill(what=what, theirs=stated, ours=case.day)
            fault = Fault("other_incident", other)
            yield document.check(label, "failed", read, ours), fault
    elif matches.day:
        yield document.check(label, "passed", matches.day, ours), None
    elif near is None or (
        near == document.day("date") and case.day < near <= case.day + _REPORTED_WITHIN
    ):
        note = f"The date of the {what} could not be read."
        yield document.check(label, "unchecked", None, ours, note), None
    else:
        fault = Fault("other_incident", reasons.OTHER_DAY.fill(ours=case.day, theirs=near))
        yield document.check(label, "failed", matches.nearest_day, ours), fault


def _expiry(document: FiledDocument, matches: Matches, case: CaseFacts) -> Iterator[_Row]:
    """An ID, or a type of the desk's own, must not have expired by the case's date.

    A person must look at an ID that seems to have an expiry date which cannot be read, unless it
    shows a date that is still to come.
    """
    read, expires = document.fields.get("expires"), document.day("expires")
    wanted = f"Valid on {in_words(case.day)}"
    remedy = reasons.SEND_A_VALID_ONE
    if matches.lapsed:
        fault = Fault("expired", reasons.EXPIRED.fill(day=matches.lapsed.value), remedy)
        yield document.check("Expires", "failed", matches.lapsed, wanted), fault
    elif expires is None and document.type == IDENTITY:
        check = document.check(
            "Expires", "unchecked", None, wanted, "No expiry date could be read."
        )
        unsure = Fault("unreadable", reasons.MAY_HAVE_EXPIRED)
        yield check, unsure if matches.may_have_lapsed else None
    elif expires is None or document.type in _NEVER_EXPIRING:
        return
    elif expires < case.day:
        fault = Fault("expired", reasons.EXPIRED.fill(day=expires), remedy)
        yield document.check("Expires", "failed", read, wanted), fault
    else:
        yield document.check("Expires", "passed", read, wanted), None


def _age(document: FiledDocument, case: CaseFacts, max_age: Duration) -> _Row:
    """For `max_age`, a person must look at a document that has no readable date.

    A pay slip or statement that was printed over a month after its period is as old as the period.
    """
    earliest = max_age.before(case.day)
    wanted = f"{in_words(earliest)} or later"
    days = {
        name: day
        for name in ("period_end", "date")
        if (day := document.day(name)) and day - case.day < _MISREAD_AFTER
    }
    if not days:
        fault = Fault("unreadable", reasons.NO_DATE)
        return document.check("Date", "unchecked", None, wanted, "No date could be read."), fault
    name = max(days, key=days.__getitem__)
    # Last year's statement is no newer for being printed today.
    if document.type in FOR_A_PERIOD and len(days) > 1:
        name = "period_end" if days["date"] - days["period_end"] > _ISSUED_WITHIN else name
    if days[name] >= earliest:
        return document.check("Date", "passed", document.fields[name], wanted), None
    dated = reasons.DATED_TOO_EARLY if name == "date" else reasons.ENDED_TOO_EARLY
    remedy = reasons.SEND_A_NEWER_ONE.fill(day=earliest)
    fault = Fault("too_old", dated.fill(day=days[name]), remedy)
    return document.check("Date", "failed", document.fields[name], wanted), fault


def _beside(document: FiledDocument, name: str, read: FieldValue, ours: str | None) -> Check:
    """A total is shown beside the case's `amount`, but never fails: an estimate may well differ."""
    label = name.replace("_", " ").capitalize()
    if ours is None:
        return document.check(label, "unchecked", read, None, "The case has nothing to compare.")
    if str(read.value).casefold().removesuffix(".00") == ours.casefold().removesuffix(".00"):
        return document.check(label, "passed", read, ours)
    return document.check(label, "unchecked", read, ours, "They differ, which decides nothing.")


def _as_day(read: FieldValue | None) -> date | None:
    try:
        day = date.fromisoformat(str(read.value)) if read else None
    except ValueError:
        return None
    return day if day and day.year in _YEARS else None


def _shown(read: FieldValue) -> str:
    if not isinstance(read.value, str):
        return ", ".join(read.value)
    day = _as_day(read) if "-" in read.value else None
    return in_words(day) if day else read.value
