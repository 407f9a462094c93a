"""Text is read in any usual encoding, and HTML as a browser lays it out, without its scripts."""

import re
from collections.abc import Sequence

from casewright_contracts.errors import BadInput
from casewright_intake.documents import limits
from casewright_intake.documents.collector import (
    Attachment,
    PageCollector,
    UnnumberedPage,
    Unreadable,
    too_many,
)
from casewright_intake.limits import MIB
from casewright_intake.text import decode

_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?<(?:!--|!doctype html|(?:html|head|body|div|p|table|h1|meta)\b)", re.I
)
_DECLARED = re.compile(rb"<meta[^>]{0,200}charset=[\"']?([\w-]+)", re.I)
# Senders that name these mostly write the larger set.
_SUPERSETS = {"gb2312": "gb18030", "gbk": "gb18030", "iso-8859-1": "cp1252", "big5": "cp950"}


def read(content: bytes, reading: PageCollector) -> Sequence[Attachment]:
    declared = _DECLARED.search(content[:4096])
    text = decoded(content, declared[1].decode() if declared else None)
    sheet, pictures = from_html(text) if _HTML.match(text) else (UnnumberedPage(text), [])
    if not sheet.text.strip() and not pictures:
        raise Unreadable("The file holds no text. Ask for it again.")
    reading.add(sheet)
    return pictures


def decoded(content: bytes, charset: str | None) -> str:
    """A declared character set is only a hint: it is often missing, unknown or wrong."""
    if len(content) > limits.MARKUP_BYTES_MAX:
        raise Unreadable(too_many(limits.MARKUP_BYTES_MAX // MIB, "MiB of text"))
    charset = charset and _SUPERSETS.get(charset.lower(), charset.lower())
    try:
        if charset and charset.startswith(("iso-2022", "utf-7", "hz")):
            return content.decode(charset)  # These would pass for ASCII.
        return decode("", content, charset)
    except (BadInput, LookupError, ValueError):
        if charset:
            return decoded(content, None)
    raise Unreadable("The text is damaged, or in an unknown encoding. Save it again as UTF-8.")


def from_html(markup: str) -> tuple[UnnumberedPage, list[Attachment]]:
    """The text, and the pictures that the markup itself holds. Nothing is fetched."""
    from casewright_intake.documents.html_text import read_html

    return read_html(markup)
