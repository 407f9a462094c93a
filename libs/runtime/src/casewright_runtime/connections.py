"""Connections to PostgreSQL, and statements with named parameters on them.

SQLAlchemy compiles each statement once. Running it is left to asyncpg, at a third of the CPU.
"""

import json
import re
import ssl
from collections import namedtuple
from collections.abc import Mapping, Sequence
from functools import lru_cache
from traceback import walk_tb
from typing import Any

import asyncpg
from sqlalchemy import text
from sqlalchemy.dialects.postgresql.asyncpg import PGDialect_asyncpg

from casewright_runtime.database_urls import Refused, for_asyncpg

Row = Any
"""A named tuple of the columns that a statement selects."""

Statement = tuple[str, Mapping[str, object]]

STATEMENT_SECONDS_MAX = 30
POOL_SIZE = 9
BY_KEY_POOL_SIZE = 3

# Planning such a statement takes longer than running it, so it is planned once. A plan made while a
# table was small must not go on scanning it.
_BY_KEY = {
    "plan_cache_mode": "force_generic_plan",
    "enable_seqscan": "off",
    "enable_bitmapscan": "off",
}

_DIALECT = PGDialect_asyncpg(paramstyle="numeric_dollar")  # type: ignore[no-untyped-call]

# At connecting, these mean a wrong user, database or option. PgBouncer has one code for all.
_REFUSALS = ("28", "3D", "08P01", "22023", "42704", "55P02")


class _ThroughPooler(asyncpg.Connection):  # type: ignore[misc]
    """Each of its transactions may get another of the server's sessions, so it relies on none."""

    local_settings = ""


async def connect(url: str, schema: str, *, by_key: bool = False) -> asyncpg.Connection:
    """Directly, or through a pooler such as PgBouncer. Begin transactions with `local_settings`."""
    settings = {
        "search_path": schema,
        "statement_timeout": f"{STATEMENT_SECONDS_MAX}s",
        # A frozen process must not keep its locks from the other replicas.
        "idle_in_transaction_session_timeout": "20s",
        "jit": "off",
        **(_BY_KEY if by_key else {}),
    }
    connection = await _open(url, schema, statement_cache_size=500)
    changes = ", ".join(f"set_config('{name}', '{to}', false)" for name, to in settings.items())
    try:
        # A pooler greets its clients with a process id of its own making.
        only_if_direct = f"WHERE pg_backend_pid() = {connection.get_server_pid()}"
        if await connection.execute(f"SELECT {changes} {only_if_direct}") == "SELECT 1":
            return connection
    except BaseException:
        connection.terminate()
        raise
    await connection.close()
    connection = await _open(url, schema, statement_cache_size=0, connection_class=_ThroughPooler)
    connection.local_settings = "".join(f"; SET LOCAL {n} = '{to}'" for n, to in settings.items())
    return connection


def local_settings(connection: asyncpg.Connection) -> str:
    """What must follow each BEGIN. Nothing, if the session is the connection's own."""
    return getattr(connection, "local_settings", "")


async def _open(url: str, schema: str, **options: object) -> asyncpg.Connection:
    url, seconds = for_asyncpg(url)
    try:
        return await asyncpg.connect(
            url,
            timeout=seconds,
            command_timeout=STATEMENT_SECONDS_MAX + 5,
            server_settings={"application_name": f"casewright-{schema}"},
            **options,
        )
    except (OSError, ValueError, asyncpg.PostgresError) as error:
        if tls_fault(error):
            raise
        if isinstance(error, asyncpg.ClientConfigurationError):
            raise Refused(f"The database URL is wrong: {error.args[0]}") from error
        if isinstance(error, ValueError):
            # Its text may quote a part of the password.
            fault = "The database URL is malformed. Percent-encode its password, and check its port"
            raise Refused(fault) from None
        if getattr(error, "sqlstate", "").startswith(_REFUSALS):
            raise Refused(f"PostgreSQL refuses the connection: {error.args[0]}") from error
        raise


def create_pool(url: str, schema: str, *, by_key: bool) -> asyncpg.Pool:
    """It must be awaited, and connects only when it is used."""

    async def connected(*_: object, **__: object) -> asyncpg.Connection:
        connection = await connect(url, schema, by_key=by_key)
        for name in ("json", "jsonb"):
            await connection.set_type_codec(
                name, schema="pg_catalog", encoder=str, decoder=json.loads
            )
        return connection

    async def leave_as_it_is(_: object) -> None:
        """All our settings and locks end with their transaction."""

    return asyncpg.create_pool(
        min_size=0,
        max_size=BY_KEY_POOL_SIZE if by_key else POOL_SIZE,
        max_inactive_connection_lifetime=0,
        connect=connected,
        reset=leave_as_it_is,
    )


def tls_fault(error: BaseException | None) -> str | None:
    """What is wrong with the TLS of a connection, if that is why it failed."""
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"PostgreSQL's certificate is not trusted: {error.verify_message.rstrip('.')}"
    if isinstance(error, ConnectionError) and "rejected SSL upgrade" in str(error):
        return "PostgreSQL offers no TLS, which the URL's sslmode asks for"
    if isinstance(error, asyncpg.ClientConfigurationError) and "root certificate" in str(error):
        return "PostgreSQL's certificate cannot be checked, as the URL has no sslrootcert"
    if isinstance(error, OSError) and _raised_in(error, "_parse_connect_dsn_and_args"):
        return "PostgreSQL's sslrootcert, sslcert or sslkey is not a readable PEM file"
    if getattr(error, "sqlstate", None) == "28000" and "no encryption" in str(error):
        return "PostgreSQL does not admit this user from here without TLS"
    return None


def _raised_in(error: BaseException, function: str) -> bool:
    """A missing certificate and a missing socket raise the same error, and neither has a name."""
    return any(frame.f_code.co_name == function for frame, _ in walk_tb(error.__traceback__))


def bind(sql: str, parameters: Mapping[str, object]) -> tuple[str, list[object]]:
    """From `:name` to `$1`."""
    statement, names = _compiled(sql)
    return statement, [parameters[name] for name in names]


def bind_together(
    writes: Sequence[Statement], check: Statement | None, *, returning: bool
) -> tuple[str, list[object]]:
    """One statement that runs `check` and then makes all these writes, `returning` the last's."""
    parts = [*writes, check] if check else writes
    values = [value for sql, given in parts for value in bind(sql, given)[1]]
    return _joined(tuple(sql for sql, _ in parts), bool(check), returning), values


def as_rows(records: Sequence[asyncpg.Record]) -> list[Row]:
    return list(map(_row_type(tuple(records[0].keys()))._make, records)) if records else []


@lru_cache(maxsize=2000)
def _compiled(sql: str) -> tuple[str, Sequence[str]]:
    compiled = text(sql).compile(dialect=_DIALECT)
    return compiled.string, compiled.positiontup or ()


@lru_cache(maxsize=200)
def _joined(statements: tuple[str, ...], with_check: bool, returning: bool) -> str:
    parts, taken = [], 0
    for statement, names in map(_compiled, statements):
        parts.append(_renumbered(statement, taken))
        taken += len(names)
    # PostgreSQL tests such a condition first, and makes the writes that nothing reads last.
    condition = f" WHERE ({parts.pop()})" if with_check else ""
    source = f" * FROM write_{len(parts) - 1}" if returning else ""
    writes = ", ".join(f"write_{n} AS ({part})" for n, part in enumerate(parts))
    return f"{writes and 'WITH '}{writes} SELECT{source}{condition}"


def _renumbered(statement: str, by: int) -> str:
    return re.sub(r"\$(\d+)", lambda match: f"${int(match[1]) + by}", statement)


@lru_cache(maxsize=2000)
def _row_type(columns: tuple[str, ...]) -> Any:
    return namedtuple("Row", columns, rename=True)
