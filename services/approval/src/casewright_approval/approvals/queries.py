"""The queries that find approvals as reviewers see them."""

from collections.abc import Sequence
from datetime import datetime

from pydantic_core import from_json

from casewright_approval.approvals.lifecycle import Status
from casewright_contracts.approvals import EARLIER_REJECTIONS_MAX, ApprovalItem
from casewright_runtime import clock
from casewright_runtime.database import Database, Rows, Transaction
from casewright_runtime.http.problems import not_found

# Takes no lock. An overdue row reads as expired, as `transition` would find it, so nothing has to
# sweep. A row with no digest is a withdrawal whose request has not arrived, with nothing to show.
_SELECT = f"""
    SELECT approval_id, run_id, tenant_id, case_id, digest, action, expires_at, requested_at,
        requested_by, result, reviewer, reason, vouched_by, decided_at, votes, votes_needed,
        escalates_at, replaces, edited_by,
        status = 'pending' AND expires_at > :now AND (escalates_at <= :now) IS TRUE AS escalated,
        (SELECT min(approval_id) FROM approvals edit
            WHERE (edit.tenant_id, edit.run_id) = (this.tenant_id, this.run_id)
                AND edit.replaces = this.approval_id) AS replaced_by,
        CASE WHEN status = 'pending' AND expires_at <= :now THEN 'expired' ELSE status END
            AS status,
        (SELECT CAST(coalesce(json_agg(rejection ORDER BY approval_id DESC), '[]') AS text) FROM (
            SELECT approval_id, run_id, digest, reviewer, reason, decided_at FROM approvals earlier
            WHERE (earlier.tenant_id, earlier.case_id) = (this.tenant_id, this.case_id)
                AND earlier.approval_id < this.approval_id AND earlier.status = 'rejected'
            ORDER BY approval_id DESC LIMIT {EARLIER_REJECTIONS_MAX}
        ) rejection) AS earlier_rejections
    FROM approvals this WHERE digest IS NOT NULL
"""

_BY_IDS = f"{_SELECT} AND approval_id = ANY(:ids)"

# A query holds only the conditions in use: one that tested each for null would get no index.
HAS_STATUS: dict[Status, str] = {
    "pending": "status = 'pending' AND expires_at > :now",
    "expired": "(status = 'expired' OR status = 'pending' AND expires_at <= :now)",
    "approved": "status = 'approved'",
    "rejected": "status = 'rejected'",
    "stale": "status = 'stale'",
}
_FILTERS = {
    "tenant_id": "tenant_id = :tenant_id",
    "run_id": "run_id = :run_id",
    "case_id": "case_id = :case_id",
    "before": "approval_id < :before",
}


async def by_ids(
    database: Database | Transaction, ids: Sequence[str], now: datetime
) -> list[ApprovalItem]:
    return _items(await database.rows(_BY_IDS, ids=list(ids), now=now))


async def one(database: Database, tenant_id: str, approval_id: str) -> ApprovalItem:
    """Another tenant's is not found."""
    found = await by_ids(database, [approval_id], clock.now())
    if not found or found[0].tenant_id != tenant_id:
        raise not_found("approval", approval_id)
    return found[0]


async def newest_first(
    database: Database,
    now: datetime,
    *,
    tenant_id: str,
    status: Status | None,
    run_id: str | None,
    case_id: str | None,
    before: str | None,
    limit: int,
) -> list[ApprovalItem]:
    values = {"tenant_id": tenant_id, "run_id": run_id, "case_id": case_id, "before": before}
    conditions = [_FILTERS[name] for name, value in values.items() if value is not None]
    if status:
        conditions.append(HAS_STATUS[status])
    sql = f"{_SELECT} AND {' AND '.join(conditions)} ORDER BY approval_id DESC LIMIT :limit"
    return _items(await database.rows(sql, now=now, limit=limit, **values))


def _items(rows: Rows) -> list[ApprovalItem]:
    found = []
    for row in rows:
        as_text = ("action", "result", "earlier_rejections", "votes")
        values = row._asdict() | {name: from_json(getattr(row, name)) for name in as_text}
        stakes = {name: values["action"].get(name) for name in ("risk", "at_stake")}
        found.append(ApprovalItem.model_validate(values | {k: v for k, v in stakes.items() if v}))
    return found
