"""Finds what a case knows in one document's own text, for the pure checks to judge."""

import re
from collections.abc import Mapping, Sequence
from datetime import date, timedelta

from casewright_contracts.documents import FieldValue, Page
from casewright_documents.checks import ABOUT_AN_INCIDENT, CaseFacts, Matches
from casewright_documents.fields.dates import date_order, find_dates
from casewright_documents.matching import Found, find_date, find_name, find_reference, same_person
from casewright_documents.model import DateOrder

_BIRTH_DATES_BEFORE = timedelta(days=15 * 365)
_SUM = re.compile(r"(?<![\d.,])\d[\d,. ]*[.,]\d\d(?![\d.,/])")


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
    own_id = None if name or reference else _as_written(find_reference(case_id, pages))
    day = nearest = None
    if code in ABOUT_AN_INCIDENT or "incident_date" in fields:
        if found := find_date(case.day, pages, dates):
            day = FieldValue(value=case.day.isoformat(), page=found.page, quote=found.quote)
        else:
            nearest = _nearest_day(case.day, pages, dates)
    return Matches(name=name, reference=reference, case_id=own_id, day=day, nearest_day=nearest)


def _name(
    code: str, people: FieldValue | None, pages: Sequence[Page], name: str
) -> FieldValue | None:
    found = find_name(name, pages)
    # Somebody else's statement names whoever it has paid.
    if found and not (code == "BANK_STATEMENT" and people and _is_payment(found, pages)):
        return _as_written(found)
    written = () if people is None else people.value
    for each in (written,) if isinstance(written, str) else written:
        if people and same_person(name, each):
            return people.model_copy(update={"value": each})
    return None


def _is_payment(found: Found, pages: Sequence[Page]) -> bool:
    lines = (line for page in pages for line in page.text.splitlines())
    return all(_SUM.search(line) for line in lines if found.quote.partition("\n")[0] in line)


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
