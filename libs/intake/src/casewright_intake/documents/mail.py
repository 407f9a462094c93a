"""Of a mail, From, To, Cc, Subject, Date and the body are read, and then each attachment.

That includes nested mail. Icons, logos, calendar entries and contact cards are passed over.
"""

import base64
import email
import email.policy
import quopri
from collections.abc import Iterator, Mapping, Sequence
from email.errors import CloseBoundaryNotFoundDefect, HeaderParseError, StartBoundaryNotFoundDefect
from email.header import decode_header
from email.message import Message
from functools import partial

from casewright_intake.documents import signed
from casewright_intake.documents.collector import (
    Attachment,
    PageCollector,
    UnnumberedPage,
    Unreadable,
)
from casewright_intake.documents.plain import decoded, from_html

HEADERS = ("From", "To", "Cc", "Subject", "Date")

_TRAPPING_TYPES = (
    *("-signature", "/pgp-keys", "/calendar", "/ics", "vcard", "/directory", "/applefile"),
    *("delivery-status", "disposition-notification", "/rfc822-headers", "/svg+xml", "/css"),
    *("/x-amp-html", "/watch-html"),
)
_TRAPPING_NAMES = (".p7s", ".ics", ".vcf", "signature.asc", ".emz", ".wmz", "oledata.mso")
_CUT_SHORT = (CloseBoundaryNotFoundDefect, StartBoundaryNotFoundDefect)


def read(content: bytes, reading: PageCollector) -> Sequence[Attachment]:
    message = parsed(content)
    bodies: list[str] = []
    markup = ""
    attachments: list[Attachment] = []
    for part in _leaves(message, reading):
        kind, name = part.get_content_type(), header_words(_file_name(part))
        attached = part.get_content_disposition() == "attachment"
        if kind in ("text/plain", "text/html") and not name and not attached:
            text = decoded(_content(part), part.get_content_charset())
            sheet, pictures = from_html(text) if kind == "text/html" else (UnnumberedPage(text), [])
            bodies.append(sheet.text)
            markup += text
            attachments += pictures
        elif not is_trapping(kind, name, _content(part) if kind.startswith("text/") else None):
            inline = not attached or f"cid:{str(part['Content-ID']).strip('<> ')}" in markup
            name = name or f"attachment {len(attachments) + 1}"
            attachments.append(Attachment(name, partial(_content, part), inline))
    add_message(_headers(message), "\n".join(bodies), reading)
    return attachments


def read_message(content: bytes) -> tuple[dict[str, str], str]:
    """The `HEADERS`, and the body as text or as HTML. Attachments are not opened."""
    message, reading = parsed(content), PageCollector()
    reading.begin("message", "")
    bodies = [
        # HTML may be a mere fragment, with no tag that gives it away.
        ("<div>" if part.get_content_type() == "text/html" else "")
        + decoded(_content(part), part.get_content_charset())
        for part in _leaves(message, reading)
        if _is_body(part) and part.get_content_disposition() != "attachment"
    ]
    return _headers(message), "\n".join(bodies)


def add_message(headers: Mapping[str, str], body: str, reading: PageCollector) -> None:
    lines = [f"{name}: {' '.join(value.split())}" for name, value in headers.items() if value]
    reading.add(UnnumberedPage("\n".join([*lines, body])))


def is_trapping(kind: str, name: str, text: bytes | None = None) -> bool:
    """Whether a mail program added it, rather than the sender as a document."""
    if text is not None and not text.strip() and name.upper().startswith("ATT0"):
        return True
    return kind.endswith(_TRAPPING_TYPES) or name.lower().endswith(_TRAPPING_NAMES)


def parsed(content: bytes) -> Message:
    # The newer policies raise on malformed headers that mail programs accept.
    return email.message_from_bytes(content.lstrip(b"\xef\xbb\xbf\r\n"))


def _headers(message: Message) -> dict[str, str]:
    raw = {name.title(): value for name, value in reversed(list(message.raw_items()))}
    return {name: header_words(raw.get(name, "")) for name in HEADERS}


def _leaves(part: Message, reading: PageCollector) -> Iterator[Message]:
    kind = part.get_content_type()
    if kind == "multipart/encrypted":
        reading.report(signed.ENCRYPTED)
        return
    if kind.endswith("pkcs7-mime"):
        yield from _signed_leaves(part, reading)
        return
    if part.get_content_maintype() != "multipart":
        yield part
        return
    if any(isinstance(defect, _CUT_SHORT) for defect in part.defects):
        reading.report("The mail is cut short, so attachments may be missing. Save it again.")
    children = _children(part)
    if kind != "multipart/alternative":
        for child in children:
            yield from _leaves(child, reading)
        return
    # The versions repeat each other's words, but any one of them may hold the attachments.
    versions = [list(_leaves(child, reading)) for child in children]
    worded = [[leaf for leaf in leaves if _is_body(leaf)] for leaves in versions]
    yield from next((body for body in reversed(worded) if any(map(_content, body))), [])
    yield from (leaf for leaves in versions for leaf in leaves if not _is_body(leaf))


def _signed_leaves(part: Message, reading: PageCollector) -> Iterator[Message]:
    try:
        inner = signed.opened(_content(part))
    except Unreadable as error:
        reading.report(str(error))
    except ValueError:
        reading.report("The mail is encrypted, or its signed part is damaged. Ask for it again.")
    else:
        yield from _leaves(parsed(inner), reading) if signed.is_mime(inner) else [part]


def _is_body(part: Message) -> bool:
    return part.get_content_type() in ("text/plain", "text/html") and not part.get_filename()


def _children(part: Message) -> list[Message]:
    payload = part.get_payload()
    if not isinstance(payload, list):
        return []
    return [child for child in payload if isinstance(child, Message)]


def _content(part: Message) -> bytes:
    if encoding := str(part.get("Content-Transfer-Encoding", "")).strip().lower():
        # With a space after it, Python would not know it, and leave the content encoded.
        part.replace_header("Content-Transfer-Encoding", encoding)
    if children := _children(part):
        inner = children[0].as_bytes(policy=email.policy.compat32.clone(max_line_length=None))
        # An attached mail must not be encoded, but some programs do it all the same.
        if encoding == "base64" and not children[0].keys():
            return base64.b64decode(inner)
        return quopri.decodestring(inner) if encoding == "quoted-printable" else inner
    payload = part.get_payload(decode=True)
    return payload if isinstance(payload, bytes) else b""


def _file_name(part: Message) -> str:
    try:
        return part.get_filename() or ""
    except (ValueError, TypeError):
        return ""


def header_words(header: str) -> str:
    """A header as it is shown, whether it came in encoded words or in raw bytes."""
    if not header.isascii():
        return _header_text(header.encode("utf-8", "surrogateescape"), None)
    try:
        pieces = decode_header(header)
    except HeaderParseError:
        return header
    return "".join(
        piece if isinstance(piece, str) else _header_text(piece, charset)
        for piece, charset in pieces
    )


def _header_text(raw: bytes, charset: str | None) -> str:
    try:
        return decoded(raw, charset)
    except Unreadable:  # A damaged name or subject must not cost the whole mail.
        return raw.decode(errors="replace")
