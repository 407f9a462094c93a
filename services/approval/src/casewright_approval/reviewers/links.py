"""Links that sign one in, once. A token is stored only as its hash."""

import secrets
from datetime import datetime

from casewright_approval.reviewers.accounts import COLUMNS, Account
from casewright_contracts.values import sha256
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction

PATH = "/console/sign-in/link"

_MAKE = """
    WITH lapsed AS (DELETE FROM sign_in_links WHERE expires_at < :now)
    INSERT INTO sign_in_links VALUES (:sha256, :tenant, :login, :until) RETURNING 1
"""

_USE = f"""
    WITH used AS (DELETE FROM sign_in_links WHERE sha256 = :sha256 RETURNING *)
    SELECT {COLUMNS} FROM used JOIN reviewers USING (tenant_id, login)
    WHERE expires_at > :now AND NOT disabled
"""


async def make(source: Database | Transaction, account: Account, until: datetime) -> str:
    token = secrets.token_urlsafe(24)
    whose = {"tenant": account.tenant_id, "login": account.login}
    await source.rows(_MAKE, sha256=sha256(token), now=now(), until=until, **whose)
    return token


async def use(database: Database, token: str) -> Account | None:
    rows = await database.rows(_USE, sha256=sha256(token), now=now())
    return Account(**rows[0]._asdict()) if rows else None
