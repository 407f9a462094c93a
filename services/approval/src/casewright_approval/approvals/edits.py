"""Has the orchestrator replace a letter, and waits for the approval that takes its place."""

import asyncio

from casewright_approval.approvals import queries
from casewright_approval.service_clients import ServiceClients, segment
from casewright_contracts.approvals import ApprovalItem
from casewright_contracts.runs import EffectView
from casewright_runtime import clock
from casewright_runtime.access import Caller
from casewright_runtime.database import Database
from casewright_runtime.http.problems import HttpProblem

WAIT_SECONDS = 5.0
LOOK_SECONDS = 0.05


async def made_before(
    database: Database, old: ApprovalItem, digest: str, letter: dict[str, str]
) -> ApprovalItem | None:
    """The replacement, if this very edit is being repeated."""
    if old.replaced_by is None or old.digest != digest:
        return None
    new = await queries.one(database, old.tenant_id, old.replaced_by)
    return new if letter.items() <= new.action["arguments"].items() else None


async def make(
    database: Database,
    clients: ServiceClients,
    caller: Caller,
    old: ApprovalItem,
    letter: dict[str, str],
) -> ApprovalItem:
    effect = await clients.orchestrator.post(
        caller,
        f"/v1/runs/{segment(old.run_id)}/edits",
        EffectView,
        json={"approval_id": old.approval_id, "digest": old.digest, **letter},
    )
    for _ in range(round(WAIT_SECONDS / LOOK_SECONDS)):
        if found := await queries.by_ids(database, [effect.approval_id], clock.now()):
            return found[0]
        await asyncio.sleep(LOOK_SECONDS)
    raise HttpProblem(
        504,
        "edit_waiting",
        f"The edit was accepted, but is not approved yet. It will wait in the queue as "
        f"'{effect.approval_id}'. Approve it there.",
        approval_id=effect.approval_id,
    )
