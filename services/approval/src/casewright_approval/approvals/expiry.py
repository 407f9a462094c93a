"""Tells the orchestrator of approvals that the rules end before its own deadline."""

from dataclasses import dataclass

from casewright_approval.approvals import store
from casewright_approval.approvals.answers import answer_for
from casewright_approval.approvals.lifecycle import as_of
from casewright_runtime import clock
from casewright_runtime.database import Database
from casewright_runtime.loops import Loop
from casewright_runtime.signing import KeyRing

BATCH = 200


@dataclass(frozen=True)
class Expiry:
    database: Database
    proof_key: KeyRing

    async def run(self) -> None:
        await Loop("the expiry of approvals", self._expire_due, interval_seconds=1).run()

    async def _expire_due(self) -> bool:
        now = clock.now()
        async with self.database.transaction() as transaction:
            due = [as_of(each, now) for each in await store.lock_lapsed(transaction, now, BATCH)]
            await store.save_statuses(transaction, due)
            for approval in due:
                transaction.send(answer_for(approval, self.proof_key), approval.traceparent)
        return len(due) == BATCH
