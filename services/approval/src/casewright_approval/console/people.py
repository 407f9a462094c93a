"""Who did something, by name and not by the id that is stored."""

from collections.abc import Iterable

from casewright_approval.console.visits import Visit
from casewright_approval.reviewers.accounts import REVIEWER

_KEYS = "SELECT key_id, name FROM access.api_keys WHERE tenant_id = :tenant AND key_id = ANY(:ids)"


async def names_of(visit: Visit, ids: Iterable[str | None]) -> dict[str, str]:
    """For each id of a reviewer or an API key."""
    names = {each: each.removeprefix(REVIEWER) for each in ids if each}
    if keys := [each for each in names if not each.startswith(REVIEWER)]:
        rows = await visit.console.database.rows(_KEYS, tenant=visit.account.tenant_id, ids=keys)
        names |= {row.key_id: f"the API key “{row.name}”" for row in rows}
    return names
