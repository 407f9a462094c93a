"""Finds records by id or by key, any number of them in one query."""

import hashlib
import json
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from casewright_contracts.observations import Basis
from casewright_contracts.tools import Record
from casewright_contracts.values import clean_text, digest
from casewright_runtime.database import Database, Transaction

KEY_HASH_BYTES = 32

# A plan that was cached while a table was small would still scan it after a bulk import.
_INDEXES_ONLY = """
    SELECT set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true)
"""

# OFFSET 0 keeps each subquery a probe of its index, whatever the statistics say. It takes no lock,
# and as one statement it sees an import wholly or not at all.
_FIND = """
    SELECT wanted.position, record.*
    FROM unnest(
        CAST(:tenants AS text[]), CAST(:kinds AS text[]),
        CAST(:ids AS text[]), CAST(:key_hashes AS bytea[]), CAST(:limits AS integer[])
    ) WITH ORDINALITY AS wanted (tenant_id, kind, id, key_hash, most, position),
    LATERAL (
        SELECT wanted.id WHERE wanted.id IS NOT NULL
        UNION ALL
        (SELECT id FROM record_keys
        WHERE tenant_id = wanted.tenant_id AND kind = wanted.kind AND key_hash = wanted.key_hash
        ORDER BY id LIMIT wanted.most)
        OFFSET 0
    ) AS named,
    LATERAL (
        SELECT kind, id, version, body, sha256, pack FROM records
        WHERE tenant_id = wanted.tenant_id AND kind = wanted.kind AND id = named.id
            AND body IS NOT NULL
        OFFSET 0
    ) AS record
"""

_RECENT = """
    SELECT kind, id, version, body, sha256, pack FROM records
    WHERE tenant_id = :tenant AND kind = :kind AND body IS NOT NULL
    ORDER BY changed_at DESC, id LIMIT :limit
"""

_RECENT_BY_KEY = """
    SELECT kind, id, version, body, sha256, pack
    FROM record_keys JOIN records USING (tenant_id, kind, id)
    WHERE tenant_id = :tenant AND kind = :kind AND key_hash = :hash AND body IS NOT NULL
    ORDER BY changed_at DESC, id LIMIT :limit
"""


class FoundRecord(NamedTuple):
    kind: str
    id: str
    version: int
    body: str
    sha256: str
    pack: str

    def record(self) -> Record:
        """Parsed anew each time, so that no tool can alter what another is given."""
        body = json.loads(self.body)
        return Record(
            kind=self.kind, id=self.id, version=self.version, body=body, sha256=self.sha256
        )


class Lookup(NamedTuple):
    tenant_id: str
    kind: str
    by: Literal["id", "key"]
    value: str
    limit: int | None = None

    @classmethod
    def of(cls, tenant_id: str, kind: str, by: Literal["id", "key"], value: str) -> "Lookup":
        """Cleaned as the records were: one NUL would fail a whole batch's query."""
        return cls(tenant_id, clean_text(kind), by, clean_text(value))

    def basis(self, found: Sequence[FoundRecord]) -> Basis:
        return Basis(kind=self.kind, by=self.by, value=self.value, fingerprint=fingerprint(found))


def fingerprint(found: Sequence[FoundRecord]) -> str:
    """Approvals that wait hold these, so another formula would make all of them stale."""
    return digest([(each.id, each.version, each.sha256) for each in found])


def key_hash(key: str) -> bytes:
    return hashlib.sha256(clean_text(key).encode()).digest()


async def use_indexes_only(transaction: Transaction) -> None:
    await transaction.execute(_INDEXES_ONLY)


async def recent(
    database: Database, tenant_id: str, kind: str, limit: int, key: str | None
) -> list[FoundRecord]:
    query, by_key = (_RECENT, {}) if key is None else (_RECENT_BY_KEY, {"hash": key_hash(key)})
    rows = await database.rows(
        query, tenant=tenant_id, kind=clean_text(kind), limit=limit, **by_key
    )
    return [FoundRecord._make(row) for row in rows]


async def find(
    transaction: Transaction, lookups: Collection[Lookup]
) -> dict[Lookup, list[FoundRecord]]:
    """What each look-up finds, in the order of the ids."""
    await use_indexes_only(transaction)
    return await find_by_key(transaction, lookups)


async def find_by_key(
    transaction: Transaction, lookups: Collection[Lookup]
) -> dict[Lookup, list[FoundRecord]]:
    """The same, as the one statement of a transaction `by_key`."""
    wanted = list(dict.fromkeys(lookups))
    rows = await transaction.rows_alone(
        _FIND,
        tenants=[each.tenant_id for each in wanted],
        kinds=[each.kind for each in wanted],
        ids=[each.value if each.by == "id" else None for each in wanted],
        limits=[each.limit for each in wanted],
        key_hashes=[key_hash(each.value) if each.by == "key" else None for each in wanted],
    )
    found: dict[Lookup, list[FoundRecord]] = {each: [] for each in wanted}
    for row in rows:
        found[wanted[row.position - 1]].append(FoundRecord._make(row[1:]))
    return {lookup: sorted(records) for lookup, records in found.items()}
