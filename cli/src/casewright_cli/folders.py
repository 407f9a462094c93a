"""Sends a desk folder to the gateway. Only files that are new to it travel."""

import hashlib
import io
import os
import stat
from itertools import islice
from pathlib import Path

from casewright_cli import packs
from casewright_cli.client import Client
from casewright_cli.failure import BadUsage
from casewright_cli.views.output import note, progress
from casewright_contracts import oversized
from casewright_contracts.values import Json, clean_text

FILES_MAX = 200_000
HASHES_AT_ONCE = 500


def desk_files(folder: Path) -> tuple[str, dict[str, Path]]:
    """The pack that recognises a folder, and the files to send, by their relative paths."""
    from casewright_gateway.records.contract_file import is_contract_file

    if not folder.is_dir():
        what = "is a file" if folder.exists() else "does not exist"
        raise BadUsage(f"{folder} {what}. Name the folder that holds the desk's files.")
    found = _walk(folder)
    name, tools = packs.recognising(folder, list(found))
    wanted = (path for path in found if tools.wants(path) or is_contract_file(path))
    return name, {path: found[path] for path in wanted}


def upload_desk(client: Client, folder: Path, *, replace: bool) -> Json:
    pack, files = desk_files(folder)
    try:
        sizes = {path: file.stat().st_size for path, file in files.items()}
        notes = {
            path: oversized.note_for(path, size)
            for path, size in sizes.items()
            if size > oversized.FILE_BYTES_MAX
        }
        sent: dict[str, Path | bytes] = {**files, **notes}
        hashes = {path: _sha256(file) for path, file in sent.items()}
        _upload_new(client, {sha256: sent[path] for path, sha256 in hashes.items()})
    except OSError as error:
        raise BadUsage(f"Cannot read {error.filename}: {error.strerror}.") from None
    body = {"pack": pack, "files": hashes, "replace": replace}
    imported = client.call("POST", "gateway", "/v1/imports", json=body)
    imported["warnings"] += oversized.warnings_about(list(notes))
    for warning in imported["warnings"]:
        note(f"Warning: {warning}")
    return imported


def _upload_new(client: Client, files: dict[str, Path | bytes]) -> None:
    missing: list[str] = []
    hashes = iter(files)
    while some := list(islice(hashes, HASHES_AT_ONCE)):
        missing += client.call("POST", "gateway", "/v1/files/missing", json={"sha256": some})[
            "missing"
        ]
    with progress("Importing", len(missing)) as advance:
        for sha256 in missing:
            file = files[sha256]
            content = file.read_bytes() if isinstance(file, Path) else file
            try:
                client.call("PUT", "gateway", f"/v1/files/{sha256}", content=content)
            except BadUsage as refusal:
                raise BadUsage(f"{file!s}: {refusal}") from None
            advance(1)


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


def _sha256(file: Path | bytes) -> str:
    with file.open("rb") if isinstance(file, Path) else io.BytesIO(file) as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
