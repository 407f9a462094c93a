"""An unfinished case is checked again when a record that its conclusion rests on has changed.

That may be its policy, the desk's letter or settings, a possible duplicate, or a ticket's order.
"""

import json

from casewright_contracts.messages import RecordsChanged
from casewright_orchestrator.cases.case_rows import CaseKey
from casewright_runtime.bus import BATCH_MAX
from casewright_runtime.database import Transaction

ANY_LEFT = "SELECT id FROM rechecks ORDER BY id LIMIT 1"

# Narrows a tenant's cases to those for which `changed_since` will find something.
_RESTING_ON = """
    SELECT case_id, position FROM cases
    WHERE rests_on ?| CAST(:addresses AS text[]) AND rests_on <> '{}'
        AND tenant_id = :tenant AND position > :after
        AND EXISTS (
            SELECT FROM jsonb_each(rests_on) seen
            WHERE seen.value <> (SELECT CAST(CAST(:fingerprints AS text) AS jsonb)) -> seen.key)
    ORDER BY position + 0 LIMIT :limit
"""
_LEAVE = """
    INSERT INTO rechecks (tenant_id, fingerprints, after) VALUES (:tenant, :fingerprints, :after)
"""
_TAKE = f"DELETE FROM rechecks WHERE id = ({ANY_LEFT} FOR UPDATE SKIP LOCKED) RETURNING *"


async def concerned_by(
    transaction: Transaction, changed: RecordsChanged, after: int = 0
) -> list[CaseKey]:
    """If there may be more, as after a changed policy, they are left for `take_rest`."""
    given = {"tenant": changed.tenant_id, "fingerprints": json.dumps(changed.fingerprints)}
    rows = await transaction.rows(
        _RESTING_ON, **given, addresses=list(changed.fingerprints), after=after, limit=BATCH_MAX
    )
    if len(rows) == BATCH_MAX:
        await transaction.execute(_LEAVE, **given, after=rows[-1].position)
    return [(changed.tenant_id, row.case_id) for row in rows]


async def take_rest(transaction: Transaction) -> list[tuple[RecordsChanged, list[CaseKey]]]:
    found = []
    for row in await transaction.rows(_TAKE):
        changed = RecordsChanged(tenant_id=row.tenant_id, fingerprints=json.loads(row.fingerprints))
        found.append((changed, await concerned_by(transaction, changed, row.after)))
    return found
