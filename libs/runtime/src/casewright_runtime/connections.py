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

Row = Any
"""A named tuple of the columns that a statement selects."""

STATEMENT_SECONDS_MAX = 30
POOL_SIZE = 12

_DIALECT = PGDialect_asyncpg(paramstyle="numeric_dollar")  # type: ignore[no-untyped-call]


async def connect(url: str, schema: str) -> asyncpg.Connection:
    """asyncpg reads the URL itself, so all of libpq's options, such as `sslmode`, apply."""
    return await asyncpg.connect(
        url,
        timeout=5,
        command_timeout=STATEMENT_SECONDS_MAX + 5,
        statement_cache_size=500,
        server_settings={
            "search_path": schema,
            "application_name": f"casewright-{schema}",
            "statement_timeout": f"{STATEMENT_SECONDS_MAX}s",
            # A frozen process must not keep its locks from the other replicas.
            "idle_in_transaction_session_timeout": "20s",
            "jit": "off",
        },
    )


def create_pool(url: str, schema: str) -> asyncpg.Pool:
    """It must be awaited, and connects only when it is used."""

    async def connected(*_: object, **__: object) -> asyncpg.Connection:
        connection = await connect(url, schema)
        for name in ("json", "jsonb"):
            await connection.set_type_codec(
                name, schema="pg_catalog", encoder=str, decoder=json.loads
            )
        return connection

    async def leave_as_it_is(_: object) -> None:
        """All our settings and locks end with their transaction."""

    return asyncpg.create_pool(
        min_size=0,
        max_size=POOL_SIZE,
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


def bind_together(writes: Sequence[tuple[str, Mapping[str, object]]]) -> tuple[str, list[object]]:
    """One statement that makes all these writes, and returns the rows of the last."""
    values = [value for sql, given in writes for value in bind(sql, given)[1]]
    return _joined(tuple(sql for sql, _ in writes)), values


def as_rows(records: Sequence[asyncpg.Record]) -> list[Row]:
    return list(map(_row_type(tuple(records[0].keys()))._make, records)) if records else []


@lru_cache(maxsize=2000)
def _compiled(sql: str) -> tuple[str, Sequence[str]]:
    compiled = text(sql).compile(dialect=_DIALECT)
    return compiled.string, compiled.positiontup or ()


@lru_cache(maxsize=200)
def _joined(writes: tuple[str, ...]) -> str:
    parts, taken = [], 0
    for statement, names in map(_compiled, writes):
        parts.append(_renumbered(statement, taken))
        taken += len(names)
    before = ", ".join(f"write_{n} AS ({part})" for n, part in enumerate(parts[:-1]))
    return f"WITH {before} {parts[-1]}" if before else parts[-1]


def _renumbered(statement: str, by: int) -> str:
    return re.sub(r"\$(\d+)", lambda match: f"${int(match[1]) + by}", statement)


@lru_cache(maxsize=2000)
def _row_type(columns: tuple[str, ...]) -> Any:
    return namedtuple("Row", columns, rename=True)
