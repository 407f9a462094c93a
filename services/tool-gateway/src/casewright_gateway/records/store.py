"""Loads and writes records. The caller holds the tenant's lock exclusively.

All of it goes in chunks, so that no statement nears its time limit and the event loop runs between.
"""

from collections.abc import Iterable, Sequence
from datetime import datetime

from casewright_contracts.messages import CaseChanged
from casewright_contracts.rulings import Kind
from casewright_contracts.tools import CASE
from casewright_gateway.records import change_notifier
from casewright_gateway.records.lookups import KEY_HASH_BYTES
from casewright_gateway.records.revisions import Address, RecordEntry, Revision
from casewright_runtime.database import Transaction

CHUNK = 2000

_ENTRY = "kind, id, version, sha256, key_hashes, case_id, pack, uploaded"

_PAGE = f"""
    SELECT {_ENTRY}, NULL AS body FROM records
    WHERE tenant_id = :tenant AND (kind, id) > (:kind, :id) ORDER BY kind, id LIMIT {CHUNK}
"""

# OFFSET 0 makes this one probe of the index for each record, whatever the statistics say.
_NAMED = """
    unnest(CAST(:kinds AS text[]), CAST(:ids AS text[])) AS named (named_kind, named_id),
    LATERAL (
        SELECT * FROM records WHERE tenant_id = :tenant AND kind = named_kind AND id = named_id
        OFFSET 0
    ) AS record
"""

_LOAD = f"SELECT {_ENTRY}, NULL AS body FROM {_NAMED}"

_ARCHIVE = f"""
    INSERT INTO record_history
        (tenant_id, kind, id, version, body, sha256, case_id, valid_from, valid_until, changed_by)
    SELECT tenant_id, kind, id, version, body, sha256, case_id, changed_at, :now, changed_by
    FROM {_NAMED}
"""

_WRITE = f"""
    INSERT INTO records (tenant_id, changed_at, changed_by, {_ENTRY}, body)
    SELECT :tenant, :now, :by, * FROM unnest(
        CAST(:kind AS text[]), CAST(:id AS text[]), CAST(:version AS bigint[]),
        CAST(:sha256 AS text[]), CAST(:key_hashes AS bytea[]), CAST(:case_id AS text[]),
        CAST(:pack AS text[]), CAST(:uploaded AS boolean[]), CAST(:body AS text[]))
    ON CONFLICT (tenant_id, kind, id) DO UPDATE SET
        version = excluded.version, sha256 = excluded.sha256, key_hashes = excluded.key_hashes,
        case_id = excluded.case_id, pack = excluded.pack, uploaded = excluded.uploaded,
        changed_at = excluded.changed_at, changed_by = excluded.changed_by,
        body = CASE WHEN excluded.sha256 IS NOT NULL THEN coalesce(excluded.body, records.body) END
"""

_KEYS = """
    unnest(CAST(:kinds AS text[]), CAST(:hashes AS bytea[]), CAST(:ids AS text[]))
    AS named (kind, key_hash, id)
"""

_ADD_KEYS = (
    f"INSERT INTO record_keys (tenant_id, kind, key_hash, id) SELECT :tenant, * FROM {_KEYS}"
)

_DROP_KEYS = f"""
    DELETE FROM record_keys WHERE ctid = ANY(ARRAY(
        SELECT (
            SELECT ctid FROM record_keys WHERE tenant_id = :tenant
                AND kind = named.kind AND key_hash = named.key_hash AND id = named.id
        ) FROM {_KEYS}))
"""

_MARK_UPLOADED = """
    UPDATE records SET uploaded = true WHERE tenant_id = :tenant AND kind = :kind AND id = :id
"""


class RecordStore:
    """One tenant's records, within one transaction."""

    def __init__(self, transaction: Transaction, tenant_id: str, by: str | None = None) -> None:
        self._by = by
        self._transaction = transaction
        self._tenant = tenant_id

    async def load_all(self) -> dict[Address, RecordEntry]:
        entries: dict[Address, RecordEntry] = {}
        kind = last_id = ""
        while rows := await self._transaction.rows(
            _PAGE, tenant=self._tenant, kind=kind, id=last_id
        ):
            entries.update((entry.address, entry) for entry in map(RecordEntry._make, rows))
            kind, last_id = rows[-1].kind, rows[-1].id
        return entries

    async def load(self, *addresses: Address) -> dict[Address, RecordEntry]:
        rows = await self._transaction.rows(_LOAD, **self._naming(addresses))
        return {entry.address: entry for entry in map(RecordEntry._make, rows)}

    async def mark_uploaded(self, entry: RecordEntry) -> None:
        await self._transaction.execute(
            _MARK_UPLOADED, tenant=self._tenant, kind=entry.kind, id=entry.id
        )

    async def write(
        self, revisions: Sequence[Revision], now: datetime, ruling: Kind | None = None
    ) -> None:
        """Keeps the versions that are replaced, and announces each existing case that changes."""
        for start in range(0, len(revisions), CHUNK):
            await self._write_chunk(revisions[start : start + CHUNK], now, ruling)

    async def _write_chunk(
        self, revisions: Sequence[Revision], now: datetime, ruling: Kind | None
    ) -> None:
        old = [before for before, _ in revisions if before]
        new = [after for _, after in revisions]
        if old:
            replaced = self._naming([entry.address for entry in old])
            await self._transaction.execute(_ARCHIVE, now=now, **replaced)
        columns = dict(zip(RecordEntry._fields, map(list, zip(*new, strict=True)), strict=True))
        await self._transaction.execute(
            _WRITE, tenant=self._tenant, now=now, by=self._by, **columns
        )
        old_keys, new_keys = _keys(old), _keys(new)
        await self._change_keys(_DROP_KEYS, old_keys - new_keys)
        await self._change_keys(_ADD_KEYS, new_keys - old_keys)
        await change_notifier.note(self._transaction, self._tenant, revisions)
        for before, case in revisions:
            if before and case.kind == CASE:
                changed = CaseChanged(
                    tenant_id=self._tenant,
                    case_id=case.id,
                    version=case.version,
                    gone=not case.exists,
                    ruling=ruling,
                )
                self._transaction.send(changed, None)

    async def _change_keys(self, sql: str, keys: set[tuple[str, bytes, str]]) -> None:
        if keys:
            kinds, hashes, ids = map(list, zip(*keys, strict=True))
            await self._transaction.execute(
                sql, tenant=self._tenant, kinds=kinds, hashes=hashes, ids=ids
            )

    def _naming(self, addresses: Sequence[Address]) -> dict[str, object]:
        return {
            "tenant": self._tenant,
            "kinds": [kind for kind, _ in addresses],
            "ids": [record_id for _, record_id in addresses],
        }


def _keys(entries: Iterable[RecordEntry]) -> set[tuple[str, bytes, str]]:
    return {
        (entry.kind, entry.key_hashes[start : start + KEY_HASH_BYTES], entry.id)
        for entry in entries
        for start in range(0, len(entry.key_hashes), KEY_HASH_BYTES)
    }
