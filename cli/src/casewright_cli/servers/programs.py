"""The cache of downloaded programs that all homes share, filled from conda-forge."""

import os
import shutil
import stat
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from casewright_cli.servers.process import ServerError

# For root's programs that an unprivileged user must run, when root's own cache is closed to it.
PUBLIC_CACHES = (Path("/var/cache/casewright"), Path("/var/tmp/casewright-cache"))


def cache_dir() -> Path:
    if chosen := os.environ.get("CASEWRIGHT_CACHE"):
        return Path(chosen).expanduser().resolve()
    import platformdirs

    return platformdirs.user_cache_path("casewright").resolve()


def open_to_all(path: Path) -> bool:
    """Whether any user may pass through every existing folder on the way to `path`."""
    path = path.resolve()
    return all(
        step.stat().st_mode & stat.S_IXOTH for step in (path, *path.parents) if step.exists()
    )


def claim_folder(folder: Path) -> bool:
    """Creates `folder` open to all. False if someone else could have put programs in it."""
    try:
        for step in (*reversed(folder.parents), folder):
            if not step.exists():
                with suppress(FileExistsError):
                    step.mkdir(mode=0o755)
                    step.chmod(0o755)  # Whatever the umask.
        status = folder.lstat()
    except OSError:
        return False
    ours = stat.S_ISDIR(status.st_mode) and status.st_uid == os.geteuid()
    return ours and not status.st_mode & stat.S_IWOTH and os.access(folder, os.W_OK)


def _usable_cache(public: bool) -> Path:
    candidates = [cache_dir(), *PUBLIC_CACHES] if public else [cache_dir()]
    for cache in candidates:
        if public and not open_to_all(cache / "programs"):
            continue
        if claim_folder(cache) and claim_folder(cache / "programs"):
            return cache / "programs"
    raise ServerError(
        f"Cannot keep programs in {' or '.join(map(str, candidates))}: the folder must belong to "
        "you and be writable by you, not by everyone. Set CASEWRIGHT_CACHE to one that is."
    )


def cached(name: str, fill: Callable[[Path], None], *, title: str, public: bool = False) -> Path:
    """The cache's folder `name`, which `fill` fills on first use.

    `public` asks for a place that other users can read.
    """
    cache = _usable_cache(public)
    folder = cache / name
    # Installed programs hold their own path, so they are filled in place, not renamed into it.
    # The mark is written last and names that path: an interrupted or moved folder is made anew.
    mark = folder / ".complete"

    def complete() -> bool:
        return mark.exists() and mark.read_bytes() == bytes(folder)

    if complete():
        return folder
    from filelock import FileLock

    with FileLock(cache / f"{name}.lock"):
        if not complete():
            print(f"Fetching {title} into {folder} (first time only)...", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            claim_folder(folder)
            fill(folder)
            mark.write_bytes(bytes(folder))
    return folder


def conda_prefix(name: str, *specs: str, title: str, public: bool = False) -> Path:
    """A folder in which the conda-forge packages `specs` are installed."""

    def fill(prefix: Path) -> None:
        # In a process of its own: the umask is process-wide, the caller may be running an event
        # loop, and Ctrl-C must not leave the installer's threads writing.
        installer = Path(__file__).with_name("conda_install.py")
        result = subprocess.run(
            [sys.executable, "-P", installer, prefix, *specs],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            errors="replace",
            umask=0o022,
        )
        if result.returncode != 0:
            raise ServerError(
                f"Cannot fetch {title} from conda-forge. Check the network and start again; what "
                f"was fetched in part is discarded.\n{result.stderr.strip()[-1500:]}"
            )

    return cached(name, fill, title=title, public=public)
