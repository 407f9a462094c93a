"""Sessions of the console. A token is stored only as its hash.

A new password, or disabling the account, ends its sessions and links. Every form that changes
something carries the session's CSRF token, and a GET never decides.
"""

import secrets
from datetime import timedelta

from casewright_approval.reviewers.accounts import COLUMNS, Account
from casewright_contracts.values import sha256
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction

LIFE = timedelta(hours=12)
"""A session lasts 12 hours."""
TIME_TO_RESET = timedelta(minutes=15)
"""For 15 minutes after a link has signed one in, a new password does not need the old one."""

_OPEN = """
    WITH lapsed AS (DELETE FROM sessions WHERE expires_at < :now)
    INSERT INTO sessions VALUES (:sha256, :tenant, :login, :until, :reset_until) RETURNING 1
"""

# The account is read at every request, so a changed role or a disabled account holds at once.
_HOLDER = f"""
    SELECT {COLUMNS} FROM sessions JOIN reviewers USING (tenant_id, login)
    WHERE sha256 = :sha256 AND expires_at > :now AND NOT disabled
"""


async def begin(database: Database, account: Account, *, by_link: bool = False) -> str:
    token = secrets.token_urlsafe(32)
    await database.rows(
        _OPEN,
        sha256=sha256(token),
        tenant=account.tenant_id,
        login=account.login,
        now=now(),
        until=now() + LIFE,
        reset_until=now() + TIME_TO_RESET if by_link else None,
    )
    return token


def csrf_of(token: str) -> str:
    return sha256(f"csrf\n{token}")


async def holder(database: Database, token: str) -> Account | None:
    rows = await database.rows(_HOLDER, sha256=sha256(token), now=now())
    return Account(**rows[0]._asdict()) if rows else None


async def may_reset_password(database: Database, token: str) -> bool:
    sql = "SELECT 1 FROM sessions WHERE sha256 = :sha256 AND may_reset_until > :now"
    return bool(await database.rows(sql, sha256=sha256(token), now=now()))


async def end(database: Database, token: str) -> None:
    await database.rows("DELETE FROM sessions WHERE sha256 = :s RETURNING 1", s=sha256(token))


async def end_all(transaction: Transaction, account: Account) -> None:
    """Also the links that would begin one."""
    for table in ("sessions", "sign_in_links"):
        sql = f"DELETE FROM {table} WHERE tenant_id = :tenant AND login = :login"
        await transaction.execute(sql, tenant=account.tenant_id, login=account.login)
