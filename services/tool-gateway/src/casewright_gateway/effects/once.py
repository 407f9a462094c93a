"""`Effect.once`: a key belongs to one approval, from its point of no return until it fails."""

from casewright_contracts.effects import Action
from casewright_contracts.messages import ReleaseEffect
from casewright_contracts.values import canonical
from casewright_gateway.effects.targets import Finished, Later
from casewright_gateway.records.lookups import key_hash
from casewright_intake.ids import canonical_id
from casewright_runtime.database import Database, Rows, Transaction

# The update changes nothing. It makes the statement return a holder that committed just now.
_TAKE = """
    INSERT INTO once_keys (tenant_id, key_hash, approval_id) VALUES (:tenant, :hash, :id)
    ON CONFLICT (tenant_id, key_hash) DO UPDATE SET approval_id = once_keys.approval_id
    RETURNING approval_id
"""

_HOLDER = "SELECT approval_id FROM once_keys WHERE tenant_id = :tenant AND key_hash = :hash"

_OUTCOME = "SELECT outcome FROM intents WHERE approval_id = :id"

_FREE = "DELETE FROM once_keys WHERE approval_id = :id"

# Only while the outcome is unknown: a delivery that was reported late keeps its key.
_RELEASE = """
    WITH released AS (
        UPDATE intents SET outcome = 'failed', detail = 'A person found that it did not happen.'
        WHERE approval_id = :id AND tenant_id = :tenant AND outcome = 'unknown'
        RETURNING approval_id)
    DELETE FROM once_keys WHERE approval_id IN (SELECT approval_id FROM released) RETURNING 1
"""


async def take(
    transaction: Transaction, approval_id: str, action: Action
) -> Finished | Later | None:
    """None if the effect may go ahead."""
    if action.once is None:
        return None
    hashed = key_hash(canonical([action.type, action.once]))
    held: Rows = []
    if action.once == action.arguments.get("order_id"):
        # A key stays as it was spelt if nothing but its hash was left to migrate.
        held = await transaction.rows(_HOLDER, tenant=action.tenant_id, hash=hashed)
        hashed = key_hash(canonical([action.type, "order", canonical_id(action.once)]))
    ((holder,),) = held or await transaction.rows(
        _TAKE, tenant=action.tenant_id, hash=hashed, id=approval_id
    )
    if holder == approval_id:
        return None
    ((outcome,),) = await transaction.rows(_OUTCOME, id=holder)
    said = f"This may happen only once, and approval {holder}"
    if outcome == "delivered":
        return Finished("failed", f"{said} has already done it. Nothing was sent.")
    if outcome == "unknown":
        return Finished("failed", f"{said} may have done it. Nothing was sent.")
    # Were both to fail, nobody would get what two people approved.
    return Later(f"{said} is still trying. Nothing was sent.")


async def settle(transaction: Transaction, approval_id: str, action: Action, end: Finished) -> None:
    if action.once is None:
        return
    if end.outcome in ("failed", "stale"):
        await transaction.execute(_FREE, id=approval_id)
    else:
        # An effect that a restore has left unknown never passed a point of no return here.
        # A process that froze may report a delivery after another attempt has freed the key.
        await take(transaction, approval_id, action)


async def release(database: Database, message: ReleaseEffect) -> None:
    await database.rows(_RELEASE, id=message.approval_id, tenant=message.tenant_id)
