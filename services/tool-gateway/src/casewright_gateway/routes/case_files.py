"""The routes for a case's files. A case's id may hold slashes, so it goes in the query."""

import asyncio
from base64 import b64decode
from typing import Annotated

from fastapi import APIRouter, Path, Query, Request, Response

from casewright_contracts.case_files import (
    CaseFiles,
    CaseHistory,
    Corrected,
    NewCorrection,
    PageWords,
    ReliedOn,
    Restrictions,
)
from casewright_contracts.feedback import Feedback
from casewright_contracts.marks import MARKS_MAX, Mark
from casewright_contracts.values import Id, Sha256
from casewright_gateway.case_files.corrections import correct
from casewright_gateway.case_files.file_access import CaseFolders, as_shown_to
from casewright_gateway.case_files.history import arrivals, file_ever_held, history
from casewright_gateway.case_files.restrictions import restrictions
from casewright_gateway.documents.highlights import marked
from casewright_gateway.effects.mail.senders import Senders
from casewright_gateway.records.files import FileStore
from casewright_gateway.records.locks import WriteLocks
from casewright_gateway.request_bodies import parse, takes_json
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Importer, Reader
from casewright_runtime.http.downloads import INERT, attachment
from casewright_runtime.http.problems import HttpProblem

PageNumber = Annotated[int, Path(ge=1)]
Marks = Annotated[
    tuple[Mark, ...],
    Query(
        max_length=MARKS_MAX,
        description="A quotation to highlight: `LENGTH-CRC32` of its text without spaces, the "
        "length in characters and the checksum of its UTF-8 in eight hex digits.",
    ),
]
Former = Annotated[bool, Query(description="Also a file that the case no longer has.")]


def filing_routes(
    database: Database,
    case_folders: CaseFolders,
    files: FileStore,
    writers: WriteLocks,
    senders: Senders,
) -> APIRouter:
    router = APIRouter(prefix="/v1/case-files", tags=["case files"])

    @router.get("")
    async def list_files(caller: Reader, case_id: Id) -> CaseFiles:
        """A case's files, what each was taken for, and the types that a correction may name."""
        async with case_folders.case_folder(caller.tenant_id, case_id) as case_folder:
            facts = [
                as_shown_to(caller, await case_folder.facts(f)) for f in await case_folder.files()
            ]
            return CaseFiles(
                case_id=case_id,
                files=tuple(facts),
                types=await case_folder.types(),
                arrivals=await arrivals(database, caller.tenant_id, case_id),
            )

    @router.get("/restrictions")
    async def list_restrictions(caller: Reader, case_id: Id) -> Restrictions:
        """The clearances that are needed now, for each file that the case has ever held.

        Ask before you show a stored result: a file may have been restricted since.
        """
        return await restrictions(database, case_folders, caller.tenant_id, case_id)

    @router.get("/feedback")
    async def feedback(caller: Reader, case_id: Id) -> Feedback:
        """What the customer may be told of each file, and what is still needed from them."""
        async with case_folders.case_folder(caller.tenant_id, case_id) as case_folder:
            return await case_folder.feedback(senders)

    @router.post("/corrections", openapi_extra=takes_json(NewCorrection))
    async def correct_file(caller: Importer, case_id: Id, request: Request) -> Corrected:
        """Say what a file holds. Raises the case's version, unless this correction stands."""
        return await correct(
            case_folders, writers, caller, case_id, await parse(request, NewCorrection)
        )

    @router.post("/history", openapi_extra=takes_json(ReliedOn))
    async def case_history(caller: Reader, case_id: Id, request: Request) -> CaseHistory:
        """Every version of a case and its parts, and those named in the body. Changes nothing."""
        async with case_folders.case_folder(caller.tenant_id, case_id) as case_folder:
            return await history(database, case_folder, caller, await parse(request, ReliedOn))

    @router.get("/{sha256}", response_class=Response)
    async def download(
        caller: Reader, sha256: Sha256, case_id: Id, former: Former = False
    ) -> Response:
        """The file's bytes, as an attachment. `former` also finds one that an import removed."""
        async with case_folders.case_folder(caller.tenant_id, case_id) as case_folder:
            if former:
                file = await file_ever_held(database, caller.tenant_id, case_id, sha256)
            else:
                file = await case_folder.file(sha256)
            await case_folder.cleared(caller, file)
        content = await files.get(caller.tenant_id, sha256)
        return Response(content, 200, attachment(file.name), "application/octet-stream")

    @router.get("/{sha256}/pages/{number}", response_class=Response)
    async def page_image(
        caller: Reader, sha256: Sha256, number: PageNumber, case_id: Id, mark: Marks = ()
    ) -> Response:
        """A page, drawn anew as a JPEG. 404 if it has no look of its own, as plain text has not."""
        async with case_folders.case_folder(caller.tenant_id, case_id) as case_folder:
            await case_folder.cleared(caller, await case_folder.file(sha256))
            try:
                image = await case_folder.scope.image(sha256, number)
            except TimeoutError:
                detail = "Too many pages are being drawn. Repeat the request in a moment."
                raise HttpProblem(503, "unavailable", detail, {"Retry-After": "2"}) from None
            text = await case_folder.scope.text(sha256) if image and mark else None
        if image is None:
            detail = f"There is no picture of page {number}. Ask for its text."
            raise HttpProblem(404, "page_not_found", detail)
        jpeg = b64decode(image.base64)
        if text and number <= len(text.pages):
            jpeg = await asyncio.to_thread(marked, jpeg, text.pages[number - 1], mark)
        return Response(jpeg, 200, INERT, image.media_type)

    @router.get("/{sha256}/pages/{number}/text")
    async def page_text(
        caller: Reader, sha256: Sha256, number: PageNumber, case_id: Id
    ) -> PageWords:
        """What was read on a page."""
        async with case_folders.case_folder(caller.tenant_id, case_id) as case_folder:
            await case_folder.cleared(caller, await case_folder.file(sha256))
            text = await case_folder.scope.text(sha256)
        pages = {page.number: page.text for page in text.pages} if text else {}
        if number not in pages:
            detail = f"The file has no page {number}. Pages read so far: {len(pages)}."
            raise HttpProblem(404, "page_not_found", detail)
        return PageWords(text=pages[number])

    return router
