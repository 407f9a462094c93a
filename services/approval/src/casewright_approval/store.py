"""Locks and writes approvals."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime

from casewright_approval.lifecycle import Approval
from casewright_contracts.messages import ApprovalMessage, RequestApproval
from casewright_contracts.values import clean_text
from casewright_runtime.database import Transaction

_COLUMNS = ", ".join(field.name for field in fields(Approval))

# A row that is not there cannot be locked, so make it: otherwise a request and its withdrawal on
# two replicas would each find nothing. The idle update locks the rows that exist, and the order
# of ids keeps two batches from deadlocking.
_LOCK_OR_CREATE = f"""
    INSERT INTO approvals (approval_id, tenant_id, run_id, status)
    SELECT *, 'unknown'
    FROM unnest(CAST(:ids AS text[]), CAST(:tenants AS text[]), CAST(:runs AS text[])) ORDER BY 1
    ON CONFLICT (approval_id) DO UPDATE SET status = approvals.status
    RETURNING {_COLUMNS}
"""

# Concurrent decisions queue here, and each sees what the one before it has committed.
_LOCK = f"""
    SELECT {_COLUMNS} FROM approvals WHERE approval_id = :approval_id AND tenant_id = :tenant_id
    FOR UPDATE
"""

# The action is kept as text: jsonb would rewrite the bytes that the digest is of.
_SAVE_REQUEST = """
    UPDATE approvals SET
        status = :status, digest = :digest, expires_at = :expires_at, traceparent = :traceparent,
        case_id = :case_id, action = :action, result = :result, requested_by = :requested_by,
        requested_at = :now, announce_at = :now
    WHERE approval_id = :approval_id
"""

_SAVE_STATUS = """
    UPDATE approvals SET
        status = :status, reviewer = :reviewer, reason = :reason, vouched_by = :vouched_by,
        decided_at = :decided_at
    WHERE approval_id = :approval_id
"""


async def lock_or_create(
    transaction: Transaction, messages: Sequence[ApprovalMessage]
) -> dict[str, Approval]:
    distinct = {message.approval_id: message for message in messages}
    rows = await transaction.rows(
        _LOCK_OR_CREATE,
        ids=list(distinct),
        tenants=[message.tenant_id for message in distinct.values()],
        runs=[message.run_id for message in distinct.values()],
    )
    return {row.approval_id: Approval(**row._asdict()) for row in rows}


async def lock(transaction: Transaction, tenant_id: str, approval_id: str) -> Approval | None:
    rows = await transaction.rows(_LOCK, tenant_id=tenant_id, approval_id=approval_id)
    return Approval(**rows[0]._asdict()) if rows else None


async def save_requests(
    transaction: Transaction, requests: Sequence[tuple[Approval, RequestApproval]], now: datetime
) -> None:
    await transaction.execute_many(
        _SAVE_REQUEST,
        [
            {
                **vars(approval),
                "case_id": request.case_id,
                "action": request.action.text,
                "result": request.result.model_dump_json(),
                "requested_by": clean_text(request.requested_by),
                "now": now,
            }
            for approval, request in requests
        ],
    )


async def save_statuses(transaction: Transaction, approvals: Sequence[Approval]) -> None:
    await transaction.execute_many(_SAVE_STATUS, [vars(approval) for approval in approvals])
