"""How large the database is, how fast it grows, and how much room it has left."""

import shutil
from math import nan
from pathlib import Path

from casewright_runtime.database import Database
from casewright_runtime.loops import Loop
from casewright_runtime.service import Job, StatefulRuntime

_SIZE = "pg_database_size(current_database())"

_NOTE = f"""
    WITH old AS (DELETE FROM database_sizes WHERE day < current_date - 7)
    INSERT INTO database_sizes VALUES (current_date, now(), {_SIZE}) ON CONFLICT DO NOTHING
"""

# Less than a day counts as one, so that a first import is not taken to go on for ever.
_GROWTH = f"""
    SELECT ({_SIZE} - bytes) / greatest(1, extract(epoch FROM now() - at) / 86400)
    FROM database_sizes ORDER BY day LIMIT 1
"""


def watch(runtime: StatefulRuntime, disk: int | Path | None) -> Job:
    """`disk` is a folder on the database's disk, or that disk's size: SQL can tell neither."""
    database = runtime.database

    async def size() -> float:
        return await _number(database, f"SELECT {_SIZE}")

    async def free() -> float:
        if not isinstance(disk, Path):
            return nan if disk is None else max(0, disk - await size())
        try:
            return shutil.disk_usage(disk).free
        except OSError:
            return nan

    async def note_size() -> bool:
        await database.rows(_NOTE)
        return False

    runtime.gauges.watch("casewright_database_bytes", "The size of the whole database.", size)
    runtime.gauges.watch(
        "casewright_database_growth_bytes_per_day",
        "Mean growth over the last week, or over one day at least. Negative if it has shrunk.",
        lambda: _number(database, _GROWTH),
    )
    runtime.gauges.watch(
        "casewright_database_free_bytes",
        "Free space on the database's disk; NaN without CASEWRIGHT_DATABASE_DISK.",
        free,
    )
    return Loop("noting the database's size", note_size, 3600).run


async def _number(database: Database, sql: str) -> float:
    rows = await database.rows(sql)
    return float(rows[0][0]) if rows else 0.0
