"""Answers with a case's archive, over the API and in the console."""

import asyncio
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from typing import IO

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from casewright_approval.console.visits import Visiting
from casewright_approval.export.case_export import assemble
from casewright_approval.service_clients import ServiceClients
from casewright_contracts.values import Id
from casewright_runtime.access import Caller
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Reader
from casewright_runtime.http.downloads import attachment

EXPORTS_AT_ONCE = 2
"""Archives are built in the approval service's temporary folder, so many at a time."""
CHUNK_BYTES = 1 << 20


class Exports:
    def __init__(self, database: Database, clients: ServiceClients) -> None:
        self._database = database
        self._clients = clients
        self._slots = asyncio.Semaphore(EXPORTS_AT_ONCE)

    async def download(self, caller: Caller, case_id: str) -> StreamingResponse:
        """Finished on disk before it is sent, so that a failure is an error, not half a ZIP."""
        with ExitStack() as on_failure:
            file = on_failure.enter_context(tempfile.TemporaryFile())
            async with self._slots:
                await assemble(self._database, self._clients, caller, case_id, file)
            on_failure.pop_all()
        headers = attachment(f"case-{case_id.replace('/', '_')}.zip")
        headers["Content-Length"] = str(file.tell())
        return StreamingResponse(_chunks(file), 200, headers, "application/zip")


def _chunks(file: IO[bytes]) -> Iterator[bytes]:
    with file:
        file.seek(0)
        yield from iter(partial(file.read, CHUNK_BYTES), b"")


def export_routes(exports: Exports) -> APIRouter:
    router = APIRouter(tags=["exports"])

    @router.get("/v1/exports", response_class=StreamingResponse)
    async def export_case(caller: Reader, case_id: Id) -> StreamingResponse:
        """The case's whole file as a ZIP: records, files, runs, ledgers, approvals and letters."""
        return await exports.download(caller, case_id)

    return router


def export_page(exports: Exports) -> APIRouter:
    router = APIRouter()

    @router.get("/export")
    async def export_case(visit: Visiting, case_id: Id) -> StreamingResponse:
        return await exports.download(visit.caller, case_id)

    return router
