"""Keeps every version of a tenant's rules, and finds the terms that are in force."""

from collections.abc import Iterable
from datetime import datetime

from pydantic import Field

from casewright_approval.approvals.lifecycle import Approval
from casewright_approval.change_log import CHANGES
from casewright_approval.reviewers import accounts
from casewright_approval.reviewers.accounts import Account
from casewright_approval.rules.model import NO_RULES, Rules
from casewright_approval.rules.terms import ApprovalTerms, folded
from casewright_contracts.approvals import REVIEWER
from casewright_contracts.values import Frozen
from casewright_runtime.database import Database, Transaction

_HOLD = """
    SELECT pg_advisory_xact_lock_shared(hashtextextended('approval rules ' || tenant, 0))
    FROM unnest(CAST(:tenants AS text[])) tenant
"""
_HOLD_ALONE = "SELECT pg_advisory_xact_lock(hashtextextended('approval rules ' || :tenant, 0))"

_VERSION = """
    SELECT version, rules, set_by, set_at FROM approval_rules
    WHERE tenant_id = :tenant AND version = coalesce(:version, version)
    ORDER BY version DESC LIMIT 1
"""
_ADD = """
    INSERT INTO approval_rules (tenant_id, version, rules, set_by, set_at)
    VALUES (:tenant, :version, :rules, :set_by, :set_at)
"""
_ACCOUNTS = f"""
    SELECT {accounts.COLUMNS} FROM reviewers WHERE tenant_id = :tenant AND login = ANY(:logins)
"""
_KEY_NAMES = "SELECT key_id, name FROM access.api_keys WHERE key_id = ANY(:ids)"


class RulesVersion(Frozen):
    version: int = Field(description="Counts from 1. It is 0 while the tenant has no rules.")
    rules: Rules
    set_by: str | None = None
    set_at: datetime | None = None


async def hold(transaction: Transaction, tenants: Iterable[str]) -> None:
    """Keeps their rules from changing until the commit. Call it before locking any approval."""
    await transaction.execute(_HOLD, tenants=sorted(set(tenants)))


async def hold_alone(transaction: Transaction, tenant_id: str) -> None:
    """Waits for all who hold the tenant's rules, and keeps them out until the commit."""
    await transaction.execute(_HOLD_ALONE, tenant=tenant_id)


async def find(
    source: Database | Transaction, tenant_id: str, version: int | None = None
) -> RulesVersion:
    for row in await source.rows(_VERSION, tenant=tenant_id, version=version):
        return RulesVersion(**row._asdict() | {"rules": Rules.model_validate_json(row.rules)})
    return RulesVersion(version=0, rules=NO_RULES)


async def add(
    transaction: Transaction, tenant_id: str, rules: Rules, set_by: str, now: datetime
) -> RulesVersion:
    """Setting the rules that are in force makes no new version."""
    await hold_alone(transaction, tenant_id)
    current = await find(transaction, tenant_id)
    if current.version and current.rules == rules:
        return current
    added = RulesVersion(version=current.version + 1, rules=rules, set_by=set_by, set_at=now)
    values = added.model_dump() | {"rules": rules.model_dump_json()}
    await transaction.execute(_ADD, tenant=tenant_id, **values)
    detail = {"version": added.version, "rules": rules}
    await CHANGES.append(transaction, tenant_id, "approval_rules", "", set_by, detail)
    return added


async def terms_for(
    source: Database | Transaction, tenant_id: str, approvals: Iterable[Approval], *reviewers: str
) -> ApprovalTerms:
    """With the accounts of these reviewers, and of those who asked for or voted on these."""
    rules = (await find(source, tenant_id)).rules
    names, requesters = set(reviewers), set()
    for approval in approvals:
        names.update(vote.reviewer for vote in approval.votes)
        if approval.matter and rules.never_the_requester:
            requesters.add(approval.matter.requested_by)
    names.update(each.removeprefix(REVIEWER) for each in requesters if each.startswith(REVIEWER))
    logins = [*map(folded, names), *map(str.casefold, names)]
    found = await source.rows(_ACCOUNTS, tenant=tenant_id, logins=logins)
    keys = await source.rows(_KEY_NAMES, ids=list(requesters)) if requesters else []
    return ApprovalTerms(
        rules,
        {folded(row.login): Account(**row._asdict()) for row in found},
        {row.key_id: row.name for row in keys},
    )
