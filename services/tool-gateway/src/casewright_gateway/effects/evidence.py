"""Checks that the records which an action was approved for are still the same."""

from collections.abc import Sequence
from typing import Literal

from casewright_contracts.effects import Action
from casewright_contracts.observations import ONCE_KEY, Basis
from casewright_gateway.effects.targets import Finished
from casewright_gateway.records.locks import hold_still
from casewright_gateway.records.lookups import Lookup, find, fingerprint
from casewright_runtime.database import Transaction

STALE = Finished(
    "stale",
    "The records have changed since the investigation, so nothing was done.",
)

Freshness = Literal["fresh", "stale", "being_changed"]


async def recheck(transaction: Transaction, actions: Sequence[Action]) -> list[Freshness]:
    """Repeat each action's look-ups. What is fresh stays so until the transaction ends."""
    # The lock comes first, in a statement of its own, so that the look-ups see all before it.
    held = await hold_still(transaction, {action.tenant_id for action in actions})
    found = await find(
        transaction, [_lookup(a, basis) for a in actions for basis in _of_records(a)]
    )

    def freshness(action: Action) -> Freshness:
        basis = _of_records(action)
        if any(fingerprint(found[_lookup(action, b)]) != b.fingerprint for b in basis):
            return "stale"
        return "fresh" if action.tenant_id in held else "being_changed"

    return [freshness(action) for action in actions]


def _of_records(action: Action) -> list[Basis]:
    """`once.overtaken` checks the rest."""
    return [each for each in action.basis if each.kind != ONCE_KEY]


def _lookup(action: Action, basis: Basis) -> Lookup:
    return Lookup.of(action.tenant_id, basis.kind, basis.by, basis.value)
