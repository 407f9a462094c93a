"""The runs that this replica has just saved, so that their next step need not read them again.

A run counts only if its locked row holds the very text and ledger end that it was saved with. So a
restore, another replica or an erasure needs no notice.
"""

from collections.abc import Iterable, Sequence

from cachetools import FIFOCache

from casewright_contracts.messages import StepMessage
from casewright_orchestrator.core.state import Phase
from casewright_orchestrator.rollouts.rollout_store import CONTROLS, ControlsInForce
from casewright_orchestrator.storage import store
from casewright_orchestrator.storage.store import StoredRun
from casewright_runtime.database import Rows, Transaction

BYTES_MAX = 32 * 2**20
"""Of states and observations as JSON. As objects they take about four times as much."""

# It waits for no lock: whoever holds one is about to change that run.
_UNCHANGED = f"""
    SELECT require(
        count(*) = cardinality(CAST(:ids AS text[]))
        AND ARRAY(SELECT concat_ws(' ', kind, name, tenant_id) FROM ({CONTROLS}) controls)
            = CAST(:controls AS text[]))
    FROM unnest(CAST(:ids AS text[]), CAST(:heads AS text[]), CAST(:states AS text[]))
        AS kept (run_id, head, state),
    LATERAL (
        SELECT FROM runs
        WHERE run_id = kept.run_id AND ledger_head = kept.head AND state = kept.state
        FOR UPDATE SKIP LOCKED) unchanged
"""


class RunCache:
    def __init__(self) -> None:
        self._runs: FIFOCache[str, StoredRun] = FIFOCache(BYTES_MAX, getsizeof=_size)

    def keep(self, runs: Iterable[StoredRun]) -> None:
        """Once they are committed."""
        for run in runs:
            state = run.state
            if state.phase in (Phase.QUEUED, Phase.WORKING) and _size(run) < BYTES_MAX:
                seen = (step for agent in state.work.agents.values() for step in agent.observed)
                if all(map(state.work.observations.__contains__, seen)):
                    self._runs[state.run_id] = run

    def among(self, rows: Rows) -> dict[str, StoredRun]:
        """Of rows that one of the `LOCK_` queries has selected."""
        return {
            row.run_id: run
            for row in rows
            if (run := self._runs.pop(row.run_id, None))
            and (run.text, run.chain.head) == (row.state, row.ledger_head)
        }

    async def load(
        self, transaction: Transaction, ids: Sequence[str], *, whole: bool = False
    ) -> dict[str, StoredRun]:
        """Locks the runs. Unless `whole`, only those at work come with their observations."""
        rows = await transaction.rows(store.LOCK_BY_ID, ids=ids)
        runs = self.among(rows)
        others = [row for row in rows if row.run_id not in runs]
        observations = await store.observations_of(transaction, others, whole=whole)
        return runs | {row.run_id: store.restore(row, observations[row.run_id]) for row in others}

    def waiting_for(self, answers: Sequence[StepMessage]) -> dict[str, StoredRun] | None:
        """The answers' runs, if all are here with those steps open. Pass them to `assume`."""
        for answer in answers:
            run = self._runs.get(answer.run_id)
            if run is None or all(step.id != answer.step_id for step in run.state.work.steps):
                return None
        return {run_id: self._runs.pop(run_id) for run_id in {each.run_id for each in answers}}


def assume(transaction: Transaction, runs: Sequence[StoredRun], controls: ControlsInForce) -> None:
    """Lock the runs only as they are written. If they or the controls have changed, none is.

    PostgreSQL then logs `out of date`, and the batch is decided again under a lock.
    """
    transaction.assume(
        _UNCHANGED,
        ids=[run.state.run_id for run in runs],
        heads=[run.chain.head for run in runs],
        states=[run.text for run in runs],
        controls=controls.lines,
    )


def _size(run: StoredRun) -> int:
    return len(run.text) + run.state.work.observed_bytes
