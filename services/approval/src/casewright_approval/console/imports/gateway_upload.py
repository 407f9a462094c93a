"""Sends a browser's files to the gateway, laid out as the desk that they are."""

import asyncio

from casewright_approval.console.desk.forms import TRANSFER_SECONDS_MAX
from casewright_approval.console.imports import folders
from casewright_approval.console.imports.batches import Upload
from casewright_approval.console.settings import files as settings
from casewright_approval.console.visits import Visit
from casewright_contracts import oversized
from casewright_contracts.values import sha256
from casewright_intake.zip_files import Sent
from casewright_runtime.http.problems import HttpProblem


async def send(visit: Visit, folder: dict[str, Sent]) -> Upload:
    too_large: list[str] = []

    def hash_of(path: str) -> str:
        content = folder[path].read()
        if oversized.is_note(content):
            too_large.append(path)
        return sha256(content)

    hashes = await asyncio.to_thread(lambda: {path: hash_of(path) for path in folder})
    pack, listing = await _layout(visit, hashes)
    by_hash = {hashes[path]: file for path, file in folder.items()}
    gateway, who = visit.console.clients.gateway, visit.caller
    asked = {"sha256": list(by_hash)}
    answer = await gateway.call(
        who, "POST", "/v1/files/missing", json=asked, timeout=TRANSFER_SECONDS_MAX
    )
    for missing in answer.json()["missing"]:
        content = await asyncio.to_thread(by_hash[missing].read)
        await gateway.call(
            who, "PUT", f"/v1/files/{missing}", content=content, timeout=TRANSFER_SECONDS_MAX
        )
    return Upload(listing=listing, pack=pack, warnings=oversized.warnings_about(too_large))


async def _layout(visit: Visit, hashes: dict[str, str]) -> tuple[str | None, dict[str, str]]:
    """Asks before anything is uploaded, so that a folder which is no desk's is not stored."""
    *earlier, last = folders.layouts(hashes)
    stored = await settings.load_if_any(visit)
    if stored and earlier:
        # One case's folder: without its name, a mail or a sheet in it would pass for a desk.
        refusal = await _refusal(visit, stored.pack, last)
        if refusal and refusal.extra.get("paths") == sorted(last):
            return stored.pack, last
    for layout in earlier:
        if not _is_unrecognised(await _refusal(visit, None, layout)):
            return None, layout
    refusal = await _refusal(visit, None, last)
    if refusal and _is_unrecognised(refusal):
        if stored is None:
            raise refusal
        return stored.pack, last
    return None, last


def _is_unrecognised(refusal: HttpProblem | None) -> bool:
    return refusal is not None and refusal.code == "unrecognised_folder"


async def _refusal(visit: Visit, pack: str | None, layout: dict[str, str]) -> HttpProblem | None:
    body = {"pack": pack, "files": dict.fromkeys(layout), "dry_run": True}
    try:
        await visit.console.clients.gateway.call(
            visit.caller, "POST", "/v1/imports", json=body, timeout=TRANSFER_SECONDS_MAX
        )
    except HttpProblem as problem:
        if problem.status_code != 422:
            raise
        return problem
    return None
