"""Follows a case's e-mail addresses into the records that are not its own, for an erasure."""

from collections.abc import Sequence

from casewright_contracts.tools import CASE
from casewright_runtime.database import Transaction

NAMED_MAX = 50

# A whole string of a record's JSON. An address within a longer text is not whom it is about.
_ADDRESS = r'"[^"@\s]+@[^"@\s]+"'

_IN_BODY = "SELECT found[1] FROM regexp_matches(lower(body), :address, 'g') AS found"

_OF_CASE = f"""
    SELECT DISTINCT address FROM (
        SELECT tenant_id, kind, id, body FROM records
        UNION ALL SELECT tenant_id, kind, id, body FROM record_history
    ) AS versions, LATERAL ({_IN_BODY}) AS each (address)
    WHERE tenant_id = :tenant AND kind = :case_kind AND id = :case
"""

# While any case has the address, its runs may rest on those versions, and its export shows them.
_DROP_OLD = f"""
    WITH in_use AS (
        SELECT DISTINCT address FROM records, LATERAL ({_IN_BODY}) AS each (address)
        WHERE tenant_id = :tenant AND kind = :case_kind
    ), held AS MATERIALIZED (
        SELECT old.kind, old.id, old.version, address
        FROM record_history AS old, LATERAL ({_IN_BODY}) AS each (address)
        WHERE tenant_id = :tenant AND case_id IS NULL AND kind <> :case_kind
            AND strpos(body, '@') > 0
            AND (address = ANY(:addresses) OR (
                SELECT sha256 FROM records
                WHERE (tenant_id, kind, id) = (old.tenant_id, old.kind, old.id)) IS NULL)
    ), unused AS (
        SELECT kind, id, version FROM held
        WHERE address IN (SELECT address FROM held EXCEPT SELECT address FROM in_use)
    )
    DELETE FROM record_history
    WHERE tenant_id = :tenant AND (kind, id, version) IN (SELECT * FROM unused) RETURNING 1
"""

_HOLDERS = f"""
    SELECT kind, id FROM records WHERE tenant_id = :tenant AND EXISTS (
        SELECT FROM unnest(CAST(:addresses AS text[])) AS address
        WHERE strpos(lower(body), address) > 0)
    ORDER BY kind, id LIMIT {NAMED_MAX}
"""


async def addresses_of(transaction: Transaction, tenant_id: str, case_id: str) -> list[str]:
    rows = await transaction.rows(
        _OF_CASE, tenant=tenant_id, case=case_id, case_kind=CASE, address=_ADDRESS
    )
    return [row.address for row in rows]


async def drop_old_versions(
    transaction: Transaction, tenant_id: str, addresses: Sequence[str]
) -> int:
    """Old versions of shared records, such as orders, go if they hold the case's e-mail address.

    They stay if another case has the same address. Every erasure also clears what is left of
    withdrawn records whose address no case has.
    """
    rows = await transaction.rows(
        _DROP_OLD, tenant=tenant_id, addresses=addresses, case_kind=CASE, address=_ADDRESS
    )
    return len(rows)


async def holders(transaction: Transaction, tenant_id: str, addresses: Sequence[str]) -> list[str]:
    """They mirror the desk's own tables, so only an import can take them away for good."""
    rows = await transaction.rows(_HOLDERS, tenant=tenant_id, addresses=addresses)
    return [f"{row.kind} {row.id}" for row in rows]
