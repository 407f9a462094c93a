"""Passwords, stored as Argon2id hashes.

A login has one salt in all its tenants. So one hash answers for them all, and the time that a
sign-in takes does not tell whether the login has no account, one or many.
"""

import hmac
import secrets
import unicodedata
from base64 import b64decode
from functools import cache

from anyio import CapacityLimiter, to_thread

from casewright_approval.reviewers import history, sessions
from casewright_approval.reviewers.accounts import COLUMNS, Account
from casewright_runtime.database import Database, Rows, Transaction

LENGTH_MIN = 12
"""The fewest characters that a password may have."""
LENGTH_MAX = 256
"""The most that it may have."""
HASHES_AT_ONCE = 2
"""The hashes that are worked out at a time. Each takes 64 MiB."""

_HASHED = f"""
    SELECT {COLUMNS}, password_hash FROM reviewers
    WHERE login = :login AND password_hash IS NOT NULL ORDER BY tenant_id
"""
_STORE = "UPDATE reviewers SET password_hash = :hashed WHERE tenant_id = :tenant AND login = :login"


async def opened_by(database: Database, login: str, password: str) -> list[Account]:
    rows = await database.rows(_HASHED, login=login.casefold())
    hashes = [await _hash(password, salt) for salt in _salts(rows)]
    return [
        Account(**{name: getattr(row, name) for name in Account.model_fields})
        for row in rows
        if any(hmac.compare_digest(row.password_hash, each) for each in hashes) and not row.disabled
    ]


async def is_set(database: Database, account: Account) -> bool:
    rows = await database.rows(_HASHED, login=account.login)
    return any(row.tenant_id == account.tenant_id for row in rows)


async def count(database: Database, login: str) -> int:
    """Of the accounts that some password would open."""
    return sum(not row.disabled for row in await database.rows(_HASHED, login=login.casefold()))


async def hash_for(database: Database, login: str, password: str) -> str:
    """Slow, so call it before the transaction begins."""
    salt, *_ = _salts(await database.rows(_HASHED, login=login))
    return await _hash(password, salt)


async def store(transaction: Transaction, account: Account, hashed: str, by: str) -> None:
    await transaction.execute(_STORE, hashed=hashed, tenant=account.tenant_id, login=account.login)
    await sessions.end_all(transaction, account)
    await history.note(transaction, account, by, "set the password")


def _salts(rows: Rows) -> list[bytes]:
    stored = {b64decode(row.password_hash.split("$")[-2] + "==") for row in rows}
    return sorted(stored) or [secrets.token_bytes(16)]


async def _hash(password: str, salt: bytes) -> str:
    def work() -> str:
        from argon2 import PasswordHasher

        # RFC 9106's second choice. Spelled out, because stored hashes depend on these.
        hasher = PasswordHasher(time_cost=3, memory_cost=65_536, parallelism=4, hash_len=32)
        typed = unicodedata.normalize("NFKC", password).encode(errors="replace")
        return hasher.hash(typed, salt=salt)

    return await to_thread.run_sync(work, limiter=_limiter())


@cache
def _limiter() -> CapacityLimiter:
    return CapacityLimiter(HASHES_AT_ONCE)
