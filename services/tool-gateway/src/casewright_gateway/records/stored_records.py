"""A tenant's records of one pack, for its importer, which runs in a thread."""

import asyncio
import json
from collections.abc import Collection, Coroutine, Mapping, Sequence
from typing import Any, TypeVar

from casewright_contracts.values import Json
from casewright_gateway.records.lookups import FoundRecord, Lookup, find, use_indexes_only
from casewright_gateway.records.revisions import Address, Entries
from casewright_gateway.records.store import CHUNK
from casewright_runtime.database import Database
from casewright_runtime.failures import Outage

SETTINGS = "casewright.settings"
"""The kind of the record that holds a desk's settings `files`, and `by` whom they were saved.
Its id is the pack's name."""

FETCH_SECONDS_MAX = 120

_IDS = f"""
    SELECT id FROM records
    WHERE tenant_id = :tenant AND kind = :kind AND id > :after
        AND pack = :pack AND sha256 IS NOT NULL
    ORDER BY id LIMIT {5 * CHUNK}
"""

Result = TypeVar("Result")


def wait_for(work: Coroutine[Any, Any, Result], loop: asyncio.AbstractEventLoop) -> Result:
    """From a thread."""
    fetching = asyncio.run_coroutine_threadsafe(work, loop)
    try:
        return fetching.result(FETCH_SECONDS_MAX)
    except TimeoutError:
        fetching.cancel()
        raise Outage("Stored data did not arrive in time") from None


class StoredRecords:
    """It takes no lock, so it notes what it has read, for the writer to check."""

    def __init__(self, database: Database, tenant_id: str, pack: str) -> None:
        self._database = database
        self._tenant = tenant_id
        self._pack = pack
        self._loop = asyncio.get_running_loop()
        self.seen: dict[Address, str | None] = {}

    def settings(self) -> Mapping[str, str]:
        return dict(self.settings_record().get("files", {}))

    def settings_record(self) -> Json:
        return self.bodies(SETTINGS, [self._pack]).get(self._pack, {})

    def ids(self, kind: str) -> Sequence[str]:
        found: list[str] = []
        while page := wait_for(self._ids(kind, found[-1] if found else ""), self._loop):
            found += page
        return found

    def bodies(self, kind: str, ids: Collection[str]) -> Mapping[str, Json]:
        lookups = [Lookup.of(self._tenant, kind, "id", each) for each in ids]
        bodies: dict[str, Json] = {}
        for start in range(0, len(lookups), CHUNK):
            chunk = wait_for(self._find(lookups[start : start + CHUNK]), self._loop)
            for lookup, found in chunk.items():
                self.seen.setdefault((kind, lookup.value), found[0].sha256 if found else None)
                bodies |= {e.id: json.loads(e.body) for e in found if e.pack == self._pack}
        return bodies

    def is_current(self, entries: Entries) -> bool:
        """`entries` must hold all of `seen` that exist."""
        return all(
            (entries[address].sha256 if address in entries else None) == content_hash
            for address, content_hash in self.seen.items()
        )

    async def _ids(self, kind: str, after: str) -> list[str]:
        async with self._database.transaction() as transaction:
            await use_indexes_only(transaction)
            named = {"tenant": self._tenant, "pack": self._pack, "kind": kind, "after": after}
            return [row.id for row in await transaction.rows(_IDS, **named)]

    async def _find(self, lookups: Sequence[Lookup]) -> dict[Lookup, list[FoundRecord]]:
        async with self._database.transaction() as transaction:
            return await find(transaction, lookups)
