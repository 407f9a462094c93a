"""Reviewers' accounts. Roles, clearance and the money limit hold in one tenant."""

from collections.abc import Iterable
from decimal import Decimal

from pydantic import Field

from casewright_contracts.approvals import REVIEWER
from casewright_contracts.case_files import EVERY_CLEARANCE
from casewright_contracts.values import Frozen, Id
from casewright_runtime.access import Caller
from casewright_runtime.database import Database, Transaction

COLUMNS = "tenant_id, login, name, roles, clearance, money_limit, disabled"

_SAVE = f"""
    INSERT INTO reviewers ({COLUMNS})
    VALUES (:tenant_id, :login, :name, :roles, :clearance, :money_limit, :disabled)
    ON CONFLICT (tenant_id, login) DO UPDATE SET (name, roles, clearance, money_limit, disabled)
        = (:name, :roles, :clearance, :money_limit, :disabled)
"""


class Account(Frozen):
    tenant_id: str
    login: Id = Field(description="Kept in lower case.")
    name: Id
    roles: tuple[Id, ...] = Field(description="Those of API keys, and any that the rules name.")
    clearance: tuple[Id, ...] = Field(default=(), description="Such as `medical`, or `*` for all.")
    money_limit: Decimal | None = Field(default=None, ge=0)
    disabled: bool = False

    @property
    def caller(self) -> Caller:
        clearance = None if EVERY_CLEARANCE in self.clearance else frozenset(self.clearance)
        key_id = REVIEWER + self.login
        return Caller(key_id, self.name, self.tenant_id, frozenset(self.roles), clearance)

    def may_see(self, labels: Iterable[str]) -> bool:
        return self.caller.may_see(labels)


async def find(source: Database | Transaction, tenant_id: str, login: str) -> Account | None:
    sql = f"SELECT {COLUMNS} FROM reviewers WHERE tenant_id = :tenant AND login = :login"
    rows = await source.rows(sql, tenant=tenant_id, login=login.casefold())
    return Account(**rows[0]._asdict()) if rows else None


async def save(transaction: Transaction, account: Account) -> None:
    await transaction.execute(_SAVE, **account.model_dump() | {"login": account.login.casefold()})


async def by_login(database: Database, tenant_id: str, after: str, limit: int) -> list[Account]:
    sql = f"""
        SELECT {COLUMNS} FROM reviewers WHERE tenant_id = :tenant AND login > :after
        ORDER BY login LIMIT :limit
    """
    rows = await database.rows(sql, tenant=tenant_id, after=after, limit=limit)
    return [Account(**row._asdict()) for row in rows]
