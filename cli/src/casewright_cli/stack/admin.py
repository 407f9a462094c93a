"""The administrator's way into the database, for keys and audits."""

import asyncio
import hmac
from collections.abc import Awaitable, Callable
from itertools import count
from typing import TypeVar

from casewright_cli.stack.home import Home
from casewright_runtime.access import Access, Role
from casewright_runtime.database import Database
from casewright_runtime.signing import KeyRing

Answer = TypeVar("Answer")

OWNER = "the home's owner"


def ask(
    url: str,
    schema: str,
    question: Callable[[Database], Awaitable[Answer]],
    seal_key: KeyRing | None = None,
) -> Answer:
    async def connected() -> Answer:
        database = Database(url, schema)
        database.seal_key = seal_key
        try:
            return await question(database)
        finally:
            await database.close()

    return asyncio.run(connected())


def ask_access(
    url: str, question: Callable[[Access], Awaitable[Answer]], seal_key: KeyRing | None = None
) -> Answer:
    return ask(url, "access", lambda database: question(Access(database)), seal_key)


def ledger_key(home: Home) -> KeyRing:
    return KeyRing.parse(home.secrets()["key_ledger"])


def derived_secret(home: Home, purpose: str) -> str:
    return hmac.digest(home.secrets()["seed"].encode(), purpose.encode(), "sha256").hex()


def owners_key(home: Home, url: str, tenant_id: str) -> str:
    """The key with which the home's owner acts in a tenant: the same until it is revoked."""

    async def first_valid(access: Access) -> str:
        keys = (f"cw_{derived_secret(home, f'key {tenant_id} {n}')}" for n in count())
        while True:
            _, key = await access.create_key(tenant_id, OWNER, list(Role), next(keys))
            if await access.caller(key):
                return key

    return ask_access(url, first_valid, ledger_key(home))
