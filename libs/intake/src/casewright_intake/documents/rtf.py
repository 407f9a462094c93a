"""RTF: its text, and the pictures and files in it."""

import re
from collections.abc import Sequence
from functools import partial

from striprtf.striprtf import rtf_to_text

from casewright_intake.documents import embedded, limits
from casewright_intake.documents.collector import (
    Attachment,
    PageCollector,
    UnnumberedPage,
    Unreadable,
    too_many,
)
from casewright_intake.documents.formats import COMPOUND
from casewright_intake.limits import MIB

# A picture or an object: its settings, some of them in braces, and then its bytes in hex.
_HELD = re.compile(
    r"(?P<copy>\\(?:nonshppict|result)[^\\]{0,9}(?:\\(?!pict)\w+[^\\]{0,9}){0,40})?"
    r"\\(?P<kind>pict|objdata)\b"
    r"(?P<settings>(?:\s|\\[a-z]+-?\d*|\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*+\})*+\})*+\})*+)"
    r"(?P<hex>[\da-fA-F\s]*+)"
)
# The library passes over headers, footers, notes and text boxes, unless they lose their names.
_SET_APART = re.compile(r"(?:\\\*)?\\(?:shp|shpinst|shptxt|(?:head|foot)er[lrf]?|footnote)\b")
_PAGE_END = "\ue000"
_TWIPS_PER_POINT = 20


def read(content: bytes, reading: PageCollector) -> Sequence[Attachment]:
    pages = [page for page in text_in(content).split(_PAGE_END) if page.strip()]
    for page in pages:
        reading.add(UnnumberedPage(page))
    if not content.rstrip(b"\0\r\n\t ").endswith(b"}"):
        reading.report("The document is cut short. Ask for it again.")
    held: list[Attachment] = []
    for each in _HELD.finditer(content.decode("latin-1")):
        if each["copy"]:  # It shows the picture or the object before it, for older programs.
            continue
        large = embedded.is_large(*(_points(side, each["settings"]) for side in "wh"))
        if each["kind"] == "objdata":
            held.append(Attachment(f"object {len(held) + 1}", partial(_object, each["hex"])))
        elif re.search(r"\\(?:png|jpeg)blip", each["settings"]) and each["hex"]:
            load = partial(bytes.fromhex, "".join(each["hex"].split()))
            held.append(
                Attachment(
                    f"picture {len(held) + 1}",
                    load,
                    inline=bool(pages),
                    logo=bool(pages) and not large,
                )
            )
        elif large:
            reading.report(embedded.DRAWING_UNREAD)
    if not pages and not held:
        raise Unreadable("The document holds no text. Ask for it again, or as a PDF.")
    return held


def text_in(content: bytes) -> str:
    markup = _HELD.sub(r"\g<copy>\\\g<kind> ", content.decode("latin-1"))
    if len(markup) > limits.MARKUP_BYTES_MAX:
        raise Unreadable(too_many(limits.MARKUP_BYTES_MAX // MIB, "MiB of text"))
    markup = re.sub(r"\\(?:nest)?cell\b", r"\\tab", _SET_APART.sub(r"\\par", markup))
    markup = re.sub(r"\\page\b", rf"\\par {_PAGE_END}", markup)
    markup = re.sub(
        r"\{\\field\b(?:(?!\\field\b).){0,2000}?\\fftype1[^{}]*", _ticked, markup, flags=re.S
    )
    text: str = rtf_to_text(markup, errors="replace")  # type: ignore[no-untyped-call]
    # Characters beyond the basic plane come as two halves.
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _ticked(field: re.Match[str]) -> str:
    """A box's result is 25 for as long as it has its default."""
    return (
        "[x] " if re.search(r"\\ffres1\b|\\ffres25\b.*\\ffdefres1", field[0], re.S) else "[ ] "
    ) + field[0]


def _object(hexadecimal: str) -> bytes:
    """After a header come three names, and then the object: each with its length before it."""
    data, offset, piece = bytes.fromhex("".join(hexadecimal.split())), 8, b""
    for _ in range(4):
        length = int.from_bytes(data[offset : offset + 4], "little")
        piece, offset = data[offset + 4 : offset + 4 + length], offset + 4 + length
    return embedded.file_in(piece) if piece.startswith(COMPOUND) else embedded.packaged_file(piece)


def _points(side: str, settings: str) -> float:
    goal = re.search(rf"\\pic{side}goal(\d+)", settings)
    return int(goal[1]) / _TWIPS_PER_POINT if goal else 0.0
