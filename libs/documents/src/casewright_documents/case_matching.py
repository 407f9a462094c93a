"""Finds what a case knows in one document's own text, for the pure checks to judge."""

import re
from collections.abc import Iterator, Mapping, Sequence
from datetime import date, timedelta

from casewright_contracts.documents import FieldValue, Page
from casewright_documents.checks import ABOUT_AN_INCIDENT, IDENTITY, CaseFacts, Matches
from casewright_documents.fields.date_roles import dates_on, licence_fields, of_kind
from casewright_documents.fields.dates import date_order, find_dates
from casewright_documents.fields.labels import built_in_labels
from casewright_documents.fields.layout import PageLayout
from casewright_documents.fields.mrz import read_mrz
from casewright_documents.fields.names import may_be_shortened
from casewright_documents.matching import Found, find_date, find_name, find_reference, same_person
from casewright_documents.model import DateOrder

_BIRTH_DATES_BEFORE = timedelta(days=15 * 365)
_SUM = re.compile(r"(?<![\d.,])\d[\d,. ]*[.,]\d\d(?![\d.,/])")
_YEAR = re.compile(r"(?<!\w)20\d\d(?!\w)")
_ABOUT_A_VEHICLE = ABOUT_AN_INCIDENT | {"REPAIR_ESTIMATE"}
_WITH_A_HOLDER = frozenset({"PAY_SLIP", "BANK_STATEMENT", "MEDICAL_REPORT", IDENTITY})
_SHAPE_LENGTHS = range(6, 21)


def match_case(
    code: str,
    fields: Mapping[str, FieldValue],
    pages: Sequence[Page],
    case: CaseFacts,
    case_id: str,
    dates: DateOrder | None = None,
) -> Matches:
    """`code` and `fields` are the document's. Its `pages` must hold no other document's text."""
    name = _name(code, fields.get("people"), pages, case.name) if case.name else None
    reference = _as_written(find_reference(case.reference, pages)) if case.reference else None
    found = {"name": name, "reference": reference}
    scanned = any(page.ocr_confidence is not None for page in pages)
    if not name and not reference:
        found["similar_name"] = _similar_name(fields.get("people"), case.name or "")
        found["case_id"] = _as_written(find_reference(case_id, pages))
        if case.reference and code in _ABOUT_A_VEHICLE and not found["case_id"]:
            alike = sorted(_shaped_like(case.reference, pages), key=lambda pair: pair[0])
            for differences, read in alike[:1]:
                slip = scanned and differences == 1
                found["misread_reference" if slip else "other_reference"] = read
    if code in ABOUT_AN_INCIDENT or "incident_date" in fields:
        if day := find_date(case.day, pages, dates):
            found["day"] = FieldValue(value=case.day.isoformat(), page=day.page, quote=day.quote)
        else:
            found["nearest_day"] = _nearest_day(case.day, pages, dates)
    unsure = False
    if code == IDENTITY and "expires" not in fields:
        sheets = [sheet for page in pages if (sheet := PageLayout(page, built_in_labels())).rows]
        found["lapsed"] = _lapsed(case.day, sheets)
        unsure = _may_have_lapsed(case.day, sheets)
    return Matches.model_validate({**found, "scanned": scanned, "may_have_lapsed": unsure})


def _name(
    code: str, people: FieldValue | None, pages: Sequence[Page], name: str
) -> FieldValue | None:
    holders = _holders(people)
    holder = next((each for each in holders if same_person(name, each)), None)
    found = find_name(name, pages)
    if found and (holder or not _is_bystander(code, found, pages, has_holder=bool(holders))):
        value = holder or " ".join(found.quote.split())
        return FieldValue(value=value, page=found.page, quote=found.quote)
    return people.model_copy(update={"value": holder}) if people and holder else None


def _holders(people: FieldValue | None) -> Sequence[str]:
    written = () if people is None else people.value
    return (written,) if isinstance(written, str) else written


def _similar_name(people: FieldValue | None, name: str) -> FieldValue | None:
    return people if any(may_be_shortened(name, each) for each in _holders(people)) else None


def _is_bystander(code: str, found: Found, pages: Sequence[Page], *, has_holder: bool) -> bool:
    """Somebody else's statement names whoever it has paid, and their pay slip who signed it."""
    if code not in _WITH_A_HOLDER:
        return False
    name = found.quote.partition("\n")[0]
    for page in pages:
        sheet = PageLayout(page, built_in_labels())
        for match in re.finditer(re.escape(name), sheet.text):
            row = sheet.row_at(match.start())
            line = sheet.text[row.start : row.end]
            signs = [bool(_SUM.search(line)), any(not d.start for d in find_dates(line.strip()))]
            is_payment = code == "BANK_STATEMENT" and (any(signs) if has_holder else all(signs))
            roles = sheet.labelled("other_person") if has_holder else ()
            if not is_payment and all(sheet.value_start(each) != match.start() for each in roles):
                return False
    return True


def _shaped_like(reference: str, pages: Sequence[Page]) -> Iterator[tuple[int, FieldValue]]:
    """Codes with letters and digits in the same places, each with how many of them differ.

    This finds another vehicle's plate with no label, and in any country's style.
    """
    ours = re.sub(r"[\W_]", "", reference.upper())
    if len(ours) not in _SHAPE_LENGTHS or ours.isalpha() or ours.isdigit():
        return
    groups = re.findall(r"\d+|[^\W\d_]+", reference)
    shape = "[ ·-]?".join(f"[{'0-9' if g.isdigit() else 'A-Z'}]{{{len(g)}}}" for g in groups)
    for page in pages:
        for match in re.finditer(rf"(?<![\w/-]){shape}(?![\w/-]|[.,]\d)", page.text):
            theirs = re.sub(r"\W", "", match[0])
            # "JAN 2031" has the shape of a plate.
            if not (len(groups) == 2 and _YEAR.search(match[0])):
                read = FieldValue(value=match[0], page=page.number, quote=match[0])
                yield sum(a != b for a, b in zip(ours, theirs, strict=False)), read


def _lapsed(day: date, sheets: Sequence[PageLayout]) -> FieldValue | None:
    """An expiry date such as 03/04/2021, which has passed whichever way it is read."""
    dated = [each for sheet in sheets for each in dates_on(sheet, None)]
    licence_fields(dated)
    ends = [each.until or each for each in of_kind(dated, "expires")]
    readings = {(each.written.dmy, each.written.mdy) for each in ends}
    if len(readings) != 1 or read_mrz([sheet.page for sheet in sheets]):
        return None
    if any(each and each >= day for each in readings.pop()):
        return None
    sheet, written = ends[0].sheet, ends[0].written
    quote = sheet.text[written.start : written.end]
    return FieldValue(value=" ".join(quote.split()), page=sheet.page.number, quote=quote)


def _may_have_lapsed(day: date, sheets: Sequence[PageLayout]) -> bool:
    """Whether an ID seems to have an expiry date, though none of its dates is still to come."""
    zone = read_mrz([sheet.page for sheet in sheets])
    if zone and zone.expires:
        return zone.expires < day
    text = "\n".join(sheet.text for sheet in sheets)
    days = {max(filter(None, (each.dmy, each.mdy)), default=date.min) for each in find_dates(text)}
    if any(each >= day for each in days) or any(int(y) > day.year for y in _YEAR.findall(text)):
        return False
    # Those of birth and of issue make two. A label with only words after it says "indefinite".
    return len(days) > 2 or any(
        sheet.scanned or re.search(r"\d", sheet.text[start:end])
        for sheet in sheets
        for label in sheet.labelled("expires")
        for start, end in [*sheet.places(label)][:1] or [(label.end, label.end)]
    )


def _nearest_day(day: date, pages: Sequence[Page], dates: DateOrder | None) -> FieldValue | None:
    order = date_order([page.text for page in pages], dates)
    given = [
        (abs(read - day), read, page.number, page.text[written.start : written.end])
        for page in pages
        for written in find_dates(page.text)
        if (read := written.read(order) or written.dmy) and day - read < _BIRTH_DATES_BEFORE
    ]
    if not given:
        return None
    _, read, number, quote = min(given)
    return FieldValue(value=read.isoformat(), page=number, quote=quote)


def _as_written(found: Found | None) -> FieldValue | None:
    if found is None:
        return None
    return FieldValue(value=" ".join(found.quote.split()), page=found.page, quote=found.quote)
