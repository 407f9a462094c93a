"""Sends a desk folder to the gateway. Only files that are new to it travel."""

import hashlib
import os
from itertools import islice
from pathlib import Path

from casewright_cli import packs
from casewright_cli.client import Client
from casewright_cli.failure import BadUsage
from casewright_cli.views.output import note, progress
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
        hashes = {path: _sha256(file) for path, file in files.items()}
        _upload_new(client, {sha256: files[path] for path, sha256 in hashes.items()})
    except OSError as error:
        raise BadUsage(f"Cannot read {error.filename}: {error.strerror}.") from None
    body = {"pack": pack, "files": hashes, "replace": replace}
    imported = client.call("POST", "gateway", "/v1/imports", json=body)
    for warning in imported["warnings"]:
        note(f"Warning: {warning}")
    return imported


def _upload_new(client: Client, files: dict[str, Path]) -> None:
    missing: list[str] = []
    hashes = iter(files)
    while some := list(islice(hashes, HASHES_AT_ONCE)):
        missing += client.call("POST", "gateway", "/v1/files/missing", json={"sha256": some})[
            "missing"
        ]
    with progress("Importing", len(missing)) as advance:
        for sha256 in missing:
            try:
                client.call(
                    "PUT", "gateway", f"/v1/files/{sha256}", content=files[sha256].read_bytes()
                )
            except BadUsage as refusal:
                raise BadUsage(f"{files[sha256]}: {refusal}") from None
            advance(1)


def _walk(folder: Path) -> dict[str, Path]:
    def refuse(error: OSError) -> None:
        # Skipping it could make a case look as if it had no files.
        raise BadUsage(f"Cannot list {error.filename}: {error.strerror}.")

    found: dict[str, Path] = {}
    visited = set()
    for parent, folders, names in os.walk(folder, onerror=refuse, followlinks=True):
        visited.add(Path(parent).resolve())
        folders[:] = sorted(
            name
            for name in folders
            if not name.startswith(".") and Path(parent, name).resolve() not in visited
        )
        for file in (Path(parent, name) for name in sorted(names)):
            if file.is_file():
                found[clean_text(file.relative_to(folder).as_posix())] = file
        if len(found) > FILES_MAX:
            raise BadUsage(f"{folder} holds over {FILES_MAX:,} files. Import it in parts.")
    return found


def _sha256(file: Path) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
