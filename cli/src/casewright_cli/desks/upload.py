"""Sends a desk folder to the gateway. Only files that are new to it travel."""

import hashlib
import io
import os
import stat
from contextlib import ExitStack, suppress
from functools import partial
from itertools import islice
from pathlib import Path

from casewright.client import Client
from casewright.errors import InvalidRequest
from casewright_cli import packs
from casewright_cli.failure import BadUsage, as_failure
from casewright_cli.views.output import note, progress
from casewright_contracts import oversized
from casewright_contracts.values import Json, clean_text
from casewright_intake.files import TABLE_SUFFIXES
from casewright_intake.zip_files import BadFiles, Sent, is_clutter, is_zip, members

FILES_MAX = 200_000
HASHES_AT_ONCE = 500


Content = Path | Sent


def desk_files(folder: Path) -> tuple[str, dict[str, Path]]:
    """The pack that recognises a folder, and the files that it may read, by relative path."""
    name, wanted, others = _sorted_out(folder)
    if not any(_is_table(path) and not path.casefold().startswith("receipts") for path in wanted):
        wanted |= {path: file for path, file in others.items() if _is_table(path)}
    return name, wanted


def hashes_of(folder: Path, but: Path | None) -> dict[str, str]:
    """Of all its files, so that no pack need be loaded. One that is not read has only its times."""
    left_out, hashes = but and but.resolve(), {}
    for path, file in _walk(folder).items():
        if left_out and file.resolve() == left_out:
            continue
        with suppress(OSError):
            status = file.stat()
            hashes[path] = f"{status.st_size} {status.st_mtime_ns} {status.st_ctime_ns}"
            if status.st_size <= oversized.FILE_BYTES_MAX:
                hashes[path] = _sha256(file)
    return hashes


def holds(folder: Path, file: Path) -> bool:
    return file.exists() and any(map(file.samefile, _walk(folder).values()))


def upload_desk(client: Client, folder: Path, *, replace: bool, dry_run: bool = False) -> Json:
    """A file that the pack may have no use for is only named, and is sent if it has."""
    pack, wanted, others = _sorted_out(folder)
    too_large: list[str] = []
    try:
        with ExitStack() as archives:
            files: dict[str, Content] = {**_unpacked(others, archives), **wanted}
            hashes: dict[str, str | None] = dict.fromkeys(files)
            body = {"pack": pack, "files": hashes, "replace": replace, "dry_run": dry_run}
            needed = list(wanted)
            while True:
                hashes |= _upload(client, {path: files[path] for path in needed}, too_large)
                try:
                    imported = client.call("POST", "gateway", "/v1/imports", json=body)
                    break
                except InvalidRequest as refusal:
                    missing = refusal.problem.get("paths", [])
                    if not (needed := [path for path in missing if hashes[path] is None]):
                        raise as_failure(refusal) from None
    except OSError as error:
        raise BadUsage(f"Cannot read {error.filename}: {error.strerror}.") from None
    except BadFiles as bad:
        raise BadUsage(f"{bad}\nNothing was imported.") from None
    imported["warnings"] += oversized.warnings_about(too_large)
    for warning in imported["warnings"]:
        note(f"Warning: {warning}")
    return imported


def _sorted_out(folder: Path) -> tuple[str, dict[str, Path], dict[str, Path]]:
    """The pack, the files that it wants, and those in which it may find a use."""
    from casewright_gateway.records.contract_file import is_contract_file

    if not folder.is_dir():
        what = "is a file" if folder.exists() else "does not exist"
        raise BadUsage(f"{folder} {what}. Name the folder that holds the desk's files.")
    found = _walk(folder)
    name, tools = packs.recognising(folder, list(found))
    wanted = {p: file for p, file in found.items() if tools.wants(p) or is_contract_file(p)}
    others = {p: file for p, file in found.items() if p not in wanted and not is_clutter(p)}
    return name, wanted, others if tools.setup else {}


def _is_table(path: str) -> bool:
    return "/" not in path and path.casefold().endswith(TABLE_SUFFIXES) and path[-4:] != ".txt"


def _unpacked(files: dict[str, Path], archives: ExitStack) -> dict[str, Content]:
    """A ZIP at the top stands for a folder of its name."""
    zips = [path for path in files if "/" not in path and is_zip(path)]
    inside = {
        inner: member
        for path in zips
        for inner, member in members(path, archives.enter_context(files[path].open("rb"))).items()
    }
    return {**inside, **{path: file for path, file in files.items() if path not in zips}}


def _upload(client: Client, files: dict[str, Content], too_large: list[str]) -> dict[str, str]:
    """Gives the hash of each."""
    for path, file in files.items():
        size = file.stat().st_size if isinstance(file, Path) else file.size
        if size > oversized.FILE_BYTES_MAX:
            files[path] = Sent(path, 0, partial(oversized.note_for, path, size))
            too_large.append(path)
    hashes = {path: _sha256(file) for path, file in files.items()}
    paths = {sha256: path for path, sha256 in hashes.items()}
    missing: list[str] = []
    left = iter(paths)
    while some := list(islice(left, HASHES_AT_ONCE)):
        missing += client.call("POST", "gateway", "/v1/files/missing", json={"sha256": some})[
            "missing"
        ]
    with progress("Importing", len(missing)) as advance:
        for sha256 in missing:
            file = files[paths[sha256]]
            content = file.read_bytes() if isinstance(file, Path) else file.read()
            try:
                client.call("PUT", "gateway", f"/v1/files/{sha256}", content=content)
            except InvalidRequest as refusal:
                raise BadUsage(f"{paths[sha256]}: {refusal}") from None
            advance(1)
    return hashes


def _walk(folder: Path) -> dict[str, Path]:
    def refuse(error: OSError) -> None:
        # Skipping it could make a case look as if it had no files.
        raise BadUsage(f"Cannot list {error.filename}: {error.strerror}.")

    found: dict[str, Path] = {}
    above: dict[Path, frozenset[Path]] = {}
    for top, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        parent = Path(top)
        # A link that leads back up would never end. Two cases may well link to one folder.
        above[parent] = above.get(parent.parent, frozenset()) | {parent.resolve()}
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and (parent / name).resolve() not in above[parent]
        )
        for file in (parent / name for name in sorted(names)):
            if _is_file(file):
                found[clean_text(file.relative_to(folder).as_posix())] = file
        if max(len(found), len(above)) > FILES_MAX:
            raise BadUsage(f"{folder} holds over {FILES_MAX:,} files. Import it in parts.")
    return found


def _is_file(path: Path) -> bool:
    try:
        return stat.S_ISREG(path.stat().st_mode)
    except OSError as error:
        if path.name.startswith("."):  # An editor's lock is a link to nothing.
            return False
        if os.path.islink(path):  # noqa: PTH114 (Path's own raises in a folder that is shut)
            raise BadUsage(
                f"{path} is a link to {path.readlink()}, which cannot be reached: "
                f"{error.strerror}. Mount or restore it, or remove the link."
            ) from None
        raise BadUsage(f"Cannot read {path}: {error.strerror}.") from None


def _sha256(file: Content) -> str:
    with file.open("rb") if isinstance(file, Path) else io.BytesIO(file.read()) as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
