"""Serves derived data to tools from memory. A key is a digest, so its content never changes."""

import asyncio
from collections import OrderedDict

from casewright_gateway.records.lookups import key_hash
from casewright_runtime.database import Database

CACHE_BYTES_MAX = 256 * 1024 * 1024
TRANSFERS_MAX = 2

_GET = "SELECT content FROM derived WHERE tenant_id = :tenant AND key_hash = :hash"

_Name = tuple[str, bytes]


class DerivedCache:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._held: OrderedDict[_Name, bytes] = OrderedDict()
        self._fetching: dict[_Name, asyncio.Task[bytes | None]] = {}
        self._transfers = asyncio.Semaphore(TRANSFERS_MAX)

    async def get(self, tenant_id: str, key: str) -> bytes | None:
        name = tenant_id, key_hash(key)
        if name in self._held:
            self._held.move_to_end(name)
            return self._held[name]
        # A batch of calls would otherwise fetch tens of megabytes each.
        if name not in self._fetching:
            self._fetching[name] = asyncio.create_task(self._fetch(name))
        # A tool that runs out of time must not cancel the fetch that others wait for.
        return await asyncio.shield(self._fetching[name])

    async def _fetch(self, name: _Name) -> bytes | None:
        try:
            async with self._transfers:
                rows = await self._database.rows(_GET, tenant=name[0], hash=name[1])
        finally:
            del self._fetching[name]
        if not rows or rows[0].content is None:
            return None
        content = self._held[name] = bytes(rows[0].content)
        while sum(map(len, self._held.values())) > CACHE_BYTES_MAX:
            self._held.popitem(last=False)
        return content
