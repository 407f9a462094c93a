"""The content of files, by tenant and hash."""

import asyncio
from collections.abc import Collection

from casewright_gateway.records.lookups import use_indexes_only
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.problems import HttpProblem

FILE_BYTES_MAX = 100 * 1024 * 1024
TRANSFERS_MAX = 3

_PUT = """
    INSERT INTO files (tenant_id, sha256, content, created_at)
    VALUES (:tenant, :sha256, :content, :now) ON CONFLICT DO NOTHING RETURNING 1
"""

_GET = "SELECT content FROM files WHERE tenant_id = :tenant AND sha256 = :sha256"

_SIZES = """
    SELECT file.* FROM unnest(CAST(:hashes AS text[])) AS wanted, LATERAL (
        SELECT sha256, octet_length(content) AS size FROM files
        WHERE tenant_id = :tenant AND sha256 = wanted OFFSET 0
    ) AS file
"""


class FileStore:
    """Tenants share no file, so none can learn from a hash what another holds."""

    def __init__(self, database: Database) -> None:
        self._database = database
        # Large files must not take all of the connections that reads need.
        self._transfers = asyncio.Semaphore(TRANSFERS_MAX)

    async def put(self, tenant_id: str, sha256: str, content: bytes) -> None:
        async with self._transfers:
            await self._database.rows(
                _PUT, tenant=tenant_id, sha256=sha256, content=content, now=now()
            )

    async def get(self, tenant_id: str, sha256: str) -> bytes:
        async with self._transfers:
            (row,) = await self._database.rows(_GET, tenant=tenant_id, sha256=sha256)
        return bytes(row.content)

    async def sizes(self, tenant_id: str, hashes: Collection[str]) -> dict[str, int]:
        """The sizes of those of the files that are stored."""
        async with self._database.transaction() as transaction:
            await use_indexes_only(transaction)
            rows = await transaction.rows(_SIZES, tenant=tenant_id, hashes=list(hashes))
        return {row.sha256: row.size for row in rows}


async def require_still_stored(
    transaction: Transaction, tenant_id: str, hashes: Collection[str]
) -> None:
    """Under the tenant's lock: an erasure removes every file that no record names yet."""
    wanted = list(set(hashes))
    if len(await transaction.rows(_SIZES, tenant=tenant_id, hashes=wanted)) < len(wanted):
        detail = "An erasure removed a file that was just sent. Nothing was stored. Send it again."
        raise HttpProblem(409, "import_overtaken", detail)
