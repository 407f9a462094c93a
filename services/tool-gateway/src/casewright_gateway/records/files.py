"""The content of files, by tenant and hash."""

import asyncio
import logging
from collections.abc import Collection

from casewright_gateway.records.lookups import use_indexes_only
from casewright_gateway.storage.failures import FileDamaged
from casewright_gateway.storage.objects import Objects, discard
from casewright_runtime.clock import now
from casewright_runtime.connections import Row
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.problems import HttpProblem

FILE_BYTES_MAX = 100 * 1024 * 1024
TRANSFERS_MAX = 3

log = logging.getLogger("casewright.gateway")

_PUT = """
    INSERT INTO files (tenant_id, sha256, content, created_at)
    VALUES (:tenant, :sha256, :content, :now) ON CONFLICT DO NOTHING RETURNING 1
"""

_THIS = "tenant_id = :tenant AND sha256 = :sha256"

_GET = f"SELECT content, object_key, object_size, damaged FROM files WHERE {_THIS}"
_WHERE = f"SELECT object_key, object_size, damaged FROM files WHERE {_THIS}"
_MARK = f"UPDATE files SET damaged = :damaged WHERE {_THIS} AND object_key = :key RETURNING 1"
_DAMAGED = f"SELECT object_key FROM files WHERE {_THIS} AND damaged FOR UPDATE"

_NAME_OBJECT = """
    INSERT INTO files (tenant_id, sha256, object_key, object_size, created_at)
    VALUES (:tenant, :sha256, :key, :size, :now)
    ON CONFLICT (tenant_id, sha256) DO UPDATE SET object_key = :key, damaged = false
        WHERE files.object_key = ANY(:spare)
    RETURNING 1
"""

# A damaged file counts as not stored, so that the next import sends it again.
_SIZES = """
    SELECT file.* FROM unnest(CAST(:hashes AS text[])) AS wanted, LATERAL (
        SELECT sha256, coalesce(object_size, octet_length(content)) AS size FROM files
        WHERE tenant_id = :tenant AND sha256 = wanted AND NOT damaged OFFSET 0
    ) AS file
"""


class FileStore:
    """Tenants share no file, so none can learn from a hash what another holds.

    A file's row holds its bytes, or the key of its object. It stays where it was first put.
    """

    def __init__(self, database: Database, objects: Objects) -> None:
        self._database = database
        self._objects = objects
        # Large files must not take all of the connections that reads need.
        self._transfers = asyncio.Semaphore(TRANSFERS_MAX)

    async def put(self, tenant_id: str, sha256: str, content: bytes) -> None:
        if self._objects.in_use:
            await self._put_object(tenant_id, sha256, content)
            return
        async with self._transfers:
            await self._database.rows(
                _PUT, tenant=tenant_id, sha256=sha256, content=content, now=now()
            )

    async def get(self, tenant_id: str, sha256: str) -> bytes:
        async with self._transfers:
            (row,) = await self._database.rows(_GET, tenant=tenant_id, sha256=sha256)
        if row.object_key is None:
            return bytes(row.content)
        if (content := await self._fetch(tenant_id, sha256, row)) is None:
            raise FileDamaged(sha256)
        return content

    async def sizes(self, tenant_id: str, hashes: Collection[str]) -> dict[str, int]:
        """The sizes of those of the files that are stored."""
        async with self._database.transaction() as transaction:
            await use_indexes_only(transaction)
            rows = await transaction.rows(_SIZES, tenant=tenant_id, hashes=list(hashes))
        return {row.sha256: row.size for row in rows}

    async def _put_object(self, tenant_id: str, sha256: str, content: bytes) -> None:
        this = {"tenant": tenant_id, "sha256": sha256}
        for row in await self._database.rows(_WHERE, **this):
            # The sender may throw its copy away once we answer, so ours must be sound.
            if row.object_key is None or await self._fetch(tenant_id, sha256, row) is not None:
                return
        async with self._objects.adding(tenant_id, sha256, content) as (transaction, key):
            spare = [row.object_key for row in await transaction.rows(_DAMAGED, **this)]
            named = await transaction.rows(
                _NAME_OBJECT, **this, key=key, size=len(content), now=now(), spare=spare
            )
            await discard(transaction, tenant_id, spare if named else [key])

    async def _fetch(self, tenant_id: str, sha256: str, row: Row) -> bytes | None:
        """The mark of damage is no verdict: every read asks the bucket anew."""
        content = await self._objects.bucket.get(row.object_key, sha256, row.object_size)
        if (damaged := content is None) != row.damaged:
            if damaged:
                log.error("the object %s is missing from the bucket, or damaged", row.object_key)
            await self._database.rows(
                _MARK, tenant=tenant_id, sha256=sha256, key=row.object_key, damaged=damaged
            )
        return content


async def require_still_stored(
    transaction: Transaction, tenant_id: str, hashes: Collection[str]
) -> None:
    """Under the tenant's lock: an erasure removes every file that no record names yet."""
    wanted = list(set(hashes))
    if len(await transaction.rows(_SIZES, tenant=tenant_id, hashes=wanted)) < len(wanted):
        detail = "An erasure removed a file that was just sent. Nothing was stored. Send it again."
        raise HttpProblem(409, "import_overtaken", detail)
