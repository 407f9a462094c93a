"""Who did something, by name and not by the id that is stored."""

from collections.abc import Iterable

from casewright_approval.console.visits import Visit
from casewright_contracts.approvals import REVIEWER
from casewright_runtime.database import Database

UPLOAD_LINK = "upload-link:"
"""With a run's id after it, this stands where a key's id does."""

_KEYS = "SELECT key_id, name FROM access.api_keys WHERE tenant_id = :tenant AND key_id = ANY(:ids)"


async def names_of(visit: Visit, ids: Iterable[str | None]) -> dict[str, str]:
    return await names_in(visit.console.database, visit.account.tenant_id, ids)


async def names_in(database: Database, tenant_id: str, ids: Iterable[str | None]) -> dict[str, str]:
    """For each id of a reviewer, an upload link or an API key."""
    names = {each: each.removeprefix(REVIEWER) for each in ids if each}
    names |= {each: "the customer's upload link" for each in names if each.startswith(UPLOAD_LINK)}
    if keys := [each for each, name in names.items() if name == each]:
        rows = await database.rows(_KEYS, tenant=tenant_id, ids=keys)
        names |= {row.key_id: f"the API key “{row.name or row.key_id}”" for row in rows}
    return names
