"""Marks quotations on a page's picture, as a highlighter would."""

import io
from collections.abc import Sequence

from PIL import Image, ImageChops, ImageDraw

from casewright_contracts.documents import Page
from casewright_contracts.marks import Mark, rectangles
from casewright_intake.documents.boxes import WHOLE

_INK = (255, 232, 90)
_EDGE = (200, 80, 0)
_MARGIN_PIXELS = 3


def marked(jpeg: bytes, page: Page, marks: Sequence[Mark]) -> bytes:
    """`jpeg` is a reader's drawing, not a user's file, so it is safe to open in the service."""
    found = [each for mark in set(marks) for each in rectangles(page, mark)]
    if not found:
        return jpeg
    picture = Image.open(io.BytesIO(jpeg), formats=["JPEG"]).convert("RGB")
    across, down = picture.width / WHOLE, picture.height / WHOLE
    frames = [
        (
            each.left * across - _MARGIN_PIXELS,
            each.top * down - _MARGIN_PIXELS,
            each.right * across + _MARGIN_PIXELS,
            each.bottom * down + _MARGIN_PIXELS,
        )
        for each in found
    ]
    ink = Image.new("RGB", picture.size, "white")
    for frame in frames:
        ImageDraw.Draw(ink).rectangle(frame, _INK)
    picture = ImageChops.multiply(picture, ink)
    for frame in frames:  # Yellow does not show on a dark ground, or in a grey print.
        ImageDraw.Draw(picture).rectangle(frame, outline=_EDGE, width=2)
    out = io.BytesIO()
    picture.save(out, "JPEG", quality=80)
    return out.getvalue()
