"""Starts the runs that no person has asked for: after a change, to remind, and to escalate.

None starts if a run has seen that version of the case, or the case has been removed. Each waits
while another run of the case is working, while the tenant's runs are queueing, and during an
emergency stop or a revocation of the tenant. After a run is cancelled, its case is not followed up
until a person investigates it, rules on it or sends a draft.
"""

import logging
from datetime import timedelta

from casewright_orchestrator.cases.case_rows import COLUMNS, CaseRow
from casewright_orchestrator.core import reminders
from casewright_orchestrator.core.state import Phase
from casewright_orchestrator.runs.engine import HOLD, Engine, Submission
from casewright_orchestrator.storage import store
from casewright_runtime.bus import BATCH_MAX
from casewright_runtime.clock import now
from casewright_runtime.database import Database
from casewright_runtime.logs import explain
from casewright_runtime.loops import Loop

# A case stays due while a revocation binds its tenant, or the tenant's runs queue for a place:
# what people have asked for goes first, and often makes the new run needless.
_DUE = """
    FROM cases c WHERE wake_at <= :now
    AND NOT EXISTS (
        SELECT FROM revocations r WHERE r.tenant_id IN ('', c.tenant_id)
        AND (kind = 'stop' OR (kind = 'tenant' AND name = c.tenant_id)))
    AND NOT EXISTS (
        SELECT FROM runs WHERE lane IN ('workflow', 'model') AND tenant_id = c.tenant_id
        AND phase = 'queued' AND wake_at IS NULL)
    ORDER BY wake_at
"""
_ANY_DUE = f"SELECT 1 {_DUE} LIMIT 1"
_LOCK_DUE = f"""
    SELECT {COLUMNS}, run_id,
        (SELECT state FROM runs WHERE run_id = c.run_id) AS state,
        ARRAY(
            SELECT phase FROM runs
            WHERE (tenant_id, case_id) = (c.tenant_id, c.case_id) AND trial IS NULL) phases
    {_DUE} LIMIT :limit FOR UPDATE SKIP LOCKED
"""

log = logging.getLogger("casewright.orchestrator")


class FollowUpScheduler:
    def __init__(self, engine: Engine, database: Database, quiet: timedelta) -> None:
        self._engine = engine
        self._database = database
        self._quiet = quiet
        self.loop = Loop("following up", self._fire_timers, interval_seconds=0.5)

    async def _fire_timers(self) -> bool:
        if not await self._database.rows(_ANY_DUE, now=now()):
            return False
        async with self._engine.batch() as batch:
            moment, submissions = batch.world.now, []
            rows = await batch.transaction.rows(_LOCK_DUE, now=moment, limit=BATCH_MAX)
            for row in rows:
                batch.cases.hold(case := CaseRow.of(row))
                try:
                    last = store.read_state(row)
                except Exception as error:
                    log.error("the case of %s is held for a minute: %s", row.run_id, explain(error))
                    case.wake_at = moment + HOLD
                    continue
                case.chase, case.wake_at, start = reminders.fire(
                    case.chase,
                    last,
                    moment,
                    self._quiet,
                    at_work=not {Phase.QUEUED, Phase.WORKING, Phase.PAUSED}.isdisjoint(row.phases),
                    waiting=Phase.ACTING in row.phases,
                )
                if start:
                    # Still the same requester, who thus cannot approve what follows from a request.
                    by = last.ending.put_forward_by or last.origin.requested_by
                    submissions.append(
                        Submission(start.request, by, None, last.origin.roles, start)
                    )
            if submissions:
                await self._engine.start(batch, submissions)
        return len(rows) == BATCH_MAX
