"""Turns an approved action into the bytes of a mail."""

from collections.abc import Sequence
from dataclasses import dataclass
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, formataddr, parseaddr
from urllib.parse import quote

from casewright_contracts.effects import Action, FinishedMail
from casewright_contracts.letterheads import Address
from casewright_gateway.effects.targets import Finished
from casewright_runtime.clock import now

UNFIT = Finished("failed", "The address or the subject is not fit for a mail. Nothing was sent.")


@dataclass(frozen=True)
class Sender:
    name: str
    address: str

    @classmethod
    def parse(cls, text: str) -> "Sender":
        name, address = parseaddr(text)
        local, _, domain = address.rpartition("@")
        if not (local and domain and local.isascii() and text.isprintable()) or " " in address:
            raise ValueError("write it as desk@example.org or The Desk <desk@example.org>")
        try:
            Address(name=name, address=address)
        except ValueError:
            raise ValueError("write it with a plain address, and a shorter name") from None
        return cls(name, _with_ascii_domain(address))


@dataclass(frozen=True)
class MimeMail:
    sender: str
    recipient: str
    message_id: str
    content: bytes


def compose(
    key: str, action: Action, sender: Sender, logo: bytes = b"", thread: Sequence[str] = ()
) -> MimeMail:
    """`sender` is for an action that names none. Raises ValueError if it makes no mail."""
    mail = FinishedMail.model_validate(action.arguments)
    if mail.sender:
        sender = Sender(mail.sender.name, _with_ascii_domain(mail.sender.address))
    recipient = _with_ascii_domain(mail.to)
    rules = policy.SMTP.clone(utf8=not recipient.isascii(), refold_source="none")
    message = EmailMessage(rules)
    # Set raw: the library would decode text that looks encoded, and send what nobody approved.
    message.set_raw("From", _named(sender))
    if mail.reply_to:
        message.set_raw("Reply-To", _named(mail.reply_to))
    message.set_raw("To", recipient)
    message.set_raw("Subject", _subject(mail.subject))
    message_id = f"<{safe_name(key)}@{sender.address.rpartition('@')[2]}>"
    message.set_raw("Message-ID", message_id)
    if thread:
        message.set_raw("In-Reply-To", thread[-1])
        message.set_raw("References", "\r\n ".join(thread))
    # So that no absence note answers it, by RFC 3834 and for Exchange.
    message["Auto-Submitted"] = "auto-generated"
    message["X-Auto-Response-Suppress"] = "OOF, AutoReply"
    message["Date"] = format_datetime(now())
    _set_parts(message, mail, logo)
    return MimeMail(sender.address, recipient, message_id, message.as_bytes())


def safe_name(key: str) -> str:
    return quote(key, safe="")


def _set_parts(message: EmailMessage, mail: FinishedMail, logo: bytes) -> None:
    message.set_content(mail.body, charset="utf-8", cte="quoted-printable")
    if mail.html:
        message.add_alternative(mail.html, "html", charset="utf-8", cte="quoted-printable")
    if mail.html and mail.logo:
        *_, html = message.iter_parts()
        kind = mail.logo.media_type.partition("/")[2]
        cid, name = f"<{mail.logo.content_id}>", f"logo.{kind}"
        html.add_related(logo, "image", kind, cid=cid, disposition="inline", filename=name)
        html.set_param("type", "text/html")
    if mail.language:
        message["Content-Language"] = mail.language


def _named(who: Sender | Address) -> str:
    address = _with_ascii_domain(who.address)
    if who.name.isascii() and "=?" not in who.name:
        return formataddr((who.name, address))
    # One word on one line: Python's own parser puts a space between two in a name.
    return formataddr((Header(who.name, "utf-8").encode(maxlinelen=900), address))


def _subject(text: str) -> str:
    plain = text.isascii() and "=?" not in text
    return text if plain else Header(text, "utf-8", header_name="Subject").encode()


def _with_ascii_domain(address: str) -> str:
    local, _, domain = address.rpartition("@")
    if not domain.isascii():
        # The built-in codec turns these into other letters, which name somebody else's domain.
        if set(domain.lower()) & set("ßς"):
            return address
        domain = domain.encode("idna").decode()
    return f"{local}@{domain}"
