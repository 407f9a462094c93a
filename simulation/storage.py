"""Real PostgreSQL under the virtual clock, with a chance to die on either side of each commit."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import asyncpg
from sqlalchemy import make_url

from casewright_approval.service import SCHEMA as APPROVAL
from casewright_gateway.service import SCHEMA as GATEWAY
from casewright_orchestrator.service import SCHEMA as ORCHESTRATOR
from casewright_runtime.database import Database, Transaction
from casewright_runtime.schema.provision import Tenancy, provision
from simulation.stage import START, Stage

SCHEMAS = (ORCHESTRATOR, GATEWAY, APPROVAL)
VACUUM_EVERY = 20

_CLOCK = f"""
    CREATE SCHEMA virtual;
    GRANT USAGE ON SCHEMA virtual TO PUBLIC;
    CREATE FUNCTION virtual.now() RETURNS timestamptz STABLE LANGUAGE sql
        AS 'SELECT to_timestamp({START.timestamp()} + current_setting(''virtual.seconds'')::int)';
    CREATE FUNCTION virtual.clock_timestamp() RETURNS timestamptz STABLE LANGUAGE sql
        AS 'SELECT virtual.now()';
"""
_DEFAULTS = """
    SELECT format('ALTER TABLE %I.%I ALTER %I SET DEFAULT virtual.now()',
        table_schema, table_name, column_name)
    FROM information_schema.columns WHERE table_schema = ANY($1) AND column_default = 'now()'
"""
_EMPTYING = """
    SELECT format('DELETE FROM %I.%I', schemaname, tablename) FROM pg_tables
    WHERE schemaname = ANY($1) AND tablename <> 'alembic_version'
        OR schemaname = 'access' AND tablename IN ('revocations', 'cancellations')
"""

# Only spares the polls that would find nothing: each loop still selects its work by itself.
_DUE = """
    SELECT (SELECT min(wake_at) FROM orchestrator.runs) AS timers,
        (SELECT min(created_at) FROM orchestrator.runs WHERE phase = 'queued') AS admission,
        (SELECT min(wake_at) FROM orchestrator.cases) AS following,
        (SELECT min(due_at) FROM gateway.intents WHERE outcome IS NULL) AS effects,
        (SELECT min(expires_at) FROM approval.approvals
            WHERE status = 'pending' AND expires_at < asked_until) AS expiry,
        (SELECT min(created_at) + '2s' FROM orchestrator.outbox) AS orchestrator,
        (SELECT min(created_at) + '2s' FROM gateway.outbox) AS gateway,
        (SELECT min(created_at) + '2s' FROM approval.outbox) AS approval
"""


class _Connection(asyncpg.Connection):  # type: ignore[misc]
    told_seconds = -1

    async def fetch(self, query: str, *values: object) -> Any:
        """Where SQL leaves the order open or tied, it must not follow what earlier seeds left."""
        rows = await super().fetch(query, *values)
        if len(rows) > 1 and ("ORDER BY" not in query or "UPDATE" in query):
            rows.sort(key=lambda row: (row[0] if isinstance(row[0], int) else 0, repr(tuple(row))))
        return rows


class Storage:
    """One database for all seeds. Connections outlive the processes that borrow them."""

    def __init__(self, admin_url: str) -> None:
        self._admin_url = admin_url
        self._idle: dict[str, list[_Connection]] = defaultdict(list)
        self._uses = 0

    def url(self, schema: str) -> str:
        url = make_url(self._admin_url)
        role = url.set(username=f"{url.database}_{schema}", password=url.password or "simulated")
        return role.render_as_string(hide_password=False)

    async def open(self) -> None:
        await provision(self._admin_url, [Tenancy(each, self.url(each.name)) for each in SCHEMAS])
        names = [each.name for each in SCHEMAS]
        self._admin = await asyncpg.connect(self._admin_url)
        await self._admin.execute(_CLOCK)
        for (statement,) in await self._admin.fetch(_DEFAULTS, names):
            await self._admin.execute(statement)
        self._emptying = ";".join(row[0] for row in await self._admin.fetch(_EMPTYING, names))
        self._vacuum = "VACUUM (TRUNCATE false) " + self._emptying.replace(
            "DELETE FROM", ""
        ).replace(";", ",")
        # As a replica, it deletes in any order of tables.
        await self._admin.execute(
            "SET synchronous_commit=off; SET session_replication_role=replica"
        )

    async def close(self) -> None:
        for connection in (self._admin, *(c for idle in self._idle.values() for c in idle)):
            await connection.close()

    async def empty(self) -> None:
        await self._admin.execute(self._emptying)
        self._uses += 1
        if self._uses % VACUUM_EVERY == 0:
            await self._admin.execute(self._vacuum)

    async def due(self) -> dict[str, float]:
        """When each background loop, and each schema's sweep, next has something to do."""
        row = await self._admin.fetchrow(_DUE)
        return {name: (at - START).total_seconds() for name, at in row.items() if at}

    @asynccontextmanager
    async def lend(self, schema: str, seconds: int) -> AsyncIterator[_Connection]:
        idle = self._idle[schema]
        connection = idle.pop() if idle else await self._connect(schema)
        try:
            if connection.told_seconds != seconds:
                await connection.execute(f"SET virtual.seconds = {seconds}")
                connection.told_seconds = seconds
            yield connection
        finally:
            if connection.is_in_transaction():
                await connection.execute("ROLLBACK")
            idle.append(connection)

    async def _connect(self, schema: str) -> _Connection:
        connection: _Connection = await asyncpg.connect(
            self.url(schema),
            connection_class=_Connection,
            statement_cache_size=500,
            max_cached_statement_lifetime=0,
            server_settings={
                "search_path": f"{schema}, virtual, pg_catalog",
                "synchronous_commit": "off",
                "plan_cache_mode": "force_generic_plan",
                "statement_timeout": "60s",
                "jit": "off",
            },
        )
        for name in ("json", "jsonb"):
            await connection.set_type_codec(
                name, schema="pg_catalog", encoder=str, decoder=json.loads
            )
        return connection


class Steady(Database):
    """The product's transactions on a borrowed connection."""

    def __init__(self, stage: Stage, storage: Storage, schema: str) -> None:
        super().__init__(storage.url(schema), schema)
        self._stage = stage
        self._storage = storage

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[asyncpg.Connection]:
        self._stage.alive()
        with self._stage.in_database():
            async with self._storage.lend(self._schema, int(self._stage.now)) as connection:
                yield connection


class Mortal(Steady):
    @asynccontextmanager
    async def transaction(self, *, by_key: bool = False) -> AsyncIterator[Transaction]:
        async with super().transaction(by_key=by_key) as transaction:
            yield transaction
            self._stage.boundary("before commit", 0.5)
        if transaction.outgoing:
            self._stage.boundary("after commit, before publish")
