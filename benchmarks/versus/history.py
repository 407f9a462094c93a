"""Fills the store with copies of one finished run and of one that waits for approval.

A copy has ids of its own and its original's size. Its ledger does not verify.
"""

import asyncpg

TABLES = ("orchestrator.runs", "orchestrator.ledger", "orchestrator.cases", "approval.approvals")

_COLUMNS = """
    SELECT attname FROM pg_attribute WHERE attrelid = $1::text::regclass
        AND attnum > 0 AND NOT attisdropped AND attgenerated = '' AND attidentity = ''
"""
_ID = "lpad(to_hex(n), 25, '0')"
_OWN = {"request_id": "'old-' || n", "case_id": "'H-' || n"}
_WITH_IDS = ("run_id", "first_run_id", "approval_id", "state")


async def fill(url: str, copies: int) -> None:
    connection = await asyncpg.connect(url)
    for place, status in enumerate(("SUCCEEDED", "WAITING_APPROVAL")):
        original = await connection.fetchval(
            "SELECT max(run_id) FROM orchestrator.cases JOIN orchestrator.runs USING (run_id)"
            " WHERE status = $1",
            status,
        )
        for table in TABLES:
            columns = [name for (name,) in await connection.fetch(_COLUMNS, table)]
            values = ", ".join(map(_copy, columns))
            await connection.execute(
                f"INSERT INTO {table} ({', '.join(columns)}) SELECT {values}"
                f" FROM generate_series($2::int + 1, $2::int + $3) n, {table} WHERE run_id = $1",
                original,
                place * copies,
                copies,
            )
    waiting = await connection.fetchval("SELECT count(*) FROM approval.approvals")
    if waiting < copies:
        raise RuntimeError(f"Only {waiting} approvals are stored.")
    await connection.execute("VACUUM ANALYZE")
    await connection.execute("CHECKPOINT")
    await connection.close()


def _copy(column: str) -> str:
    if column in _WITH_IDS:
        return f"replace({column}, substr($1, 5), {_ID})"
    return _OWN.get(column, column)
