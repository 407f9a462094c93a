"""A page as a small, upright JPEG. This runs in a reader process."""

import io
import math
from collections.abc import Iterator
from importlib import import_module

from PIL import Image

from casewright_intake.documents import images, limits, pdf
from casewright_intake.documents.collector import Attachment, PageCollector
from casewright_intake.documents.formats import format_of
from casewright_intake.documents.page_places import PagePlace
from casewright_intake.documents.read import READERS
from casewright_intake.documents.scan import quarters_to_upright

JPEG_BYTES_MAX = 110_000
SIDE_MAX = 1568
"""Model providers scale a larger picture down anyway."""

_QUALITIES = (80, 60, 45, 30)


def page_image(content: bytes, place: PagePlace) -> bytes:
    """Empty if the page cannot be shown."""
    try:
        part = _part(content, place)
        if place.kind == "pdf":
            picture = pdf.page_picture(part, place.index, counted=place.after_long_page)
        else:
            picture = images.frame(part, place.index)
        picture.thumbnail((SIDE_MAX, SIDE_MAX), Image.Resampling.LANCZOS)
        turn = 90 * quarters_to_upright(picture) if place.turn is None else place.turn
        picture = picture.rotate(turn, Image.Resampling.BICUBIC, expand=True, fillcolor="white")
        picture.thumbnail((SIDE_MAX, SIDE_MAX), Image.Resampling.LANCZOS)
        return _jpeg(picture)
    except Exception:  # Parsers raise anything at all on damaged input.
        return b""


def _part(content: bytes, place: PagePlace) -> bytes:
    if not place.attached:
        return content
    found = [
        file
        for file in _attached(Attachment("", lambda: content), PageCollector(), depth=0)
        if PageCollector.part_name(file.name) == place.name and _is(file, place.kind)
    ]
    if len(found) != place.namesakes:
        # Only reading them tells a signature's logo from a picture of the same name.
        found = [file for file in found if _becomes_a_part(file)]
    if len(found) != place.namesakes:
        raise LookupError("no picture is better than that of another page")
    return found[place.namesake].load()


def _attached(file: Attachment, reading: PageCollector, depth: int) -> Iterator[Attachment]:
    """All that is attached, however deeply, in the order in which it is read."""
    try:
        content = file.load()
        reading.spend_bytes(len(content))
        found = format_of(content)
        reading.begin("unknown", "")
        if found == "pdf":
            attachments = pdf.attached(content, reading)
        elif found != "image":
            attachments = import_module(f"{__package__}.{READERS[found][1]}").read(content, reading)
        else:
            return
    except Exception:  # A damaged attachment does not hide its neighbours.
        return
    for attachment in attachments[: limits.ATTACHMENTS_MAX] if depth < limits.DEPTH_MAX else ():
        yield attachment
        yield from _attached(attachment, reading, depth + 1)


def _is(file: Attachment, kind: str) -> bool:
    try:
        return format_of(file.load()) == kind
    except Exception:
        return False


def _becomes_a_part(file: Attachment) -> bool:
    reading = PageCollector()
    try:
        images.read_attached(file.load(), file, reading)
    except Exception:
        return False
    return bool(reading.parts)


def _jpeg(picture: Image.Image) -> bytes:
    """Quality gives way before size does, because small print needs its pixels."""
    picture.info.clear()  # A photo's comment would be copied into the result.
    while True:
        for quality in _QUALITIES:
            buffer = io.BytesIO()
            picture.save(buffer, "JPEG", quality=quality, optimize=True)
            if buffer.tell() <= JPEG_BYTES_MAX:
                return buffer.getvalue()
        side = int(max(picture.size) * min(0.9, math.sqrt(JPEG_BYTES_MAX / buffer.tell())))
        picture.thumbnail((side, side), Image.Resampling.LANCZOS)
