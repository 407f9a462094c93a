"""The machine-readable zone of a passport or an identity card (ICAO 9303)."""

import re
from collections.abc import Sequence

from casewright_claims.recognition.lines import Line

_LINE_CHARACTERS = range(24, 100)
_FILLERS = str.maketrans({"«": "<<", "‹": "<", "＜": "<", "く": "<", " ": None})
_DIGITS = str.maketrans("OQDILZSB", "00011258")
_NAMES = re.compile(r"[A-Z]{2}<<[A-Z]{2}")
_DATES = re.compile(r"(?=([0-9OQDILZSB]{7})[MFX<]([0-9OQDILZSB]{7}))")
_PASSPORT = re.compile(r"P[A-Z<][A-Z<]{3}[A-Z]")
_VISA = re.compile(r"V[A-Z<][A-Z<]{3}[A-Z<]{2,30}<<")


def zone_in(lines: Sequence[Line]) -> tuple[Line, str] | None:
    """The line that shows a zone, and the title of the document that bears such a zone."""
    rows = [(line, line.text.translate(_FILLERS).upper()) for line in lines if line.words]
    rows = [(line, row) for line, row in rows if len(row) in _LINE_CHARACTERS]
    rows = [(line, row) for line, row in rows if row.replace("<", "").isalnum()]
    named = [row for _, row in rows if _NAMES.search(row) and row.count("<") >= 4]
    if any(_VISA.match(row) and len(row) > 33 for row in named):
        return None
    title = "passport" if any(_PASSPORT.match(row) for row in named) else "identity card"
    for line, row in rows:
        checks = [_checks(birth) + _checks(expiry) for birth, expiry in _DATES.findall(row)]
        # Beside a line of names, a misread digit is forgiven.
        if 2 in checks or (named and "<" in row + named[0] and sum(map(str.isdigit, row)) >= 12):
            return line, title
    return None


def _checks(field: str) -> bool:
    digits = [int(char) for char in field.translate(_DIGITS)]
    weighted = sum(digit * weight for digit, weight in zip(digits, (7, 3, 1) * 2, strict=False))
    return 1 <= digits[2] * 10 + digits[3] <= 12 and weighted % 10 == digits[6]
