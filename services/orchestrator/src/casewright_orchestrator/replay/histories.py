"""Runs with their whole ledgers, verified, as a replay needs them. Nothing is written."""

import json
from collections import defaultdict
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel, Field

from casewright_contracts.runs import Run
from casewright_contracts.values import Json
from casewright_orchestrator.core.tombstones import WORDS
from casewright_orchestrator.storage import queries
from casewright_orchestrator.storage.store import read_state
from casewright_runtime.connections import Row
from casewright_runtime.database import Database
from casewright_runtime.failures import Outage, Unhandleable
from casewright_runtime.signing import KeyRing

PAGE = 50

_ENTRIES = "SELECT run_id, seq, at, kind, payload FROM ledger WHERE run_id = ANY(:ids) ORDER BY seq"

_CONDITIONS = {
    "tenant_id": "tenant_id = :tenant_id",
    "run_ids": "run_id = ANY(:run_ids)",
    "case_ids": "case_id = ANY(:case_ids)",
    "since": "created_at >= :since",
}


class RecordedEntry(BaseModel):
    seq: int
    at: datetime
    kind: str
    payload: Json


class History(BaseModel):
    run_id: str
    tenant_id: str
    case_id: str
    broken: str | None = Field(default=None, description="Why its ledger does not verify.")
    obstacle: str | None = Field(default=None, description="Why else there is nothing to replay.")
    run: Run | None = None
    pack: str | None = None
    roles: tuple[str, ...] = Field(default=(), description="The requester's.")
    reminder: int = 0
    unanswered: bool = False
    seconds_spent: float = 0
    entries: list[RecordedEntry] = []


@dataclass(frozen=True)
class RunSelection:
    """Trials are selected only by their ids."""

    tenant_id: str | None = None
    run_ids: list[str] | None = None
    case_ids: list[str] | None = None
    since: datetime | None = None


async def page(
    database: Database, key: KeyRing, wanted: RunSelection, after: str | None, limit: int = PAGE
) -> list[History]:
    """Oldest first."""
    given = {name: value for name, value in vars(wanted).items() if value is not None}
    where = ["run_id > :after", *(_CONDITIONS[name] for name in given)]
    if wanted.run_ids is None:
        where.append("trial IS NULL")
    sql = f"SELECT * FROM runs WHERE {' AND '.join(where)} ORDER BY run_id LIMIT :limit"
    async with database.transaction() as transaction:
        await transaction.execute(queries.ONE_SNAPSHOT)
        rows = await transaction.rows(sql, **given, after=after or "", limit=limit)
        ids = [row.run_id for row in rows]
        faults = {each.run_id: each.fault for each in await queries.verdicts(transaction, key, ids)}
        entries = defaultdict(list)
        for entry in await transaction.rows(_ENTRIES, ids=ids):
            entries[entry.run_id].append(entry)
    return [_history(row, faults[row.run_id], entries[row.run_id]) for row in rows]


def _history(row: Row, fault: str | None, entries: list[Row]) -> History:
    ids = {"run_id": row.run_id, "tenant_id": row.tenant_id, "case_id": row.case_id}
    if fault:
        return History(**ids, broken=fault)
    try:
        state = read_state(row)
    except (Outage, Unhandleable):
        return History(**ids, obstacle="This release cannot read the run. Upgrade casewright.")
    if state.removed:
        return History(**ids, pack=state.pack, obstacle=WORDS[state.removed])
    return History(
        **ids,
        pack=state.pack,
        roles=state.origin.roles,
        reminder=state.origin.reminder,
        unanswered=state.origin.unanswered,
        seconds_spent=state.work.seconds_spent,
        run=state.view(),
        entries=[
            RecordedEntry(
                seq=each.seq, at=each.at, kind=each.kind, payload=json.loads(each.payload)
            )
            for each in entries
        ],
    )
