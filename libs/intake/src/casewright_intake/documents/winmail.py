"""Outlook's winmail.dat (TNEF): a mail's formatted words, and its attachments."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from tnefparse import TNEF
from tnefparse.properties import MAPI_ATTACH_CONTENT_ID

from casewright_intake.documents import embedded, rtf
from casewright_intake.documents.collector import Attachment, PageCollector, UnnumberedPage
from casewright_intake.documents.formats import COMPOUND
from casewright_intake.documents.mail import is_trapping
from casewright_intake.documents.plain import decoded, from_html

_HEAD_BYTES = 6
_FRAME_BYTES = 11


def read(content: bytes, reading: PageCollector) -> Sequence[Attachment]:
    message = TNEF(content, do_checksum=False)
    if body := _body(message).strip("\0 \r\n"):
        reading.add(UnnumberedPage(body))
    if _is_cut_short(content):
        reading.report("The winmail.dat is cut short, so attachments may be missing. Ask again.")
    found = []
    for number, attached in enumerate(message.attachments, 1):
        name = _name(attached) or f"attachment {number}"
        inline = any(each.name == MAPI_ATTACH_CONTENT_ID for each in attached.mapi_attrs)
        if not is_trapping("", name):
            found.append(Attachment(name, partial(_content, attached.data), inline))
    return found


def _body(message: Any) -> str:
    def text(body: str | bytes) -> str:
        return body if isinstance(body, str) else decoded(body.rstrip(b"\0"), message.codepage)

    if message.body:
        return text(message.body)
    if message.htmlbody:
        return from_html(text(message.htmlbody))[0].text
    return rtf.text_in(message.rtfbody or b"")


def _name(attached: Any) -> str:
    try:
        return str(attached.long_filename())
    except UnicodeDecodeError as error:  # The library takes a short name for UTF-8.
        return decoded(error.object.rstrip(b"\0"), attached.codepage)


def _content(data: bytes) -> bytes:
    """An object in the mail's text comes after the 16 bytes that name its interface."""
    return embedded.file_in(data[16:]) if data.startswith(COMPOUND, 16) else data


def _is_cut_short(content: bytes) -> bool:
    """The library takes what is there, whatever length a record declares."""
    offset = _HEAD_BYTES
    while offset + _FRAME_BYTES <= len(content):
        offset += _FRAME_BYTES + int.from_bytes(content[offset + 5 : offset + 9], "little")
    return offset > len(content) or bool(content[offset:].strip(b"\0\r\n"))
