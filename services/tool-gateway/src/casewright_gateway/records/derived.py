"""Makes what a pack derives from a desk, once, and removes it when nothing needs it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from datetime import timedelta

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.tools import Derived
from casewright_contracts.values import canonical, clean_text
from casewright_gateway.records.lookups import key_hash
from casewright_runtime.clock import new_id, now
from casewright_runtime.database import Database, Transaction
from casewright_runtime.failures import Outage
from casewright_runtime.http.problems import HttpProblem

BYTES_MAX = 256 * 1024 * 1024
LEASE = timedelta(seconds=30)
POLL_SECONDS = 0.2

GRACE = timedelta(hours=1)
"""An import that has yet to write its records, or a run that has read the old ones, needs it."""

_THIS = "tenant_id = :tenant AND key_hash = :hash"

_NAME = f"UPDATE derived SET named_at = :now WHERE {_THIS} AND content IS NOT NULL RETURNING 1"

_LEASE = """
    INSERT INTO derived (tenant_id, key_hash, key_in_json, pack, maker, leased_until, named_at)
    VALUES (:tenant, :hash, :key, :pack, :maker, :until, :now)
    ON CONFLICT (tenant_id, key_hash) DO UPDATE
        SET maker = :maker, leased_until = :until, named_at = :now
        WHERE derived.content IS NULL AND derived.leased_until < :now
    RETURNING 1
"""

_OURS = f"{_THIS} AND maker = :maker AND content IS NULL"
_RENEW = f"UPDATE derived SET leased_until = :until, named_at = :now WHERE {_OURS} RETURNING 1"
_RELEASE = f"DELETE FROM derived WHERE {_OURS} RETURNING 1"
_FILL = f"UPDATE derived SET content = :content WHERE {_THIS} AND content IS NULL RETURNING 1"

# A merge leaves records of earlier imports in place, and they keep what they name.
_SWEEP = """
    DELETE FROM derived WHERE tenant_id = :tenant AND pack = :pack AND named_at < :before
        AND NOT EXISTS (
            SELECT FROM records
            WHERE records.tenant_id = :tenant AND strpos(body, key_in_json) > 0 OFFSET 0)
"""


async def make_missing(
    database: Database, tenant_id: str, pack: str, wanted: Sequence[Derived]
) -> None:
    """The lease is a row, not a lock: a training must not hold a connection for minutes."""
    for each in wanted:
        this = _this(tenant_id, each)
        in_json = canonical(clean_text(each.key))[1:-1]
        while not await database.rows(_NAME, **this, now=now()):
            ours = {**this, "maker": new_id()}
            if await database.rows(_LEASE, **ours, **_lease(), key=in_json, pack=pack):
                try:
                    content = await _make_under_lease(database, each, ours)
                    await database.rows(_FILL, **this, content=content)
                finally:
                    with suppress(Outage):
                        await database.rows(_RELEASE, **ours)
            else:
                await asyncio.sleep(POLL_SECONDS)


async def keep_only_needed(
    transaction: Transaction, tenant_id: str, pack: str, wanted: Sequence[Derived]
) -> None:
    """The caller holds the tenant's lock exclusively, and has written the import's records."""
    for each in wanted:
        if not await transaction.rows(_NAME, **_this(tenant_id, each), now=now()):
            detail = "Another import removed data that this one needs. Nothing was stored. Retry."
            raise HttpProblem(409, "import_overtaken", detail)
    await transaction.execute(_SWEEP, tenant=tenant_id, pack=pack, before=now() - GRACE)


async def _make_under_lease(database: Database, derived: Derived, ours: dict[str, object]) -> bytes:
    making = asyncio.create_task(asyncio.to_thread(_make, derived))
    try:
        while not (await asyncio.wait([making], timeout=LEASE.total_seconds() / 4))[0]:
            with suppress(Outage):
                await database.rows(_RENEW, **ours, **_lease())
        return making.result()
    finally:
        making.cancel()


def _make(derived: Derived) -> bytes:
    try:
        content = derived.make()
    except BadInput:
        raise
    except ValueError as error:
        raise BadInput(Problem(file="the folder", message=clean_text(str(error)))) from None
    if len(content) > BYTES_MAX:
        message = f"what is derived from it exceeds {BYTES_MAX >> 20} MiB. Import less."
        raise BadInput(Problem(file="the folder", message=message))
    return content


def _this(tenant_id: str, derived: Derived) -> dict[str, object]:
    return {"tenant": tenant_id, "hash": key_hash(derived.key)}


def _lease() -> dict[str, object]:
    return {"now": now(), "until": now() + LEASE}
