"""Makes a desk's folder of what a browser has sent."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import TypeVar

from starlette.datastructures import UploadFile

from casewright_contracts import oversized
from casewright_intake.zip_files import BadFiles, Sent, is_clutter, is_zip, members, safe_path
from casewright_runtime.http.problems import HttpProblem

MIB = 1024 * 1024
UPLOAD_BYTES_MAX = 500 * MIB
FILE_BYTES_MAX = oversized.FILE_BYTES_MAX
DEPTH_MAX = 4

Value = TypeVar("Value")


def folder_of(picked: Sequence[UploadFile], loose: Sequence[UploadFile]) -> dict[str, Sent]:
    """By path. A ZIP at the top stands for a folder of its name. Raises `BadFiles`."""
    if not picked and not loose:
        raise BadFiles("Choose a spreadsheet, a ZIP or a folder.")
    folder: dict[str, Sent] = {}
    for files, depth in ((picked, 1), (loose, 0)):
        for path, each in (found for file in files for found in _contents(file, depth)):
            if path in folder:
                raise BadFiles(f"Two files are named '{path}'. Rename or remove one.")
            folder[path] = each
            if each.size > FILE_BYTES_MAX:
                folder[path] = Sent(each.name, 0, partial(oversized.note_for, path, each.size))
    if not folder:
        raise BadFiles("There are only hidden or system files, or none. Choose the desk's folder.")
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


def refused(bad: BadFiles) -> HttpProblem:
    return HttpProblem(422, "bad_upload", f"{bad} Nothing was imported.")


def _contents(file: UploadFile, depth: int) -> Iterator[tuple[str, Sent]]:
    """The folder that a person has picked is wanted, whatever its own name."""
    path = safe_path(file.filename or "")
    below = path.split("/", depth)[-1]
    if not path or is_clutter(below):
        return
    if is_zip(below) and "/" not in below:
        top = path.removesuffix(below)
        yield from ((top + inner, each) for inner, each in members(below, file.file).items())
    else:
        yield path, Sent(path, file.size or 0, partial(_content, file))


def _content(file: UploadFile) -> bytes:
    file.file.seek(0)
    return file.file.read()
