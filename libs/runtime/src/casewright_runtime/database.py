"""A service's own schema in PostgreSQL: transactions, with their inbox and outbox."""

from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from typing import Any, TypeVar

import asyncpg
from sqlalchemy import Row, text
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeout
from sqlalchemy.ext.asyncio import AsyncConnection, AsyncEngine, create_async_engine

from casewright_contracts.messages import Message
from casewright_runtime.bus import PACKET_BYTES_MAX, Packet
from casewright_runtime.failures import Outage, Unhandleable
from casewright_runtime.wire import Received, pack

Rows = Sequence[Row[Any]]
Body = TypeVar("Body")

STATEMENT_SECONDS_MAX = 30

# Bad data, a broken constraint, a value past a limit. Any other error is not the input's fault.
_INPUT_FAULTS = ("22", "23", "54")

_REMEMBER = """
    INSERT INTO inbox (message_id) SELECT unnest(CAST(:ids AS text[])) ORDER BY 1
    ON CONFLICT DO NOTHING RETURNING message_id
"""

_ENQUEUE = """
    INSERT INTO outbox (topic, key, value)
    SELECT * FROM unnest(CAST(:topics AS text[]), CAST(:keys AS bytea[]), CAST(:values AS bytea[]))
"""

_statement = cache(text)


def create_engine(url: str, schema: str) -> AsyncEngine:
    """asyncpg reads the URL itself, so all of libpq's options, such as `sslmode`, apply."""

    async def connect() -> Any:
        return await asyncpg.connect(
            url,
            timeout=5,
            command_timeout=STATEMENT_SECONDS_MAX + 5,
            server_settings={
                "search_path": schema,
                "application_name": f"casewright-{schema}",
                "statement_timeout": f"{STATEMENT_SECONDS_MAX}s",
                # A frozen process must not keep its locks from the other replicas.
                "idle_in_transaction_session_timeout": "20s",
                "jit": "off",
            },
        )

    return create_async_engine(
        "postgresql+asyncpg://",
        async_creator=connect,
        pool_size=12,
        max_overflow=0,
        pool_timeout=15,
        hide_parameters=True,
    )


class Transaction:
    """What is sent in a transaction is published if, and only after, it commits."""

    def __init__(self, connection: AsyncConnection) -> None:
        self._connection = connection
        self.outgoing: list[Packet] = []

    async def rows(self, sql: str, /, **parameters: object) -> Rows:
        return (await self._connection.execute(_statement(sql), parameters)).all()

    async def execute(self, sql: str, /, **parameters: object) -> None:
        await self._connection.execute(_statement(sql), parameters)

    async def execute_many(self, sql: str, parameters: Sequence[Mapping[str, object]]) -> None:
        if parameters:
            await self._connection.execute(_statement(sql), parameters)

    async def unseen(self, batch: Sequence[Received[Body]]) -> list[Received[Body]]:
        """The inbox: record a batch, and give back the messages that were not recorded before."""
        by_id = {received.id: received for received in batch}
        rows = await self.rows(_REMEMBER, ids=list(by_id)) if by_id else []
        new = {row.message_id for row in rows}
        return [received for received in by_id.values() if received.id in new]

    def send(self, message: Message, traceparent: str | None) -> None:
        self.publish(pack(message, traceparent))

    def publish(self, packet: Packet) -> None:
        if len(packet.value) > PACKET_BYTES_MAX - 4096:
            raise Unhandleable("message_too_large", f"A message for {packet.topic} is too large.")
        self.outgoing.append(packet)


class Database:
    """Raises `Outage` for every failure that the input is not to blame for."""

    def __init__(self, url: str, schema: str) -> None:
        self._engine = create_engine(url, schema)
        self._autocommit = self._engine.execution_options(isolation_level="AUTOCOMMIT")
        self.on_enqueued: Callable[[], None] = lambda: None

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[Transaction]:
        with _outages():
            async with self._engine.begin() as connection:
                transaction = Transaction(connection)
                yield transaction
                if packets := transaction.outgoing:
                    await transaction.execute(
                        _ENQUEUE,
                        topics=[packet.topic for packet in packets],
                        keys=[packet.key for packet in packets],
                        values=[packet.value for packet in packets],
                    )
        if packets:
            self.on_enqueued()

    async def rows(self, sql: str, /, **parameters: object) -> Rows:
        """One statement by itself, in one round trip."""
        with _outages():
            async with self._autocommit.connect() as connection:
                return await Transaction(connection).rows(sql, **parameters)

    async def close(self) -> None:
        await self._engine.dispose()


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except (
        DBAPIError,
        PoolTimeout,
        OSError,
        asyncpg.PostgresError,
        asyncpg.InterfaceError,
        asyncpg.InternalClientError,
    ) as error:
        cause = getattr(error, "orig", error)
        state = getattr(cause, "sqlstate", None) or ""
        if state.startswith(_INPUT_FAULTS):
            raise
        what = f"SQLSTATE {state}" if state else type(cause).__name__
        raise Outage(f"PostgreSQL is unavailable or refuses the work ({what})") from error
