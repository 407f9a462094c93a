"""Delivers mail to an SMTP server, which has no idempotency key and cannot be asked afterwards.

A server's own words may quote the address, so only its reply codes are passed on.
"""

import re
import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import unquote, urlsplit

from aiosmtplib import (
    SMTP,
    SMTPAuthenticationError,
    SMTPException,
    SMTPResponseException,
    SMTPSenderRefused,
    SMTPStatus,
)

from casewright_contracts.effects import Action
from casewright_gateway.effects.mail.composer import Composer
from casewright_gateway.effects.mail.mime import MimeMail
from casewright_gateway.effects.mail.oauth import AccessTokens, NoToken
from casewright_gateway.effects.targets import Commit, Finished, Later, Recollection
from casewright_runtime.upload_links import has_loopback_link, is_this_machine

_PORTS = {"smtp": 25, "smtps": 465}
_LINE_BEGINS_WITH_DOT = re.compile(rb"^\.", re.MULTILINE)
_ADDRESS = re.compile(r"\S+@\S+")
_ENHANCED_CODE = re.compile(r"\s*([45]\.\d{1,3}\.\d{1,3})\b")

# Refusals that any other letter would meet too: a login is needed, the sender may not send or
# relay, or its daily limit is reached. Servers give them at any stage, often under a general code.
_SETUP_CODES = (530, 534, 535, 538)
_SETUP_ENHANCED_CODES = (
    *("5.1.7", "5.1.8", "5.1.90", "5.2.252", "5.4.5", "5.7.8", "5.7.9", "5.7.11", "5.7.57"),
    *("5.7.60", "5.7.64", "5.7.139", "5.7.232", "5.7.233", "5.7.705", "5.7.708"),
)
_SETUP_WORDS = re.compile(
    r"relay(ing)?( access)?( is)? (denied|not (permitted|allowed))|unable to relay"
    r"|(sender address|client host|helo command) rejected|sender verify failed|SendAsDenied"
    r"|SubmissionQuotaExceeded|(sending|daily|relay)( message)? (quota|limit)"
    r"|authentication (is )?required|not authenticated",
    re.IGNORECASE,
)

_DEAD_LINK = Finished(
    "failed",
    "Its upload link leads to this machine only, so the reader could not open it. Nothing was "
    "sent. Set CASEWRIGHT_UPLOAD_URL to a public address, then investigate again.",
)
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
    tokens: AccessTokens | None = None
    """They take the password's place."""
    tls: ssl.SSLContext | None = None
    ehlo_name: str | None = None

    @classmethod
    def parse(cls, url: str, *, with_oauth: bool = False) -> "SmtpServer":
        # The library's own errors would quote a part of the password.
        with suppress(ValueError):
            parts = urlsplit(url)
            rest = parts.path.strip("/") or parts.query or parts.fragment
            paired = with_oauth or bool(parts.username) == bool(parts.password)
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
        """None means when it is offered. A login never crosses a network in the clear."""
        if self.implicit_tls:
            return False
        return True if self.username and not is_this_machine(self.host) else None

    def client(self, timeout_seconds: float) -> SMTP:
        return SMTP(
            hostname=self.host,
            port=self.port,
            username=self.username,
            password=self.password,
            oauth_token_generator=self.tokens.get if self.tokens else None,
            local_hostname=self.ehlo_name,
            tls_context=self.tls,
            use_tls=self.implicit_tls,
            start_tls=self.start_tls,
            timeout=timeout_seconds,
        )


@dataclass(frozen=True)
class Smtp:
    """The mail server's answer decides what happens to a letter.

    - It accepts the letter: `delivered`.
    - It cannot be reached, or answers 4xx: the letter is tried again, and is `failed` when the
      retry period ends.
    - It refuses the TLS, the login, the sender or its volume, as with 530, `550 5.4.5` or "Relay
      access denied": the letter is held and tried again, for up to seven days.
    - It refuses this recipient or this text with a 5xx: `failed`.
    - It falls silent after the body: `unknown`, because SMTP cannot be asked what has arrived.

    A letter with an upload link to 127.0.0.1 is never passed to another machine. It is `failed`.
    """

    server: SmtpServer
    composer: Composer
    timeout_seconds: float
    name: str = "smtp"

    async def deliver(self, key: str, action: Action, commit: Commit) -> Finished | Later:
        letter = await self.composer.letter(key, action)
        if not isinstance(letter, MimeMail):
            return letter
        if not is_this_machine(self.server.host) and has_loopback_link(action.arguments["body"]):
            return _DEAD_LINK
        client = self.server.client(self.timeout_seconds)
        try:
            if refusal := await connect(self.server, client) or await self._announce(
                client, letter
            ):
                return refusal
            # A connection that closes here, without a body, delivers nothing.
            await commit()
            return await self._hand_over(client, letter)
        finally:
            client.close()

    async def recall(self, key: str) -> Recollection:
        return "cannot_say"

    async def _announce(self, client: SMTP, letter: MimeMail) -> Finished | Later | None:
        """MAIL, RCPT and DATA: all that comes before the body, and so is safe to repeat."""
        international = not letter.recipient.isascii()
        if international and not client.supports_extension("smtputf8"):
            return Finished("failed", "The mail server takes no addresses beyond ASCII.")
        try:
            await client.mail(letter.sender, options=["SMTPUTF8"] if international else [])
            await client.rcpt(letter.recipient, encoding="utf-8")
            ready = await client.execute_command(b"DATA")
        except SMTPResponseException as error:
            return _refused(error.code, error.message, sender=isinstance(error, SMTPSenderRefused))
        except (SMTPException, OSError):
            return Later("The mail server broke off before it was given the mail.")
        return None if ready.code == SMTPStatus.start_input else _refused(ready.code, ready.message)

    async def _hand_over(self, client: SMTP, letter: MimeMail) -> Finished | Later:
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
        return _refused(reply.code, reply.message) if 400 <= reply.code < 600 else _SILENCE


async def connect(server: SmtpServer, client: SMTP) -> Later | None:
    """What fails here, even with a 5xx, is about the set-up and not this mail: it can be mended."""
    try:
        await client.connect()
        if client.is_ehlo_or_helo_needed:
            try:
                await client.ehlo()
            except SMTPResponseException:
                await client.helo()
    except NoToken as error:
        return _setup_fault(str(error))
    except SMTPResponseException as error:
        if server.tokens and isinstance(error, SMTPAuthenticationError):
            server.tokens.forget()
        said = _codes(error.code, error.message)
        cause = f"The mail server refused the connection or the login ({said})."
        return _setup_fault(cause) if error.code >= 500 else Later(cause)
    except (SMTPException, OSError) as error:
        if isinstance(error, ssl.SSLError) or isinstance(error.__cause__, ssl.SSLError):
            return _setup_fault(
                "TLS with the mail server failed. Check the scheme and its certificate. "
                "Name a private CA in CASEWRIGHT_SMTP_CA_FILE."
            )
        if isinstance(error, OSError):
            return Later("The mail server cannot be reached.")
        return _setup_fault("The mail server does not offer the TLS or the login that is needed.")
    return None


def _refused(code: int, text: str, *, sender: bool = False) -> Finished | Later:
    said, for_good = _codes(code, text), 500 <= code < 600
    if (
        (sender and for_good)
        or code in _SETUP_CODES
        or _enhanced_code(text) in _SETUP_ENHANCED_CODES
        or _SETUP_WORDS.search(_ADDRESS.sub("", text))
    ):
        return _setup_fault(
            f"The mail server refuses mail from this sender ({said}). Check the login, "
            "CASEWRIGHT_MAIL_FROM and the account's sending limit."
        )
    if for_good:
        return Finished("failed", f"The mail server refused the mail for good ({said}).")
    return Later(f"The mail server refused the mail for now ({said}).")


def _setup_fault(cause: str) -> Later:
    return Later(cause, waits_for="setup")


def _enhanced_code(text: str) -> str:
    return found[1] if (found := _ENHANCED_CODE.match(text)) else ""


def _codes(code: int, text: str) -> str:
    return f"code {code} {_enhanced_code(text)}".strip()
