"""What a PDF page holds as text: its text layer, its form fields and what was typed onto it."""

import ctypes
import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pypdfium2
import pypdfium2.raw as pdfium

from casewright_intake.documents.boxes import Word
from casewright_intake.documents.lines import TextSpan

Box = tuple[float, float, float, float]  # Left, bottom, right and top, in the page's own space.

UNKNOWN = "\ufffd"
_TICKED = (pdfium.FPDF_FORMFIELD_CHECKBOX, pdfium.FPDF_FORMFIELD_RADIOBUTTON)
_NO_VALUE = (pdfium.FPDF_FORMFIELD_PUSHBUTTON, pdfium.FPDF_FORMFIELD_SIGNATURE)
_HIDDEN = pdfium.FPDF_ANNOT_FLAG_HIDDEN | pdfium.FPDF_ANNOT_FLAG_NOVIEW


@dataclass
class TextRun:
    """Characters that follow each other on one line."""

    text: str
    box: Box
    size: float
    quarters: int  # Turns anticlockwise from reading rightwards.
    words: list[tuple[str, Box]] = field(default_factory=list)

    def span(self, page: Box, quarters: int) -> TextSpan:
        """`quarters` is the turn of the page's usual text."""
        left, right, top, bottom = upright_box(self.box, self.quarters)
        words = [word_at(text, box, page, quarters) for text, box in self.words]
        return TextSpan(self.text, left, right, (top + bottom) / 2, self.size, words)


@dataclass
class FormEntries:
    runs: list[TextRun] = field(default_factory=list)
    filled: int = 0
    empty: int = 0


def upright_box(box: Box, quarters: int) -> tuple[float, float, float, float]:
    """Left, right, top and bottom, downwards, for one who reads text that is turned so."""
    left, bottom, right, top = box
    return (
        (left, right, -top, -bottom),
        (bottom, top, left, right),
        (-right, -left, bottom, top),
        (-top, -bottom, -right, -left),
    )[quarters]


def word_at(text: str, box: Box, page: Box, quarters: int) -> Word:
    left, right, top, bottom = upright_box(box, quarters)
    page_left, page_right, page_top, page_bottom = upright_box(page, quarters)
    x, y = (left + right - page_left - page_right) / 2, (top + bottom - page_top - page_bottom) / 2
    return Word(text, x, y, right - left, bottom - top)


def union(first: Box, second: Box) -> Box:
    return (
        min(first[0], second[0]),
        min(first[1], second[1]),
        max(first[2], second[2]),
        max(first[3], second[3]),
    )


def usual_turn(runs: list[TextRun], default: int) -> int:
    counts: Counter[int] = Counter()
    for run in runs:
        counts[run.quarters] += len(run.text)
    return counts.most_common(1)[0][0] if counts else default


def text_runs(page: Any) -> list[TextRun]:
    layer = page.get_textpage()
    runs: list[TextRun] = []
    rect, space, last = pdfium.FS_RECTF(), "", (0.0, 0.0, 0.0, 0.0)
    for index in range(layer.count_chars()):
        char = _character(layer.raw, index)
        if char.isspace():
            space = " "
            continue
        pdfium.FPDFText_GetLooseCharBox(layer.raw, index, rect)
        box = (rect.left, rect.bottom, rect.right, rect.top)
        if runs and _follows(runs[-1], last, box):
            runs[-1].text += space + char
            runs[-1].box = union(runs[-1].box, box)
        else:
            runs.append(TextRun(space + char, box, *_size_and_turn(layer.raw, index, box)))
        words = runs[-1].words
        if words and not space:
            words[-1] = words[-1][0] + char, union(words[-1][1], box)
        else:
            words.append((char, box))
        space, last = "", box
    layer.close()
    for run in runs:
        if not run.text.isascii():
            run.text = _paired(run.text)
            run.words = [(_paired(text), box) for text, box in run.words]
    return runs


def _paired(text: str) -> str:
    """Characters beyond the basic plane come as two halves."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _character(layer: Any, index: int) -> str:
    code = pdfium.FPDFText_GetUnicode(layer, index)
    if code in (2, 0xFFFE) and pdfium.FPDFText_IsHyphen(layer, index):
        return "-"
    if code in (9, 10, 13, 32):
        return " "
    if code < 32 or 0x7F <= code < 0xA0 or 0xE000 <= code < 0xF900 or code > 0x10FFFF:
        return UNKNOWN
    return UNKNOWN if pdfium.FPDFText_HasUnicodeMapError(layer, index) == 1 else chr(code)


def _follows(run: TextRun, last: Box, box: Box) -> bool:
    start, end, top, bottom = upright_box(last, run.quarters)
    next_start, _, next_top, next_bottom = upright_box(box, run.quarters)
    level = abs(next_top + next_bottom - top - bottom) / 2 < run.size * 0.3
    alike = 0.7 * (bottom - top) <= next_bottom - next_top <= 1.4 * (bottom - top)
    return level and alike and start - run.size * 0.2 <= next_start <= end + run.size * 0.8


def _size_and_turn(layer: Any, index: int, box: Box) -> tuple[float, int]:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFText_GetMatrix(layer, index, matrix)
    quarters = round(math.atan2(matrix.b, matrix.a) / (math.pi / 2)) % 4
    size = abs(pdfium.FPDFText_GetFontSize(layer, index)) * math.hypot(matrix.c, matrix.d)
    _, _, top, bottom = upright_box(box, quarters)
    # Bitmap fonts state any size they like.
    plausible = size / 3 < bottom - top < size * 3
    return max(size if plausible else bottom - top, 1.0), quarters


def entries(page: Any, form: Any, quarters: int) -> FormEntries:
    found = FormEntries()
    for annotation in _annotations(page):
        subtype = pdfium.FPDFAnnot_GetSubtype(annotation)
        if subtype == pdfium.FPDF_ANNOT_FREETEXT:
            value = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"Contents")
            found.filled += bool(value)
        elif subtype == pdfium.FPDF_ANNOT_WIDGET:
            value = _field_value(annotation, form, found)
        else:
            continue
        rect = pdfium.FS_RECTF()
        if value and pdfium.FPDFAnnot_GetRect(annotation, rect):
            left, right = sorted((rect.left, rect.right))
            bottom, top = sorted((rect.bottom, rect.top))
            text = f" {' '.join(value.split())} "
            box = (left, bottom, right, top)
            found.runs.append(TextRun(text, box, 0.0, quarters, [(text, box)]))
    return found


def _field_value(annotation: Any, form: Any, found: FormEntries) -> str:
    kind = pdfium.FPDFAnnot_GetFormFieldType(form, annotation) if form else -1
    if kind in _NO_VALUE:
        return ""
    if kind in _TICKED:
        # An unticked box is an answer too, so it does not count as an empty field.
        ticked = bool(pdfium.FPDFAnnot_IsChecked(form, annotation))
        found.filled += ticked
        return "[x]" if ticked else ""
    if kind < 0:  # Merging PDFs often drops the form and keeps its fields.
        value = _string(pdfium.FPDFAnnot_GetStringValue, annotation, b"V")
    else:
        value = _string(pdfium.FPDFAnnot_GetFormFieldValue, form, annotation)
    value = "" if value == "Off" else value
    found.filled += bool(value)
    found.empty += not value
    return value


def pinned_files(page: Any, document: Any) -> Iterator[Any]:
    for annotation in _annotations(page):
        if file := pdfium.FPDFAnnot_GetFileAttachment(annotation):
            yield pypdfium2.PdfAttachment(file, document)


def _annotations(page: Any) -> Iterator[Any]:
    for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        annotation = pdfium.FPDFPage_GetAnnot(page.raw, index)
        try:
            if annotation and not pdfium.FPDFAnnot_GetFlags(annotation) & _HIDDEN:
                yield annotation
        finally:
            pdfium.FPDFPage_CloseAnnot(annotation)


def _string(getter: Callable[..., int], *arguments: Any) -> str:
    size = getter(*arguments, None, 0)
    buffer = ctypes.create_string_buffer(size + 2)
    getter(*arguments, ctypes.cast(buffer, ctypes.POINTER(pdfium.FPDF_WCHAR)), size)
    return buffer.raw[:size].decode("utf-16-le", "replace").strip("\0").strip()
