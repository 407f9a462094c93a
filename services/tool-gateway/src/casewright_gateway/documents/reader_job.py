"""The background job that works off the queue of unread files, in a pool of subprocesses."""

import asyncio
from collections.abc import Callable, Sequence
from datetime import timedelta

from casewright_contracts.documents import FileText
from casewright_gateway.documents.texts import Texts, Unread
from casewright_gateway.records.files import FileStore
from casewright_gateway.storage.failures import FileDamaged
from casewright_intake.documents.pool import ReaderPool
from casewright_runtime.clock import now
from casewright_runtime.loops import Loop
from casewright_runtime.tracing import Tracer

LEASE = timedelta(seconds=12)
DAMAGED_RETRY_AFTER = timedelta(minutes=1)


class ReaderJob:
    def __init__(
        self,
        texts: Texts,
        files: FileStore,
        pool: ReaderPool,
        at_once: int,
        warm_ups: Sequence[Callable[[], None]],
        tracer: Tracer,
    ) -> None:
        self._texts = texts
        self._files = files
        self._pool = pool
        self._warm_ups = warm_ups
        self._warming: asyncio.Future[list[None]] | None = None
        self._tracer = tracer
        self._last_tenant = ""
        self._loops = [Loop("file reading", self._read_next, 4) for _ in range(at_once)]
        texts.on_enqueued = self._wake

    async def run(self) -> None:
        try:
            await asyncio.gather(*(loop.run() for loop in self._loops))
        finally:
            await self._pool.close()

    def _wake(self) -> None:
        for loop in self._loops:
            loop.wake()

    async def _read_next(self) -> bool:
        file = await self._texts.claim(self._last_tenant, now() + LEASE)
        if file is None:
            return False
        self._last_tenant = file.tenant_id
        reading = asyncio.ensure_future(self._read(file))
        try:
            while not (await asyncio.wait([reading], timeout=LEASE.total_seconds() / 3))[0]:
                await self._texts.renew(file, now() + LEASE)
        finally:
            reading.cancel()
        if isinstance(reading.exception(), FileDamaged):
            # It is not unreadable, so its cases wait until it is mended. Other files go first.
            await self._texts.renew(file, now() + DAMAGED_RETRY_AFTER)
        else:
            await self._texts.finish(file, reading.result())
        return True

    async def _read(self, file: Unread) -> FileText | None:
        if await self._texts.is_read(file):
            return None
        if self._warming is None:
            # Fetching a model here costs the waiting runs nothing; in a tool it would time out.
            self._warming = asyncio.gather(*map(asyncio.to_thread, self._warm_ups))
        with self._tracer.span("read_file", None, tenant_id=file.tenant_id) as span:
            text = await self._pool.read(await self._files.get(*file))
            span.set(sha256=file.sha256, pages=len(text.pages), readable=text.readable)
        await asyncio.wait([self._warming])
        return text
