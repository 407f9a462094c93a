"""The log of the cases' states, which a cursor reads without ever missing a late commit.

A row's `position` is taken before its commit, so a reader could pass it by. Readers therefore go
by `number`, which committed rows are given afterwards, by one transaction at a time.
"""

from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import NamedTuple

from casewright_contracts.state_changes import StateChange
from casewright_runtime import clock
from casewright_runtime.database import Database, Transaction

AT_ONCE = 5000
SUPERSEDED_KEPT = timedelta(days=30)

# Nothing is said of a case that is not known to exist, unless something was said of it before.
_NOTE = """
    INSERT INTO state_changes (
        tenant_id, case_id, state, version, run_id, decision, reason, removed, previous_state, at)
    SELECT tenant_id, case_id, new.state, version, run_id, decision, reason, new.removed,
        last.state, CAST(:now AS timestamptz)
    FROM unnest(
        CAST(:tenant_id AS text[]), CAST(:case_id AS text[]), CAST(:state AS text[]),
        CAST(:version AS bigint[]), CAST(:run_id AS text[]), CAST(:decision AS text[]),
        CAST(:reason AS text[]), CAST(:removed AS boolean[]), CAST(:known AS boolean[])
    ) AS new (tenant_id, case_id, state, version, run_id, decision, reason, removed, known)
    LEFT JOIN LATERAL (
        SELECT state, removed FROM state_changes
        WHERE tenant_id = new.tenant_id AND case_id = new.case_id
        ORDER BY position DESC LIMIT 1) last ON true
    WHERE coalesce(
        (last.state, last.removed) <> (new.state, new.removed), known AND NOT new.removed)
"""

_ANY_UNNUMBERED = "SELECT 1 FROM state_changes WHERE number IS NULL ORDER BY position LIMIT 1"
_TAKE_TURN = "SELECT pg_advisory_xact_lock(hashtext('casewright state changes'))"
# Numbers keep up with the clock, so those after a restore still follow every reader's cursor.
# Only an erasure locks an unnumbered row.
_NUMBER = f"""
    WITH taken AS (
        SELECT ctid AS place, tenant_id, position FROM state_changes WHERE number IS NULL
        ORDER BY position LIMIT {AT_ONCE} FOR UPDATE SKIP LOCKED),
    passed AS (
        SELECT greatest(max(last), CAST(extract(epoch FROM clock_timestamp()) * 1e6 AS bigint)) AS n
        FROM (SELECT DISTINCT tenant_id FROM taken) tenant, LATERAL (
            SELECT max(number) AS last FROM state_changes WHERE tenant_id = tenant.tenant_id) own),
    numbered AS (SELECT place, n + row_number() OVER (ORDER BY position) AS n FROM taken, passed)
    UPDATE state_changes SET number = n FROM numbered
    WHERE ctid = ANY(ARRAY(SELECT place FROM taken)) AND ctid = place RETURNING 1
"""

_AFTER = """
    SELECT *, CAST(number AS text) AS cursor FROM state_changes
    WHERE tenant_id = :tenant_id AND number > :after ORDER BY number LIMIT :limit
"""

_COMPACT = f"""
    DELETE FROM state_changes WHERE ctid = ANY(ARRAY(
        SELECT ctid FROM state_changes old
        WHERE at < :before AND EXISTS (
            SELECT FROM state_changes
            WHERE (tenant_id, case_id) = (old.tenant_id, old.case_id) AND position > old.position)
        LIMIT {AT_ONCE} FOR UPDATE SKIP LOCKED))
    RETURNING 1
"""


class CurrentState(NamedTuple):
    """How a case stands, which may be as it stood."""

    tenant_id: str
    case_id: str
    state: str
    version: int
    run_id: str | None
    decision: str | None
    reason: str | None
    removed: bool
    known: bool


def note_later(transaction: Transaction, cases: Iterable[CurrentState], now: datetime) -> None:
    """The caller holds the cases' rows, so one case's changes take their positions in order."""
    if columns := list(map(list, zip(*cases, strict=True))):
        transaction.defer(_NOTE, **dict(zip(CurrentState._fields, columns, strict=True)), now=now)


async def number_new(database: Database) -> bool:
    """Says whether more are left."""
    if not await database.rows(_ANY_UNNUMBERED):
        return False
    async with database.transaction() as transaction:
        await transaction.execute(_TAKE_TURN)
        return len(await transaction.rows(_NUMBER)) == AT_ONCE


async def after(database: Database, tenant_id: str, number: int, limit: int) -> list[StateChange]:
    rows = await database.rows(_AFTER, tenant_id=tenant_id, after=number, limit=limit)
    return [StateChange.model_validate(row._asdict()) for row in rows]


async def compact(database: Database) -> bool:
    """A case's latest change stays, so that however old a cursor is, it misses no case."""
    return len(await database.rows(_COMPACT, before=clock.now() - SUPERSEDED_KEPT)) == AT_ONCE
