"""What keeps an approved effect from going out: a cancel, a stop, or a restore.

These are read from the database in the transaction of the point of no return. A message could be
late, and a stop must also hold while the orchestrator or the broker is down.
"""

from typing import Literal

from casewright_gateway.effects import restore_gap
from casewright_gateway.effects.targets import Finished, Later

Hold = Literal["sent", "cancel", "stop", "restore"]

IS_CANCELLED = "EXISTS (SELECT FROM access.cancellations c WHERE c.run_id = intents.run_id)"

HOLD = f"""
    CASE WHEN intents.committed_to IN {restore_gap.DOUBTS} AND EXISTS (
            SELECT FROM gateway.restores WHERE split_part(intents.approval_id, '-', 1) = ANY(sent))
        THEN 'sent'
    WHEN {IS_CANCELLED} THEN 'cancel'
    WHEN EXISTS (
            SELECT FROM access.revocations r WHERE r.tenant_id IN ('', intents.tenant_id) AND (
                r.kind = 'stop'
                OR (r.kind, r.name) IN (('tenant', intents.tenant_id), ('tool', intents.type))))
        THEN 'stop'
    WHEN EXISTS (SELECT FROM gateway.restores WHERE held) THEN 'restore' END
"""
"""The `Hold` on a row of `intents`, or null."""

CANCELLED = Finished("stale", "The run was cancelled, so nothing was done.")

RESULTS: dict[Hold, Finished | Later] = {
    "sent": restore_gap.REPORTED,
    "cancel": CANCELLED,
    "stop": Later(
        "An emergency stop or a revocation holds it back. It goes out when that is lifted, "
        "unless the run is cancelled.",
        waits_for="stop",
    ),
    "restore": Later(
        "The database was restored from a backup. Nothing goes out until an administrator has "
        "said what was sent since, with `casewright reconcile`.",
        waits_for="restore",
    ),
}
