"""Makes a desk's folder of what a browser has sent. Nothing is ever unpacked to a disk."""

import re
import stat
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from starlette.datastructures import UploadFile

from casewright_contracts import oversized
from casewright_contracts.values import clean_text
from casewright_runtime.http.problems import HttpProblem

MIB = 1024 * 1024
UPLOAD_BYTES_MAX = 500 * MIB
FILE_BYTES_MAX = oversized.FILE_BYTES_MAX
UNPACKED_BYTES_MAX = 2000 * MIB
ZIP_FILES_MAX = 20_000
PATH_LENGTH_MAX = 1000
DEPTH_MAX = 3

_SYSTEM = ("__macosx", "thumbs.db", "desktop.ini", "$recycle.bin", "system volume information")
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, ValueError, OSError)

Value = TypeVar("Value")


@dataclass(frozen=True)
class Sent:
    name: str
    size: int
    read: Callable[[], bytes]


def folder_of(picked: Sequence[UploadFile], loose: Sequence[UploadFile]) -> dict[str, Sent]:
    """By path. A ZIP that comes alone stands for what it holds."""
    if bool(picked) == bool(loose):
        raise _refused("Choose one of these: a folder, some files, or a ZIP.")
    if len(loose) == 1 and (loose[0].filename or "").casefold().endswith(".zip"):
        sent = _members(loose[0])
    else:
        sent = [Sent(f.filename or "", f.size or 0, partial(_content, f)) for f in picked or loose]
    folder: dict[str, Sent] = {}
    for each in sent:
        parts = _parts(each.name)
        # The folder that a person has picked is wanted, whatever its own name.
        if not parts or any(map(_is_clutter, parts[1:] if picked and parts[1:] else parts)):
            continue
        if (path := "/".join(parts)) in folder:
            raise _refused(f"Two files are named '{path}'. Rename or remove one.")
        folder[path] = each
        if each.size > FILE_BYTES_MAX:
            folder[path] = Sent(each.name, 0, partial(oversized.note_for, path, each.size))
    if not folder:
        raise _refused("There are only hidden or system files, or none. Choose the desk's folder.")
    return folder


def layouts(folder: dict[str, Value]) -> Iterator[dict[str, Value]]:
    """Without the top folders that all paths share, then as sent: a pack may want that folder."""
    inner = folder
    for _ in range(DEPTH_MAX):
        if len({path.partition("/")[:2] for path in inner}) > 1 or "/" not in next(iter(inner)):
            break
        inner = {path.partition("/")[2]: value for path, value in inner.items()}
        yield inner
    yield folder


def _parts(name: str) -> list[str]:
    path = clean_text(name).replace("\\", "/")
    if len(path) > PATH_LENGTH_MAX:
        raise _refused(f"The path '{path[:80]}…' has over {PATH_LENGTH_MAX:,} characters.")
    parts = [part for part in path.split("/") if part not in ("", ".")]
    if ".." in parts or re.match(r"/|[A-Za-z]:/", path):
        raise _refused(f"The path '{path}' leads out of the folder. Pack the folder itself.")
    return parts


def _is_clutter(part: str) -> bool:
    return part.startswith((".", "~$")) or part.casefold() in _SYSTEM


def _content(file: UploadFile) -> bytes:
    file.file.seek(0)
    return file.file.read()


def _members(file: UploadFile) -> list[Sent]:
    try:
        archive = zipfile.ZipFile(file.file)
    except _DAMAGE:
        raise _refused(f"'{file.filename}' is damaged, or is no ZIP. Pack it again.") from None
    members = [each for each in archive.infolist() if not each.filename.endswith(("/", "\\"))]
    if len(members) > ZIP_FILES_MAX:
        raise _refused(f"The ZIP holds over {ZIP_FILES_MAX:,} files. Import it in parts.")
    if (
        sum(each.file_size for each in members if each.file_size <= FILE_BYTES_MAX)
        > UNPACKED_BYTES_MAX
    ):
        limit = f"{UNPACKED_BYTES_MAX // MIB:,} MiB"
        raise _refused(f"The ZIP unpacks to over {limit}. Import it in parts.")
    return [Sent(_name(each), each.file_size, partial(_unpack, archive, each)) for each in members]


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
        raise _refused(f"'{name}' is protected by a password. Pack the folder without one.")
    if stat.S_ISLNK(member.external_attr >> 16):
        raise _refused(f"'{name}' is a link. Pack the file itself.")
    # Python bounds what it unpacks at a time only for these two methods.
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise _refused(f"'{name}' is compressed in an unusual way. Pack it with Deflate.")
    try:
        with archive.open(member) as content:
            return content.read(member.file_size + 1)
    except _DAMAGE:
        raise _refused(f"'{name}' in the ZIP is damaged. Pack the folder again.") from None


def _refused(reason: str) -> HttpProblem:
    return HttpProblem(422, "bad_upload", f"{reason} Nothing was imported.")
