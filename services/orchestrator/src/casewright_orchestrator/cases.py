"""The row of each investigated case, as one batch keeps it up to date.

Locks are taken in one order: runs, then turns at cases' effects, then cases' rows.
"""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any

from casewright_orchestrator import store
from casewright_orchestrator.core import chasing
from casewright_orchestrator.core.chasing import Chase, News
from casewright_orchestrator.core.state import RunState
from casewright_runtime.database import Transaction

CaseKey = tuple[str, str]

_KEYS = "CAST(:tenants AS text[]), CAST(:cases AS text[])"
_OF_CASES = f"JOIN unnest({_KEYS}) AS wanted (tenant_id, case_id) USING (tenant_id, case_id)"

# Not the row's lock, since a case has no row before its first conclusion.
_TAKE_TURNS = f"""
    SELECT pg_advisory_xact_lock(turn) FROM (
        SELECT DISTINCT hashtextextended(tenant_id || '/' || case_id, 0) AS turn
        FROM unnest({_KEYS}) AS wanted (tenant_id, case_id) ORDER BY 1) turns
"""

# All with effects, which must not be repeated, and the latest conclusions, to compare with.
_EARLIER_RUNS = f"""
    SELECT run_id, state FROM (
        SELECT run_id, state,
            row_number() OVER (PARTITION BY tenant_id, case_id ORDER BY run_id DESC) AS age
        FROM runs {_OF_CASES}) runs
    WHERE strpos(state, '"approval_id":') > 0 OR (age <= 20 AND strpos(state, '"decision":') > 0)
"""

_LOCK = f"""
    SELECT tenant_id, case_id, run_id, chase FROM cases {_OF_CASES}
    ORDER BY tenant_id, case_id FOR UPDATE OF cases
"""

_CONCLUDED = f"""
    INSERT INTO cases (tenant_id, case_id, first_run_id, run_id, finished, usual_deadline)
    SELECT * FROM unnest(
        {_KEYS}, CAST(:runs AS text[]), CAST(:runs AS text[]), CAST(:finished AS boolean[]),
        CAST(:deadlines AS timestamptz[]))
    ORDER BY 1, 2
    ON CONFLICT (tenant_id, case_id) DO UPDATE
    SET run_id = excluded.run_id, finished = excluded.finished,
        usual_deadline = coalesce(cases.usual_deadline, excluded.usual_deadline)
    WHERE cases.run_id <= excluded.run_id
"""

_CHASED = f"""
    UPDATE cases SET (chase, gone, wake_at) = (new.chase, new.gone, new.wake_at)
    FROM unnest(
        {_KEYS}, CAST(:chases AS text[]), CAST(:gone AS boolean[]), CAST(:wake_at AS timestamptz[])
    ) AS new (tenant_id, case_id, chase, gone, wake_at)
    WHERE (cases.tenant_id, cases.case_id) = (new.tenant_id, new.case_id)
"""


def key_of(run: RunState) -> CaseKey:
    return run.request.tenant_id, run.request.case_id


class Cases:
    def __init__(self, transaction: Transaction, now: datetime, quiet: timedelta) -> None:
        self._transaction = transaction
        self._now = now
        self._quiet = quiet
        self._earlier: dict[CaseKey, dict[str, RunState]] = {}
        self._concluded: dict[CaseKey, RunState] = {}
        self._news: dict[CaseKey, list[News]] = defaultdict(list)

    async def take_turns(self, keys: Collection[CaseKey]) -> None:
        """Before effects are put forward: no other batch does so for these cases until we end."""
        if not keys:
            return
        await self._transaction.execute(_TAKE_TURNS, **_naming(keys))
        self._earlier = {key: {} for key in keys}
        for row in await self._transaction.rows(_EARLIER_RUNS, **_naming(keys)):
            run = store.read_state(row)
            self._earlier[key_of(run)][run.run_id] = run

    def runs_beside(self, run: RunState) -> Sequence[RunState]:
        """The case's other runs that matter, newest first, if it is our turn at that case."""
        runs = self._earlier.get(key_of(run), {})
        return [runs[run_id] for run_id in sorted(runs, reverse=True) if run_id != run.run_id]

    def decided(self, before: RunState, after: RunState) -> None:
        if after.leaves_no_trace and not after.effects:
            return
        key = key_of(after)
        if key in self._earlier:
            self._earlier[key][after.run_id] = after
        if after.result and (not before.result or before.finishes_case != after.finishes_case):
            latest = self._concluded.get(key, after)
            self._concluded[key] = after if after.run_id >= latest.run_id else latest
        for news in chasing.news_of(before, after):
            self.tell(key, news)

    def tell(self, key: CaseKey, news: News) -> None:
        self._news[key].append(news)

    async def save(self) -> None:
        """A batch of plain conclusions takes one statement."""
        if self._news and self._concluded:
            await self._transaction.execute(_LOCK, **_naming({*self._news, *self._concluded}))
        if runs := self._concluded.values():
            await self._transaction.execute(
                _CONCLUDED,
                **_naming(self._concluded),
                runs=[run.run_id for run in runs],
                finished=[run.finishes_case for run in runs],
                deadlines=[_usual_deadline(run) for run in runs],
            )
        if not self._news:
            return
        chases = {}
        for row in await self._transaction.rows(_LOCK, **_naming(self._news)):
            key, chase = (row.tenant_id, row.case_id), Chase.model_validate_json(row.chase)
            for news in self._news[key]:
                chase = chasing.hear(chase, news, row.run_id, self._now, self._quiet)
            chases[key] = chase, chase.wake_at
        await save_chases(self._transaction, chases)


async def save_chases(
    transaction: Transaction, chases: Mapping[CaseKey, tuple[Chase, datetime | None]]
) -> None:
    """Each with its next timer."""
    if chases:
        await transaction.execute(
            _CHASED,
            **_naming(chases),
            chases=[chase.model_dump_json(exclude_defaults=True) for chase, _ in chases.values()],
            gone=[chase.gone for chase, _ in chases.values()],
            wake_at=[wake_at for _, wake_at in chases.values()],
        )


def _usual_deadline(run: RunState) -> datetime | None:
    schedule = run.follow_up.schedule if run.follow_up else None
    if schedule is None or schedule.deadline is None:
        return None
    return schedule.until(run.created_at, schedule.deadline)


def _naming(keys: Collection[CaseKey]) -> dict[str, Any]:
    return {"tenants": [key[0] for key in keys], "cases": [key[1] for key in keys]}
