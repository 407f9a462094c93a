"""Each tenant's lock: exclusive to change its records, shared to rely on them for an effect.

Plain reads take no lock, so no import holds them up.
"""

import asyncio
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager
from weakref import WeakValueDictionary

from casewright_gateway.records.lookups import use_indexes_only
from casewright_runtime.database import Database, Transaction

WRITERS_MAX = 3

_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended('records/' || :tenant, 0))"

# Never waits: a wait behind a long import would hold up the consumer, and every read with it.
_TRY_TO_SHARE = """
    SELECT tenant FROM unnest(CAST(:tenants AS text[])) AS tenant
    WHERE pg_try_advisory_xact_lock_shared(hashtextextended('records/' || tenant, 0))
"""


async def hold_still(transaction: Transaction, tenants: Collection[str]) -> set[str]:
    """Keep these tenants' records as they are until the commit. Returns those that now are kept."""
    return {row.tenant for row in await transaction.rows(_TRY_TO_SHARE, tenants=list(tenants))}


class WriteLocks:
    """Writers queue here first: waiting in PostgreSQL, they would use up the reads' connections."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._slots = asyncio.Semaphore(WRITERS_MAX)
        self._turns: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    @asynccontextmanager
    async def changing(self, tenant_id: str) -> AsyncIterator[Transaction]:
        turn = self._turns.setdefault(tenant_id, asyncio.Lock())
        async with turn, self._slots, self._database.transaction() as transaction:
            await transaction.execute(_LOCK, tenant=tenant_id)
            await use_indexes_only(transaction)
            yield transaction
