"""The emergency stop and revocations, with a hash-chained ledger of who changed them and when."""

import json

from casewright_contracts.revocations import ControlChange, Revocation
from casewright_orchestrator.core.turn import NewLedgerEntry
from casewright_orchestrator.storage import queries, store
from casewright_orchestrator.storage.ledger import Chain
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction
from casewright_runtime.signing import KeyRing

LEDGER = "controls"
"""Stands where a run's id does in the ledger table."""

_ALL_TENANTS = ""

_END = "SELECT length, head, seal FROM chains WHERE name = :name"
_MOVE_END = "UPDATE chains SET length = :length, head = :head, seal = :seal WHERE name = :name"
_REVOKE = (
    "INSERT INTO revocations VALUES (:kind, :name, :tenant) ON CONFLICT DO NOTHING RETURNING 1"
)
_LIFT = """
    DELETE FROM revocations WHERE (kind, name, tenant_id) = (:kind, :name, :tenant) RETURNING 1
"""


async def in_force(source: Transaction | Database) -> list[Revocation]:
    rows = await source.rows("SELECT kind, name, tenant_id FROM revocations ORDER BY 1, 2, 3")
    return [Revocation(kind=r.kind, name=r.name, tenant_id=r.tenant_id or None) for r in rows]


async def change(
    database: Database, key: KeyRing, what: Revocation, *, lift: bool, by: str, reason: str | None
) -> bool:
    """The `controls` log records stops and revocations, and is chained with the ledger key.

    Setting one that is in force already, or lifting one that is not, records nothing.
    """
    async with database.transaction() as transaction:
        (end,) = await transaction.rows(f"{_END} FOR UPDATE", name=LEDGER)
        tenant = what.tenant_id or _ALL_TENANTS
        sql = _LIFT if lift else _REVOKE
        if not await transaction.rows(sql, kind=what.kind, name=what.name, tenant=tenant):
            return False
        chain = Chain(LEDGER, end.length, end.head)
        entry = NewLedgerEntry(
            "lifted" if lift else "revoked", {"revocation": what, "by": by, "reason": reason}
        )
        await store.append(transaction, [chain.append(entry, now(), key)])
        await transaction.execute(
            _MOVE_END, name=LEDGER, length=chain.length, head=chain.head, seal=key.sign(chain.end)
        )
    return True


async def history(database: Database) -> list[ControlChange]:
    """Oldest first."""
    links = await queries.links(database, LEDGER, after=0, limit=None)
    return [ControlChange(at=e.at, action=e.kind, **json.loads(e.payload or "{}")) for e in links]


async def verify(database: Database, key: KeyRing) -> queries.LedgerVerdict:
    """The chain must hold, and what is in force must be what it says."""
    async with database.transaction() as transaction:
        await transaction.execute(queries.ONE_SNAPSHOT)
        (end,) = await transaction.rows(_END, name=LEDGER)
        links = await queries.links(transaction, LEDGER, after=0, limit=None)
        standing = set(await in_force(transaction))
    fault = Chain(LEDGER).fault_in(links, end.seal or "", key) if links or end.seal else None
    if fault is None:
        last = {Revocation(**json.loads(e.payload or "")["revocation"]): e.kind for e in links}
        if standing != {what for what, action in last.items() if action == "revoked"}:
            fault = "what is revoked differs from what the ledger records"
    return queries.LedgerVerdict(run_id=LEDGER, entries=len(links), fault=fault)
