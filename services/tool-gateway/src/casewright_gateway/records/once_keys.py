"""Looks up who holds the `once` key of an effect."""

import json
from typing import NamedTuple

from casewright_contracts.effects import Done
from casewright_contracts.observations import ONCE_KEY, Basis
from casewright_contracts.values import canonical, digest
from casewright_gateway.records.lookups import key_hash
from casewright_intake.ids import canonical_id
from casewright_runtime.database import Database, Transaction

# What was done comes before what a person has only settled.
_HOLDER = """
    SELECT approval_id, run_id, outcome, action, key_hash = ANY(:by_hand) AS by_hand
    FROM once_keys JOIN intents USING (approval_id)
    WHERE once_keys.tenant_id = :tenant AND key_hash = ANY(:hashes) ORDER BY by_hand LIMIT 1
"""


class Holder(NamedTuple):
    run_id: str
    done: Done


class OnceKey(NamedTuple):
    tenant_id: str
    type: str
    once: str

    @classmethod
    def of(cls, tenant_id: str, basis: Basis) -> "OnceKey":
        return cls(tenant_id, *json.loads(basis.value))

    @property
    def exact_hash(self) -> bytes:
        return key_hash(canonical([self.type, self.once]))

    @property
    def order_hash(self) -> bytes:
        """Of a key that is an order's id, however that is spelt."""
        return key_hash(canonical([self.type, "order", canonical_id(self.once)]))

    def by_hand_hash(self, *, is_order: bool) -> bytes:
        return key_hash(f"by hand {(self.order_hash if is_order else self.exact_hash).hex()}")

    def basis(self, held_by: Holder | None) -> Basis:
        value, holder_id = canonical([self.type, self.once]), held_by and held_by.done.approval_id
        return Basis(kind=ONCE_KEY, by="key", value=value, fingerprint=digest([holder_id]))


async def holder(source: Database | Transaction, key: OnceKey) -> Holder | None:
    by_hand = [key.by_hand_hash(is_order=each) for each in (False, True)]
    hashes = [key.exact_hash, key.order_hash, *by_hand]
    for row in await source.rows(_HOLDER, tenant=key.tenant_id, hashes=hashes, by_hand=by_hand):
        done = Done(
            approval_id=row.approval_id,
            outcome="by_hand" if row.by_hand else row.outcome or "under_way",
            arguments=json.loads(row.action)["arguments"] if row.action.startswith("{") else None,
        )
        return Holder(row.run_id, done)
    return None
