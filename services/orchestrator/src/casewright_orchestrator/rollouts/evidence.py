"""Stores and counts what is known of a planner. It holds ids and codes, and no case's words."""

from collections.abc import Sequence
from typing import NamedTuple

from casewright_contracts.rollouts import Disagreement, Measure, Rollout, Sample
from casewright_orchestrator.rollouts.gates import Count, Counts
from casewright_runtime.clock import now
from casewright_runtime.database import Transaction

RECENT_FACTS_MAX = 5000
LISTED_MAX = 50

_ADD = """
    INSERT INTO rollout_facts AS old VALUES (:run_id, :epoch, :measure, :case_id, :bad, :at)
    ON CONFLICT (run_id, epoch, measure)
    DO UPDATE SET bad = true, at = excluded.at WHERE excluded.bad AND NOT old.bad
"""

_ALL = """
    SELECT measure, count(DISTINCT case_id), count(DISTINCT case_id) FILTER (WHERE bad)
    FROM rollout_facts WHERE epoch = :epoch GROUP BY measure
"""

_RECENT = f"""
    SELECT wanted, count(*), count(*) FILTER (WHERE bad)
    FROM unnest(CAST(:measures AS text[])) wanted, LATERAL (
        SELECT bool_or(bad) AS bad FROM (
            SELECT case_id, bad, at FROM rollout_facts WHERE epoch = :epoch AND measure = wanted
            ORDER BY at DESC LIMIT {RECENT_FACTS_MAX}) latest
        GROUP BY case_id ORDER BY max(at) DESC LIMIT :size) cases
    GROUP BY wanted
"""

_OF_ROLLOUT = "tenant_id = :tenant AND rollout = :name"

_DISAGREEMENTS = f"""
    SELECT case_id, at, candidate, incumbent,
        CASE WHEN candidate_is_live THEN run_id ELSE twin_id END AS candidate_run_id,
        CASE WHEN candidate_is_live THEN twin_id ELSE run_id END AS incumbent_run_id
    FROM rollout_pairs WHERE {_OF_ROLLOUT} AND state = 'disagreed'
    ORDER BY at DESC LIMIT {LISTED_MAX}
"""

_SAMPLES = f"""
    SELECT approval_id, run_id, case_id, at FROM rollout_samples
    WHERE {_OF_ROLLOUT} AND verdict IS NULL ORDER BY at LIMIT {LISTED_MAX}
"""

_WAITING = f"SELECT count(*) FROM rollout_samples WHERE {_OF_ROLLOUT} AND verdict IS NULL"


class Fact(NamedTuple):
    run_id: str
    epoch: str
    measure: Measure
    case_id: str
    bad: bool


async def add(transaction: Transaction, facts: Sequence[Fact]) -> None:
    """A fault, once known, stays."""
    await transaction.execute_many(_ADD, [{**each._asdict(), "at": now()} for each in facts])


async def counts(transaction: Transaction, rollout: Rollout) -> Counts:
    return {r[0]: Count(r[1], r[2]) for r in await transaction.rows(_ALL, epoch=rollout.epoch)}


async def recent(
    transaction: Transaction, rollout: Rollout, measures: Sequence[str], size: int
) -> Counts:
    rows = await transaction.rows(_RECENT, epoch=rollout.epoch, measures=measures, size=size)
    return {row[0]: Count(row[1], row[2]) for row in rows}


async def reviews_waiting(transaction: Transaction, tenant_id: str, rollout: Rollout) -> int:
    return int((await transaction.rows(_WAITING, tenant=tenant_id, name=rollout.name))[0][0])


async def samples(transaction: Transaction, tenant_id: str, rollout: Rollout) -> list[Sample]:
    rows = await transaction.rows(_SAMPLES, tenant=tenant_id, name=rollout.name)
    return [Sample(**row._asdict()) for row in rows]


async def disagreements(
    transaction: Transaction, tenant_id: str, rollout: Rollout
) -> list[Disagreement]:
    rows = await transaction.rows(_DISAGREEMENTS, tenant=tenant_id, name=rollout.name)
    return [Disagreement(**row._asdict()) for row in rows]


async def forget_epoch(transaction: Transaction, epoch: str) -> None:
    await transaction.execute("DELETE FROM rollout_facts WHERE epoch = :epoch", epoch=epoch)


async def forget_runs(transaction: Transaction, run_ids: Sequence[str]) -> None:
    """When they are erased or retired."""
    for table in ("rollout_pairs", "rollout_samples", "rollout_facts"):
        await transaction.execute(f"DELETE FROM {table} WHERE run_id = ANY(:ids)", ids=run_ids)
