"""A real IMAP server on loopback: Debian's Dovecot, with one password for every user."""

import grp
import imaplib
import os
import pwd
import shutil
import socket
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from casewright_cli.servers.process import LOOPBACK, ServerError, free_port
from casewright_cli.servers.server import Server

PASSWORD = "s3cret/pass"
"""It serves as an OAuth token too."""

_CONFIG = """
base_dir = {folder}/run
state_dir = {folder}/run
log_path = /dev/stderr
protocols = imap
listen = {host}
default_login_user = {user}
default_internal_user = {user}
default_internal_group = {group}
first_valid_uid = 1
first_valid_gid = 1
auth_mechanisms = plain xoauth2
auth_failure_delay = 0
mail_location = maildir:{folder}/mail/%u
mail_fsync = never
mail_max_userip_connections = 100
passdb {{
  driver = static
  args = password={password}
}}
userdb {{
  driver = static
  args = uid={user} gid={group} home={folder}/mail/%u
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap-login {{
  chroot =
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""


class Dovecot(Server):
    name = "Dovecot"

    def __init__(self, folder: Path, certificate: Path | None = None) -> None:
        """`certificate` holds the key too."""
        super().__init__(folder)
        self.port, self.tls_port = free_port(), free_port() if certificate else 0
        self._certificate = certificate

    def url(self, user: str, password: str = PASSWORD, folder: str = "INBOX") -> str:
        login = ":".join(quote(each, safe="") for each in (user, password) if each)
        return f"imap://{login}@{LOOPBACK}:{self.port}/{quote(folder)}"

    @contextmanager
    def session(self, user: str) -> Iterator[imaplib.IMAP4]:
        with imaplib.IMAP4(LOOPBACK, self.port) as client:
            client.login(user, PASSWORD)
            yield client

    def deliver(self, user: str, *mails: bytes) -> None:
        with self.session(user) as client:
            # Else each mail waits for an acknowledgement that the server delays.
            client.socket().setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            for mail in mails:
                client.append("INBOX", "", "", mail)

    def _launch(self) -> None:
        program = shutil.which("dovecot", path=f"{os.environ['PATH']}:/usr/sbin")
        if program is None:
            raise ServerError("Dovecot is missing. On Debian: sudo apt-get install dovecot-imapd")
        # It refuses to keep mail as root.
        owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        self.folder.chmod(0o755)
        (self.folder / "mail").mkdir(exist_ok=True)
        os.chown(self.folder / "mail", owner.pw_uid, owner.pw_gid)
        names = {"user": owner.pw_name, "group": grp.getgrgid(owner.pw_gid).gr_name}
        ports = {"host": LOOPBACK, "port": self.port, "tls_port": self.tls_port}
        config = _CONFIG.format(folder=self.folder, password=PASSWORD, **names, **ports)
        pem = self._certificate
        config += f"ssl_cert = <{pem}\nssl_key = <{pem}\n" if pem else "ssl = no\n"
        (self.folder / "dovecot.conf").write_text(config)
        self._spawn([program, "-F", "-c", self.folder / "dovecot.conf"])

    def _ready(self) -> bool:
        with suppress(OSError, imaplib.IMAP4.error), self.session("ready"):
            return True
        return False


@contextmanager
def dovecot(certificate: Path | None = None) -> Iterator[Dovecot]:
    """In a folder of its own, as its user may not enter ours, and a socket's path must be short."""
    with (
        tempfile.TemporaryDirectory(prefix="imap-", ignore_cleanup_errors=True) as folder,
        Dovecot(Path(folder), certificate) as server,
    ):
        yield server
