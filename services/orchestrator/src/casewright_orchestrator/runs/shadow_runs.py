"""Gives a live run a twin, as a trial, and compares the two. No live run waits for this."""

import logging
from datetime import timedelta

from casewright_contracts.rollouts import Rollout
from casewright_contracts.runs import InvestigationRequest, Trial
from casewright_contracts.values import digest
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.rollouts import facts
from casewright_orchestrator.rollouts.evidence import Fact
from casewright_orchestrator.runs.batch import Batch
from casewright_orchestrator.runs.engine import Engine, Submission
from casewright_orchestrator.storage import store
from casewright_runtime.clock import now
from casewright_runtime.connections import Row
from casewright_runtime.database import Database
from casewright_runtime.failures import Unhandleable
from casewright_runtime.loops import Loop

TWINS_AT_ONCE = 2
PATIENCE = timedelta(hours=1)
"""A pair that is older is dropped, so that a slow candidate builds up no backlog."""

_OPEN = "state IN ('due', 'started')"
_ANY_OPEN = f"SELECT 1 FROM rollout_pairs WHERE {_OPEN} LIMIT 1"
_TAKE_TURN = "SELECT pg_advisory_xact_lock(hashtext('casewright shadowing'))"
_DROP_OLD = "DELETE FROM rollout_pairs WHERE state = 'due' AND at < :before"
_THIS = "(run_id, epoch) = (:run_id, :epoch)"
_DROP = f"DELETE FROM rollout_pairs WHERE {_THIS}"

_STARTED = """
    SELECT p.*, r.phase, r.wake_at IS NULL OR r.phase = 'working' AS busy
    FROM rollout_pairs p JOIN runs r ON r.run_id = p.twin_id WHERE p.state = 'started'
"""

# What people have asked for goes first.
_DUE = """
    SELECT * FROM rollout_pairs WHERE state = 'due'
        AND NOT EXISTS (SELECT FROM runs WHERE phase = 'queued' AND wake_at IS NULL)
    ORDER BY at LIMIT :limit FOR UPDATE SKIP LOCKED
"""
_START = f"UPDATE rollout_pairs SET state = 'started', twin_id = :twin_id WHERE {_THIS}"
_DISAGREED = f"""
    UPDATE rollout_pairs SET state = 'disagreed', candidate = :candidate, incumbent = :incumbent
    WHERE {_THIS}
"""

log = logging.getLogger("casewright.orchestrator")


class ShadowRuns:
    """When a live run concludes, the other planner runs the same case as a trial, called its twin.

    In `shadow`, the twin is the new planner. If the new planner is asked directly, at any stage,
    the twin is the incumbent. They agree if they reach the same decision and recommended action.
    They are not compared if the case changed in between, or if the incumbent failed.

    A twin does not show on the case, in lists, in counts or on the results topic. Two work at a
    time, none starts while live runs are queueing, and one that has waited an hour is dropped.
    """

    def __init__(self, engine: Engine, database: Database) -> None:
        self._engine = engine
        self._database = database
        self.loop = Loop("shadowing", self._step, interval_seconds=1)
        engine.wake_shadowing = self.loop.wake

    async def _step(self) -> bool:
        if not await self._database.rows(_ANY_OPEN):
            return False
        async with self._engine.batch() as batch:
            transaction = batch.transaction
            await transaction.execute(_TAKE_TURN)
            await transaction.execute(_DROP_OLD, before=now() - PATIENCE)
            started = await transaction.rows(_STARTED)
            for pair in started:
                if pair.phase == "stopped":
                    await _compare(batch, pair)
            room = TWINS_AT_ONCE - sum(p.busy and p.phase != "stopped" for p in started)
            due = await transaction.rows(_DUE, limit=max(0, room))
            for pair in due:
                await self._start(batch, pair)
        return bool(due)

    async def _start(self, batch: Batch, pair: Row) -> None:
        rollout, live = _rollout(batch, pair), await _state(batch, pair.run_id)
        if not (rollout and rollout.incumbent and live):
            await batch.transaction.execute(_DROP, **_key(pair))
            return
        request = InvestigationRequest(
            request_id=f"shadow-{digest([pair.run_id, pair.epoch])[:32]}",
            tenant_id=pair.tenant_id,
            case_id=pair.case_id,
            mode=rollout.incumbent if pair.candidate_is_live else rollout.planner,
            model=None if pair.candidate_is_live else rollout.model,
            trial=Trial(kind="shadow", of=pair.run_id),
        )
        submission = Submission(request, live.origin.requested_by, None, live.origin.roles)
        (twin,), _ = await self._engine.start(batch, [submission])
        await batch.transaction.execute(_START, **_key(pair), twin_id=twin.run_id)


async def _compare(batch: Batch, pair: Row) -> None:
    rollout = _rollout(batch, pair)
    live, twin = await _state(batch, pair.run_id), await _state(batch, pair.twin_id)
    if rollout and live and twin and facts.is_done(live) and facts.is_done(twin):
        candidate, incumbent = (live, twin) if pair.candidate_is_live else (twin, live)
        faults = {} if pair.candidate_is_live else facts.faults_of(twin)
        outcomes = {"candidate": facts.outcome(candidate), "incumbent": facts.outcome(incumbent)}
        if live.case_version == twin.case_version and facts.has_answered(incumbent):
            faults["disagreements"] = outcomes["candidate"] != outcomes["incumbent"]
        found = [Fact(pair.run_id, pair.epoch, m, pair.case_id, bad) for m, bad in faults.items()]
        batch.rollouts.hear(pair.tenant_id, rollout, found)
        if faults.get("disagreements"):
            await batch.transaction.execute(_DISAGREED, **_key(pair), **outcomes)
            return
    await batch.transaction.execute(_DROP, **_key(pair))


def _rollout(batch: Batch, pair: Row) -> Rollout | None:
    rollouts = batch.world.rollouts.get(pair.tenant_id, ())
    return next((each for each in rollouts if each.epoch == pair.epoch), None)


async def _state(batch: Batch, run_id: str) -> RunState | None:
    sql = "SELECT run_id, state FROM runs WHERE run_id = :id"
    for row in await batch.transaction.rows(sql, id=run_id):
        try:
            run = store.read_state(row)
        except Unhandleable:
            log.error("run %s is damaged, and is not compared", run_id)
        else:
            return None if run.removed else run
    return None


def _key(pair: Row) -> dict[str, str]:
    return {"run_id": pair.run_id, "epoch": pair.epoch}
