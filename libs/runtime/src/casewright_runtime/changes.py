"""Who changed what, and when: for each schema and tenant, a hash chain under a keyed seal.

Only the seal is keyed, so that a new key can take a chain over and the old key can be dropped.
The ledger of a run differs: each of its links is keyed, and its payloads can be erased.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import UTC, datetime

from pydantic import BaseModel, Field
from pydantic_core import to_json

from casewright_contracts.values import Json, canonical, sha256
from casewright_runtime.clock import now
from casewright_runtime.connections import Row
from casewright_runtime.database import Database, Rows, Transaction
from casewright_runtime.loops import Loop
from casewright_runtime.signing import KeyRing

PAGE = 2000

_LATE = "sealed_late"
_COLUMNS = "seq, at, kind, name, changed_by, detail, hash"


class LoggedChange(BaseModel):
    log: str
    tenant_id: str
    seq: int
    at: datetime
    kind: str
    name: str
    by: str
    detail: Json


class LogVerdict(BaseModel):
    log: str
    tenant_id: str
    entries: int
    head: str
    unsealed: int = Field(description="Entries that were made without the key.")
    fault: str | None


@dataclass(frozen=True)
class ChangeLog:
    """It seals and verifies with the `seal_key` of the database that it is handed."""

    schema: str
    may_lack_key: bool = False
    """Its writer is a person's command, which works without the key too."""

    async def append(
        self,
        transaction: Transaction,
        tenant_id: str,
        kind: str,
        name: str,
        by: str,
        detail: Mapping[str, object],
    ) -> None:
        """Call it last in the transaction of the change: it locks the tenant's chain."""
        (end,) = await transaction.rows(
            f"INSERT INTO {self.schema}.change_seals AS old VALUES (:tenant, 0, NULL)"
            " ON CONFLICT (tenant_id) DO UPDATE SET length = old.length RETURNING length, seal",
            tenant=tenant_id,
        )
        # A seal that does not hold is never renewed, or the next change would hide a forgery.
        key = transaction.seal_key if await self._holds(transaction, tenant_id, end) else None
        last = await transaction.rows(
            f"SELECT seq, hash FROM {self.schema}.changes WHERE tenant_id = :tenant"
            " ORDER BY seq DESC LIMIT 1",
            tenant=tenant_id,
        )
        seq, head = last[0] if last else (0, "")
        entries = [(kind, name, to_json(detail).decode())]
        if key and seq > end.length:
            entries.insert(0, (_LATE, "", canonical({"entries": seq - end.length})))
        seq, at = max(seq, end.length), now()
        for entry in entries:
            seq += 1
            head = _link(head, seq, at, entry[0], entry[1], by, entry[2])
            await transaction.execute(
                f"INSERT INTO {self.schema}.changes (tenant_id, {_COLUMNS})"
                " VALUES (:tenant, :seq, :at, :kind, :name, :by, :detail, :hash)",
                **dict(zip(("kind", "name", "detail"), entry, strict=True)),
                tenant=tenant_id,
                seq=seq,
                at=at,
                by=by,
                hash=head,
            )
        if key:
            await self._seal(transaction, key, tenant_id, seq, head)

    async def tenants(self, database: Database) -> list[str]:
        rows = await database.rows(
            f"SELECT tenant_id FROM {self.schema}.change_seals"
            f" UNION SELECT tenant_id FROM {self.schema}.changes ORDER BY 1"
        )
        return [row.tenant_id for row in rows]

    async def read(
        self, database: Database, tenant_id: str, after: int = 0, limit: int = PAGE
    ) -> list[LoggedChange]:
        """Oldest first."""
        return [
            LoggedChange(
                **row._asdict() | {"detail": _parsed(row.detail)},
                log=self.schema,
                tenant_id=tenant_id,
                by=row.changed_by,
            )
            for row in await self._page(database, tenant_id, after, limit)
        ]

    async def verify(
        self, database: Database, tenant_id: str, length: int = 0, head: str = ""
    ) -> LogVerdict:
        """Each log of changes is a hash chain for each tenant, whose end is sealed with a key.

        A broken seal is never renewed. A checkpoint, given as the `length` and `head` that the
        chain once had, also finds a log that was deleted or put back whole.
        """
        count, last, late, fault = 0, "", 0, None
        async with database.transaction() as transaction:
            await transaction.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
            end = await self._end(transaction, tenant_id)
            holds = end is None or await self._holds(transaction, tenant_id, end)
            while not fault and (rows := await self._page(transaction, tenant_id, count, PAGE)):
                for row in rows:
                    if row.seq != count + 1:
                        fault = f"change {count + 1} is missing"
                    elif row.hash != _link(last, *row[:-1]):
                        fault = f"change {row.seq} was edited or moved"
                    elif row.seq == length and row.hash != head:
                        fault = f"change {row.seq} differs from the checkpoint's"
                    if fault:
                        break
                    count, last = row.seq, row.hash
                    late += _parsed(row.detail).get("entries", 0) if row.kind == _LATE else 0
        sealed = end.length if end else 0
        if not fault and count < max(sealed, length):
            fault = f"the log is cut off after change {count}"
        if not fault and (not holds or (count > sealed and not self.may_lack_key)):
            fault = "the log does not match its seal, or the seal's key is not configured"
        return LogVerdict(
            log=self.schema,
            tenant_id=tenant_id,
            entries=count,
            head=last,
            unsealed=late + max(0, count - sealed),
            fault=fault,
        )

    async def reseal(self, database: Database) -> bool:
        """Seal anew, with the newest key, each chain whose seal holds."""
        for tenant_id in await self.tenants(database):
            async with database.transaction() as transaction:
                end = await self._end(transaction, tenant_id, "FOR UPDATE")
                key = transaction.seal_key
                if key and end and end.seal and await self._holds(transaction, tenant_id, end):
                    head = await self._hash_at(transaction, tenant_id, end.length)
                    await self._seal(transaction, key, tenant_id, end.length, head)
        return False

    def resealing(self, database: Database) -> Loop:
        """A service's job, which does so when it starts."""
        return Loop("sealing the changes", lambda: self.reseal(database), 24 * 3600)

    async def _end(self, transaction: Transaction, tenant_id: str, lock: str = "") -> Row | None:
        sql = f"SELECT length, seal FROM {self.schema}.change_seals WHERE tenant_id = :tenant"
        return next(iter(await transaction.rows(f"{sql} {lock}", tenant=tenant_id)), None)

    async def _page(
        self, source: Database | Transaction, tenant_id: str, after: int, limit: int
    ) -> Rows:
        return await source.rows(
            f"SELECT {_COLUMNS} FROM {self.schema}.changes"
            " WHERE tenant_id = :tenant AND seq > :after ORDER BY seq LIMIT :limit",
            tenant=tenant_id,
            after=after,
            limit=limit,
        )

    async def _hash_at(self, transaction: Transaction, tenant_id: str, seq: int) -> str:
        rows = await self._page(transaction, tenant_id, seq - 1, 1)
        return str(rows[0].hash) if rows else ""

    async def _holds(self, transaction: Transaction, tenant_id: str, end: Row) -> bool:
        if end.seal is None:
            return end.length == 0 and (
                self.may_lack_key or not await self._page(transaction, tenant_id, 0, 1)
            )
        key, head = transaction.seal_key, await self._hash_at(transaction, tenant_id, end.length)
        return bool(key and key.verifies(self._subject(tenant_id, end.length, head), end.seal))

    async def _seal(
        self, transaction: Transaction, key: KeyRing, tenant_id: str, length: int, head: str
    ) -> None:
        await transaction.execute(
            f"UPDATE {self.schema}.change_seals SET length = :length, seal = :seal"
            " WHERE tenant_id = :tenant",
            tenant=tenant_id,
            length=length,
            seal=key.sign(self._subject(tenant_id, length, head)),
        )

    def _subject(self, tenant_id: str, length: int, head: str) -> bytes:
        return canonical(["changes", self.schema, tenant_id, length, head]).encode()


ACCESS_CHANGES = ChangeLog("access", may_lack_key=True)


def _link(before: str, seq: int, at: datetime, *texts: str) -> str:
    return sha256(canonical([before, seq, at.astimezone(UTC).isoformat(), *texts]))


def _parsed(detail: str) -> Json:
    """A detail that was tampered with must still be listed."""
    try:
        parsed = json.loads(detail)
    except ValueError:
        parsed = None
    return parsed if isinstance(parsed, dict) else {"unreadable": detail}
