"""Setting and reading a tenant's rules."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import Field

from casewright_approval.rules import rule_store, updates
from casewright_approval.rules.model import Rules
from casewright_approval.rules.rule_store import RulesVersion
from casewright_runtime.database import Database
from casewright_runtime.http.callers import Administrator, Reader
from casewright_runtime.http.problems import not_found


class RulesSet(RulesVersion):
    warnings: list[str] = Field(description="Roles and effect types that may be mistyped.")


def rules_routes(database: Database) -> APIRouter:
    router = APIRouter(prefix="/v1/approval-rules", tags=["approvals"])

    @router.get("")
    async def get_approval_rules(
        caller: Reader, version: Annotated[int | None, Query(ge=1, lt=2**31)] = None
    ) -> RulesVersion:
        """The rules in force, or an earlier version, with `version`, `set_by` and `set_at`.

        Version 0 means that no rules are set.
        """
        found = await rule_store.find(database, caller.tenant_id, version)
        if version and not found.version:
            raise not_found("version", str(version))
        return found

    @router.put("")
    async def set_approval_rules(caller: Administrator, rules: Rules) -> RulesSet:
        """Replace the rules. They apply at once, also to what is pending.

        `warnings` names each role that no reviewer has, and each type that no approval has had.
        """
        added = await updates.replace(database, caller, rules)
        warnings = await updates.doubts_about(database, caller.tenant_id, rules)
        return RulesSet(**dict(added), warnings=warnings)

    return router
