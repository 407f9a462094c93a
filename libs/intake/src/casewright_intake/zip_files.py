"""The files in a ZIP that stands for a folder. Nothing is ever unpacked to a disk."""

import re
import stat
import zipfile
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import IO

from casewright_contracts import oversized
from casewright_contracts.values import clean_text
from casewright_intake.limits import MIB

UNPACKED_BYTES_MAX = 2000 * MIB
FILES_MAX = 20_000
PATH_LENGTH_MAX = 1000

_SYSTEM = ("__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)


class BadFiles(Exception):
    """Says what is wrong with what a user has sent, and how to mend it."""


@dataclass(frozen=True)
class Sent:
    name: str
    size: int
    read: Callable[[], bytes]


def is_zip(path: str) -> bool:
    return path.casefold().endswith(".zip")


def is_clutter(path: str) -> bool:
    """Whether it is, or lies in, something hidden or made by an operating system."""
    return any(each.startswith((".", "~$")) or each in _SYSTEM for each in path.lower().split("/"))


def safe_path(name: str) -> str:
    path = clean_text(name).replace("\\", "/")
    if len(path) > PATH_LENGTH_MAX:
        raise BadFiles(f"The path '{path[:80]}…' has over {PATH_LENGTH_MAX:,} characters.")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or re.match(r"/|[A-Za-z]:/", path):
        raise BadFiles(f"The path '{path}' leads out of the folder. Pack the folder itself.")
    return "/".join(parts)


def members(name: str, file: IO[bytes]) -> dict[str, Sent]:
    """By their paths in a folder that is named as the ZIP is, and without clutter.

    `file` must stay open for as long as they are read.
    """
    try:
        archive = zipfile.ZipFile(file)
    except _DAMAGE:
        raise BadFiles(f"'{name}' is damaged, or is no ZIP. Pack it again.") from None
    found = [each for each in archive.infolist() if not each.filename.endswith(("/", "\\"))]
    if len(found) > FILES_MAX:
        raise BadFiles(f"'{name}' holds over {FILES_MAX:,} files. Import it in parts.")
    sizes = (each.file_size for each in found if each.file_size <= oversized.FILE_BYTES_MAX)
    if sum(sizes) > UNPACKED_BYTES_MAX:
        limit = f"{UNPACKED_BYTES_MAX // MIB:,} MiB"
        raise BadFiles(f"'{name}' unpacks to over {limit}. Import it in parts.")
    folder, by_path = name[: -len(".zip")], {}
    for each in found:
        if (inner := safe_path(_name(each))) and not is_clutter(inner):
            path = f"{folder}/{inner}"
            if path in by_path:
                raise BadFiles(f"Two files are named '{path}'. Rename or remove one.")
            by_path[path] = Sent(inner, each.file_size, partial(_unpack, archive, each))
    if all(each.name.startswith(f"{folder}/") for each in by_path.values()):
        return {each.name: each for each in by_path.values()}
    return by_path


def _name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without saying so."""
    try:
        unmarked = not member.flag_bits & 0x800
        return member.filename.encode("cp437").decode() if unmarked else member.filename
    except UnicodeError:
        return member.filename


def _unpack(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> bytes:
    name = _name(member)
    if member.flag_bits & 1:
        raise BadFiles(f"'{name}' is protected by a password. Pack the folder without one.")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise BadFiles(f"'{name}' is a link. Pack the file itself.")
    # Python bounds what it unpacks at a time only for these two methods.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise BadFiles(f"'{name}' is compressed in an unusual way. Pack it with Deflate.")
    try:
        with archive.open(member) as content:
            return content.read(member.file_size + 1)
    except _DAMAGE:
        raise BadFiles(f"'{name}' in the ZIP is damaged. Pack the folder again.") from None
