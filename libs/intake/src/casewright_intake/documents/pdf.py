"""PDFs: the text layer where it can be trusted, and OCR for the rest."""

import math
import statistics
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pypdfium2
import pypdfium2.raw as pdfium

from casewright_intake.documents import limits
from casewright_intake.documents.lines import Line, headings_of, lines_of, text_of
from casewright_intake.documents.pdf_areas import STAMP_CHARACTERS_MAX, size_of, unread_area
from casewright_intake.documents.pdf_repair import is_garbage, repair
from casewright_intake.documents.pdf_text import (
    Box,
    Entries,
    entries,
    text_runs,
    upright_box,
    usual_turn,
)
from casewright_intake.documents.reading import Attachment, Reading, Sheet, Unreadable, pages_for

if TYPE_CHECKING:
    from PIL.Image import Image

_DOTS_PER_POINT = 200 / 72
_LOCKED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)


@dataclass(frozen=True)
class _Layer:
    lines: list[Line]
    fields: Entries
    quarters: int
    to_scan: Box | None


def read(content: bytes, reading: Reading) -> Sequence[Attachment]:
    with closing(_open(content)) as document:
        reading.expect_pages(len(document))
        known: dict[str, str] = {}
        layers = []
        for index in range(len(document)):
            with closing(document[index]) as page:
                layers.append(_layer(page, document.formenv, known))
        reading.spend_scans(sum(layer.to_scan is not None for layer in layers))
        written = [_add(document, index, layer, reading) for index, layer in enumerate(layers)]
        attachments = _attachments(document, reading)
        if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL and len(layers) == 1:
            reading.report("Only Adobe Reader shows this XFA form. Print it to PDF from there.")
        if not any(written) and not attachments:
            reading.report("The PDF's pages are blank. Ask for it again.")
        return attachments


def attached(content: bytes, reading: Reading) -> Sequence[Attachment]:
    with closing(_open(content)) as document:
        return _attachments(document, reading)


def page_picture(content: bytes, index: int, *, counted: bool) -> tuple["Image", bool]:
    """The page, and whether its text layer has settled which way is up.

    If `counted`, a sheet with very much text counts as several pages, as it does when it is read.
    """
    with closing(_open(content)) as document:
        sheet = _sheet_of(document, index) if counted else index
        with closing(document[sheet]) as page:
            runs = text_runs(page)
            quarters = usual_turn(runs, default=page.get_rotation() // 90)
            typed = sum(len(run.text) for run in runs) >= STAMP_CHARACTERS_MAX
            return _render(page, page.get_bbox(), quarters), typed


def _sheet_of(document: Any, index: int) -> int:
    known: dict[str, str] = {}
    for sheet in range(len(document)):
        with closing(document[sheet]) as page:
            index -= pages_for(text_of(_layer(page, document.formenv, known).lines))
        if index < 0:
            return sheet
    raise IndexError(index)


def _open(content: bytes) -> Any:
    try:
        document = pypdfium2.PdfDocument(content)
    except pypdfium2.PdfiumError as error:
        if error.err_code in _LOCKED:
            message = "The PDF is encrypted with a password. Ask for a copy without one."
        else:
            message = "The PDF is damaged or cut short. Ask for it again."
        raise Unreadable(message) from None
    document.init_forms()
    return document


def _layer(page: Any, form: Any, known: dict[str, str]) -> _Layer:
    runs = text_runs(page)
    if garbage := is_garbage(runs):
        runs = []
    repair(runs, partial(_look_at, page), known)
    quarters = usual_turn(runs, default=page.get_rotation() // 90)
    fields = entries(page, form.raw if form else None, quarters)
    size = statistics.median(run.size for run in runs) if runs else 10.0
    placed = runs + [replace(run, size=size) for run in fields.runs]
    lines = [
        line
        for turn in range(quarters, quarters + 4)
        for line in lines_of(run.span() for run in placed if run.quarters == turn % 4)
    ]
    return _Layer(lines, fields, quarters, page.get_bbox() if garbage else unread_area(page, runs))


def _add(document: Any, index: int, layer: _Layer, reading: Reading) -> bool:
    """Whether there is anything on the page."""
    sheet = Sheet(text_of(layer.lines), headings_of(layer.lines))
    written = bool(layer.lines)
    if layer.to_scan:
        from casewright_intake.documents.scan import scan

        with closing(document[index]) as page:
            found = scan(_render(page, layer.to_scan, layer.quarters))
            whole = size_of(layer.to_scan) > size_of(page.get_bbox()) / 2
        written = written or not found.blank
        # An illegible logo or photo in a page of good text is not worth a person's time.
        minor = len(sheet.text) > STAMP_CHARACTERS_MAX and not whole
        if not minor and (problem := found.problem(f"Page {index + 1}")):
            reading.report(problem)
        if found.lines:
            sheet = _merged(sheet, layer, found.sheet, layer.to_scan, whole)
    reading.add(replace(sheet, fields_filled=layer.fields.filled, fields_empty=layer.fields.empty))
    return written


def _merged(typed: Sheet, layer: _Layer, scanned: Sheet, area: Box, whole: bool) -> Sheet:
    """The scanned lines in their place among the typed ones, with nothing said twice."""
    _, _, top, _ = upright_box(area, layer.quarters)
    exact = {_squeezed(line.text): line.text for line in layer.lines}
    middle = [exact.get(_squeezed(line), line) for line in scanned.text.split("\n")]
    seen = _squeezed(scanned.text)
    above = [line.text for line in layer.lines if line.middle < top]
    below = [
        line.text for line in layer.lines if line.middle >= top and _squeezed(line.text) not in seen
    ]
    large = [exact.get(_squeezed(line), line) for line in scanned.headings]
    headings = [*large, *typed.headings] if whole else [*typed.headings, *large]
    return Sheet("\n".join(above + middle + below), headings, scanned.ocr_confidence)


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _look_at(page: Any, box: Box, quarters: int) -> str:
    from casewright_intake.documents.ocr import recognise

    padded = (box[0] - 2, box[1] - 2, box[2] + 2, box[3] + 2)
    return recognise(_render(page, padded, quarters))[0]


def _render(page: Any, box: Box, quarters: int) -> "Image":
    left, bottom, right, top = page.get_bbox()
    margins = [box[0] - left, box[1] - bottom, right - box[2], top - box[3]]
    margins = [max(0.0, margin) for margin in margins]
    width, height = right - left - margins[0] - margins[2], top - bottom - margins[1] - margins[3]
    if min(width, height) < 2:  # It lies off the page.
        margins, width, height = [0.0] * 4, right - left, top - bottom
    # A small page, such as a card's, often holds a scan of many more dots to the inch.
    scale = max(_DOTS_PER_POINT, 1400 / max(right - left, top - bottom))
    scale = min(scale, math.sqrt(limits.SCAN_PIXELS / (width * height)))
    rotation = (quarters * 90 - page.get_rotation()) % 360
    crop = margins[quarters:] + margins[:quarters]
    picture: Image = page.render(scale=scale, rotation=rotation, crop=crop).to_pil().convert("RGB")
    return picture


def _attachments(document: Any, reading: Reading) -> list[Attachment]:
    """Documents in a portfolio. An invoice's XML twin and a printer's settings are not such."""
    found = []
    for index in range(min(document.count_attachments(), limits.ATTACHMENTS_MAX + 1)):
        attached = document.get_attachment(index)
        name = attached.get_name()
        if not name.lower().endswith((".xml", ".joboptions", ".json", ".c2pa")):
            content = bytes(attached.get_data())
            reading.spend_bytes(len(content))
            found.append(Attachment(name or "attachment", partial(bytes, content)))
    return found
