"""Finds PostgreSQL's programs: an installed release if one fits, else conda-forge's."""

import re
import shutil
import subprocess
from collections.abc import Iterator
from pathlib import Path

from casewright_cli.servers.programs import conda_prefix, open_to_all

MAJOR_MIN = 14
MAJOR_FETCHED = 17
INSTALLED_PATTERNS = (
    "usr/lib/postgresql/*/bin",
    "usr/pgsql-*/bin",
    "usr/libexec/postgresql*",
    "opt/homebrew/opt/postgresql*/bin",
    "usr/local/opt/postgresql*/bin",
)


def find_programs(major: int | None, *, public: bool) -> Path:
    """The folder of `postgres` and `initdb`: of `major` exactly, when data exists already."""
    for folder in _installed():
        if public and not open_to_all(folder):
            continue
        found = _major_of(folder)
        if found == major or (major is None and found >= MAJOR_MIN):
            return folder
    major = major or MAJOR_FETCHED
    prefix = conda_prefix(
        f"postgresql-{major}", f"postgresql {major}.*", title=f"PostgreSQL {major}", public=public
    )
    return prefix / "bin"


def _installed() -> Iterator[Path]:
    if on_path := shutil.which("postgres"):
        yield Path(on_path).resolve().parent
    for pattern in INSTALLED_PATTERNS:
        yield from sorted(Path("/").glob(pattern), reverse=True)


def _major_of(folder: Path) -> int:
    """Zero when the folder holds no working server, as with a client-only package."""
    if not (folder / "initdb").exists():
        return 0
    try:
        answer = subprocess.run(
            [folder / "postgres", "--version"], capture_output=True, errors="replace", cwd="/"
        )
    except OSError:
        return 0
    version = re.search(r"\(PostgreSQL\) (\d+)", answer.stdout)
    return int(version[1]) if version else 0
