"""What a mail's headers say: who sent it, what it answers, and whether a person wrote it."""

import re
from dataclasses import dataclass
from email.parser import BytesHeaderParser
from email.utils import getaddresses

from casewright_contracts.mail import MailKind
from casewright_contracts.values import clean_text, digest, sha256
from casewright_intake.documents.mail import header_words

HEADERS_BYTES_MAX = 256 * 1024
HEADER_LENGTH_MAX = 1000
REFERENCES_MAX = 100

_COMMENTS_MAX = 20
_END_OF_HEADERS = re.compile(rb"\r?\n\r?\n")
_MESSAGE_ID = re.compile(r"<[!-;=?-~]{1,250}>")
_ADDRESS = re.compile(r"[^\s@]{1,64}@[^\s@]{1,189}")
_POSTMASTER = re.compile(r"(?:mailer[-_.]?daemon|postmaster|microsoftexchange[0-9a-f]+)(?:@|$)")
_NO_REPLY = re.compile(r"(?:no|do[-_.]?not)[-_.]?reply\b")
_AUTOMATIC_SUBJECT = re.compile(
    r"(?:auto(?:matic)?[- ]?(?:reply|response)|out of (?:the )?office(?: auto ?reply)?"
    r"|automatische antwort|abwesenheitsnotiz|abwesend|réponse automatique|absente? du bureau"
    r"|respuesta automática|fuera de la oficina)\s?:",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class MailEnvelope:
    mail_id: str
    """The same by whichever way the mail has come, though each server adds headers."""
    sender: str | None
    sender_name: str
    forged: bool
    subject: str
    message_id: str | None
    answers: tuple[str, ...]
    """The ids of the messages before it, the nearest first."""
    kind: MailKind
    reply_to: str | None = None
    """Another address than the sender's, at which a person awaits the answer."""


def read_envelope(content: bytes) -> MailEnvelope:
    """Quick and safe on anything at all."""
    content = content.lstrip(b"\xef\xbb\xbf\r\n")
    end = _END_OF_HEADERS.search(content, 0, HEADERS_BYTES_MAX)
    head = content[: end.start() if end else HEADERS_BYTES_MAX]
    items = list(BytesHeaderParser().parsebytes(head).raw_items())
    # Of a repeated header, the topmost is that of our own server.
    whole = {name.lower(): " ".join(value.split()) for name, value in reversed(items)}
    headers = {name: value[:HEADER_LENGTH_MAX] for name, value in whole.items()}
    senders = _senders(headers.get("from", ""))
    name, address = senders[0] if senders else ("", "")
    address = _shown(address).lower()
    subject = _shown(headers.get("subject", ""))
    named = [clean_text(headers.get(e, "")) for e in ("message-id", "from", "date", "subject")]
    body = (content[end.end() :] if end and items else content).replace(b"\r\n", b"\n").rstrip()
    earlier = _MESSAGE_ID.findall(f"{whole.get('references', '')} {whole.get('in-reply-to', '')}")
    several = len(senders) > 1 or sum(each.lower() == "from" for each, _ in items) > 1
    lowered = {name: value.lower() for name, value in headers.items()}
    kind = _kind(lowered, address, subject)
    return MailEnvelope(
        mail_id=digest([*named, sha256(body)])[:32],
        sender=address if _ADDRESS.fullmatch(address) else None,
        sender_name=_shown(name),
        forged=several or _fails_its_checks(headers.get("authentication-results", "").lower()),
        subject=subject,
        message_id=next(iter(_MESSAGE_ID.findall(headers.get("message-id", ""))), None),
        answers=tuple(dict.fromkeys(reversed(earlier)))[:REFERENCES_MAX],
        kind=kind,
        reply_to=_reply_to(lowered, address, kind),
    )


def _reply_to(headers: dict[str, str], sender: str, kind: MailKind) -> str | None:
    """A `Reply-To` with one other address counts in a written mail, and in a contact form's.

    It is ignored in bulk mail and automatic replies, and if it is a `no-reply` address, a mailing
    list's, or one that the mail was sent to.
    """
    # A contact form's mail is from no-reply, and for us alone.
    is_form = kind == "machine" and _NO_REPLY.match(sender) and not _is_bulk(headers)
    named = [_shown(address) for _, address in _senders(headers.get("reply-to", ""))]
    if not (kind == "written" or is_form) or len(named) != 1:
        return None
    (address,) = named
    # A list asks for answers to itself, and the list may be the desk's own address.
    ours = {sender, *(each for _, each in _senders(headers.get("to", "")))}
    is_ours = address in ours or f"mailto:{address}" in headers.get("list-post", "")
    is_program = _NO_REPLY.match(address) or _POSTMASTER.match(address)
    return address if _ADDRESS.fullmatch(address) and not (is_ours or is_program) else None


def _is_bulk(headers: dict[str, str]) -> bool:
    # A desk's own address may be a list, which marks every customer's mail as the list's.
    is_newsletter = "list-unsubscribe" in headers and "list-post" not in headers
    return is_newsletter or headers.get("precedence") in ("bulk", "junk")


def _senders(header: str) -> list[tuple[str, str]]:
    """`Okafor, Daniel <…>` is one sender, whose program has left out the quotation marks."""
    if header.count("(") > _COMMENTS_MAX:
        return []
    found = getaddresses([header])
    return [each for each in found if "@" in each[1]] or found[:1]


def _shown(header: str) -> str:
    return " ".join(clean_text(header_words(header)).split())


def _fails_its_checks(results: str) -> bool:
    """A sender can add such a header, but gains nothing by it: only a failure is believed."""
    return "dmarc=fail" in results or ("spf=fail" in results and "dkim=pass" not in results)


def _kind(headers: dict[str, str], sender: str, subject: str) -> MailKind:
    content_type, submitted = headers.get("content-type", ""), headers.get("auto-submitted", "no")
    precedence = headers.get("precedence", "")
    is_report = content_type.startswith("multipart/report")
    if (
        (is_report and "delivery-status" in content_type)
        or "x-failed-recipients" in headers
        or _POSTMASTER.match(sender)
    ):
        return "bounce"
    if (
        is_report
        or submitted.startswith("auto-replied")
        or precedence == "auto_reply"
        or headers.keys() & {"x-autoreply", "x-autorespond"}
        or headers.get("return-path") == "<>"
        or _AUTOMATIC_SUBJECT.match(subject)
    ):
        return "automatic_reply"
    if not submitted.startswith("no") or _is_bulk(headers) or _NO_REPLY.match(sender):
        return "machine"
    return "written"
