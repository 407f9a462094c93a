"""Locks and writes approvals."""

from collections.abc import Sequence
from dataclasses import fields
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from casewright_approval.approvals.lifecycle import Approval
from casewright_approval.rules.terms import RuleSubject
from casewright_contracts.approvals import Vote
from casewright_contracts.messages import ApprovalMessage, RequestApproval
from casewright_contracts.values import clean
from casewright_runtime.connections import Row
from casewright_runtime.database import Database, Transaction

_OWN = [field.name for field in fields(Approval) if field.name != "matter"]
_MATTER = [field.name for field in fields(RuleSubject)]
_COLUMNS = ", ".join(_OWN + _MATTER)
_VOTES = TypeAdapter(tuple[Vote, ...])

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

_FIND = f"""
    SELECT {_COLUMNS} FROM approvals WHERE approval_id = :approval_id AND tenant_id = :tenant_id
"""

_FIND_MANY = f"""
    SELECT {_COLUMNS} FROM approvals WHERE approval_id = ANY(:ids) AND tenant_id = :tenant_id
"""

# Concurrent decisions queue here, and each sees what the one before it has committed.
_LOCK = f"{_FIND} FOR UPDATE"

_LOCK_PENDING = f"""
    SELECT {_COLUMNS} FROM approvals
    WHERE tenant_id = :tenant_id AND status = 'pending' AND expires_at > :now
        AND approval_id > :after
    ORDER BY approval_id LIMIT :limit FOR UPDATE
"""

_LOCK_LAPSED = f"""
    SELECT {_COLUMNS} FROM approvals
    WHERE status = 'pending' AND expires_at < asked_until AND expires_at <= :now
    ORDER BY expires_at LIMIT :limit FOR UPDATE SKIP LOCKED
"""

# The action is kept as text: jsonb would rewrite the bytes that the digest is of.
_SAVE_REQUEST = """
    UPDATE approvals SET
        status = :status, digest = :digest, expires_at = :expires_at, traceparent = :traceparent,
        case_id = :case_id, action = :action, result = :result, requested_by = :requested_by,
        requested_at = :requested_at, announce_at = :requested_at, asked_until = :asked_until,
        type = :type, channel = :channel, risk = :risk, amount = :amount, currency = :currency,
        votes_needed = :votes_needed, escalates_at = :escalates_at, replaces = :replaces,
        edited_by = :edited_by, upload_until = :upload_until
    WHERE approval_id = :approval_id
"""

_SAVE_STATUS = """
    UPDATE approvals SET
        status = :status, reviewer = :reviewer, reason = :reason, vouched_by = :vouched_by,
        decided_at = :decided_at, votes = :votes, withdrawn_for = :withdrawn_for
    WHERE approval_id = :approval_id
"""

_SAVE_TERMS = """
    UPDATE approvals SET
        votes = :votes, votes_needed = :votes_needed, expires_at = :expires_at,
        escalates_at = :escalates_at,
        announce_at = CASE announced
            WHEN 'approval.requested' THEN :escalates_at ELSE announce_at END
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
    return {row.approval_id: _approval(row) for row in rows}


async def find(source: Database | Transaction, tenant_id: str, approval_id: str) -> Approval | None:
    rows = await source.rows(_FIND, tenant_id=tenant_id, approval_id=approval_id)
    return _approval(rows[0]) if rows else None


async def find_many(database: Database, tenant_id: str, ids: Sequence[str]) -> list[Approval]:
    rows = await database.rows(_FIND_MANY, tenant_id=tenant_id, ids=list(ids))
    return [_approval(row) for row in rows]


async def lock(transaction: Transaction, tenant_id: str, approval_id: str) -> Approval | None:
    rows = await transaction.rows(_LOCK, tenant_id=tenant_id, approval_id=approval_id)
    return _approval(rows[0]) if rows else None


async def lock_pending(
    transaction: Transaction, tenant_id: str, now: datetime, after: str, limit: int
) -> list[Approval]:
    rows = await transaction.rows(
        _LOCK_PENDING, tenant_id=tenant_id, now=now, after=after, limit=limit
    )
    return [_approval(row) for row in rows]


async def lock_lapsed(transaction: Transaction, now: datetime, limit: int) -> list[Approval]:
    """Those that the rules have ended before the orchestrator's deadline."""
    return [_approval(row) for row in await transaction.rows(_LOCK_LAPSED, now=now, limit=limit)]


async def save_requests(
    transaction: Transaction, requests: Sequence[tuple[Approval, RequestApproval]]
) -> None:
    await transaction.execute_many(
        _SAVE_REQUEST,
        [
            {
                **vars(approval),
                **vars(approval.matter),
                "case_id": request.case_id,
                "action": request.action.text,
                "result": request.result.model_dump_json(),
                "replaces": request.replaces,
                "edited_by": clean(request.edited_by),
                "upload_until": request.upload_until,
            }
            for approval, request in requests
        ],
    )


async def save_statuses(transaction: Transaction, approvals: Sequence[Approval]) -> None:
    await transaction.execute_many(_SAVE_STATUS, [_values(approval) for approval in approvals])


async def save_terms(transaction: Transaction, approvals: Sequence[Approval]) -> None:
    await transaction.execute_many(_SAVE_TERMS, [_values(approval) for approval in approvals])


def _values(approval: Approval) -> dict[str, object]:
    return vars(approval) | {"votes": _VOTES.dump_json(approval.votes).decode()}


def _approval(row: Row) -> Approval:
    values: dict[str, Any] = row._asdict() | {"votes": _VOTES.validate_json(row.votes)}
    matter = {name: values.pop(name) for name in _MATTER}
    if row.digest is None:
        return Approval(**values)
    if row.asked_until is None:
        # Stored by a replica of the release before, during an upgrade: assume the worst.
        matter |= {"type": "", "channel": "", "risk": "high", "asked_until": row.expires_at}
    return Approval(**values, matter=RuleSubject(**matter))
