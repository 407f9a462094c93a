"""The two steps that both peers make durable."""

import asyncio
import json
from typing import Any

import asyncpg

from benchmarks.versus import work

Json = dict[str, Any]

pool: asyncpg.Pool


async def connect(url: str) -> None:
    async def no_reset(_: object) -> None:
        """Saves the peers a round trip, as our own pool does."""

    global pool
    pool = await asyncpg.create_pool(url, min_size=8, max_size=8, reset=no_reset)


async def plan(number: int, rows: list[Json], seconds: float) -> Json:
    if seconds:
        await asyncio.sleep(seconds)
    if len(rows) == work.READS:
        return {"answer": work.answer(rows), "why": work.WHY}
    return {"key": rows[-1]["next"] if rows else work.first_key(number), "why": work.WHY}


async def read(key: int) -> Json:
    row: Json = json.loads(await pool.fetchval("SELECT body FROM rows WHERE key = $1", key))
    return row
