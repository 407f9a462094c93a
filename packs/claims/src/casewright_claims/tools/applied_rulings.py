"""A claim as its handlers' rulings leave it, and the other claims that look like it."""

import asyncio
from collections.abc import Sequence

from casewright_claims.types import records
from casewright_claims.types.claim import OWN_FIELDS, Claim
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import DUPLICATES_COUNTED_MAX
from casewright_contracts.rulings import RULINGS, Ruled, RulingLog, is_closed
from casewright_contracts.tools import CASE, Record, Scope
from casewright_contracts.values import Json


def apply(body: Json, rulings: Sequence[Ruled]) -> Json:
    values = {each.field: each.value for each in rulings if each.field}
    own = {name: value for name, value in values.items() if name in OWN_FIELDS}
    facts = {name: value for name, value in values.items() if name not in own}
    imported = Claim.model_validate(body)
    closed = is_closed(rulings, by_its_fields=imported.is_closed)
    status = imported.status if closed == imported.is_closed else "closed" if closed else "open"
    changes = {"facts": imported.facts | facts, "status": status, "rulings": rulings}
    return Claim.model_validate(body | own | changes).model_dump(mode="json")


async def claim_of(scope: Scope) -> Claim:
    found = await _ruled(scope, scope.case_id)
    if found is None:
        raise LookupError("the case is no longer stored")
    return found[1]


async def versions_of(scope: Scope, claim: Claim) -> tuple[PolicyVersion, ...]:
    found = await scope.get(records.POLICY, claim.policy_id.casefold()) if claim.policy_id else None
    return records.Policy.model_validate(found.body).versions if found else ()


async def alike(scope: Scope, claim: Claim) -> list[Record]:
    """The open cases about the same thing and day, unless a ruling on either tells them apart."""
    if (key := claim.duplicate_key) is None:
        return []
    # A case whose date or reference is a ruling's has the key on its rulings.
    found = await asyncio.gather(
        *(scope.find(kind, key, DUPLICATES_COUNTED_MAX + 1) for kind in (CASE, RULINGS))
    )
    ids = sorted({each.id for some in found for each in some} - {scope.case_id})
    others = await asyncio.gather(*(_ruled(scope, each) for each in ids))
    return [
        record
        for record, other in filter(None, others)
        if other.duplicate_key == key
        and not (claim.is_ruled_apart_from(record.id) or other.is_ruled_apart_from(scope.case_id))
    ][:DUPLICATES_COUNTED_MAX]


async def _ruled(scope: Scope, case_id: str) -> tuple[Record, Claim] | None:
    case, log = await asyncio.gather(scope.get(CASE, case_id), scope.get(RULINGS, case_id))
    if case is None:
        return None
    body = apply(case.body, RulingLog.model_validate(log.body).standing) if log else case.body
    return case, Claim.model_validate(body)
