"""Reads of runs and ledgers, which take no lock."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from pydantic import BaseModel

from casewright_contracts.run_counts import Day, Tally
from casewright_contracts.runs import Run, Status
from casewright_orchestrator.storage.consistency import disagreement
from casewright_orchestrator.storage.ledger import Chain, ChainLink
from casewright_orchestrator.storage.store import read_state
from casewright_runtime.database import Database, Transaction
from casewright_runtime.signing import KeyRing

# Otherwise a ledger that grows between two reads would look cut off.
ONE_SNAPSHOT = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"

_LINKS = "SELECT run_id, seq, at, kind, digest, hash, salt, payload FROM ledger"


@dataclass(frozen=True)
class RunFilter:
    tenant_id: str
    run_ids: Sequence[str] | None = None
    case_id: str | None = None
    statuses: Sequence[Status] | None = None
    before: str | None = None
    attention: str | None = None
    trial: str | None = None
    """Trials are listed only by their kind, or by their ids."""


_CONDITIONS = {
    "tenant_id": "tenant_id = :tenant_id",
    "run_ids": "run_id = ANY(:run_ids)",
    "case_id": "case_id = :case_id",
    "statuses": "status = ANY(:statuses)",
    "trial": "trial = :trial",
    "before": "run_id < :before",
    "attention": """attention = :attention AND (attention = 'unknown' OR EXISTS (
        SELECT FROM cases WHERE (tenant_id, case_id) = (runs.tenant_id, runs.case_id)
            AND runs.run_id = ANY(open_runs) AND state <> 'closed') OR NOT EXISTS (
        SELECT FROM runs later WHERE (later.tenant_id, later.case_id)
            = (runs.tenant_id, runs.case_id) AND later.run_id > runs.run_id
            AND later.trial IS NULL))""",
}

_TALLY = """
    SELECT CAST(created_at AT TIME ZONE 'UTC' AS date) AS day, decision, status,
        count(*) AS runs, sum(cost_usd) AS cost_usd
    FROM runs WHERE tenant_id = :tenant_id AND created_at >= :since AND trial IS NULL
    GROUP BY GROUPING SETS (1, 2, 3) ORDER BY 1, runs DESC
"""


async def runs(database: Database, wanted: RunFilter, limit: int) -> list[Run]:
    """Newest first."""
    given = {name: value for name, value in vars(wanted).items() if value is not None}
    where = " AND ".join(_CONDITIONS[name] for name in given)
    if not (wanted.trial or wanted.run_ids):
        where += " AND trial IS NULL"
    sql = f"SELECT run_id, state FROM runs WHERE {where} ORDER BY run_id DESC LIMIT :limit"
    return [read_state(row).view() for row in await database.rows(sql, **given, limit=limit)]


async def run(database: Database, tenant_id: str, run_id: str) -> Run | None:
    return next(iter(await runs(database, RunFilter(tenant_id, [run_id]), 1)), None)


async def tally(database: Database, tenant_id: str, since: datetime) -> Tally:
    rows = await database.rows(_TALLY, tenant_id=tenant_id, since=since)
    return Tally(
        days=tuple(Day(day=r.day, runs=r.runs, cost_usd=r.cost_usd) for r in rows if r.day),
        decisions={row.decision: row.runs for row in rows if row.decision},
        statuses={row.status: row.runs for row in rows if row.status},
    )


async def tenant_of(database: Database, run_id: str) -> str | None:
    rows = await database.rows("SELECT tenant_id FROM runs WHERE run_id = :id", id=run_id)
    return rows[0].tenant_id if rows else None


async def links(
    source: Database | Transaction, run_id: str, after: int, limit: int | None
) -> list[ChainLink]:
    sql = f"{_LINKS} WHERE run_id = :id AND seq > :after ORDER BY seq LIMIT :limit"
    return [
        ChainLink(**row._asdict())
        for row in await source.rows(sql, id=run_id, after=after, limit=limit)
    ]


class LedgerVerdict(BaseModel):
    run_id: str
    entries: int
    fault: str | None


async def verify_ledgers(
    database: Database,
    key: KeyRing,
    tenant_id: str | None,
    after: str | None,
    limit: int,
    only: str | None = None,
) -> list[LedgerVerdict]:
    """Check the ledgers of one tenant's runs, or of all, oldest first."""
    of_tenant = "tenant_id = :tenant AND" if tenant_id else ""
    which = "run_id = :only" if only else "run_id > :after"
    async with database.transaction() as transaction:
        await transaction.execute(ONE_SNAPSHOT)
        page = await transaction.rows(
            f"SELECT run_id FROM runs WHERE {of_tenant} {which} ORDER BY run_id LIMIT :limit",
            tenant=tenant_id,
            after=after or "",
            only=only,
            limit=limit,
        )
        return await verdicts(transaction, key, [row.run_id for row in page])


async def verdicts(
    transaction: Transaction, key: KeyRing, run_ids: Sequence[str]
) -> list[LedgerVerdict]:
    """The caller has one snapshot, or holds the runs' locks."""
    these = "WHERE run_id = ANY(:ids) ORDER BY run_id"
    by_run = defaultdict(list)
    for row in await transaction.rows(f"{_LINKS} {these}, seq", ids=run_ids):
        by_run[row.run_id].append(ChainLink(**row._asdict()))
    return [
        LedgerVerdict(
            run_id=row.run_id,
            entries=len(by_run[row.run_id]),
            fault=Chain(row.run_id).fault_in(by_run[row.run_id], row.ledger_seal, key)
            or disagreement(row, by_run[row.run_id]),
        )
        for row in await transaction.rows(f"SELECT * FROM runs {these}", ids=run_ids)
    ]
