"""Of a PDF, the text layer, form fields, ticked boxes, typed notes and attached files are read.

Scanned pages, large pictures and garbled text layers go through OCR. A scanner's hidden text is
used only if a sample agrees with the picture, or OCR can do no better. Broken ligatures are
repaired. A password that only restricts copying is no obstacle.
"""

import math
import statistics
from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

import pypdfium2
import pypdfium2.raw as pdfium

from casewright_intake.documents import limits
from casewright_intake.documents.boxes import placed
from casewright_intake.documents.collector import (
    Attachment,
    PageCollector,
    UnnumberedPage,
    Unreadable,
    pages_for,
)
from casewright_intake.documents.lines import TextLine, headings_of, lines_of, text_of, words_of
from casewright_intake.documents.pdf_areas import STAMP_CHARACTERS_MAX, size_of, unread_area
from casewright_intake.documents.pdf_repair import is_garbage, repair
from casewright_intake.documents.pdf_text import (
    Box,
    FormEntries,
    TextRun,
    entries,
    pinned_files,
    text_runs,
    upright_box,
    usual_turn,
    word_at,
)
from casewright_intake.documents.pdf_transcript import (
    is_faithful,
    is_in_other_script,
    is_transcript,
)

if TYPE_CHECKING:
    from PIL.Image import Image

    from casewright_intake.documents.scan import Scan

_DOTS_PER_POINT = 200 / 72
_BETTER_THAN_TRANSCRIPT = 0.85
_NOT_DOCUMENTS = (".xml", ".joboptions", ".json", ".c2pa")
_LOCKED = (pdfium.FPDF_ERR_PASSWORD, pdfium.FPDF_ERR_SECURITY)


@dataclass(frozen=True)
class _Layer:
    lines: list[TextLine]
    fields: FormEntries
    quarters: int
    to_scan: Box | None
    page: Box
    rotation: int
    runs: list[TextRun]
    doubted: bool = False
    """Its text is a scanner's, and the picture may say otherwise."""


def read(content: bytes, reading: PageCollector) -> Sequence[Attachment]:
    with closing(_open(content)) as document:
        known: dict[str, str] = {}
        unscanned: list[int] = []
        written = [_read_page(document, i, known, unscanned, reading) for i in range(len(document))]
        if unscanned:
            unread = f"Scans on pages {unscanned[0]} to {unscanned[-1]} were not read."
            reading.report(reading.unscanned(unread), always=True)
        attachments = _attachments(document, reading)
        if document.get_formtype() == pdfium.FORMTYPE_XFA_FULL and len(written) == 1:
            reading.report("Only Adobe Reader shows this XFA form. Print it to PDF from there.")
        if not any(written) and not attachments:
            reading.report("The PDF's pages are blank. Ask for it again.")
        return attachments


def attached(content: bytes, reading: PageCollector) -> Sequence[Attachment]:
    with closing(_open(content)) as document:
        return _attachments(document, reading)


def page_picture(content: bytes, index: int, *, counted: bool) -> "Image":
    """The page as a viewer shows it.

    If `counted`, a sheet with very much text counts as several pages, as it does when it is read.
    """
    with closing(_open(content)) as document:
        sheet = _sheet_of(document, index) if counted else index
        with closing(document[sheet]) as page:
            return _render(page, page.get_bbox(), page.get_rotation() // 90)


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
    whole = page.get_bbox()
    shown = runs + [replace(run, size=size) for run in fields.runs]
    lines = [
        line
        for turn in range(quarters, quarters + 4)
        for line in lines_of(run.span(whole, quarters) for run in shown if run.quarters == turn % 4)
    ]
    area = whole if garbage else unread_area(page, runs)
    return _Layer(
        lines, fields, quarters, area and _within(area, whole), whole, page.get_rotation(), runs
    )


def _within(box: Box, page: Box) -> Box:
    """What the page shows of `box`, or the page if that is nothing."""
    left, bottom = max(box[0], page[0]), max(box[1], page[1])
    right, top = min(box[2], page[2]), min(box[3], page[3])
    return (left, bottom, right, top) if min(right - left, top - bottom) >= 2 else page


def _read_page(
    document: Any, index: int, known: dict[str, str], unscanned: list[int], reading: PageCollector
) -> bool:
    """Whether there is anything on the page."""
    try:
        page = document[index]
    except pypdfium2.PdfiumError:
        reading.report(f"Page {index + 1} is damaged. Ask for the file again.")
        reading.add(UnnumberedPage(""))
        return True
    with closing(page):
        layer = _layer(page, document.formenv, known)
        if _is_doubtful_transcript(page, layer, reading):
            layer = replace(layer, to_scan=layer.page, doubted=True)
        found = None
        if layer.to_scan and reading.spend_scan():
            from casewright_intake.documents.scan import scan

            found = scan(_render(page, layer.to_scan, layer.quarters))
        elif layer.to_scan:
            unscanned.append(index + 1)
    _add(layer, found, f"Page {index + 1}", reading)
    return bool(layer.lines) or not (found.blank if found else layer.to_scan is None)


def _is_doubtful_transcript(page: Any, layer: _Layer, reading: PageCollector) -> bool:
    if not layer.runs or not is_transcript(page) or is_in_other_script(layer.runs):
        return False
    checkable = layer.to_scan is None and reading.has_time()
    return not (checkable and is_faithful(layer.runs, partial(_look_at, page)))


def _add(layer: _Layer, found: "Scan | None", subject: str, reading: PageCollector) -> None:
    if layer.doubted and found:
        if found.lines and (found.confidence or 0) >= _BETTER_THAN_TRANSCRIPT:
            layer = replace(layer, lines=[])
        else:  # Neither reading is sure, and the two together would say everything twice.
            found = replace(found, lines=[])
    lines, headings = layer.lines, headings_of(layer.lines)
    confidence, turn = None, 0.0
    if found and layer.to_scan:
        whole = size_of(layer.to_scan) > size_of(layer.page) / 2
        typed = len(text_of(lines))
        # An illegible logo or photo in a page of good text is not worth a person's time.
        minor = typed > STAMP_CHARACTERS_MAX and not whole
        if not minor and (problem := found.problem(subject)):
            reading.report(problem)
        if found.lines:
            lines, large = _merged(layer, found, layer.to_scan)
            headings = [*large, *headings] if whole else [*headings, *large]
            confidence = found.confidence
            if typed < min(STAMP_CHARACTERS_MAX, len(text_of(found.lines))):
                turn = found.turn
    upright = word_at("", layer.page, layer.page, layer.quarters)
    reading.add(
        UnnumberedPage(
            text_of(lines),
            headings,
            confidence,
            layer.fields.filled,
            layer.fields.empty,
            placed(words_of(lines), (upright.width, upright.height), turn),
            (turn + layer.rotation - layer.quarters * 90) % 360,
        )
    )


def _merged(layer: _Layer, found: "Scan", area: Box) -> tuple[list[TextLine], list[str]]:
    """The scanned lines among the typed ones, with nothing said twice, and their headings."""
    _, _, top, _ = upright_box(area, layer.quarters)
    at = word_at("", area, layer.page, layer.quarters)
    scale = at.width / found.size[0]
    exact = {_squeezed(line.text): line.text for line in layer.lines}
    typed: dict[str, TextLine | None] = {_squeezed(line.text): line for line in layer.lines}
    middle = [
        typed.pop(_squeezed(line.text), None)
        or replace(line, words=[word.moved(scale, at.x, at.y) for word in line.words])
        for line in found.lines
    ]
    seen = _squeezed(text_of(found.lines))
    above = [line for line in layer.lines if line.middle < top]
    below = [
        line for line in layer.lines if line.middle >= top and _squeezed(line.text) not in seen
    ]
    large = [exact.get(_squeezed(line), line) for line in found.sheet.headings]
    return above + middle + below, large


def _squeezed(text: str) -> str:
    return "".join(text.split())


def _look_at(page: Any, box: Box, quarters: int) -> str:
    from casewright_intake.documents.ocr import recognise

    padded = (box[0] - 2, box[1] - 2, box[2] + 2, box[3] + 2)
    return recognise(_render(page, padded, quarters)).text


def _render(page: Any, box: Box, quarters: int) -> "Image":
    left, bottom, right, top = page.get_bbox()
    box = _within(box, (left, bottom, right, top))
    margins = [box[0] - left, box[1] - bottom, right - box[2], top - box[3]]
    # A small page, such as a card's, often holds a scan of many more dots to the inch.
    scale = max(_DOTS_PER_POINT, 1400 / max(right - left, top - bottom))
    scale = min(scale, math.sqrt(limits.SCAN_PIXELS / size_of(box)))
    rotation = (quarters * 90 - page.get_rotation()) % 360
    crop = margins[quarters:] + margins[:quarters]
    picture: Image = page.render(scale=scale, rotation=rotation, crop=crop).to_pil().convert("RGB")
    return picture


def _attachments(document: Any, reading: PageCollector) -> list[Attachment]:
    """Documents in a portfolio or pinned to a page, but no XML twin or printer's settings."""
    count = min(document.count_attachments(), limits.ATTACHMENTS_MAX + 1)
    found = [_attachment(document.get_attachment(index), reading) for index in range(count)]
    for index in range(min(len(document), limits.PAGES_MAX)):
        with suppress(pypdfium2.PdfiumError), closing(document[index]) as page:
            found += [_attachment(each, reading) for each in pinned_files(page, document)]
    return [file for file in found if not file.name.lower().endswith(_NOT_DOCUMENTS)]


def _attachment(attached: Any, reading: PageCollector) -> Attachment:
    content = b""
    with suppress(pypdfium2.PdfiumError):  # It is then reported as empty.
        content = bytes(attached.get_data())
    reading.spend_bytes(len(content))
    return Attachment(attached.get_name() or "attachment", partial(bytes, content))
