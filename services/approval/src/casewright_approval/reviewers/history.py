"""Who changed an account, when and how."""

from datetime import datetime

from casewright_approval.change_log import CHANGES
from casewright_approval.reviewers.accounts import Account
from casewright_contracts.values import Frozen
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction

_NOTE = """
    INSERT INTO reviewer_changes (tenant_id, login, changed_by, changed_at, change)
    VALUES (:tenant, :login, :by, :now, :change)
"""

_NEWEST_FIRST = """
    SELECT number, changed_by, changed_at, change FROM reviewer_changes
    WHERE tenant_id = :tenant AND login = :login AND number < :before
    ORDER BY number DESC LIMIT :limit
"""


class AccountChange(Frozen):
    number: int
    changed_by: str
    changed_at: datetime
    change: str


async def note(transaction: Transaction, account: Account, by: str, change: str) -> None:
    await transaction.execute(
        _NOTE, tenant=account.tenant_id, login=account.login, by=by, now=now(), change=change
    )
    detail = {"change": change}
    await CHANGES.append(transaction, account.tenant_id, "reviewer", account.login, by, detail)


def difference(before: Account | None, after: Account) -> str:
    """Such as `changed: {"roles":["read"]}`. Empty if there is none."""
    fields = {
        name
        for name in Account.model_fields.keys() - {"tenant_id", "login"}
        if before is None or getattr(before, name) != getattr(after, name)
    }
    verb = "changed" if before else "created"
    return f"{verb}: {after.model_dump_json(include=fields)}" if fields else ""


async def newest_first(
    database: Database, account: Account, before: int | None, limit: int
) -> list[AccountChange]:
    whose = {"tenant": account.tenant_id, "login": account.login}
    rows = await database.rows(_NEWEST_FIRST, before=before or 2**63 - 1, limit=limit, **whose)
    return [AccountChange(**row._asdict()) for row in rows]
