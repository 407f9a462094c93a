"""Erases a case's runs, and retires old ones. Either leaves a tombstone that its ledger signs."""

import logging
from dataclasses import dataclass

from pydantic import BaseModel

from casewright_contracts.messages import WithdrawApproval
from casewright_contracts.runs import Removal
from casewright_contracts.values import sha256
from casewright_orchestrator.core.state import Phase
from casewright_orchestrator.core.tombstones import tombstone, unsettled_effect
from casewright_orchestrator.core.turn import NewLedgerEntry, NotNow
from casewright_orchestrator.rollouts import evidence
from casewright_orchestrator.runs.batch import Batch
from casewright_orchestrator.runs.engine import Engine
from casewright_orchestrator.storage import queries, store
from casewright_orchestrator.storage.ledger import REMOVALS
from casewright_orchestrator.storage.store import StoredRun
from casewright_runtime.changes import ChangeLog
from casewright_runtime.retention import Sweep, Swept
from casewright_runtime.signing import KeyRing

CHANGES = ChangeLog("orchestrator")
PAGE = 100

_OF_CASE = "tenant_id = :tenant AND case_id = :case"

_BLANK = """
    UPDATE ledger SET payload = NULL, salt = NULL WHERE run_id = ANY(:ids) AND kind <> ALL(:kept)
"""

# A release holds only ids, and without it a `once` key would stay taken.
_UNSEND = """
    DELETE FROM outbox WHERE key = ANY(:keys) AND position(:release IN value) = 0
"""

_PAGE = "SELECT run_id FROM runs WHERE run_id > :after {} ORDER BY run_id LIMIT :limit"

# A case needs the runs of its open items and, while it is followed, its last conclusion.
_LOCK_RETIRING = """
    SELECT run_id, phase, state, ledger_length, ledger_head FROM runs r
    WHERE run_id = ANY(:ids) AND phase = 'stopped'
        AND EXISTS (
            SELECT FROM ledger WHERE run_id = r.run_id AND seq = r.ledger_length
                AND at < :before AND kind <> 'retired')
        AND (attention IS NULL OR attention = 'escalated' AND EXISTS (
            SELECT FROM runs
            WHERE (tenant_id, case_id) = (r.tenant_id, r.case_id) AND run_id > r.run_id
                AND trial IS NULL))
        AND NOT EXISTS (
            SELECT FROM cases WHERE (tenant_id, case_id) = (r.tenant_id, r.case_id)
                AND (state NOT IN ('complete', 'closed') OR wake_at IS NOT NULL)
                AND (run_id = r.run_id OR r.run_id = ANY(open_runs)))
    ORDER BY run_id FOR UPDATE SKIP LOCKED
"""

log = logging.getLogger("casewright.orchestrator")


class ErasedRuns(BaseModel):
    run_ids: list[str]
    erased: int
    cancelled: int


@dataclass(frozen=True)
class RunEraser:
    engine: Engine
    key: KeyRing

    async def erase(self, tenant_id: str, case_id: str, by: str) -> ErasedRuns:
        """The orchestrator cancels the case's live runs, and withdraws their approvals.

        It removes the contents of every ledger entry; each run's result, workspace, letters and
        notes; the case's deadline, reminders and changes of state; rollouts' evidence; and unsent
        messages. Each ledger gains a signed `erased` entry and still verifies. A fault that was
        there before is written into that entry, so an erasure cannot hide tampering.
        """
        case = {"tenant": tenant_id, "case": case_id}
        async with self.engine.batch() as batch:
            transaction = batch.transaction
            found = await transaction.rows(f"SELECT run_id FROM runs WHERE {_OF_CASE}", **case)
            rows = await transaction.rows(store.LOCK_BY_ID, ids=[row.run_id for row in found])
            runs = [store.restore(row, ()) for row in rows]
            runs = [run for run in runs if run.state.removed != "erased"]
            _refuse_if_unsettled(runs)
            ids = [run.state.run_id for run in runs]
            live = sum(run.state.phase is not Phase.STOPPED for run in runs)
            faults = {v.run_id: v.fault for v in await queries.verdicts(transaction, self.key, ids)}
            await transaction.execute(_BLANK, ids=ids, kept=REMOVALS)
            keys = [run_id.encode() for run_id in ids]
            await transaction.execute(_UNSEND, keys=keys, release=b'"type":"release_effect"')
            for run in runs:
                _withdraw(batch, run)
                await self._bury(batch, run, "erased", by=by, fault=faults[run.state.run_id])
                batch.announce(run.state)
            batch.may_admit = True
            for table in ("cases", "state_changes"):
                await transaction.execute(f"DELETE FROM {table} WHERE {_OF_CASE}", **case)
            await evidence.forget_runs(transaction, ids)
            if runs:
                detail = {"runs": len(runs), "cancelled": live}
                await CHANGES.append(transaction, tenant_id, "erasure", case_id, by, detail)
        return ErasedRuns(run_ids=[row.run_id for row in rows], erased=len(runs), cancelled=live)

    async def retire(self, sweep: Sweep) -> Swept:
        """A retired run keeps a tombstone and one signed ledger entry.

        The same request id still gets that run, and the same letter is not queued again. The
        console's overview no longer counts its decision. Retention skips a run that needs a person,
        the last concluded run of an unfinished case, and a run whose ledger does not verify.
        """
        async with self.engine.batch() as batch:
            transaction = batch.transaction
            page = await transaction.rows(
                _PAGE.format("AND tenant_id = :tenant" if sweep.tenant_id else ""),
                tenant=sweep.tenant_id,
                after=sweep.after,
                limit=PAGE,
            )
            ids = [row.run_id for row in page]
            rows = await transaction.rows(_LOCK_RETIRING, ids=ids, before=sweep.before)
            verdicts = await queries.verdicts(transaction, self.key, [r.run_id for r in rows])
            broken = {verdict.run_id for verdict in verdicts if verdict.fault}
            for run_id in broken:
                log.warning("run %s is not retired, because its ledger does not verify", run_id)
            runs = [store.restore(row, ()) for row in rows if row.run_id not in broken]
            await transaction.execute(
                "DELETE FROM ledger WHERE run_id = ANY(:ids)", ids=[r.state.run_id for r in runs]
            )
            for run in runs:
                await self._bury(batch, run, "retired", by=sweep.by, after=run.chain.head)
            await evidence.forget_runs(transaction, [run.state.run_id for run in runs])
            tenants = [run.state.request.tenant_id for run in runs]
            await sweep.record(transaction, CHANGES, "runs", tenants)
        return Swept(retired=len(runs), next=ids[-1] if len(ids) == PAGE else None)

    async def _bury(self, batch: Batch, run: StoredRun, why: Removal, **payload: object) -> None:
        run.state = tombstone(run.state, why, batch.world.now)
        entry = NewLedgerEntry(why, {**payload, "state": sha256(run.state.model_dump_json())})
        await store.append(batch.transaction, [run.chain.append(entry, batch.world.now, self.key)])
        batch.keep(run)


def _refuse_if_unsettled(runs: list[StoredRun]) -> None:
    for run in runs:
        if effect := unsettled_effect(run.state):
            what = f"The {effect.type} of {run.state.run_id}"
            if effect.status == "unknown":
                how = "Settle it with `casewright runs resume --outcome`, then erase again."
                raise NotNow("effect_unknown", f"{what} has an unknown outcome. {how}")
            raise NotNow("effect_under_way", f"{what} is under way. Erase again once it has ended.")


def _withdraw(batch: Batch, run: StoredRun) -> None:
    """So that nobody is asked to approve it, should the erasure stop before the approvals."""
    ids = {"tenant_id": run.state.request.tenant_id, "run_id": run.state.run_id}
    for effect in run.state.effects:
        if effect.status == "pending" or effect.held:
            message = WithdrawApproval(**ids, approval_id=effect.approval_id, reason="cancelled")
            batch.transaction.send(message, None)
