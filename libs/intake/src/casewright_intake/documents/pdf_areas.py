"""Finds the part of a PDF's page that needs OCR."""

from functools import reduce
from typing import Any

import pypdfium2.raw as pdfium

from casewright_intake.documents.pdf_text import (
    Box,
    TextRun,
    union,
)

_PICTURE_SHARE_MIN = 0.04
# More text than this over a picture is its transcript, or the picture is a background.
STAMP_CHARACTERS_MAX = 400
_OUTLINES_MIN = 150


def unread_area(page: Any, runs: list[TextRun]) -> Box | None:
    """The area that may hold writing which the text layer lacks."""
    whole: Box = page.get_bbox()
    characters = sum(len(run.text.strip()) for run in runs)
    pictures, shapes = [], 0
    for item in page.get_objects():
        if item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            pictures.append(bounds_of(item))
        elif item.type == pdfium.FPDF_PAGEOBJ_PATH and characters < STAMP_CHARACTERS_MAX:
            shapes += pdfium.FPDFPath_CountSegments(item.raw) // 10
    if not characters:
        drawn = pdfium.FPDFPage_CountObjects(page.raw) or pdfium.FPDFPage_GetAnnotCount(page.raw)
        return whole if drawn else None
    if shapes > _OUTLINES_MIN:  # Printer drivers turn letters into outlines.
        return whole
    # Some scanners store a page as many bands, each too small to count alone.
    if sum(map(size_of, pictures)) < size_of(whole) / 2:
        pictures = [box for box in pictures if size_of(box) >= size_of(whole) * _PICTURE_SHARE_MIN]
    bare = [box for box in pictures if not _is_letterhead(box, whole) or len(pictures) > 3]
    bare = [box for box in bare if _characters_in(box, runs) < STAMP_CHARACTERS_MAX]
    if not bare:
        return None
    area = reduce(union, bare)
    covered = len(bare) > 3 and _characters_in(area, runs) >= STAMP_CHARACTERS_MAX * 3
    return None if covered else area


def _is_letterhead(box: Box, whole: Box) -> bool:
    return box[2] - box[0] > (box[3] - box[1]) * 4 and size_of(box) < size_of(whole) * 0.15


def bounds_of(item: Any) -> Box:
    box: Box = item.get_bounds()
    while (item := item.container) is not None:
        box = item.get_matrix().on_rect(*box)
    return box


def size_of(box: Box) -> float:
    return (box[2] - box[0]) * (box[3] - box[1])


def _characters_in(box: Box, runs: list[TextRun]) -> int:
    return sum(
        len(run.text)
        for run in runs
        if box[0] <= (run.box[0] + run.box[2]) / 2 <= box[2]
        and box[1] <= (run.box[1] + run.box[3]) / 2 <= box[3]
    )
