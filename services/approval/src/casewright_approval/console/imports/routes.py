"""The pages of an import: drop the files, confirm the columns, look at the changes, apply them."""

import asyncio
import re
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, Response

from casewright_approval.console.desk.forms import InvestigateForm, Note, Token, uploads
from casewright_approval.console.imports import batches, folders, gateway_upload, mapping
from casewright_approval.console.imports.batches import ImportBatch, Upload
from casewright_approval.console.rendering import see_other
from casewright_approval.console.settings import files as settings
from casewright_approval.console.settings.files import DESK, IMPORT_SECONDS_MAX, POLICIES
from casewright_approval.console.visits import FORM_FILES_MAX, Visit, Visiting
from casewright_contracts import oversized, reasons
from casewright_contracts.imports import ChangeSet, Outline
from casewright_contracts.values import Json, Sha256
from casewright_intake import zip_files
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.roles import Role

_LIMITS = {
    # The field that is left empty is sent as a file too.
    "files": FORM_FILES_MAX - 1,
    "upload": folders.UPLOAD_BYTES_MAX // folders.MIB,
    "file": folders.FILE_BYTES_MAX // folders.MIB,
    "note": oversized.NOTE_START.strip(),
    "zip_files": zip_files.FILES_MAX,
    "unpacked": zip_files.UNPACKED_BYTES_MAX // folders.MIB,
}
_YAML_ADVICE = re.compile(r"(?s)(?:\n|\s(?:In|Put this in) desk\.ya?ml).*")
"""The form of columns does what this part of a message asks for."""

router = APIRouter(prefix="/import")


@router.get("")
async def form(visit: Visiting) -> Response:
    return await _form(visit, None)


@router.post("")
async def take(visit: Visiting) -> Response:
    visit.require(Role.IMPORT)
    picked, loose = await uploads(visit, "folder"), await uploads(visit, "files")
    try:
        folder = await asyncio.to_thread(folders.folder_of, picked, loose)
        upload = await gateway_upload.send(visit, folder)
    except zip_files.BadFiles as bad:
        return await _form(visit, folders.refused(bad))
    except HttpProblem as problem:
        return await _form(visit, problem)
    return see_other(f"/console/import/{await batches.add(visit, upload)}")


@router.get("/{import_id}")
async def show(visit: Visiting, import_id: Token, again: bool = False) -> Response:
    """The next step. `again` says that an attempt to apply it met other changes."""
    upload = await batches.load(visit, import_id)
    if isinstance(upload, ImportBatch):
        await batches.catch_up(visit, upload)
        return visit.page("desk/imported.html", batch=upload, reasons=reasons.IN_WORDS)
    visit.require(Role.IMPORT)
    try:
        changes = await _import(visit, upload, dry_run=True)
    except HttpProblem as problem:
        if problem.status_code >= 500:
            raise
        return await _way_out(visit, import_id, upload, problem)
    if changes.table and not upload.has_policies and upload.mapping is None:
        if await _would_use_samples(visit, upload):
            return await settings.templates_page(visit, import_id)
        if mapping.needs_a_look(changes.table):
            return _columns_page(visit, import_id, upload, await _outline(visit, upload), None)
    return visit.page("desk/import_preview.html", import_id=import_id, changes=changes, again=again)


@router.get("/{import_id}/columns")
async def columns(visit: Visiting, import_id: Token) -> Response:
    visit.require(Role.IMPORT)
    if isinstance(upload := await batches.load(visit, import_id), ImportBatch):
        return _to(import_id)
    return _columns_page(visit, import_id, upload, await _outline(visit, upload), None)


@router.post("/{import_id}/columns")
async def confirm_columns(visit: Visiting, import_id: Token) -> Response:
    visit.require(Role.IMPORT)
    if isinstance(upload := await batches.load(visit, import_id), ImportBatch):
        return _to(import_id)
    outline, answers = await _outline(visit, upload), await settings.answers(visit)
    if faults := mapping.faults(outline, answers):
        page = {"outline": outline, "answers": answers, "faults": faults, "problems": []}
        return visit.page("desk/import_columns.html", 422, import_id=import_id, **page)
    desk = settings.document(outline.settings, DESK)
    if any(path.casefold() in ("desk.yaml", "desk.yml") for path in upload.listing):
        upload.own_desk_file = outline.settings.get(DESK, "")
    upload.mapping = (upload.mapping or {}) | mapping.settings_of(outline, desk, answers)
    await batches.save(visit, import_id, upload)
    return _to(import_id)


@router.post("/{import_id}/sheet")
async def choose_sheet(visit: Visiting, import_id: Token, sheet: Note) -> Response:
    visit.require(Role.IMPORT)
    if isinstance(upload := await batches.load(visit, import_id), Upload):
        upload.sheet = sheet
        await batches.save(visit, import_id, upload)
    return _to(import_id)


@router.post("/{import_id}/keep-samples")
async def keep_samples(visit: Visiting, import_id: Token) -> Response:
    visit.require(Role.IMPORT)
    if isinstance(upload := await batches.load(visit, import_id), Upload):
        upload.keeps_samples = True
        await batches.save(visit, import_id, upload)
    return _to(import_id)


class Apply(InvestigateForm):
    expect: Sha256
    start: bool = False


@router.post("/{import_id}/apply")
async def apply(visit: Visiting, import_id: Token, how: Annotated[Apply, Form()]) -> Response:
    visit.require(Role.IMPORT)
    if how.start:
        visit.require(Role.INVESTIGATE)
    if isinstance(upload := await batches.load(visit, import_id), Upload):
        try:
            await batches.save(visit, import_id, await _import(visit, upload, expect=how.expect))
        except HttpProblem as problem:
            if problem.status_code not in (409, 422):
                raise
            return see_other(f"/console/import/{import_id}?again=true")
    if how.start:
        await batches.start(visit, import_id, InvestigateForm.model_validate(how.model_dump()))
    return _to(import_id)


@router.post("/{import_id}/investigate")
async def investigate(
    visit: Visiting, import_id: Token, how: Annotated[InvestigateForm, Form()]
) -> Response:
    visit.require(Role.INVESTIGATE)
    await batches.start(visit, import_id, how)
    return _to(import_id)


@router.post("/{import_id}/close")
async def close_absent(visit: Visiting, import_id: Token, reason: Note) -> Response:
    visit.require(Role.IMPORT)
    if isinstance(batch := await batches.load(visit, import_id), Upload):
        return _to(import_id)
    ticked, left = (await visit.request.form()).getlist("case_id"), list(batch.changes.absent)
    try:
        for case_id in [each for each in left if each in ticked]:
            ruling = {"params": {"case_id": case_id}, "json": {"kind": "close", "reason": reason}}
            await visit.console.clients.gateway.call(visit.caller, "POST", "/v1/rulings", **ruling)
            left.remove(case_id)
    finally:
        await batches.save(
            visit, import_id, batch.changes.model_copy(update={"absent": tuple(left)})
        )
    return _to(import_id)


async def _way_out(visit: Visit, import_id: str, upload: Upload, problem: HttpProblem) -> Response:
    """The page on which what stops an import can be mended."""
    if not upload.has_policies and any(each["file"] == POLICIES for each in _faults(problem)):
        if await settings.load_if_any(visit) is None:
            return await settings.templates_page(visit, import_id)
    elif problem.code == "bad_input":
        with suppress(HttpProblem):
            outline = await _outline(visit, upload)
            if await _would_use_samples(visit, upload):
                return await settings.templates_page(visit, import_id)
            return _columns_page(visit, import_id, upload, outline, problem)
    return await _form(visit, problem, import_id)


async def _would_use_samples(visit: Visit, upload: Upload) -> bool:
    if upload.has_policies or upload.keeps_samples:
        return False
    return (await settings.samples(visit)).are_the_desk


def _to(import_id: str) -> Response:
    return see_other(f"/console/import/{import_id}")


def _faults(problem: HttpProblem | None) -> list[Json]:
    found = problem.extra.get("problems") if problem else None
    return found if isinstance(found, list) else []


async def _form(visit: Visit, problem: HttpProblem | None, import_id: str = "") -> Response:
    needs = (await visit.console.clients.gateway.call(visit.caller, "GET", "/v1/packs")).json()
    asks_for_sheet = any("`sheet: NAME`" in each["message"] for each in _faults(problem))
    return visit.page(
        "desk/import.html",
        problem.status_code if problem else 200,
        limits=_LIMITS,
        needs=needs,
        problem=problem,
        sheet_of=import_id if asks_for_sheet else "",
        recent=await batches.recent(visit),
        samples=await settings.samples(visit),
    )


def _columns_page(
    visit: Visit, import_id: str, upload: Upload, outline: Outline, problem: HttpProblem | None
) -> Response:
    answers = mapping.first_answers(outline, settings.document(outline.settings, DESK))
    problems = [
        each | {"message": _YAML_ADVICE.sub("", each["message"])}
        for each in _faults(problem)
        # A question about the header is what this page is for.
        if upload.mapping or each["column"] or "\n" not in each["message"]
    ]
    page = {"outline": outline, "answers": answers, "faults": [], "problems": problems}
    return visit.page("desk/import_columns.html", 200, import_id=import_id, **page)


async def _request(visit: Visit, upload: Upload) -> Json:
    """The mapping is laid over desk.yaml anew each time, as its other keys may have changed."""
    body: Json = {"pack": upload.pack, "files": upload.listing}
    keys = (upload.mapping or {}) | ({"sheet": upload.sheet} if upload.sheet else {})
    if keys:
        own = upload.own_desk_file
        files = (await settings.load(visit)).files if own is None else {DESK: own}
        body["settings"] = {DESK: settings.with_keys(files, keys)}
    return body


async def _import(visit: Visit, upload: Upload, **terms: object) -> ChangeSet:
    body = await _request(visit, upload) | terms
    changes = await visit.console.clients.gateway.post(
        visit.caller, "/v1/imports", ChangeSet, json=body, timeout=IMPORT_SECONDS_MAX
    )
    return changes.model_copy(update={"warnings": [*changes.warnings, *upload.warnings]})


async def _outline(visit: Visit, upload: Upload) -> Outline:
    body = await _request(visit, upload)
    return await visit.console.clients.gateway.post(
        visit.caller, "/v1/imports/outline", Outline, json=body, timeout=IMPORT_SECONDS_MAX
    )
