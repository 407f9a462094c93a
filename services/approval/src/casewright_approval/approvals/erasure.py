"""Erases a case's approvals, and retires old ones. A tombstone turns their late messages away."""

from collections.abc import Sequence
from typing import TypeVar

from fastapi import APIRouter
from pydantic import BaseModel, Field

from casewright_approval.change_log import CHANGES
from casewright_approval.rules import rule_store
from casewright_contracts.messages import ApprovalMessage
from casewright_contracts.values import Id, canonical
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.callers import Administrator
from casewright_runtime.retention import Sweep, Swept
from casewright_runtime.wire import Received

PAGE = 500

Command = TypeVar("Command", bound=Received[ApprovalMessage])

_BURY = """
    INSERT INTO tombstones (tenant_id, id)
    SELECT :tenant, unnest(CAST(:ids AS text[])) ON CONFLICT DO NOTHING
"""

_BURIED = """
    SELECT tenant_id, id FROM tombstones WHERE tenant_id = ANY(:tenants) AND id = ANY(:ids)
"""

_ERASE = """
    DELETE FROM approvals WHERE tenant_id = :tenant AND (case_id = :case OR run_id = ANY(:runs))
    RETURNING run_id
"""

# An import's warnings may quote the case's row. One that is not applied yet loses its files.
_DROP_IMPORTS = """
    DELETE FROM imports WHERE tenant_id = :tenant
        AND (strpos(summary, :quoted) > 0 OR starts_with(summary, '{"listing":'))
    RETURNING 1
"""

# One that nobody decided stays until the orchestrator's own deadline is as old, and an approved
# letter for as long as its upload link lives.
_ENDED = """
    coalesce(decided_at, asked_until, expires_at) < :before AND (upload_until > :now) IS NOT true
"""

_PAGE = f"""
    SELECT approval_id, tenant_id FROM approvals
    WHERE approval_id > :after AND tenant_id = coalesce(:tenant, tenant_id) AND {_ENDED}
    ORDER BY approval_id LIMIT :limit
"""


class Erasure(BaseModel, extra="forbid"):
    case_id: Id
    run_ids: list[Id] = Field(default=[], description="Their requests may still be on the way.")


class ErasedApprovals(BaseModel):
    approvals: int
    imports: int


async def not_buried(transaction: Transaction, commands: Sequence[Command]) -> list[Command]:
    """The caller holds the tenants' rules, which keeps an erasure out until it commits."""
    messages = [each.message for each in commands]
    rows = await transaction.rows(
        _BURIED,
        tenants=list({m.tenant_id for m in messages}),
        ids=[name for m in messages for name in (m.run_id, m.approval_id)],
    )
    buried = {(row.tenant_id, row.id) for row in rows}
    return [
        command
        for command, m in zip(commands, messages, strict=True)
        if buried.isdisjoint({(m.tenant_id, m.run_id), (m.tenant_id, m.approval_id)})
    ]


def erasure_routes(database: Database) -> APIRouter:
    """The approval service removes the case's approvals, which then answer 404.

    Their actions, votes, reasons, search text, due web hooks and unsent decisions go with them, and
    so do the console's imports that name the case.
    """
    router = APIRouter(tags=["erasure"])

    @router.post("/v1/erasures/approvals")
    async def erase_approvals(caller: Administrator, erasure: Erasure) -> ErasedApprovals:
        """Erase a case's approvals, and the console's imports that name it."""
        tenant, case_id = caller.tenant_id, erasure.case_id
        async with database.transaction() as transaction:
            await rule_store.hold_alone(transaction, tenant)
            rows = await transaction.rows(_ERASE, tenant=tenant, case=case_id, runs=erasure.run_ids)
            runs = {*erasure.run_ids, *(row.run_id for row in rows)}
            await transaction.execute(_BURY, tenant=tenant, ids=list(runs))
            keys = [row.run_id.encode() for row in rows]
            await transaction.execute("DELETE FROM outbox WHERE key = ANY(:keys)", keys=keys)
            imports = await transaction.rows(
                _DROP_IMPORTS, tenant=tenant, quoted=canonical(case_id)
            )
            erased = ErasedApprovals(approvals=len(rows), imports=len(imports))
            if rows or imports:
                what = tenant, "erasure", case_id, caller.key_id
                await CHANGES.append(transaction, *what, dict(erased))
        return erased

    return router


async def retire(database: Database, sweep: Sweep) -> Swept:
    """A retired approval keeps only its id. A repeated request is dropped, and a decision gets 404.

    A retired rejection is no longer shown beside later approvals. Retention skips an approval whose
    upload link still works.
    """
    ended = {"before": sweep.before, "now": now()}
    page = await database.rows(
        _PAGE, **ended, tenant=sweep.tenant_id, after=sweep.after, limit=PAGE
    )
    retired = 0
    for tenant in {row.tenant_id for row in page}:
        async with database.transaction() as transaction:
            await rule_store.hold_alone(transaction, tenant)
            rows = await transaction.rows(
                f"DELETE FROM approvals WHERE approval_id = ANY(:ids) AND {_ENDED}"
                " RETURNING approval_id",
                **ended,
                ids=[row.approval_id for row in page if row.tenant_id == tenant],
            )
            await transaction.execute(_BURY, tenant=tenant, ids=[row.approval_id for row in rows])
            await sweep.record(transaction, CHANGES, "approvals", [tenant] * len(rows))
        retired += len(rows)
    return Swept(retired=retired, next=page[-1].approval_id if len(page) == PAGE else None)
