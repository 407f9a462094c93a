"""Setting and reading a tenant's rules."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from casewright_approval import store
from casewright_approval.lifecycle import under
from casewright_approval.rules import book
from casewright_approval.rules.book import RulesVersion
from casewright_approval.rules.model import Rules
from casewright_runtime import clock
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.callers import Administrator, Reader
from casewright_runtime.http.problems import not_found

BATCH = 1000

_ROLES = "SELECT DISTINCT unnest(roles) FROM reviewers WHERE tenant_id = :tenant AND NOT disabled"
_TYPES = "SELECT DISTINCT type FROM approvals WHERE tenant_id = :tenant AND type IS NOT NULL"


class RulesSet(RulesVersion):
    warnings: list[str] = Field(description="Roles and effect types that may be mistyped.")


def rules_routes(database: Database) -> APIRouter:
    router = APIRouter(prefix="/v1/approval-rules", tags=["approvals"])

    @router.get("")
    async def get_approval_rules(
        caller: Reader, version: Annotated[int | None, Query(ge=1, lt=2**31)] = None
    ) -> RulesVersion:
        """The rules in force, or an earlier version."""
        found = await book.find(database, caller.tenant_id, version)
        if version and not found.version:
            raise not_found("version", str(version))
        return found

    @router.put("")
    async def set_approval_rules(caller: Administrator, rules: Rules) -> RulesSet:
        """Replace the rules. They apply at once, also to what is pending."""
        tenant_id = caller.tenant_id
        async with database.transaction() as transaction:
            added = await book.add(transaction, tenant_id, rules, caller.key_id, clock.now())
            await _apply_to_pending(transaction, tenant_id)
        return RulesSet(**dict(added), warnings=await _doubts(database, tenant_id, rules))

    return router


async def _apply_to_pending(transaction: Transaction, tenant_id: str) -> None:
    now, after = clock.now(), ""
    while pending := await store.lock_pending(transaction, tenant_id, now, after, BATCH):
        terms = await book.terms_for(transaction, tenant_id, pending)
        changed = [new for old in pending if (new := under(terms, old, now)) != old]
        await store.save_terms(transaction, changed)
        after = pending[-1].approval_id


async def _doubts(database: Database, tenant_id: str, rules: Rules) -> list[str]:
    found = await asyncio.gather(
        *(database.rows(sql, tenant=tenant_id) for sql in (_ROLES, _TYPES))
    )
    roles, types = {row[0] for row in found[0]}, {row[0].casefold() for row in found[1]}
    doubts = []
    for rule in rules.rules:
        doubts += [
            f"Rule '{rule.name}': no reviewer has the role '{role}'."
            for role in rule.roles + rule.escalate_to
            if role not in roles
        ]
        doubts += [
            f"Rule '{rule.name}': no approval so far has had the type '{name}'."
            for name in rule.types
            if name.casefold() not in types
        ]
    return doubts
