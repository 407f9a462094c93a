"""Keeps the bucket in step with the database, with which it shares no transaction.

Every object is named by a row of `files` or of `loose_objects`, from before it is written until
after it is deleted. A loose one is on its way in, and spared for a while, or is to be deleted.
"""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from casewright_gateway.storage.failures import BucketOutage
from casewright_gateway.storage.settings import BucketSettings
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction
from casewright_runtime.loops import Loop

if TYPE_CHECKING:
    from casewright_gateway.storage.bucket import Bucket

SPARED_FOR = timedelta(hours=1)
SWEEP_SECONDS = 60
DELETIONS_AT_ONCE = 4

_LOOSEN = """
    INSERT INTO loose_objects SELECT unnest(CAST(:keys AS text[])), :tenant, :until
    ON CONFLICT DO NOTHING RETURNING 1
"""

_ADOPT = """
    DELETE FROM loose_objects WHERE object_key = :key AND spared_until IS NOT NULL RETURNING 1
"""

_GIVE_UP = "UPDATE loose_objects SET spared_until = NULL WHERE spared_until < :now RETURNING 1"

_TO_DELETE = """
    SELECT object_key FROM loose_objects
    WHERE spared_until IS NULL AND tenant_id = coalesce(:tenant, tenant_id) LIMIT :limit
"""

_FORGET = "DELETE FROM loose_objects WHERE object_key = ANY(:keys) RETURNING 1"


class Objects:
    def __init__(self, database: Database, settings: BucketSettings) -> None:
        self._database = database
        self._bucket: Bucket | None = None
        if settings.s3_url:
            from casewright_gateway.storage import bucket

            self._bucket = bucket.Bucket(settings)

    @property
    def in_use(self) -> bool:
        return self._bucket is not None

    @property
    def bucket(self) -> "Bucket":
        if self._bucket is None:
            raise BucketOutage("the file is in a bucket, and CASEWRIGHT_S3_URL is not set")
        return self._bucket

    @asynccontextmanager
    async def adding(
        self, tenant_id: str, sha256: str, content: bytes
    ) -> AsyncIterator[tuple[Transaction, str]]:
        """Writes an object, and gives its key with the transaction that must name or discard it."""
        key = self.bucket.new_key(tenant_id, sha256)
        await self._database.rows(_LOOSEN, keys=[key], tenant=tenant_id, until=now() + SPARED_FOR)
        await self.bucket.put(key, content)
        async with self._database.transaction() as transaction:
            if not await transaction.rows(_ADOPT, key=key):
                await discard(transaction, tenant_id, [key])
            else:
                yield transaction, key
                return
        raise BucketOutage("the upload took too long")

    async def delete_discarded(self, tenant_id: str | None = None) -> None:
        while rows := await self._database.rows(
            _TO_DELETE, tenant=tenant_id, limit=DELETIONS_AT_ONCE
        ):
            keys = [row.object_key for row in rows]
            await asyncio.gather(*map(self.bucket.delete, keys))
            await self._database.rows(_FORGET, keys=keys)

    async def run(self) -> None:
        """Deletes what a crash or an outage has left behind."""
        try:
            await Loop("deleting objects", self._sweep, SWEEP_SECONDS).run()
        finally:
            if self._bucket:
                self._bucket.close()

    async def _sweep(self) -> bool:
        await self._database.rows(_GIVE_UP, now=now())
        await self.delete_discarded()
        return False


async def discard(transaction: Transaction, tenant_id: str, keys: Collection[str]) -> None:
    await transaction.execute(_LOOSEN, keys=list(keys), tenant=tenant_id, until=None)
