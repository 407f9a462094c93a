"""Looks in a document for what the case already knows: a name, a reference or a date.

A name still matches with initials, middle names, other accents, small OCR errors, the surname
first, or a joint holder. Another given name, initial or title is another person: "Mr A Ross" is not
Amy Ross.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from casewright_contracts.documents import Page
from casewright_documents.fields.dates import date_order, find_dates
from casewright_documents.fields.labels import built_in_labels
from casewright_documents.fields.layout import PageLayout
from casewright_documents.fields.mrz import read_mrz
from casewright_documents.fields.name_search import name_span
from casewright_documents.fields.names import has_unfitting_title
from casewright_documents.fields.people import in_parts, numbered
from casewright_documents.fields.vocabulary import fold
from casewright_documents.model import QUOTE_CHARACTERS_MAX, DateOrder

_LOOK_ALIKES = str.maketrans("oi", "01")
_REFERENCE_CHARACTERS = range(3, 65)


@dataclass(frozen=True)
class Found:
    page: int
    quote: str
    """Exactly as in that page's text."""


def _found(page: Page, start: int, end: int) -> Found:
    return Found(page.number, page.text[start:end][:QUOTE_CHARACTERS_MAX])


def find_name(name: str, pages: Sequence[Page]) -> Found | None:
    """Where the pages name this person, however the name is written there."""
    for page in pages:
        if span := name_span(name, page.text, scanned=page.ocr_confidence is not None):
            return _found(page, *span)
    for page in pages:
        sheet = PageLayout(page, built_in_labels())
        for person in (*in_parts(sheet), *numbered(sheet)):
            if name_span(name, person.name, scanned=sheet.scanned):
                return _found(page, *person.span)
    zone = read_mrz(pages)
    if zone and zone.name and name_span(name, zone.name, scanned=True):
        return Found(zone.page, zone.name_quote)
    return None


def same_person(a: str, b: str) -> bool:
    """Whether two names can be one person's. Joint holders match each of them."""
    a, b = (name.title() if name.islower() else name for name in (a, b))
    if has_unfitting_title(a, b) or has_unfitting_title(b, a):
        return False
    return bool(name_span(a, b) or name_span(b, a))


def find_reference(ref: str, pages: Sequence[Page]) -> Found | None:
    """Where a plate or number stands whole. Spaces, hyphens, O for 0 and I for 1 do not matter."""
    characters = [each for each in fold(ref).translate(_LOOK_ALIKES) if each.isalnum()]
    if len(characters) not in _REFERENCE_CHARACTERS:
        return None
    body = r"(?:[ ./·•-]{0,3}|-?\n)".join(characters)
    pattern = re.compile(rf"(?<![a-z0-9])(?<!\d[.,/-]){body}(?![a-z0-9]|[.,/-]\d)")
    for page in pages:
        # OCR drops spaces, as in "Plate:" or "TagKX42", so a change of case also starts a word.
        text = fold(re.sub(r"(?<=[a-z])[a-z](?=[A-Z0-9])", "_", page.text))
        for plain in (fold(page.text), text):
            if match := pattern.search(plain.translate(_LOOK_ALIKES)):
                return _found(page, *match.span())
    return None


def find_date(day: date, pages: Sequence[Page], dates: DateOrder | None = None) -> Found | None:
    """Where the pages give this day. If nothing tells how to read 03/04, either reading matches."""
    order = date_order([page.text for page in pages], dates)
    for page in pages:
        for written in find_dates(page.text):
            read = written.read(order)
            if day == read or (read is None and day in (written.dmy, written.mdy)):
                return _found(page, written.start, written.end)
    return None
