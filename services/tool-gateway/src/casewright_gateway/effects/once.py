"""`Effect.once`: a key belongs to one approval, from its point of no return until it fails."""

from casewright_contracts.effects import Action, Effect
from casewright_contracts.messages import RecordsChanged, ReleaseEffect, SettleEffect
from casewright_contracts.observations import ONCE_KEY
from casewright_gateway.effects.targets import Finished, Later
from casewright_gateway.records import once_keys
from casewright_gateway.records.once_keys import OnceKey
from casewright_runtime.clock import now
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

_FOUND = """
    UPDATE intents SET outcome = 'delivered', detail = 'A person found that it has happened.'
    WHERE approval_id = :id AND tenant_id = :tenant AND outcome = 'unknown' RETURNING 1
"""

# A key belongs to an intent, and what a person does by hand has none. This stands in for it.
_BY_HAND = """
    INSERT INTO intents (approval_id, tenant_id, run_id, action, created_at, due_at, outcome)
    VALUES (:id, :tenant, :run, 'sha256:', :now, :now, 'failed') ON CONFLICT DO NOTHING
"""
_MARK = """
    INSERT INTO once_keys (tenant_id, key_hash, approval_id) VALUES (:tenant, :hash, :id)
    ON CONFLICT DO NOTHING
"""


async def take(
    transaction: Transaction, approval_id: str, action: Action
) -> Finished | Later | None:
    """In a tenant, at most one effect with the same type and `once` key happens.

    A primary key in the database enforces this across all runs, replicas and channels. A key that
    is the effect's `order_id` argument is compared without letter case, punctuation and leading
    zeros, so `0070001` and `#70001` are the same. Any other key must match exactly.

    - If the earlier effect is `delivered` or `unknown`, the later one is `failed`, with a detail
      that names the earlier approval.
    - If it is still being tried, the later one waits, at most for the retry period.
    - If it is `failed` or `stale`, the later one goes ahead.
    """
    # None if the effect may go ahead.
    if action.once is None:
        return None
    key = OnceKey(action.tenant_id, action.type, action.once)
    hashed = key.exact_hash
    held: Rows = []
    if action.once == action.arguments.get("order_id"):
        # A key stays as it was spelt if nothing but its hash was left to migrate.
        held = await transaction.rows(_HOLDER, tenant=action.tenant_id, hash=hashed)
        hashed = key.order_hash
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


async def overtaken(transaction: Transaction, run_id: str, action: Action) -> bool:
    """Whether another run has done what this one found undone. Its own key is left to `take`."""
    for basis in action.basis:
        if basis.kind != ONCE_KEY:
            continue
        key = OnceKey.of(action.tenant_id, basis)
        holder = await once_keys.holder(transaction, key)
        if key.basis(holder) == basis or (holder and holder.run_id == run_id):
            continue
        is_own = (key.type, key.once) == (action.type, action.once)
        if not is_own or (holder and holder.done.outcome == "by_hand"):
            return True
    return False


async def announce(
    transaction: Transaction, tenant_id: str, case_id: str, run_id: str, effect: Effect
) -> None:
    """The effect is done, so other runs' effects that rest on its being undone are withdrawn."""
    if effect.once is not None:
        key = OnceKey(tenant_id, effect.type, effect.once)
        basis = key.basis(await once_keys.holder(transaction, key))
        changed = RecordsChanged(
            tenant_id=tenant_id,
            fingerprints={basis.address: basis.fingerprint},
            by_case=case_id,
            by_run=run_id,
        )
        transaction.send(changed, None)


async def take_word(database: Database, word: SettleEffect) -> None:
    tenant_id, effect = word.tenant_id, word.effect
    if word.outcome == "delivered":
        await database.rows(_FOUND, id=word.approval_id, tenant=tenant_id)
        return
    key = OnceKey(tenant_id, effect.type, effect.once or "")
    stand_in = {"tenant": tenant_id, "id": f"{word.approval_id} ({effect.type} by hand)"}
    async with database.transaction() as transaction:
        if await once_keys.holder(transaction, key) is None:
            await transaction.execute(_BY_HAND, **stand_in, run=word.run_id, now=now())
            mark = key.by_hand_hash(is_order=effect.once == effect.arguments.get("order_id"))
            await transaction.execute(_MARK, **stand_in, hash=mark)
            await announce(transaction, tenant_id, word.case_id, word.run_id, effect)


async def release(database: Database, message: ReleaseEffect) -> None:
    await database.rows(_RELEASE, id=message.approval_id, tenant=message.tenant_id)
