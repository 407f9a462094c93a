"""Turns an approved action into the bytes of a mail."""

from dataclasses import dataclass
from email import policy
from email.header import Header
from email.message import EmailMessage
from email.utils import format_datetime, formataddr, parseaddr
from urllib.parse import quote

from casewright_contracts.effects import Action, Mail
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
        return cls(name, _with_ascii_domain(address))


@dataclass(frozen=True)
class Letter:
    recipient: str
    content: bytes


def compose(key: str, action: Action, sender: Sender) -> Letter:
    """Raises ValueError if the arguments make no mail."""
    mail = Mail.model_validate(action.arguments)
    recipient = _with_ascii_domain(mail.to)
    rules = policy.SMTP.clone(utf8=not recipient.isascii(), refold_source="none")
    message = EmailMessage(rules)
    # Set raw: the library would decode text that looks encoded, and send what nobody approved.
    message.set_raw("From", formataddr((sender.name, sender.address)))
    message.set_raw("To", recipient)
    message.set_raw("Subject", _subject(mail.subject))
    message.set_raw("Message-ID", f"<{safe_name(key)}@{sender.address.rpartition('@')[2]}>")
    message["Date"] = format_datetime(now())
    message.set_content(mail.body, charset="utf-8", cte="quoted-printable")
    return Letter(recipient, message.as_bytes())


def safe_name(key: str) -> str:
    return quote(key, safe="")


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
