"""Tenants and API keys. A key is stored only as its hash."""

import getpass
import os
import secrets
from base64 import b64encode
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from casewright_contracts.values import sha256
from casewright_runtime import delegated_tokens
from casewright_runtime.changes import ACCESS_CHANGES
from casewright_runtime.database import Database, Rows, Transaction
from casewright_runtime.roles import DEV_KEY, Role
from casewright_runtime.signing import KeyRing

__all__ = ["Access", "Caller", "Role"]


@dataclass(frozen=True)
class Caller:
    key_id: str
    name: str
    tenant_id: str
    roles: frozenset[str]
    clearance: frozenset[str] | None = None
    """A reviewer's. An API key has none to stay within: it sees all of its tenant."""

    def may_see(self, labels: Iterable[str]) -> bool:
        return self.clearance is None or self.clearance.issuperset(labels)


class Access:
    """The methods that write need the administrator's connection."""

    def __init__(self, database: Database, *, accepts_dev_key: bool = False) -> None:
        self._database = database
        self._accepts_dev_key = accepts_dev_key
        self._token_key: KeyRing | None = None

    def accept_delegated_tokens(self, key: KeyRing) -> None:
        """Those that the approval service signs with this key, for its reviewers."""
        self._token_key = key

    async def caller(self, key: str) -> Caller | None:
        # The well-known key is never stored, so a database that moves to production lacks it.
        if key == DEV_KEY and self._accepts_dev_key:
            # The local stack's own function: it names a tenant that holds only bundled cases.
            rows = await self._database.rows("SELECT tenant_id, roles FROM local_stack.dev_key()")
            name = "the development key"
            return next((Caller("dev", name, r.tenant_id, frozenset(r.roles)) for r in rows), None)
        if key.startswith(delegated_tokens.PREFIX):
            return self.delegated_caller(key)
        rows = await self._database.rows(
            "SELECT key_id, name, tenant_id, roles FROM access.api_keys"
            " WHERE sha256 = :sha256 AND revoked_at IS NULL",
            sha256=sha256(key),
        )
        return next((Caller(r.key_id, r.name, r.tenant_id, frozenset(r.roles)) for r in rows), None)

    async def keys_with(self, tenant_id: str, role: Role) -> dict[str, Caller]:
        """By the hash of each key."""
        rows = await self._database.rows(
            "SELECT sha256, key_id, name, roles FROM access.api_keys"
            " WHERE tenant_id = :tenant AND :role = ANY(roles) AND revoked_at IS NULL",
            tenant=tenant_id,
            role=role.value,
        )
        return {r.sha256: Caller(r.key_id, r.name, tenant_id, frozenset(r.roles)) for r in rows}

    def delegated_caller(self, delegated: str) -> Caller | None:
        key = self._token_key
        return (
            _caller_of_token(delegated_tokens.DelegatedToken.opened(delegated, key))
            if key
            else None
        )

    async def webhook_secret(self, tenant_id: str) -> str | None:
        rows = await self._database.rows(
            "SELECT webhook_secret FROM access.tenants WHERE tenant_id = :tenant", tenant=tenant_id
        )
        return rows[0].webhook_secret if rows else None

    async def webhook_secrets(self, tenant_id: str) -> list[str]:
        """The tenant's secret, and during a rotation its second one."""
        rows = await self._database.rows(
            "SELECT webhook_secret, next_webhook_secret, old_webhook_secret FROM access.tenants"
            " WHERE tenant_id = :tenant",
            tenant=tenant_id,
        )
        return [secret for row in rows for secret in row if secret]

    async def create_key(
        self, tenant_id: str, name: str, roles: Sequence[Role], key: str | None = None
    ) -> tuple[str, str]:
        """Returns the key's id and the key. Creates the tenant if it is new.

        A `key` that is stored already stays as it is, revoked or not.
        """
        key = key or f"cw_{secrets.token_urlsafe(32)}"
        key_id = f"key_{sha256(key)[:16]}"
        async with self._database.transaction() as transaction:
            new_tenant = await transaction.rows(
                "INSERT INTO access.tenants (tenant_id, webhook_secret) VALUES (:tenant, :secret)"
                " ON CONFLICT DO NOTHING RETURNING 1",
                tenant=tenant_id,
                secret=new_webhook_secret(),
            )
            new_key = await transaction.rows(
                "INSERT INTO access.api_keys (key_id, sha256, tenant_id, name, roles)"
                " VALUES (:key_id, :sha256, :tenant, :name, :roles)"
                " ON CONFLICT DO NOTHING RETURNING 1",
                key_id=key_id,
                sha256=sha256(key),
                tenant=tenant_id,
                name=name,
                roles=[role.value for role in roles],
            )
            if new_tenant:
                await note(transaction, tenant_id, "webhook_secret", tenant_id, action="created")
            if new_key:
                given = {"label": name, "roles": [role.value for role in roles]}
                await note(transaction, tenant_id, "api_key", key_id, action="created", **given)
        return key_id, key

    async def revoke_key(self, key_id: str) -> bool:
        this = "WHERE key_id = :key_id"
        async with self._database.transaction() as transaction:
            rows = await transaction.rows(
                f"SELECT tenant_id, revoked_at FROM access.api_keys {this} FOR UPDATE",
                key_id=key_id,
            )
            if rows and rows[0].revoked_at is None:
                await transaction.execute(
                    f"UPDATE access.api_keys SET revoked_at = now() {this}", key_id=key_id
                )
                await note(transaction, rows[0].tenant_id, "api_key", key_id, action="revoked")
        return bool(rows)

    async def keys(self) -> Rows:
        return await self._database.rows(
            "SELECT key_id, tenant_id, name, roles, created_at, revoked_at FROM access.api_keys"
            " ORDER BY created_at"
        )


def new_webhook_secret() -> str:
    return f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"


async def note(
    transaction: Transaction, tenant_id: str, kind: str, name: str, **detail: object
) -> None:
    """The `access` log records changes to API keys, web hook secrets and signing keys.

    It never holds their values. Only commands write to it, so `by` is the command's user in the
    operating system. It is sealed with `CASEWRIGHT_KEY_LEDGER`.
    """
    try:
        by = getpass.getuser()
    except (KeyError, OSError):
        by = f"uid {os.getuid()}"
    await ACCESS_CHANGES.append(transaction, tenant_id, kind, name, by, detail)


def _caller_of_token(delegated: delegated_tokens.DelegatedToken | None) -> Caller | None:
    if delegated is None:
        return None
    roles = frozenset(delegated.roles)
    clearance = None if delegated.clearance is None else frozenset(delegated.clearance)
    return Caller(delegated.key_id, delegated.name, delegated.tenant_id, roles, clearance)
