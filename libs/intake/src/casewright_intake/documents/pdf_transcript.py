"""A scanner's own OCR lies unseen on its picture, and can be far worse than the picture is."""

import unicodedata
from collections.abc import Callable
from typing import Any

import pypdfium2.raw as pdfium
from rapidfuzz.distance import Levenshtein

from casewright_intake.documents.pdf_areas import bounds_of, size_of
from casewright_intake.documents.pdf_text import Box, TextRun

_PICTURE_SHARE_MIN = 0.1
_INVISIBLE = pdfium.FPDF_TEXTRENDERMODE_INVISIBLE
_SAMPLES = 8
_ERRORS_MAX = 0.01
_READ_BY_OCR = ("LATIN", "CJK")


def is_transcript(page: Any) -> bool:
    """Whether most of the page's text is invisible, or lies under its pictures."""
    hidden, shown, pictured = 0, 0, 0.0
    whole = size_of(page.get_bbox())
    for item in page.get_objects():
        if item.type == pdfium.FPDF_PAGEOBJ_TEXT:
            invisible = pdfium.FPDFTextObj_GetTextRenderMode(item.raw) == _INVISIBLE
            hidden, shown = hidden + invisible, shown + (not invisible)
        elif item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            pictured += size_of(bounds_of(item))
            if pictured > whole * 0.8:
                hidden, shown = hidden + shown, 0
    return hidden > shown and pictured > whole * _PICTURE_SHARE_MIN


def is_faithful(runs: list[TextRun], look_at: Callable[[Box, int], str]) -> bool:
    """Compares a few lines with the picture, which takes a fraction of reading all of it."""
    step = -(-len(runs) // _SAMPLES)
    groups = (runs[start : start + step] for start in range(0, len(runs), step))
    # Dates and sums matter most, and a scanner's dictionary cannot mend them.
    samples = [max(group, key=lambda run: (_has_digit(run), len(run.text))) for group in groups]
    errors_left = sum(len(run.text) for run in samples) * _ERRORS_MAX
    for run in samples:
        said, seen = _plain(run.text), _plain(look_at(run.box, run.quarters))
        errors_left -= Levenshtein.distance(said, seen)
        if errors_left < 0 or [*filter(str.isdigit, said)] != [*filter(str.isdigit, seen)]:
            return False
    return True


def is_in_other_script(runs: list[TextRun]) -> bool:
    """OCR would make nonsense of it, so the scanner's reading is the better one."""
    names = [unicodedata.name(char, "") for run in runs for char in run.text if char.isalpha()]
    return sum(not name.startswith(_READ_BY_OCR) for name in names) > len(names) * 0.3


def _has_digit(run: TextRun) -> bool:
    return any(map(str.isdigit, run.text))


def _plain(text: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text))).casefold()
