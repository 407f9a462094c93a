"""Pictures of pages, drawn on demand by the readers. The latest are kept in memory."""

import asyncio
from base64 import b64encode

from casewright_contracts.observations import Image
from casewright_gateway.documents.texts import Texts
from casewright_gateway.records.files import FileStore
from casewright_intake.documents.page_places import PagePlace, place_of
from casewright_intake.documents.pool import ReaderPool

KEPT_MAX = 256

_Drawing = asyncio.Task[Image | None]


class PageRenderer:
    def __init__(self, texts: Texts, files: FileStore, pool: ReaderPool, at_once: int) -> None:
        self._texts = texts
        self._files = files
        self._pool = pool
        # Those that wait for a reader must not each hold a whole file in memory.
        self._slots = asyncio.Semaphore(at_once)
        self._drawings: dict[tuple[str, str, PagePlace], _Drawing] = {}

    async def get(self, tenant_id: str, sha256: str, page: int) -> Image | None:
        text = await self._texts.get(tenant_id, sha256)
        place = place_of(text, page) if text else None
        if place is None:
            return None
        key = (tenant_id, sha256, place)
        drawing = self._drawings.pop(key, None)
        if drawing is None or (drawing.done() and _failed(drawing)):
            self._make_room()
            drawing = asyncio.create_task(self._draw(*key))
            drawing.add_done_callback(_failed)  # Its caller may be gone, and asyncio would log it.
        self._drawings[key] = drawing
        # It outlives a call that runs out of time, or a slow page would fail on every attempt.
        await asyncio.wait([drawing])
        return drawing.result()

    async def run(self) -> None:
        try:
            await asyncio.Event().wait()
        finally:
            for drawing in self._drawings.values():
                drawing.cancel()
            await asyncio.gather(*self._drawings.values(), return_exceptions=True)

    def _make_room(self) -> None:
        if len(self._drawings) >= KEPT_MAX:
            oldest = next((key for key, each in self._drawings.items() if each.done()), None)
            if oldest is None:
                raise TimeoutError
            del self._drawings[oldest]

    async def _draw(self, tenant_id: str, sha256: str, place: PagePlace) -> Image | None:
        async with self._slots:
            jpeg = await self._pool.draw(await self._files.get(tenant_id, sha256), place)
        return Image(media_type="image/jpeg", base64=b64encode(jpeg).decode()) if jpeg else None


def _failed(drawing: _Drawing) -> bool:
    return drawing.cancelled() or drawing.exception() is not None
