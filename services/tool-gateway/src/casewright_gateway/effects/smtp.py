"""Delivers mail to an SMTP server, which has no idempotency key and cannot be asked afterwards.

A server's own words may quote the address, so only its reply code is passed on.
"""

import ipaddress
import re
import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from aiosmtplib import SMTP, SMTPException, SMTPResponseException, SMTPStatus

from casewright_contracts.effects import Action
from casewright_gateway.effects.mail import UNFIT, Letter, Sender, compose
from casewright_gateway.effects.targets import Commit, Finished, Later, Recollection

_PORTS = {"smtp": 25, "smtps": 465}
_LINE_BEGINS_WITH_DOT = re.compile(rb"^\.", re.MULTILINE)

_ACCEPTED = Finished("delivered", "The mail server accepted the mail.")
_SILENCE = Finished(
    "unknown",
    "The mail server fell silent after it was given the mail, so the mail may have gone out. "
    "It is not sent again. Look for it in the server's log.",
)


@dataclass(frozen=True)
class SmtpServer:
    host: str
    port: int
    implicit_tls: bool
    username: str | None
    password: str | None = field(repr=False)

    @classmethod
    def parse(cls, url: str) -> "SmtpServer":
        # The library's own errors would quote a part of the password.
        with suppress(ValueError):
            parts = urlsplit(url)
            rest = parts.path.strip("/") or parts.query or parts.fragment
            paired = bool(parts.username) == bool(parts.password)
            if parts.scheme in _PORTS and parts.hostname and paired and not rest and " " not in url:
                return cls(
                    parts.hostname,
                    parts.port or _PORTS[parts.scheme],
                    parts.scheme == "smtps",
                    unquote(parts.username) if parts.username else None,
                    unquote(parts.password) if parts.password else None,
                )
        raise ValueError(
            "write it as smtp://HOST:PORT or smtps://HOST:PORT, with USER:PASSWORD@ URL-encoded "
            "before the host if the server needs them"
        )

    @property
    def start_tls(self) -> bool | None:
        """None means when it is offered. A password never crosses a network in the clear."""
        if self.implicit_tls:
            return False
        return True if self.username and not _is_loopback(self.host) else None

    def client(self, timeout_seconds: float) -> SMTP:
        return SMTP(
            hostname=self.host,
            port=self.port,
            username=self.username,
            password=self.password,
            use_tls=self.implicit_tls,
            start_tls=self.start_tls,
            timeout=timeout_seconds,
        )


@dataclass(frozen=True)
class Smtp:
    server: SmtpServer
    sender: Sender
    timeout_seconds: float
    name: str = "smtp"

    async def deliver(self, key: str, action: Action, commit: Commit) -> Finished | Later:
        try:
            letter = compose(key, action, self.sender)
        except ValueError:
            return UNFIT
        client = self.server.client(self.timeout_seconds)
        try:
            if refusal := await connect(client) or await self._announce(client, letter):
                return refusal
            # A connection that closes here, without a body, delivers nothing.
            await commit()
            return await self._hand_over(client, letter)
        finally:
            client.close()

    async def recall(self, key: str) -> Recollection:
        return "cannot_say"

    async def _announce(self, client: SMTP, letter: Letter) -> Finished | Later | None:
        """MAIL, RCPT and DATA: all that comes before the body, and so is safe to repeat."""
        international = not letter.recipient.isascii()
        if international and not client.supports_extension("smtputf8"):
            return Finished("failed", "The mail server takes no addresses beyond ASCII.")
        try:
            await client.mail(self.sender.address, options=["SMTPUTF8"] if international else [])
            await client.rcpt(letter.recipient, encoding="utf-8")
            ready = await client.execute_command(b"DATA")
        except SMTPResponseException as error:
            return _refused(error.code)
        except (SMTPException, OSError):
            return Later("The mail server broke off before it was given the mail.")
        return None if ready.code == SMTPStatus.start_input else _refused(ready.code)

    async def _hand_over(self, client: SMTP, letter: Letter) -> Finished | Later:
        # The client's own `data` sends DATA and the body in one go, with no room for the commit.
        protocol = client.protocol
        if protocol is None or not client.is_connected:
            return Later("The mail server broke off before it was given the mail.")
        try:
            protocol.write(_LINE_BEGINS_WITH_DOT.sub(b"..", letter.content) + b".\r\n")
            reply = await protocol.read_response(timeout=self.timeout_seconds)
        except (SMTPException, OSError):
            return _SILENCE
        with suppress(SMTPException, OSError):
            await client.quit(timeout=1)
        if 200 <= reply.code < 300:
            return _ACCEPTED
        return _refused(reply.code) if 400 <= reply.code < 600 else _SILENCE


async def connect(client: SMTP) -> Later | None:
    """What fails here, even with a 5xx, is about the set-up and not this mail: it can be mended."""
    try:
        await client.connect()
        if client.is_ehlo_or_helo_needed:
            try:
                await client.ehlo()
            except SMTPResponseException:
                await client.helo()
    except SMTPResponseException as error:
        return Later(f"The mail server refused the connection or the login (code {error.code}).")
    except (SMTPException, OSError) as error:
        if isinstance(error, ssl.SSLError) or isinstance(error.__cause__, ssl.SSLError):
            return Later("TLS with the mail server failed. Check its certificate and the scheme.")
        if isinstance(error, OSError):
            return Later("The mail server cannot be reached.")
        return Later("The mail server does not offer the TLS or the login that is needed.")
    return None


def _refused(code: int) -> Finished | Later:
    if 500 <= code < 600:
        return Finished("failed", f"The mail server refused the mail for good (code {code}).")
    return Later(f"The mail server refused the mail for now (code {code}).")


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
