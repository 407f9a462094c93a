"""Keeps what concluded runs leave for later ones, each memory within its scope."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from pydantic import TypeAdapter

from casewright_contracts.memory import RECALLED_MAX, Memory, Recalled
from casewright_contracts.messages import CallTool, Remember
from casewright_contracts.values import clean_text
from casewright_runtime.database import Database

_ITEMS = TypeAdapter(list[Memory])

# An erasure waits for the memories that are being kept, and later ones see the erasure.
HOLD_ALONE = "SELECT pg_advisory_xact_lock(hashtext('casewright memories'))"
_HOLD = "SELECT pg_advisory_xact_lock_shared(hashtext('casewright memories'))"

# The later conclusion stands, so a message that is repeated or late changes nothing.
_KEEP = """
    INSERT INTO memories (tenant_id, case_id, pack, key, scope, run_id, at, items)
    SELECT CAST(:tenant_id AS text), CAST(:case_id AS text), :pack, :key, :scope, :run_id,
        CAST(:at AS timestamptz), :items
    WHERE NOT EXISTS (
        SELECT FROM erasures WHERE tenant_id = :tenant_id AND case_id = :case_id AND at >= :at)
    ON CONFLICT (tenant_id, case_id, pack, key, scope) DO UPDATE
        SET (run_id, at, items) = (excluded.run_id, excluded.at, excluded.items)
        WHERE memories.at < excluded.at
"""

_UNDER_KEY = """
    SELECT case_id, run_id, at, items FROM memories
    WHERE tenant_id = :tenant_id AND pack = :pack AND key = :key
"""

_RECALL = f"""
    ({_UNDER_KEY} AND case_id = :case_id)
    UNION
    ({_UNDER_KEY} AND scope = 'tenant' AND :of_tenant ORDER BY at DESC LIMIT :limit)
    ORDER BY at DESC, case_id LIMIT :limit
"""


async def keep(database: Database, messages: Sequence[Remember]) -> None:
    rows = []
    for message in messages:
        places = defaultdict(list)
        for memory in message.memories:
            places[memory.key, memory.scope].append(memory)
        origin = message.model_dump(include={"tenant_id", "case_id", "pack", "run_id", "at"})
        rows += [
            {**origin, "key": key, "scope": scope, "items": _ITEMS.dump_json(items).decode()}
            for (key, scope), items in places.items()
        ]
    # In one order, so that two replicas cannot deadlock.
    rows.sort(key=lambda r: (r["tenant_id"], r["case_id"], r["pack"], r["key"], r["scope"]))
    async with database.transaction() as transaction:
        await transaction.execute(_HOLD)
        await transaction.execute_many(_KEEP, rows)


async def recall(
    database: Database, command: CallTool, reach: Literal["case", "tenant"], key: str, limit: int
) -> list[Recalled]:
    limit = max(0, min(limit, RECALLED_MAX))
    rows = await database.rows(
        _RECALL,
        **command.model_dump(include={"tenant_id", "case_id", "pack"}),
        key=clean_text(key),
        of_tenant=reach == "tenant",
        limit=limit,
    )
    return [
        Recalled(**dict(memory), case_id=row.case_id, run_id=row.run_id, at=row.at)
        for row in rows
        for memory in _ITEMS.validate_json(row.items)
    ][:limit]
