"""Puts new rules in force, for the API and the console."""

from casewright_approval.approvals import store
from casewright_approval.approvals.lifecycle import under
from casewright_approval.rules import rule_store
from casewright_approval.rules.model import Rules
from casewright_approval.rules.rule_store import RulesVersion
from casewright_runtime import clock
from casewright_runtime.access import Caller
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.problems import HttpProblem

BATCH = 1000

_ROLES = "SELECT DISTINCT unnest(roles) FROM reviewers WHERE tenant_id = :tenant AND NOT disabled"
_TYPES = "SELECT DISTINCT type FROM approvals WHERE tenant_id = :tenant AND type IS NOT NULL"


async def replace(
    database: Database, caller: Caller, rules: Rules, based_on: int | None = None
) -> RulesVersion:
    """New rules also apply to pending approvals, with times counted from the request.

    An earlier vote no longer counts if the new rules forbid it, or if its account is disabled.
    Looser rules approve nothing by themselves: someone must vote again. While a long queue is being
    updated, votes and new approvals wait.
    """
    # With `based_on`, only if that version is still in force.
    tenant_id = caller.tenant_id
    async with database.transaction() as transaction:
        await rule_store.hold_alone(transaction, tenant_id)
        if based_on is not None:
            require_version(await rule_store.find(transaction, tenant_id), based_on)
        added = await rule_store.add(transaction, tenant_id, rules, caller.key_id, clock.now())
        await _apply_to_pending(transaction, tenant_id)
    return added


def require_version(current: RulesVersion, version: int) -> None:
    if current.version != version:
        detail = "The rules were changed meanwhile. Read them again, then repeat your change."
        raise HttpProblem(409, "rules_changed", detail)


async def _apply_to_pending(transaction: Transaction, tenant_id: str) -> None:
    now, after = clock.now(), ""
    while pending := await store.lock_pending(transaction, tenant_id, now, after, BATCH):
        terms = await rule_store.terms_for(transaction, tenant_id, pending)
        changed = [new for old in pending if (new := under(terms, old, now)) != old]
        await store.save_terms(transaction, changed)
        after = pending[-1].approval_id


async def roles_held(database: Database, tenant_id: str) -> set[str]:
    return {row[0] for row in await database.rows(_ROLES, tenant=tenant_id)}


async def doubts_about(database: Database, tenant_id: str, rules: Rules) -> list[str]:
    """Roles and effect types that may be mistyped."""
    roles = await roles_held(database, tenant_id)
    types = {row[0].casefold() for row in await database.rows(_TYPES, tenant=tenant_id)}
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
