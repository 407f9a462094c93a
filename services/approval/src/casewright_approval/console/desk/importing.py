"""The pages that take a desk's export, and start and follow its investigations."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Form, Response

from casewright_approval.console.desk import batches, folders, reasons
from casewright_approval.console.desk.batches import Imported
from casewright_approval.console.desk.forms import TRANSFER_SECONDS_MAX, Start, Token, uploads
from casewright_approval.console.rendering import see_other
from casewright_approval.console.visits import FORM_FILES_MAX, Visit, Visiting
from casewright_contracts import oversized
from casewright_contracts.values import sha256
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.roles import Role

IMPORT_SECONDS_MAX = 900

_LIMITS = {
    # The field that is left empty is sent as a file too.
    "files": FORM_FILES_MAX - 1,
    "upload": folders.UPLOAD_BYTES_MAX // folders.MIB,
    "file": folders.FILE_BYTES_MAX // folders.MIB,
    "note": oversized.NOTE_START.strip(),
    "zip_files": folders.ZIP_FILES_MAX,
    "unpacked": folders.UNPACKED_BYTES_MAX // folders.MIB,
}

router = APIRouter(prefix="/import")


@router.get("")
async def form(visit: Visiting) -> Response:
    return await _form(visit, None)


@router.post("")
async def take(visit: Visiting) -> Response:
    visit.require(Role.IMPORT)
    picked, loose = await uploads(visit, "folder"), await uploads(visit, "files")
    try:
        imported = await _import(visit, await asyncio.to_thread(folders.folder_of, picked, loose))
    except HttpProblem as problem:
        return await _form(visit, problem)
    return see_other(f"/console/import/{await batches.add(visit, imported)}")


@router.get("/{import_id}")
async def summary(visit: Visiting, import_id: Token) -> Response:
    return visit.page("desk/imported.html", batch=await batches.load(visit, import_id))


@router.post("/{import_id}/investigate")
async def investigate(visit: Visiting, import_id: Token, how: Annotated[Start, Form()]) -> Response:
    visit.require(Role.INVESTIGATE)
    await batches.start(visit, import_id, how)
    return see_other(f"/console/import/{import_id}/progress")


@router.get("/{import_id}/progress")
async def progress(visit: Visiting, import_id: Token) -> Response:
    batch = await batches.load(visit, import_id)
    if batch.choice is None:
        return see_other(f"/console/import/{import_id}")
    await batches.catch_up(visit, batch)
    return visit.page("desk/progress.html", batch=batch, reasons=reasons.IN_WORDS)


async def _form(visit: Visit, problem: HttpProblem | None) -> Response:
    needs = (await visit.console.peers.gateway.call(visit.caller, "GET", "/v1/packs")).json()
    status = problem.status_code if problem else 200
    return visit.page("desk/import.html", status, limits=_LIMITS, needs=needs, problem=problem)


async def _import(visit: Visit, folder: dict[str, folders.Sent]) -> Imported:
    too_large: list[str] = []

    def hash_of(path: str) -> str:
        content = folder[path].read()
        if oversized.is_note(content):
            too_large.append(path)
        return sha256(content)

    hashes = await asyncio.to_thread(lambda: {path: hash_of(path) for path in folder})
    imported = await _import_any_layout(visit, folder, hashes)
    imported.warnings += oversized.warnings_about(too_large)
    return imported


async def _import_any_layout(
    visit: Visit, folder: dict[str, folders.Sent], hashes: dict[str, str]
) -> Imported:
    by_hash = {hashes[path]: file for path, file in folder.items()}
    *earlier, last = folders.layouts(hashes)
    for layout in earlier:
        try:
            return await _import_as(visit, layout, by_hash)
        except HttpProblem as problem:
            if problem.code != "unrecognised_folder":
                raise
    return await _import_as(visit, last, by_hash)


async def _import_as(
    visit: Visit, layout: dict[str, str], by_hash: dict[str, folders.Sent]
) -> Imported:
    """Asks before it uploads, so that a folder which is no desk's is not stored."""
    gateway, who = visit.console.peers.gateway, visit.caller
    request = {"json": {"files": layout}, "timeout": IMPORT_SECONDS_MAX}
    try:
        return await gateway.post(who, "/v1/imports", Imported, **request)
    except HttpProblem as problem:
        if problem.code != "files_missing":
            raise
    asked = {"sha256": list(by_hash)}
    answer = await gateway.call(
        who, "POST", "/v1/files/missing", json=asked, timeout=TRANSFER_SECONDS_MAX
    )
    for missing in answer.json()["missing"]:
        content = await asyncio.to_thread(by_hash[missing].read)
        await gateway.call(
            who, "PUT", f"/v1/files/{missing}", content=content, timeout=TRANSFER_SECONDS_MAX
        )
    return await gateway.post(who, "/v1/imports", Imported, **request)
