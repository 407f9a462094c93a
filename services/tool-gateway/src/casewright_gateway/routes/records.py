"""Routes that import folders and files, and that show and change cases."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query, Request
from pydantic import Field, StringConstraints
from starlette.datastructures import UploadFile

from casewright_contracts.case_files import Case, CaseLine, Uploaded
from casewright_contracts.imports import ChangeSet, Outline
from casewright_contracts.values import Frozen, Id, Json, Sha256, sha256
from casewright_gateway.case_files.cases import Cases
from casewright_gateway.imports.importer import ImportOptions, Imports
from casewright_gateway.records.case_list import list_cases
from casewright_gateway.records.files import FILE_BYTES_MAX, FileStore
from casewright_gateway.request_bodies import TAKES_FORM, parse, takes_bytes, takes_json
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Importer, Reader
from casewright_runtime.http.limits import BODY_BYTES_MAX
from casewright_runtime.http.pages import LIMIT_DEFAULT, Limit, Page
from casewright_runtime.http.problems import HttpProblem

LISTING_BYTES_MAX = 32 * 1024 * 1024

RelativePath = Annotated[str, StringConstraints(min_length=1, max_length=4096)]
SettingsName = Annotated[
    str, StringConstraints(pattern=r"^([a-z]{1,40}(\.[a-z]{2})?\.(yaml|txt)|logo\.(png|jpg))$")
]
Words = Annotated[str, Query(max_length=200, description="Found in the id or in a field's value.")]
CaseCursor = Annotated[
    str | None, Query(pattern=r"^[\w-]+$", max_length=1100, description="The last page's `next`.")
]


class Hashes(Frozen, extra="forbid"):
    sha256: list[Sha256]


class Missing(Frozen):
    missing: list[str]


class StoredFile(Frozen):
    sha256: str
    size: int


class FolderRequest(Frozen, extra="forbid"):
    pack: Id | None = Field(default=None, description="Null: the pack that recognises the folder.")
    files: dict[RelativePath, Sha256 | None] = Field(
        default={},
        description="Each path's content, by its hash. Null: a file that is uploaded only if "
        "`files_missing` names it in `paths`.",
    )
    settings: dict[SettingsName, str] = Field(
        default={},
        description="The text of settings files, such as desk.yaml, by name. "
        "A logo is a `data:` URL.",
    )


class ImportRequest(FolderRequest):
    replace: bool = Field(default=False, description="Also remove what the folder does not hold.")
    dry_run: bool = Field(default=False, description="Only tell what would change.")
    expect: Sha256 | None = Field(default=None, description="The `digest` of a dry run.")
    settings_version: int | None = Field(
        default=None, description="Refuse unless the stored settings have this version."
    )


class CaseRequest(Frozen, extra="forbid"):
    pack: Id
    fields: Json = Field(description="By column. One that is left out stays; null clears it.")
    dry_run: bool = Field(default=False, description="Only tell what would change.")


def body_limit(path: str) -> int:
    """At the gateway, a body may have 64 KiB, with these exceptions. A larger one gets 413.

    - A file or a mail may have 100 MiB, and a multipart form 64 KiB more.
    - The body of `/v1/imports`, `/v1/imports/outline` or `/v1/files/missing` may have 32 MiB.
    """
    if path in ("/v1/files/missing", "/v1/imports", "/v1/imports/outline"):
        return LISTING_BYTES_MAX
    if path.startswith("/v1/files/") or path == "/v1/mail":
        return FILE_BYTES_MAX
    if path.startswith("/v1/cases/") and path.endswith("/documents"):
        return FILE_BYTES_MAX + BODY_BYTES_MAX
    return BODY_BYTES_MAX


def import_routes(files: FileStore, imports: Imports) -> APIRouter:
    router = APIRouter(prefix="/v1", tags=["imports"])

    @router.post("/files/missing", openapi_extra=takes_json(Hashes))
    async def missing_files(caller: Importer, request: Request) -> Missing:
        """Which of these files still need to be uploaded."""
        hashes = dict.fromkeys((await parse(request, Hashes)).sha256)
        stored = await files.sizes(caller.tenant_id, hashes)
        return Missing(missing=[each for each in hashes if each not in stored])

    @router.put("/files/{sha256}", openapi_extra=takes_bytes("application/octet-stream"))
    async def put_file(caller: Importer, sha256: Sha256, request: Request) -> StoredFile:
        """Store a file's bytes, for an import to name. Safe to repeat."""
        content = await request.body()
        await asyncio.to_thread(_require_hash, content, sha256)
        await files.put(caller.tenant_id, sha256, content)
        return StoredFile(sha256=sha256, size=len(content))

    @router.post("/imports", openapi_extra=takes_json(ImportRequest))
    async def import_folder(caller: Importer, request: Request) -> ChangeSet:
        """Import a folder of uploaded files, wholly or not at all. Safe to repeat."""
        body = await parse(request, ImportRequest)
        terms = ImportOptions(body.replace, body.dry_run, body.expect, body.settings_version)
        return await imports.folder(caller, body.pack, body.files, body.settings, terms)

    @router.post("/imports/outline", openapi_extra=takes_json(FolderRequest))
    async def outline_table(caller: Importer, request: Request) -> Outline:
        """The columns of a folder's table, with samples and suggestions. Changes nothing."""
        body = await parse(request, FolderRequest)
        return await imports.outline(caller.tenant_id, body.pack, body.files, body.settings)

    @router.put("/cases/{case_id:path}", openapi_extra=takes_json(CaseRequest), tags=["cases"])
    async def put_case(caller: Importer, case_id: Id, request: Request) -> ChangeSet:
        """Add or change one case. The same body again changes nothing.

        A field that is left out keeps its value, and null clears it. The answer lists what has
        changed, with any `warnings`. A new case is not investigated until you ask for that.
        """
        body = await parse(request, CaseRequest)
        terms = ImportOptions(dry_run=body.dry_run)
        return await imports.case(caller, body.pack, case_id, body.fields, terms)

    return router


def case_routes(database: Database, cases: Cases) -> APIRouter:
    router = APIRouter(prefix="/v1/cases", tags=["cases"])

    @router.get("")
    async def find_cases(
        caller: Reader, q: Words = "", cursor: CaseCursor = None, limit: Limit = LIMIT_DEFAULT
    ) -> Page[CaseLine]:
        """The tenant's cases, in the order of their ids. `q` searches ids and fields' values."""
        return await list_cases(database, caller.tenant_id, q, cursor, limit)

    @router.post("/{case_id:path}/documents", openapi_extra=TAKES_FORM)
    async def add_document(caller: Importer, case_id: Id, request: Request) -> Uploaded:
        """Add a file to a case. Raises its version, unless the case has these bytes already."""
        await cases.get(caller.tenant_id, case_id)  # A 404 need not wait for the body.
        name, content = await _form_file(request)
        return await cases.add_document(caller.tenant_id, case_id, name, content, caller.key_id)

    @router.get("/{case_id:path}")
    async def get_case(caller: Reader, case_id: Id) -> Case:
        """A case as it is stored, with its files."""
        return await cases.get(caller.tenant_id, case_id)

    return router


async def _form_file(request: Request) -> tuple[str, bytes]:
    async with request.form(max_files=1, max_fields=16) as form:
        file = form.get("file")
        if not isinstance(file, UploadFile):
            detail = "Send the document as the multipart field 'file': curl -F file=@scan.pdf"
            raise HttpProblem(422, "invalid_request", detail)
        name = (file.filename or "").replace("\\", "/").rpartition("/")[2]
        return name or "document", await file.read()


def _require_hash(content: bytes, expected: str) -> None:
    if (actual := sha256(content)) != expected:
        detail = f"The body's SHA-256 is {actual}. Nothing was stored. Send the file again."
        raise HttpProblem(422, "hash_mismatch", detail)
