"""Closes the gap that a restore leaves, with what a person has found in the receivers' logs."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from casewright_cli.failure import BadUsage
from casewright_cli.stack.bundled import SAMPLES_TENANT
from casewright_contracts.effects import SealedAction
from casewright_gateway.effects import restore_gap
from casewright_gateway.imports.change_log import CHANGES
from casewright_intake.ids import canonical_id
from casewright_runtime.database import Database, Rows, Transaction

_OPEN = """
    SELECT a.approval_id, a.tenant_id, a.case_id, a.action, a.status FROM approval.approvals a
    WHERE a.action IS NOT NULL AND (a.status = 'pending' OR a.status = 'approved' AND EXISTS (
        SELECT FROM gateway.intents i
        WHERE i.approval_id = a.approval_id AND coalesce(i.outcome, 'unknown') = 'unknown'))
    ORDER BY 1
"""

# The last version of each is the one that its run holds.
_NAMED = """
    SELECT DISTINCT ON (first_version) split_part(approval_id, '-', 1) AS first_version,
        approval_id, run_id, action
    FROM approval.approvals WHERE split_part(approval_id, '-', 1) = ANY(:ids) AND action IS NOT NULL
    ORDER BY first_version, approval_id DESC
"""

_TENANTS = "SELECT tenant_id FROM access.tenants ORDER BY 1"
_WITH_CASES = """
    SELECT tenant_id FROM access.tenants t
    WHERE EXISTS (SELECT FROM gateway.records r WHERE r.tenant_id = t.tenant_id) ORDER BY 1
"""
_ALIKE = """
    SELECT id FROM gateway.records WHERE tenant_id = :tenant AND body IS NOT NULL AND :digits <> ''
        AND regexp_replace(id, '[^1-9]', '', 'g') = replace(:digits, '0', '') ORDER BY 1
"""
_HAS_TYPE = "SELECT FROM approval.approvals WHERE strpos(action, :naming) > 0 LIMIT 1"


@dataclass(frozen=True)
class SentReport:
    """What was sent after the backup."""

    approval_ids: Sequence[str]
    once_keys: Sequence[tuple[str | None, str, str]]
    """Each as its tenant, if that is named, its effect's type, and the key."""
    by: str
    reason: str | None


@dataclass(frozen=True)
class Reconciled:
    delivered: list[str]
    lost: list[str]
    """Named approvals that the backup does not hold."""
    unheard_of: list[str]
    """Named types that no stored approval has."""


async def state(database: Database) -> tuple[Rows, Rows]:
    """The open gaps, and the approvals that may have been sent in them."""
    gaps = await restore_gap.gaps(database)
    return gaps, await database.rows(_OPEN) if gaps else []


async def reconcile(database: Database, report: SentReport) -> Reconciled:
    async with database.transaction() as transaction:
        await transaction.execute("LOCK restores IN EXCLUSIVE MODE")
        if not (gaps := await restore_gap.gaps(transaction)):
            raise BadUsage("No restore waits to be reconciled. Nothing was changed.")
        named = {restore_gap.first_version(each) for each in report.approval_ids}
        sent = named.union(*(gap.sent for gap in gaps))
        found = await transaction.rows(_NAMED, ids=list(sent))
        for row in found:
            action = SealedAction(text=row.action).open()
            await restore_gap.note_sent(transaction, row.approval_id, row.run_id, action, report.by)
        owners = []
        for tenant, kind, key in report.once_keys:
            owners.append(await _owner(transaction, tenant))
            await _refuse_near_miss(transaction, owners[-1], key)
            await restore_gap.note_key_used(transaction, owners[-1], kind, key)
        unheard_of = [
            kind
            for kind in {kind for _, kind, _ in report.once_keys}
            if not await transaction.rows(_HAS_TYPE, naming=f'"type":"{kind}"')
        ]
        await restore_gap.release(transaction, named)
        for (tenant_id,) in await transaction.rows(_TENANTS):
            detail = {
                "backup_at": gaps[0].backup_at,
                "restored_at": gaps[-1].restored_at,
                "sent": [r.approval_id for r in found if _tenant_of(r.action) == tenant_id],
                "once_keys": owners.count(tenant_id),
                "reason": report.reason,
            }
            await CHANGES.append(transaction, tenant_id, "restore", "reconciled", report.by, detail)
    lost = named - {row.first_version for row in found}
    return Reconciled([row.approval_id for row in found], sorted(lost), sorted(unheard_of))


async def _refuse_near_miss(transaction: Transaction, tenant_id: str, key: str) -> None:
    """5005 would not guard the order SO-5005."""
    ours = canonical_id(key)
    digits = re.sub(r"\D", "", ours)
    rows = await transaction.rows(_ALIKE, tenant=tenant_id, digits=digits)
    ids = {canonical_id(row.id): row.id for row in rows}
    near = [
        spelt
        for each, spelt in ids.items()
        if re.sub(r"\D", "", each) == digits and (each in ours or ours in each)
    ]
    if near and ours not in ids:
        raise BadUsage(
            f"No record has the id {key}. Did you mean {' or '.join(near[:5])}? If it is newer "
            "than the backup, import it first. Nothing was changed."
        )


async def _owner(transaction: Transaction, named: str | None) -> str:
    tenants = [row.tenant_id for row in await transaction.rows(_TENANTS if named else _WITH_CASES)]
    if named is None:
        tenants = [each for each in tenants if each != SAMPLES_TENANT] or tenants
    if named in tenants or (named is None and len(tenants) == 1):
        return named or str(tenants[0])
    raise BadUsage(
        f"Say whose key it is, as TENANT/TYPE=KEY. The tenants are {', '.join(tenants)}. "
        "Nothing was changed."
    )


def _tenant_of(action: str) -> str:
    return SealedAction(text=action).open().tenant_id
