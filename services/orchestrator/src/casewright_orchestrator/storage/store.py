"""Loads runs under lock and saves them, a batch at a time."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, fields
from datetime import datetime
from typing import Any

from pydantic import BaseModel, ValidationError

from casewright_contracts.observations import Observation
from casewright_orchestrator.core.state import FORMAT, Phase, RunState
from casewright_orchestrator.storage.ledger import Chain, ChainLink
from casewright_orchestrator.storage.plan_deltas import SentPlanRequest
from casewright_runtime.connections import Row
from casewright_runtime.database import Rows, Transaction
from casewright_runtime.failures import Outage, Unhandleable
from casewright_runtime.signing import KeyRing

LOCKED = "SELECT run_id, phase, state, ledger_length, ledger_head FROM runs"

# In id order, so that two replicas with overlapping batches cannot deadlock.
LOCK_BY_ID = f"{LOCKED} WHERE run_id = ANY(:ids) ORDER BY run_id FOR UPDATE"

LOCK_DUE = f"{LOCKED} WHERE wake_at <= :now ORDER BY wake_at LIMIT :limit FOR UPDATE SKIP LOCKED"

_LIVE_RUNS_OF_CASES = """
    SELECT run_id, tenant_id, case_id FROM runs
    JOIN unnest(CAST(:tenants AS text[]), CAST(:cases AS text[])) AS changed (tenant_id, case_id)
        USING (tenant_id, case_id)
    WHERE phase <> 'stopped'
"""

_OBSERVATIONS = """
    SELECT run_id, payload FROM ledger
    WHERE run_id = ANY(:ids) AND kind = 'observed' AND payload IS NOT NULL
"""

_CHANGING_COLUMNS = (
    *("status", "phase", "wake_at", "ledger_length", "ledger_head", "ledger_seal", "state"),
    *("decision", "cost_usd", "attention", "lane"),
)
_SET = ", ".join(_CHANGING_COLUMNS)
_CHANGING = """
    CAST(:run_id AS text[]), CAST(:status AS text[]), CAST(:phase AS text[]),
    CAST(:wake_at AS timestamptz[]), CAST(:length AS integer[]), CAST(:head AS text[]),
    CAST(:seal AS text[]), CAST(:state AS text[]), CAST(:decision AS text[]),
    CAST(CAST(:cost_usd AS text[]) AS numeric[]), CAST(:attention AS text[]),
    CAST(:lane AS text[])
"""

_INSERT = f"""
    INSERT INTO runs (tenant_id, request_id, case_id, created_at, trial, run_id, {_SET})
    SELECT * FROM unnest(
        CAST(:tenant_id AS text[]), CAST(:request_id AS text[]), CAST(:case_id AS text[]),
        CAST(:created_at AS timestamptz[]), CAST(:trial AS text[]), {_CHANGING})
    ORDER BY 1, 2
    ON CONFLICT (tenant_id, request_id) DO NOTHING RETURNING run_id
"""

# A working run's timer is not put off at each step: it fires early, and is set anew then. So a step
# changes no indexed column, and PostgreSQL updates the row within its page.
_WAKE_AT = """
    CASE WHEN new.phase = 'working' AND runs.wake_at > :now AND runs.wake_at < new.wake_at
        THEN runs.wake_at ELSE new.wake_at END
"""
_NEW = ", ".join(_WAKE_AT if name == "wake_at" else f"new.{name}" for name in _CHANGING_COLUMNS)

_UPDATE = f"""
    UPDATE runs SET ({_SET}) = ({_NEW})
    FROM unnest({_CHANGING}) AS new (run_id, {_SET})
    WHERE runs.run_id = ANY(CAST(:run_id AS text[])) AND runs.run_id = new.run_id
"""

_APPEND = """
    INSERT INTO ledger (run_id, seq, at, kind, digest, hash, salt, payload)
    SELECT * FROM unnest(
        CAST(:run_id AS text[]), CAST(:seq AS integer[]), CAST(:at AS timestamptz[]),
        CAST(:kind AS text[]), CAST(:digest AS text[]), CAST(:hash AS text[]),
        CAST(:salt AS bytea[]), CAST(:payload AS text[]))
"""

_BY_REQUEST = """
    SELECT run_id, state FROM runs
    JOIN unnest(CAST(:tenants AS text[]), CAST(:requests AS text[])) AS r (tenant_id, request_id)
        USING (tenant_id, request_id)
"""


@dataclass
class StoredRun:
    state: RunState
    chain: Chain
    text: str = ""
    """Its state as this replica has last written it."""
    asked: SentPlanRequest | None = None
    """The last plan that this replica has asked for."""


class _ObservedEntry(BaseModel):
    step_id: str
    observation: Observation


class _Formatted(BaseModel):
    format: int


def read_state(row: Row) -> RunState:
    try:
        state = RunState.model_validate_json(row.state)
    except ValidationError:
        state = None
    if (state or _Formatted.model_validate_json(row.state)).format > FORMAT:
        raise Outage(f"run {row.run_id} was stored by a newer release. Upgrade this service.")
    if state is None:
        raise Unhandleable("unreadable_run", f"The stored state of run {row.run_id} is damaged.")
    return state


async def observations_of(
    transaction: Transaction, rows: Rows, *, whole: bool = False
) -> dict[str, list[str]]:
    """The payloads of each run's observations. Unless `whole`, only of those at work."""
    payloads: dict[str, list[str]] = {row.run_id: [] for row in rows}
    if working := [row.run_id for row in rows if whole or row.phase == Phase.WORKING]:
        for entry in await transaction.rows(_OBSERVATIONS, ids=working):
            payloads[entry.run_id].append(entry.payload)
    return payloads


def restore(row: Row, observations: Sequence[str]) -> StoredRun:
    state = read_state(row)
    entries = map(_ObservedEntry.model_validate_json, observations)
    state.work.observations = {entry.step_id: entry.observation for entry in entries}
    state.work.observed_bytes = sum(len(each.encode()) for each in observations)
    return StoredRun(state, Chain(row.run_id, row.ledger_length, row.ledger_head))


async def live_runs_of(transaction: Transaction, cases: Collection[tuple[str, str]]) -> Rows:
    if not cases:
        return []
    tenants, case_ids = zip(*cases, strict=True)
    return await transaction.rows(_LIVE_RUNS_OF_CASES, tenants=tenants, cases=case_ids)


async def by_request(
    transaction: Transaction, requests: Collection[tuple[str, str]]
) -> list[RunState]:
    if not requests:
        return []
    tenants, request_ids = zip(*requests, strict=True)
    rows = await transaction.rows(_BY_REQUEST, tenants=tenants, requests=request_ids)
    return [read_state(row) for row in rows]


async def insert(transaction: Transaction, runs: Sequence[StoredRun], key: KeyRing) -> set[str]:
    """Returns the ids of the runs whose request was new."""
    rows = await transaction.rows(
        _INSERT,
        tenant_id=[run.state.request.tenant_id for run in runs],
        request_id=[run.state.request.request_id for run in runs],
        case_id=[run.state.request.case_id for run in runs],
        created_at=[run.state.created_at for run in runs],
        trial=[run.state.request.trial and run.state.request.trial.kind for run in runs],
        **_columns(runs, key),
    )
    return {row.run_id for row in rows}


def update_later(
    transaction: Transaction, runs: Collection[StoredRun], key: KeyRing, now: datetime
) -> None:
    if runs:
        transaction.defer(_UPDATE, now=now, **_columns(runs, key))


async def append(transaction: Transaction, links: Sequence[ChainLink]) -> None:
    await transaction.execute(_APPEND, **_link_columns(links))


def append_later(transaction: Transaction, links: Sequence[ChainLink]) -> None:
    if links:
        transaction.defer(_APPEND, **_link_columns(links))


def _link_columns(links: Sequence[ChainLink]) -> dict[str, list[Any]]:
    return {f.name: [getattr(link, f.name) for link in links] for f in fields(ChainLink)}


async def hold(transaction: Transaction, run_id: str, until: datetime) -> None:
    await transaction.execute(
        "UPDATE runs SET wake_at = :at WHERE run_id = :id", id=run_id, at=until
    )


def _columns(runs: Collection[StoredRun], key: KeyRing) -> dict[str, list[Any]]:
    for run in runs:
        run.text = run.state.model_dump_json()
    return {
        "run_id": [run.state.run_id for run in runs],
        "status": [run.state.status.value for run in runs],
        "phase": [run.state.phase.value for run in runs],
        "wake_at": [run.state.wake_at for run in runs],
        "length": [run.chain.length for run in runs],
        "head": [run.chain.head for run in runs],
        "seal": [key.sign(run.chain.end) for run in runs],
        "state": [run.text for run in runs],
        "decision": [run.state.result and run.state.result.decision.code for run in runs],
        "cost_usd": [str(run.state.usage.cost_usd) for run in runs],
        "attention": [run.state.attention for run in runs],
        "lane": [run.state.lane for run in runs],
    }
