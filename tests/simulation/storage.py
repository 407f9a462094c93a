"""Real PostgreSQL under the virtual clock, with a chance to die on either side of each commit."""

import json
from collections import defaultdict
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import timedelta
from typing import Any

import asyncpg
from sqlalchemy import make_url

from casewright_approval.service import SCHEMA as APPROVAL
from casewright_gateway.effects.intents import IS_FREE
from casewright_gateway.service import SCHEMA as GATEWAY
from casewright_orchestrator.service import SCHEMA as ORCHESTRATOR
from casewright_runtime.database import Database, Transaction
from casewright_runtime.schema.provision import ServiceSchema, provision
from tests.simulation.invariants import TENANTS
from tests.simulation.virtual_time import START, Stage

SCHEMAS = (ORCHESTRATOR, GATEWAY, APPROVAL)
ADMINISTRATOR = "administrator"
"""In place of a schema: the superuser, at work in the gateway's."""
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
_TABLES = """
    SELECT format('%I.%I', table_schema, table_name),
        string_agg(quote_ident(column_name), ', ' ORDER BY ordinal_position)
    FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
    WHERE table_type = 'BASE TABLE' AND is_generated = 'NEVER' AND (
        table_schema = ANY($1) AND table_name <> 'alembic_version'
        OR table_schema = 'access' AND table_name IN ('revocations', 'cancellations'))
    GROUP BY 1
"""
_NO_CONTROLS = "INSERT INTO orchestrator.chains VALUES ('controls', 0, '', NULL)"
_UNSENT = " UNION ".join(
    f"SELECT topic FROM {s.name}.outbox WHERE created_at < $1" for s in SCHEMAS
)

# Only spares the polls that would find nothing: each loop still selects its work by itself.
_DUE = f"""
    SELECT (SELECT min(wake_at) FROM orchestrator.runs) AS timers,
        (SELECT min(created_at) FROM orchestrator.runs WHERE phase = 'queued') AS admission,
        (SELECT min(wake_at) FROM orchestrator.cases) AS following,
        (SELECT min(due_at) FROM gateway.intents WHERE outcome IS NULL AND {IS_FREE}) AS effects,
        (SELECT timestamptz 'epoch' FROM gateway.untold LIMIT 1) AS untold,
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
        if schema == ADMINISTRATOR:
            return self._admin_url
        url = make_url(self._admin_url)
        role = url.set(username=f"{url.database}_{schema}", password=url.password or "simulated")
        return role.render_as_string(hide_password=False)

    async def open(self) -> None:
        await provision(
            self._admin_url, [ServiceSchema(each, self.url(each.name)) for each in SCHEMAS]
        )
        names = [each.name for each in SCHEMAS]
        self._admin = await asyncpg.connect(self._admin_url)
        await self._admin.execute(_CLOCK)
        for (statement,) in await self._admin.fetch(_DEFAULTS, names):
            await self._admin.execute(statement)
        self._tables: dict[str, str] = dict(map(tuple, await self._admin.fetch(_TABLES, names)))
        self._emptying = ";".join(f"DELETE FROM {table}" for table in self._tables)
        for table, columns in self._tables.items():
            await self._admin.execute(
                f'CREATE TEMP TABLE "{table}" AS SELECT {columns} FROM {table}'
            )
        await self._admin.execute(
            "INSERT INTO access.tenants SELECT unnest($1::text[]), 'unused'", TENANTS
        )
        # As a replica, it deletes in any order of tables.
        await self._admin.execute(
            "SET synchronous_commit=off; SET session_replication_role=replica"
        )

    async def close(self) -> None:
        for connection in (self._admin, *(c for idle in self._idle.values() for c in idle)):
            await connection.close()

    async def empty(self) -> None:
        await self._admin.execute(f"{self._emptying}; {_NO_CONTROLS}")
        self._uses += 1
        if self._uses % VACUUM_EVERY == 0:
            await self._admin.execute(f"VACUUM (TRUNCATE false) {', '.join(self._tables)}")

    async def back_up(self) -> None:
        await self._admin.execute(
            ";".join(
                f'DELETE FROM "{table}"; INSERT INTO "{table}" SELECT {columns} FROM {table}'
                for table, columns in self._tables.items()
            )
        )

    async def restore(self, seconds: int, before: str, afterwards: str, *, is_lost: bool) -> None:
        """Between the scripts that `casewright restore` runs around a dump."""
        loading = (
            f'INSERT INTO {table} ({columns}) OVERRIDING SYSTEM VALUE TABLE "{table}"'
            for table, columns in self._tables.items()
        )
        steps = [before, self._emptying, *loading, afterwards]
        await self._admin.execute(
            ";".join([f"SET virtual.seconds = {seconds}", *[self._emptying] * is_lost, *steps])
        )

    async def unsent_topics(self, since_seconds: float) -> set[str]:
        rows = await self._admin.fetch(_UNSENT, START + timedelta(seconds=since_seconds))
        return {topic for (topic,) in rows}

    async def open_effects(self) -> list[str]:
        rows = await self._admin.fetch(
            "SELECT approval_id FROM gateway.intents WHERE outcome IS NULL"
        )
        return sorted(key for (key,) in rows)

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
        first = GATEWAY.name if schema == ADMINISTRATOR else schema
        connection: _Connection = await asyncpg.connect(
            self.url(schema),
            connection_class=_Connection,
            statement_cache_size=500,
            max_cached_statement_lifetime=0,
            server_settings={
                "search_path": f"{first}, virtual, pg_catalog",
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
    async def _connection(self, by_key: bool) -> AsyncIterator[asyncpg.Connection]:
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
