"""One IMAP folder, which is only ever read: nothing in it is deleted, moved or marked."""

import imaplib
import re
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from datetime import date
from urllib.parse import unquote, urlsplit

from imap_tools import AND, OR, BaseMailBox, MailBox, MailBoxStartTls, MailBoxUnencrypted
from imap_tools.errors import ImapToolsError, MailboxFolderSelectError

from casewright_gateway.effects.mail.oauth import AccessTokens
from casewright_intake.mail.contents import MAIL_BYTES_MAX, TOO_LARGE
from casewright_runtime.settings import is_loopback

SECONDS_MAX = 20
HEAD_BYTES = 64 * 1024

_PORTS = {"imap": 143, "imaps": 993}
_WITHHELD = "The mail server would not hand this mail out. Open it in your mail program."


class MailboxFault(Exception):
    """Its text is for a person, and holds no secret."""


@dataclass(frozen=True)
class ImapAccount:
    tenant_id: str
    host: str
    port: int
    implicit_tls: bool
    username: str
    password: str | None = field(repr=False)
    folder: str
    tokens: AccessTokens | None = None
    """They take the password's place."""
    tls: ssl.SSLContext | None = None
    shared: bool = False
    """Answers to any tenant's letters may come here."""

    @classmethod
    def parse(cls, tenant_id: str, url: str) -> "ImapAccount":
        # The library's own errors would quote a part of the password.
        with suppress(ValueError):
            parts = urlsplit(url)
            rest = parts.query or parts.fragment or "@" in parts.path
            if parts.scheme in _PORTS and parts.hostname and parts.username and not rest:
                return cls(
                    tenant_id,
                    parts.hostname,
                    parts.port or _PORTS[parts.scheme],
                    parts.scheme == "imaps",
                    unquote(parts.username),
                    unquote(parts.password) if parts.password else None,
                    unquote(parts.path.strip("/")) or "INBOX",
                )
        raise ValueError(
            "write it as imaps://USER:PASSWORD@HOST/FOLDER, or imap://… for STARTTLS, with the "
            "user and the password URL-encoded"
        )

    @property
    def name(self) -> str:
        return f"{self.username} at {self.host}, {self.folder}"


@dataclass(frozen=True)
class Fetched:
    content: bytes
    problem: str | None = None
    """Why that is not all of it."""


class ImapFolder:
    """Its methods block, and raise `MailboxFault`."""

    def __init__(self, account: ImapAccount, token: str | None) -> None:
        self._account = account
        with self._explained():
            self._box = self._connect()
        try:
            self._log_in(token)
        except MailboxFault:
            self.close()
            raise

    def look(self) -> int:
        """Sees what is new. Gives the UIDVALIDITY, with which all UIDs stand or fall."""
        with self._explained():
            self._box.folder.set(self._account.folder, readonly=True)
            return int(self._box.client.response("UIDVALIDITY")[1][-1])

    def uids_after(self, uid: int) -> list[int]:
        # A range that begins past the last mail still holds the last mail.
        return [each for each in self._search(f"UID {uid + 1}:*") if each > uid]

    def unread_or_since(self, day: date) -> list[int]:
        return self._search(str(AND(OR(seen=False, date_gte=day))))

    def fetch(self, uid: int) -> Fetched | None:
        """None if someone has removed it meanwhile."""
        with self._explained():
            client = self._box.client
            _, answer = client.uid("FETCH", str(uid), "(RFC822.SIZE)")
            size = re.search(r"RFC822\.SIZE (\d+)", str(answer))
            is_huge = size is not None and int(size[1]) > MAIL_BYTES_MAX
            part = f"<0.{HEAD_BYTES}>" if is_huge else ""
            status, answer = client.uid("FETCH", str(uid), f"(BODY.PEEK[]{part})")
        if content := next((each[1] for each in answer if isinstance(each, tuple)), None):
            return Fetched(content, TOO_LARGE if is_huge else None)
        if re.search(r"\[(?:UNAVAILABLE|LIMIT|INUSE|THROTTLED)\]", str(answer)):
            raise MailboxFault("The mail server is busy. It is asked again.")
        if status == "OK" and not size:
            return None
        stand_in = f"Subject: Mail number {uid} of {self._account.name}\r\n\r\n"
        return Fetched(stand_in.encode(), _WITHHELD)

    def close(self) -> None:
        with suppress(OSError):
            self._box.client.shutdown()

    def _search(self, criteria: str) -> list[int]:
        with self._explained():
            return sorted(map(int, self._box.uids(criteria, charset=None)))

    def _connect(self) -> BaseMailBox:
        account = self._account
        tls = account.tls or ssl.create_default_context()
        if account.implicit_tls:
            return MailBox(account.host, account.port, SECONDS_MAX, ssl_context=tls)
        if is_loopback(account.host) and not account.tls:
            return MailBoxUnencrypted(account.host, account.port, SECONDS_MAX)
        return MailBoxStartTls(account.host, account.port, SECONDS_MAX, ssl_context=tls)

    def _log_in(self, token: str | None) -> None:
        user, password = self._account.username, self._account.password or ""
        with self._explained():
            try:
                if token:
                    self._box.xoauth2(user, token, initial_folder=None)
                elif f"{user}{password}".isascii():
                    self._box.login(user, password, initial_folder=None)
                else:
                    self._box.login_utf8(user, password, initial_folder=None)
            except imaplib.IMAP4.abort:
                raise
            except (ImapToolsError, imaplib.IMAP4.error):
                what = "the OAuth client's rights" if token else "the password"
                fault = f"The mail server refuses the login. Check the user and {what}."
                raise MailboxFault(fault) from None

    @contextmanager
    def _explained(self) -> Iterator[None]:
        place = f"{self._account.host}:{self._account.port}"
        try:
            yield
        except MailboxFolderSelectError:
            raise MailboxFault("The mailbox has no such folder. Check the URL's end.") from None
        except ssl.SSLError:
            fault = f"TLS with {place} failed. Check the scheme and the port, and the CA."
            raise MailboxFault(fault) from None
        except (OSError, ValueError, TypeError, ImapToolsError, imaplib.IMAP4.error) as error:
            if "TLS not supported" in str(error):
                fault = f"{place} offers no STARTTLS, and no login is sent without. Use imaps://."
                raise MailboxFault(fault) from None
            raise MailboxFault(f"No mail server answers as it should at {place}.") from None
