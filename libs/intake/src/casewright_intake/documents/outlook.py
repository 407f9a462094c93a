"""Outlook's MSG: the message's own words, then what is attached to it."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from email.message import EmailMessage
from email.utils import format_datetime
from functools import partial
from typing import Any

from compressed_rtf import decompress
from oxmsg import Message

from casewright_intake.documents import rtf
from casewright_intake.documents.collector import Attachment, PageCollector, Unreadable
from casewright_intake.documents.mail import add_message, is_trapping
from casewright_intake.documents.plain import decoded, from_html

# Property ids, from [MS-OXPROPS].
_TO, _CC, _HTML, _SHORT_NAME, _CONTENT_ID = 0x0E04, 0x0E03, 0x1013, 0x3704, 0x3712
_RTF = 0x1009
_ATTACHED_MESSAGE = "__substg1.0_3701000D"
_PROPERTIES = "__properties_version1.0"


def read(content: bytes, reading: PageCollector) -> Sequence[Attachment]:
    message = Message.load(content)
    add_message(_headers(message), _body(message), reading)
    return list(_attachments(message))


def _headers(message: Message) -> dict[str, str]:
    return {
        "From": message.sender or "",
        "To": message.properties.str_prop_value(_TO) or "",
        "Cc": message.properties.str_prop_value(_CC) or "",
        "Subject": message.subject,
        "Date": format_datetime(message.sent_date) if message.sent_date else "",
    }


def _body(message: Message) -> str:
    if (message.body or "").strip("\0 \r\n"):
        return message.body or ""
    markup = message.properties.binary_prop_value(_HTML)
    if markup:
        return from_html(decoded(markup, message.properties.body_encoding))[0].text
    if not message.html_body and (packed := message.properties.binary_prop_value(_RTF)):
        return rtf.text_in(decompress(packed))
    return from_html(message.html_body or "")[0].text


def _attachments(message: Message) -> Iterator[Attachment]:
    for number, attached in enumerate(message.attachments, 1):
        short_name = attached.properties.str_prop_value(_SHORT_NAME)
        name = (attached.file_name or short_name or f"attachment {number}").strip("\0")
        if not is_trapping((attached.mime_type or "").strip("\0"), name):
            inline = bool(attached.properties.str_prop_value(_CONTENT_ID))
            yield Attachment(name, partial(_content, attached), inline)


def _content(attached: Any) -> bytes:
    if (content := attached.file_bytes) is not None:
        return bytes(content)
    # The library has no call for an attached mail, which is a folder and not a stream of bytes.
    for folder in attached._storage.storages:
        if folder.name == _ATTACHED_MESSAGE and any(s.name == _PROPERTIES for s in folder.streams):
            return _as_internet_mail(_as_message(folder))
    raise Unreadable("This is a link or an embedded object. Ask for it as an ordinary attachment.")


def _as_message(folder: Any) -> Message:
    """An attached mail's table of properties starts eight bytes earlier than a file's."""
    streams = tuple(
        replace(stream, bytes_=stream.bytes_[:24] + bytes(8) + stream.bytes_[24:])
        if stream.name == _PROPERTIES
        else stream
        for stream in folder.streams
    )
    return Message(replace(folder, streams=streams))


def _as_internet_mail(message: Message) -> bytes:
    mail = EmailMessage()
    for name, value in _headers(message).items():
        if value := " ".join(value.replace("\0", "").split()):
            mail[name] = value
    mail.set_content(_body(message))
    for file in _attachments(message):
        disposition = "inline" if file.inline else "attachment"
        mail.add_attachment(
            file.load(), "application", "octet-stream", filename=file.name, disposition=disposition
        )
    return mail.as_bytes()
