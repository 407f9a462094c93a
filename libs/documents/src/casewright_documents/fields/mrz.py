"""The machine-readable zone of a passport, an identity card or a residence permit (ICAO 9303)."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from casewright_contracts.documents import Page
from casewright_documents.fields.dates import make_date
from casewright_documents.model import QUOTE_CHARACTERS_MAX

_DIGITS = str.maketrans("OQDILZSGB", "000112568")
_LETTERS = str.maketrans("012568", "OIZSGB")
_FILLERS = str.maketrans({"«": "<<", "‹": "<", "＜": "<", " ": None, "\r": None, "`": None})
_DATE = r"([\dOQDILZSGB]{7})"
_CARD = re.compile(rf"^{_DATE}[MFX<]{_DATE}[A-Z\d<]{{3}}")
_BOOK = re.compile(rf"([A-Z\d<]{{9}})[\dO<][A-Z\d<]{{3}}{_DATE}[MFX<]{_DATE}")
_FRENCH = re.compile(rf"^(\w{{12}})\d([A-Z<]{{14}}){_DATE}[MF]\d$")
_PASSPORT = re.compile(r"P[A-Z<][A-Z<]{3}[A-Z]+(?:<[A-Z]+)*<<[A-Z]+(?:<[A-Z]+)*<{4,}")
_NAME = re.compile(r"(\w+(?:<\w+)*)<<(\w+(?:<\w+)*)")


@dataclass(frozen=True)
class Mrz:
    kind: Literal["passport", "card"]
    """`card` is an identity card or a residence permit."""
    page: int
    quote: str
    """One of its lines, exactly as in the page's text."""
    number: str | None = None
    expires: date | None = None
    name: str | None = None
    """Given names, then the surname."""
    name_quote: str = ""


def _checked(field: str) -> bool:
    """Whether the last character is the check digit of the others."""
    values = (0 if each == "<" else int(each, 36) for each in field[:-1])
    return str(sum(value * (7, 3, 1)[at % 3] for at, value in enumerate(values)) % 10) == field[-1]


def _day(field: str) -> date | None:
    digits = field.translate(_DIGITS)
    year = int(digits[:2])
    day = make_date(year + (2000 if year < 80 else 1900), int(digits[2:4]), int(digits[4:6]))
    return day if _checked(digits) else None


def _name(field: str) -> str | None:
    match = _NAME.match(field.translate(_LETTERS))
    return f"{match[2]} {match[1]}".replace("<", " ") if match else None


def _lines(page: Page) -> Iterator[tuple[str, str]]:
    for line in page.text.splitlines():
        for part in (line, *line.split("  ")):
            packed = part.translate(_FILLERS).upper()
            fits = re.fullmatch(r"[A-Z0-9<]{12,60}", packed) and sum(map(str.islower, part)) < 6
            if fits and ("<" in packed or len(packed) >= 28):
                yield packed, part.strip()[:QUOTE_CHARACTERS_MAX]
                break


def _zone(
    page: int, above: tuple[str, str], line: tuple[str, str], under: tuple[str, str]
) -> Mrz | None:
    first, (packed, quote) = above[0], line
    if (old := _FRENCH.match(packed)) and first.startswith("IDFRA") and _day(old[3]):
        name = _name(f"{first[5:30].strip('<')}<<{old[2].replace('<<', '<')}")
        return Mrz("card", page, quote, old[1], None, name, above[1])
    # A visa starts with V, and a vehicle's registration with other letters.
    if first[:1] not in ("", "P", "I", "1", "A", "C"):
        return None
    if (card := _CARD.match(packed)) and (_day(card[1]) or _day(card[2])):
        number = first[5:14].strip("<") if len(first) > 14 and _checked(first[5:15]) else None
        return Mrz("card", page, quote, number, _day(card[2]), _name(under[0]), under[1])
    if (book := _BOOK.search(packed)) and (_day(book[2]) or _day(book[3])):
        if not first and not (_day(book[2]) and _day(book[3])):
            return None
        number = book[1].strip("<") if _checked(book[0][:10]) else None
        is_passport = first[0] == "P" if first else len(packed) > 38
        kind: Literal["passport", "card"] = "passport" if is_passport else "card"
        return Mrz(kind, page, quote, number, _day(book[3]), _name(first[5:]), above[1])
    return None


def read_mrz(pages: Sequence[Page]) -> Mrz | None:
    """The first zone that is a person's: it has a birth date, a sex, an expiry and check digits.

    A vehicle's registration has lines that look alike, and none of those. Of a passport whose
    second line is cut off or illegible, the first is enough.
    """
    named = None
    for page in pages:
        lines = [("", ""), *_lines(page), ("", "")]
        for above, line, under in zip(lines, lines[1:], lines[2:], strict=False):
            if zone := _zone(page.number, above, line, under):
                return zone
            if not named and _PASSPORT.fullmatch(line[0]):
                name = _name(line[0][5:])
                named = Mrz("passport", page.number, line[1], name=name, name_quote=line[1])
    return named
