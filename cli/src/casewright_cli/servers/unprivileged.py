"""Lends one folder to an unprivileged user, for PostgreSQL, which refuses to run as root.

The folder may lie under one that only root can enter. Nothing above it is loosened: the user
reaches it through an inherited descriptor, as /proc/self/fd/N, which skips those folders.
"""

import fcntl
import os
import pwd
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from casewright_cli.servers.process import ServerError, folder_identity
from casewright_cli.servers.programs import claim_folder

DESCRIPTORS = Path("/proc/self/fd")
# The last resort, for a system without /proc or a file system that cannot change owners.
OUTSIDE_PLACES = (Path("/var/lib/casewright"), Path("/var/tmp/casewright-data"))


@dataclass(frozen=True)
class FolderAccess:
    """How a subprocess reaches the folder. `account` is None unless we are root."""

    path: Path
    account: pwd.struct_passwd | None = None
    descriptors: tuple[int, ...] = ()

    def subprocess_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"cwd": "/", "pass_fds": self.descriptors}
        if account := self.account:
            options |= {"user": account.pw_uid, "group": account.pw_gid, "extra_groups": []}
        return options

    def works(self) -> bool:
        probe = ["/bin/sh", "-c", 'test -O "$0" && test -w "$0"', str(self.path)]
        return subprocess.run(probe, **self.subprocess_options()).returncode == 0


@contextmanager
def lend(folder: Path) -> Iterator[FolderAccess]:
    """Creates `folder` if need be. Subprocesses started inside the block keep their access."""
    if folder.is_symlink():
        _adopt_outside_data(folder)
    folder.mkdir(mode=0o700, exist_ok=True)
    if os.geteuid() != 0:
        yield FolderAccess(folder)
        return

    account = _account()
    with suppress(PermissionError):
        _hand_over(folder.resolve(), account)
    with _descriptor_of(folder) as descriptor:
        direct = FolderAccess(folder.resolve(), account)
        inherited = FolderAccess(DESCRIPTORS / str(descriptor), account, (descriptor,))
        loan = next((loan for loan in (direct, inherited) if loan.works()), None)
        yield loan or FolderAccess(_move_outside(folder, account), account)


def _account() -> pwd.struct_passwd:
    for name in ("postgres", "nobody", "daemon"):
        with suppress(KeyError):
            return pwd.getpwnam(name)
    raise ServerError(
        "PostgreSQL refuses to run as root, and there is no user 'postgres' or 'nobody'. "
        "Add one (useradd --system postgres), or run casewright as an ordinary user."
    )


@contextmanager
def _descriptor_of(folder: Path) -> Iterator[int]:
    opened = os.open(folder, os.O_RDONLY | os.O_DIRECTORY)
    # Above the numbers that a shell script may use for its own redirections.
    descriptor = fcntl.fcntl(opened, fcntl.F_DUPFD_CLOEXEC, 20)
    os.close(opened)
    try:
        yield descriptor
    finally:
        os.close(descriptor)


def _hand_over(folder: Path, account: pwd.struct_passwd) -> None:
    """Restores the ownership that a copy loses."""
    if folder.stat().st_uid == account.pw_uid:
        return
    # The top folder goes last, so that an interrupted pass is repeated.
    for parent, folders, files in os.walk(folder, topdown=False):
        for name in (*folders, *files):
            os.lchown(Path(parent, name), account.pw_uid, account.pw_gid)
    os.chown(folder, account.pw_uid, account.pw_gid)


def _outside_path(link: Path) -> Path:
    for place in OUTSIDE_PLACES:
        if claim_folder(place):
            return place / folder_identity(link.parent)
    raise ServerError(
        f"No unprivileged user can use {link}, and {OUTSIDE_PLACES[0]} cannot be created. "
        "Use another --home, or run casewright as an ordinary user."
    )


def _move_outside(folder: Path, account: pwd.struct_passwd) -> Path:
    stem = _outside_path(folder)
    outside = Path(tempfile.mkdtemp(prefix=f"{stem.name}.", dir=stem.parent))
    shutil.copytree(folder, outside, symlinks=True, dirs_exist_ok=True)
    _hand_over(outside, account)
    if folder.is_symlink():
        folder.unlink()
    else:
        shutil.rmtree(folder)
    folder.symlink_to(outside)
    return outside


def _adopt_outside_data(link: Path) -> None:
    """Gives a copied home data of its own, or it would write to the original's."""
    target = link.readlink()
    if not link.exists():
        raise ServerError(
            f"The database of this home was kept in {target}, which is gone. "
            f"Restore it, or delete {link} to start with an empty database."
        )
    if target.parent in OUTSIDE_PLACES and target.stem != folder_identity(link.parent):
        _move_outside(link, _account())
