"""Tells the orchestrator how changed records stand, after the change has been committed."""

from collections import defaultdict
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence

from casewright_contracts.messages import Listed, RecordsChanged
from casewright_contracts.observations import address_of
from casewright_contracts.rulings import RULINGS
from casewright_contracts.tools import CASE, Headline, Tools
from casewright_contracts.values import Json, digest, sha256
from casewright_gateway.records.headlines import headline_of
from casewright_gateway.records.lookups import (
    KEY_HASH_BYTES,
    FoundRecord,
    Lookup,
    find,
    fingerprint,
)
from casewright_gateway.records.revisions import Revision
from casewright_runtime.database import Database, Rows, Transaction
from casewright_runtime.loops import Loop

OnAddresses = Callable[[Transaction, str, Collection[str]], Awaitable[None]]
"""Hears the e-mail addresses of a tenant's changed cases."""

AT_ONCE = 250
FINGERPRINTS_AT_ONCE = 5000
NAME_LENGTH_MAX = 200
WORDS_LENGTH_MAX = 500

_NOTE = """
    INSERT INTO untold (tenant_id, kind, id, key_hashes)
    SELECT :tenant, * FROM unnest(
        CAST(:kinds AS text[]), CAST(:ids AS text[]), CAST(:keys AS bytea[]))
"""
# Replicas take turns, so that an older fingerprint never overtakes a newer one.
_TAKE_TURN = "SELECT pg_advisory_xact_lock(hashtext('casewright untold'))"
_TAKE = f"""
    WITH taken AS (
        DELETE FROM untold
        WHERE position = ANY(ARRAY(SELECT position FROM untold ORDER BY position LIMIT {AT_ONCE}))
        RETURNING *)
    SELECT * FROM taken ORDER BY position
"""
_CASES = f"""
    SELECT id, version, pack FROM records
    WHERE tenant_id = :tenant AND kind = '{CASE}' AND id = ANY(:ids)
"""
# As `lookups.find` does it, but by the key's hash and without the bodies.
_BY_KEY = """
    SELECT wanted.kind, wanted.key_hash, record.*
    FROM unnest(CAST(:kinds AS text[]), CAST(:hashes AS bytea[])) AS wanted (kind, key_hash),
    LATERAL (
        SELECT id FROM record_keys
        WHERE tenant_id = :tenant AND kind = wanted.kind AND key_hash = wanted.key_hash
        ORDER BY id LIMIT 100) named,
    LATERAL (
        SELECT id, version, sha256 FROM records
        WHERE tenant_id = :tenant AND kind = wanted.kind AND id = named.id OFFSET 0) record
"""


async def note(transaction: Transaction, tenant_id: str, revisions: Sequence[Revision]) -> None:
    """Of the records that another case's run may have read."""
    shared = [(old, new) for old, new in revisions if not new.case_id or new.kind == RULINGS]
    if shared:
        await transaction.execute(
            _NOTE,
            tenant=tenant_id,
            kinds=[new.kind for _, new in shared],
            ids=[new.id for _, new in shared],
            keys=[new.key_hashes + (old.key_hashes if old else b"") for old, new in shared],
        )


class ChangeNotifier:
    def __init__(
        self,
        database: Database,
        packs: Mapping[str, Tools],
        on_addresses: OnAddresses | None = None,
    ) -> None:
        self._on_addresses = on_addresses
        self._database = database
        self._packs = packs
        self.loop = Loop("telling of changes", self._tell, interval_seconds=0.25)

    async def _tell(self) -> bool:
        if not await self._database.rows("SELECT position FROM untold ORDER BY 1 LIMIT 1"):
            return False
        async with self._database.transaction() as transaction:
            await transaction.execute(_TAKE_TURN)
            rows, by_tenant = await transaction.rows(_TAKE), defaultdict(list)
            for row in rows:
                by_tenant[row.tenant_id].append(row)
            for tenant_id, changed in by_tenant.items():
                cases = await self._listed(transaction, tenant_id, changed)
                prints = list((await _fingerprints(transaction, tenant_id, changed)).items())
                for start in range(0, len(prints), FINGERPRINTS_AT_ONCE):
                    part = dict(prints[start : start + FINGERPRINTS_AT_ONCE])
                    told = RecordsChanged(tenant_id=tenant_id, cases=cases, fingerprints=part)
                    transaction.send(told, None)
                    cases = ()
        return len(rows) == AT_ONCE

    async def _listed(
        self, transaction: Transaction, tenant_id: str, changed: Rows
    ) -> tuple[Listed, ...]:
        ids = list(dict.fromkeys(row.id for row in changed if row.kind == CASE))
        lookups = [Lookup(tenant_id, kind, "id", each) for each in ids for kind in (CASE, RULINGS)]
        found = {(e.kind, e.value): f for e, f in (await find(transaction, lookups)).items()}
        gone = [each for each in ids if not found[CASE, each]]
        cases = [case for each in ids for case in found[CASE, each]]
        heads = [headline_of(self._packs, case, found[RULINGS, case.id]) for case in cases]
        if self._on_addresses and (addresses := {line.email for line, _ in heads if line.email}):
            await self._on_addresses(transaction, tenant_id, addresses)
        return (
            *(self._line(case, *head) for case, head in zip(cases, heads, strict=True)),
            *(
                Listed(case_id=row.id, version=row.version, pack=row.pack, gone=True)
                for row in await transaction.rows(_CASES, tenant=tenant_id, ids=gone)
            ),
        )

    def _line(self, case: FoundRecord, line: Headline, body: Json) -> Listed:
        short = (each for each in body.values() if isinstance(each, str) and len(each) <= 100)
        return Listed(
            case_id=case.id,
            version=case.version,
            pack=case.pack,
            closed=line.closed,
            name=line.name and line.name[:NAME_LENGTH_MAX],
            words="\n".join(short)[:WORDS_LENGTH_MAX],
        )


async def _fingerprints(transaction: Transaction, tenant_id: str, changed: Rows) -> dict[str, str]:
    by_id = await find(transaction, [Lookup(tenant_id, row.kind, "id", row.id) for row in changed])
    by_key: dict[tuple[str, bytes], list[tuple[str, int, str]]] = {
        (row.kind, row.key_hashes[start : start + KEY_HASH_BYTES]): []
        for row in changed
        for start in range(0, len(row.key_hashes), KEY_HASH_BYTES)
    }
    kinds, hashes = [kind for kind, _ in by_key], [key for _, key in by_key]
    for row in await transaction.rows(_BY_KEY, tenant=tenant_id, kinds=kinds, hashes=hashes):
        by_key[row.kind, row.key_hash].append((row.id, row.version, row.sha256))
    return {
        **{address_of(e.kind, "id", sha256(e.value)): fingerprint(f) for e, f in by_id.items()},
        **{address_of(k, "key", key.hex()): digest(sorted(f)) for (k, key), f in by_key.items()},
    }
