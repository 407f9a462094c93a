"""A desk's settings as they are kept, and its sample cases. Settings change by an import."""

import asyncio
import json
from itertools import zip_longest
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from pydantic import Field

from casewright_contracts.imports import DeskFiles, SampleCases, SettingsVersion, SetupChoices
from casewright_contracts.languages import Language
from casewright_contracts.runs import Draft
from casewright_contracts.values import Frozen, Id, Sha256, clean_text
from casewright_gateway.imports.folders import changed_files
from casewright_gateway.imports.importer import Imports
from casewright_gateway.imports.samples import Samples
from casewright_gateway.records.letterheads import stored_logo
from casewright_gateway.records.stored_records import SETTINGS, StoredRecords
from casewright_gateway.request_bodies import parse, takes_json
from casewright_runtime.http.callers import Importer, Reader
from casewright_runtime.http.pages import Page
from casewright_runtime.http.problems import not_found

VERSIONS_LISTED_MAX = 50

Pack = Annotated[Id | None, Query(description="By default, the one that the console can set up.")]
Version = Annotated[int | None, Query(ge=1, le=2**53, description="By default, the latest.")]

_VERSIONS = f"""
    SELECT version, body, changed_at, latest FROM (
        SELECT tenant_id, kind, id, version, body, changed_at, true AS latest FROM records
        UNION ALL
        SELECT tenant_id, kind, id, version, body, valid_from, false FROM record_history
    ) AS versions
    WHERE tenant_id = :tenant AND kind = '{SETTINGS}' AND id = :pack AND body IS NOT NULL
        AND version <= coalesce(CAST(:version AS bigint), version)
    ORDER BY version DESC LIMIT :limit
"""


class Letter(Frozen, extra="forbid"):
    text: str = Field(description="As in notice.txt. Empty: the standard letter.")
    language: Language | None = Field(default=None, description="By default, the desk's.")


def desk_routes(imports: Imports, samples: Samples) -> APIRouter:
    router, database = APIRouter(prefix="/v1", tags=["imports"]), imports.database

    @router.get("/settings")
    async def get_settings(caller: Reader, pack: Pack = None, version: Version = None) -> DeskFiles:
        """The text of the desk's settings files."""
        pack, setup = imports.setup(pack)
        named = {"tenant": caller.tenant_id, "pack": pack, "version": version}
        for row in await database.rows(_VERSIONS, **named, limit=1):
            if row.version == version or (version is None and row.latest):
                body = json.loads(row.body)
                return DeskFiles(pack=pack, version=row.version, changed_at=row.changed_at, **body)
        if version:
            raise not_found("settings_version", str(version))
        stored = StoredRecords(database, caller.tenant_id, pack)
        return DeskFiles(
            pack=pack, version=0, files=dict(await asyncio.to_thread(setup.settings, stored))
        )

    @router.get("/settings/versions")
    async def list_settings_versions(caller: Reader, pack: Pack = None) -> Page[SettingsVersion]:
        """The last 50 versions, newest first."""
        named = {"tenant": caller.tenant_id, "pack": imports.setup(pack)[0], "version": None}
        rows = await database.rows(_VERSIONS, **named, limit=VERSIONS_LISTED_MAX + 1)
        bodies = [json.loads(row.body) for row in rows]
        versions = [
            SettingsVersion(
                version=row.version,
                changed_at=row.changed_at,
                by=body["by"],
                changed=tuple(changed_files(before["files"] if before else {}, body["files"])),
            )
            for row, (body, before) in zip(rows, zip_longest(bodies, bodies[1:]), strict=True)
        ]
        return Page(items=versions[:VERSIONS_LISTED_MAX], next=None)

    @router.get("/settings/choices")
    async def get_settings_choices(caller: Reader, pack: Pack = None) -> SetupChoices:
        """Templates, types of document, fields and placeholders, for forms to offer."""
        pack, setup = imports.setup(pack)
        return await asyncio.to_thread(
            setup.choices, StoredRecords(database, caller.tenant_id, pack)
        )

    @router.post("/settings/letter-preview", openapi_extra=takes_json(Letter))
    async def preview_letter(caller: Reader, request: Request, pack: Pack = None) -> Draft:
        """A letter's text, filled in for a made-up case. Changes nothing."""
        pack, setup = imports.setup(pack)
        letter = await parse(request, Letter)
        stored = StoredRecords(database, caller.tenant_id, pack)
        return await asyncio.to_thread(
            setup.preview, clean_text(letter.text), letter.language, stored
        )

    @router.get("/logos/{sha256}", response_class=Response)
    async def get_logo(caller: Reader, sha256: Sha256) -> Response:
        """The picture that a letter's `logo` names."""
        if (logo := await stored_logo(database, caller.tenant_id, sha256)) is None:
            raise not_found("logo", sha256)
        headers = {"X-Content-Type-Options": "nosniff"}
        return Response(logo.content, media_type=logo.media_type, headers=headers)

    @router.get("/samples")
    async def list_samples(caller: Reader) -> SampleCases:
        """The tenant's cases that came with casewright."""
        return await samples.find(caller.tenant_id)

    @router.delete("/samples")
    async def remove_samples(caller: Importer) -> SampleCases:
        """Remove those cases, and their policies if no other case is left to need them."""
        return await samples.remove(caller)

    return router
