"""Finds a page of the queue. Each order has an index that holds all that the filters look at."""

from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any, Literal
from urllib.parse import urlencode

from pydantic import BaseModel, model_validator
from pydantic_core import from_json

from casewright_approval.approvals import queries
from casewright_approval.approvals.lifecycle import Status
from casewright_approval.reviewers.accounts import Account
from casewright_approval.rules.terms import folded
from casewright_contracts.approvals import ApprovalItem
from casewright_contracts.effects import RISKS, Risk
from casewright_contracts.values import Id
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction

PAGE_SIZE = 50
COUNTED_MAX = 1000

_ORDERS = {
    "deadline": ("expires_at", "risk_rank", "approval_id"),
    "risk": ("risk_rank", "expires_at", "approval_id"),
}
_FILTERS = {
    "q": "strpos(searched, (SELECT in_small_letters(:q))) > 0",
    "risk": "risk_rank = :risk_rank",
    "type": "type = :type",
    "escalated": "escalates_at <= :now",
}

_COUNT = f"""
    SELECT count(*) FROM (
        SELECT FROM approvals WHERE tenant_id = :tenant AND {queries.HAS_STATUS["pending"]}
            AND approval_id <> ALL(:voted)
        LIMIT {COUNTED_MAX + 1}
    ) some_of_them
"""

_PARTLY_APPROVED = f"""
    SELECT approval_id, votes FROM approvals
    WHERE tenant_id = :tenant AND {queries.HAS_STATUS["pending"]} AND votes <> '[]'
"""

# One step through the index for each type, however many approvals have it.
_TYPES = """
    WITH RECURSIVE found AS (
        SELECT min(type) AS type FROM approvals WHERE tenant_id = :tenant
        UNION ALL
        SELECT (SELECT min(type) FROM approvals WHERE tenant_id = :tenant AND type > found.type)
        FROM found WHERE found.type IS NOT NULL
    )
    SELECT type FROM found WHERE type IS NOT NULL LIMIT 100
"""


class QueueFilter(BaseModel, frozen=True):
    """What a reviewer has chosen to see. It travels in the address, also from one to the next."""

    q: Id | None = None
    status: Status = "pending"
    risk: Risk | None = None
    type: Id | None = None
    escalated: bool = False
    voted: bool = False
    """Those that the reviewer has approved and that wait for someone else, instead of the rest."""
    order: Literal["deadline", "risk"] = "deadline"

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        tidy = {k: v.strip() if isinstance(v, str) else v for k, v in given.items()}
        return {name: value for name, value in tidy.items() if value != ""}

    @property
    def narrows(self) -> bool:
        return (
            self.status != "pending" or self.voted or any(getattr(self, name) for name in _FILTERS)
        )

    def link(self, path: str, **more: str) -> str:
        chosen = self.model_dump(exclude_defaults=True, include=set(QueueFilter.model_fields))
        query = urlencode(chosen | more)
        return f"{path}?{query}" if query else path


async def page(
    database: Database,
    tenant_id: str,
    selection: QueueFilter,
    after: ApprovalItem | None = None,
    limit: int = PAGE_SIZE,
    voted: Sequence[str] = (),
) -> list[ApprovalItem]:
    columns = _ORDERS[selection.order]
    # Of what is over, the latest matters most.
    backwards = selection.status != "pending" and selection.order == "deadline"
    conditions = ["tenant_id = :tenant", queries.HAS_STATUS[selection.status], "digest IS NOT NULL"]
    conditions += [sql for name, sql in _FILTERS.items() if getattr(selection, name)]
    if selection.status == "pending":
        conditions.append(f"approval_id {'= ANY' if selection.voted else '<> ALL'}(:voted)")
    moment = now()
    values = {"q": selection.q, "type": selection.type, "risk_rank": _rank(selection.risk or "low")}
    if after:
        marks = ", ".join(f":after_{column}" for column in columns)
        conditions.append(f"({', '.join(columns)}) {'<' if backwards else '>'} ({marks})")
    sql = f"""
        SELECT approval_id FROM approvals WHERE {" AND ".join(conditions)}
        ORDER BY {", ".join(column + " DESC" * backwards for column in columns)} LIMIT {limit}
    """
    async with _planned_anew(database) as reading:
        rows = await reading.rows(
            sql, tenant=tenant_id, now=moment, voted=list(voted), **values, **_place(after)
        )
        ids = [row.approval_id for row in rows]
        found = await queries.by_ids(reading, ids, moment) if ids else []
    return sorted(found, key=lambda item: ids.index(item.approval_id))


async def voted_on(database: Database, account: Account) -> list[str]:
    """The pending approvals on which this person's vote counts already."""
    async with _planned_anew(database) as reading:
        rows = await reading.rows(_PARTLY_APPROVED, tenant=account.tenant_id, now=now())
    me = folded(account.login)
    return [
        row.approval_id
        for row in rows
        if any(v.get("counts", True) and folded(v["reviewer"]) == me for v in from_json(row.votes))
    ]


async def count_waiting(database: Database, tenant_id: str, voted: Sequence[str] = ()) -> int:
    """Stops one past `COUNTED_MAX`."""
    async with _planned_anew(database) as reading:
        count: int = (await reading.rows(_COUNT, tenant=tenant_id, now=now(), voted=list(voted)))[
            0
        ][0]
    return count


async def types(database: Database, tenant_id: str) -> list[str]:
    async with _planned_anew(database) as reading:
        return [row.type for row in await reading.rows(_TYPES, tenant=tenant_id)]


@asynccontextmanager
async def _planned_anew(database: Database) -> AsyncIterator[Transaction]:
    """A plan that was kept from when the table was small reads all of it after a burst."""
    async with database.transaction() as transaction:
        await transaction.execute("SET LOCAL plan_cache_mode = force_custom_plan")
        yield transaction


def _rank(risk: Risk) -> int:
    return RISKS[::-1].index(risk)


def _place(item: ApprovalItem | None) -> dict[str, object]:
    if item is None:
        return {}
    return {
        "after_expires_at": item.expires_at,
        "after_risk_rank": _rank(item.risk),
        "after_approval_id": item.approval_id,
    }
