"""PostgreSQL runs on loopback, with its data in one folder.

It is the machine's own if that is version 14 or newer, and otherwise conda-forge's. A home is
reopened with the major version that made it. Under root, the server runs as an unprivileged user.
If that user cannot be let into the home, the data lies under `/var/lib/casewright`, and the home
links to it.
"""

import os
import secrets
import shutil
import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from casewright_cli.servers.postgres_programs import find_programs
from casewright_cli.servers.process import (
    LOOPBACK,
    ServerError,
    bare_environment,
    folder_identity,
    free_port,
    process_identity,
    require_free_port,
    wait_until,
)
from casewright_cli.servers.server import Server, run_tool
from casewright_cli.servers.unprivileged import FolderAccess, lend

SUPERUSER = "postgres"
SETTINGS = {
    "listen_addresses": LOOPBACK,
    # A socket's path is limited to about 100 bytes, which a deep home would pass.
    "unix_socket_directories": "",
    "max_connections": "200",
    "fsync": "on",
    "timezone": "UTC",
    "log_timezone": "UTC",
    # Compiling costs more than any of our short queries takes.
    "jit": "off",
}


class Postgres(Server):
    name = "postgres"
    stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave.

    def __init__(self, folder: Path, port: int = 0) -> None:
        super().__init__(folder)
        self.port = port or free_port()
        self._cluster = self.folder / "cluster"
        self._data = self._cluster / "data"
        self._lock_file = self._data / "postmaster.pid"
        self._password_file = self.folder / "password"

    @property
    def url(self) -> str:
        """The superuser's DSN."""
        return f"postgresql://{SUPERUSER}:{self._password()}@{LOOPBACK}:{self.port}/postgres"

    @contextmanager
    def changing_password(self) -> Iterator[str]:
        """Yields the statement to run. The new password is on disk before the server has it."""
        password, draft = secrets.token_hex(24), self.folder / "password.new"
        _write_secret(draft, password)
        yield f"ALTER ROLE {SUPERUSER} PASSWORD '{password}'"
        draft.replace(self._password_file)

    def stop(self, timeout: float = 15.0) -> None:
        super().stop(timeout)
        if self._child and self._child.returncode and not self._data_in_use():
            self._end_orphaned_backends()

    def _launch(self) -> None:
        with lend(self._cluster) as loan:
            programs = find_programs(self._major(), public=loan.account is not None)
            if not self._data.exists():
                self._initialise(programs, loan)
            self._password()  # Fails now, not at the first connection, if it was lost.
            self._clear_crash()
            require_free_port(self.port, "PostgreSQL")
            settings = SETTINGS | {"port": str(self.port), "cluster_name": self._cluster_name()}
            flags = [f"--{name}={value}" for name, value in settings.items()]
            self._spawn(
                [programs / "postgres", "-D", loan.path / "data", *flags],
                env=_environment(),
                user=loan.account.pw_name if loan.account else None,
                cwd=Path("/"),
                pass_fds=loan.descriptors,
            )

    def _ready(self) -> bool:
        lines = self._lock_lines()
        return len(lines) >= 8 and lines[0] == str(self.pid) and lines[7].strip() == "ready"

    def _lock_lines(self) -> list[str]:
        try:
            return self._lock_file.read_text(errors="replace").splitlines()
        except OSError:
            return []

    def _major(self) -> int | None:
        """Of the release that made the data: no other can open it."""
        if not self._data.exists():
            return None
        try:
            return int((self._data / "PG_VERSION").read_text())
        except (ValueError, FileNotFoundError):
            raise ServerError(
                f"{self._data} is damaged: PG_VERSION is missing or unreadable. "
                "Restore the home from a copy, or use another --home."
            ) from None

    def _password(self) -> str:
        with suppress(FileNotFoundError):
            if password := self._password_file.read_text().strip():
                return password
        if self._data.exists():
            raise ServerError(
                f"{self._password_file} is missing, so the database beside it cannot be opened. "
                "Restore the file from a copy, or use another --home."
            )
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        password = secrets.token_hex(24)
        _write_secret(self._password_file, password)
        return password

    def _initialise(self, programs: Path, loan: FolderAccess) -> None:
        # Built under another name, so that an interrupted initdb is never taken for a database.
        # The name is new each time, as the initdb of a killed parent may still be writing.
        for abandoned in self._cluster.glob("new-*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = f"new-{secrets.token_hex(4)}"
        password_copy = self._cluster / "password"
        _write_secret(password_copy, self._password())
        if loan.account:
            os.lchown(password_copy, loan.account.pw_uid, loan.account.pw_gid)
        options = [f"--username={SUPERUSER}", "--auth=scram-sha-256", "--encoding=UTF8"]
        # The C locale exists everywhere, so a home can move to another machine.
        options += ["--locale=C", f"--pwfile={loan.path / 'password'}"]
        try:
            run_tool(
                [programs / "initdb", "-D", loan.path / draft, *options],
                failure=f"Cannot create a database in {self.folder}. Try another --home.",
                env=_environment(),
                **loan.subprocess_options(),
            )
        finally:
            password_copy.unlink()
        (self._cluster / draft).rename(self._data)

    def _cluster_name(self) -> str:
        """Shown in the title of every backend, which marks it as serving this very folder."""
        return f"casewright-{folder_identity(self._data)}"

    def _clear_crash(self) -> None:
        if self._data_in_use():
            raise ServerError(
                f"Another PostgreSQL (pid {self._lock_lines()[0]}) is using {self._data}. "
                "Stop that first, or use another --home."
            )
        if self._lock_file.exists():
            self._end_orphaned_backends()
            # PostgreSQL would honour it if any process, even a zombie, had that pid by now.
            self._lock_file.unlink(missing_ok=True)
        self._data.chmod(0o700)  # It refuses the looser modes that a copy may have.

    def _data_in_use(self) -> bool:
        import psutil

        with suppress(psutil.Error, OSError, ValueError, IndexError):
            holder = psutil.Process(int(self._lock_lines()[0]))
            return f"--cluster_name={self._cluster_name()}" in holder.cmdline() or (
                holder.name() == "postgres" and Path(holder.cwd()) == self._data.resolve()
            )
        return False

    def _end_orphaned_backends(self) -> None:
        """A busy backend survives its killed postmaster, and blocks the next one."""
        import psutil

        if not self._data.exists():
            return
        title = f"postgres: {self._cluster_name()}: "
        orphans = []
        for pid in psutil.pids():
            with suppress(psutil.Error):
                process = psutil.Process(pid)
                if " ".join(process.cmdline()).startswith(title):
                    process.kill()
                    orphans.append(pid)
        wait_until(lambda: not any(map(process_identity, orphans)), 10)


def _environment() -> dict[str, str]:
    """Without the caller's PGDATA, PGOPTIONS or locale either."""
    return bare_environment() | {"LC_ALL": "C"}


def _write_secret(path: Path, secret: str) -> None:
    path.unlink(missing_ok=True)
    with os.fdopen(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w") as file:
        file.write(secret)
        file.flush()
        os.fsync(file.fileno())
