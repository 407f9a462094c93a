"""A service's own schema in PostgreSQL: transactions, with their inbox and outbox."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import asynccontextmanager, contextmanager, nullcontext, suppress
from typing import TypeVar

import asyncpg

from casewright_contracts.messages import Message
from casewright_runtime.bus import PACKET_BYTES_MAX, Packet
from casewright_runtime.connections import (
    Row,
    as_rows,
    bind,
    bind_together,
    create_pool,
    local_settings,
    tls_fault,
)
from casewright_runtime.failures import Outage, Unhandleable
from casewright_runtime.signing import KeyRing
from casewright_runtime.wire import Received, pack

Rows = Sequence[Row]
Enqueued = Mapping[int, Packet]
"""By the id of its row in the outbox."""

Body = TypeVar("Body")

POOL_WAIT_SECONDS = 15

# Bad data, a broken constraint, a value past a limit. Any other error is not the input's fault.
_INPUT_FAULTS = ("22", "23", "54")
_DISK_FULL = "53100"

_FAILURES = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)

# Planning such a statement takes longer than running it, so it is planned once. A plan made while a
# table was small must not go on scanning it.
_BEGIN_BY_KEY = """
    BEGIN; SET LOCAL plan_cache_mode = force_generic_plan;
    SET LOCAL enable_seqscan = off; SET LOCAL enable_bitmapscan = off
"""

_REMEMBER = """
    INSERT INTO inbox (message_id) SELECT unnest(CAST(:ids AS text[])) ORDER BY 1
    ON CONFLICT DO NOTHING RETURNING message_id
"""

_ENQUEUE = """
    INSERT INTO outbox (topic, key, value)
    SELECT * FROM unnest(CAST(:topics AS text[]), CAST(:keys AS bytea[]), CAST(:values AS bytea[]))
    RETURNING id
"""


class Transaction:
    """What is sent in a transaction is published if, and only after, it commits."""

    def __init__(self, connection: asyncpg.Connection, seal_key: KeyRing | None = None) -> None:
        self._connection = connection
        self.seal_key = seal_key
        self.outgoing: list[Packet] = []
        self._deferred: list[tuple[str, Mapping[str, object]]] = []

    async def rows(self, sql: str, /, **parameters: object) -> Rows:
        await self._flush()
        statement, values = bind(sql, parameters)
        return as_rows(await self._connection.fetch(statement, *values))

    async def execute(self, sql: str, /, **parameters: object) -> None:
        await self.rows(sql, **parameters)

    def defer(self, sql: str, /, **parameters: object) -> None:
        """Write before the next statement, or in one round trip with the outbox.

        Writes that are deferred together do not see each other, so give each a table of its own.
        """
        self._deferred.append((sql, parameters))

    async def execute_many(self, sql: str, parameters: Sequence[Mapping[str, object]]) -> None:
        if bound := [bind(sql, each) for each in parameters]:
            await self._flush()
            await self._connection.executemany(bound[0][0], [values for _, values in bound])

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

    async def finish(self) -> Enqueued:
        """The last writes before the commit."""
        if packets := self.outgoing:
            self.defer(
                _ENQUEUE,
                topics=[packet.topic for packet in packets],
                keys=[packet.key for packet in packets],
                values=[packet.value for packet in packets],
            )
        # One statement numbers its rows in the order in which it is given them.
        return dict(zip(sorted(row.id for row in await self._flush()), packets, strict=True))

    async def _flush(self) -> Rows:
        """Returns the rows of the last write."""
        if not (writes := self._deferred):
            return []
        self._deferred = []
        statement, values = bind_together(writes)
        return as_rows(await self._connection.fetch(statement, *values))


class Database:
    """Raises `Outage` for every failure that the input is not to blame for."""

    def __init__(self, url: str, schema: str) -> None:
        self._url = url
        self._schema = schema
        self._pool: asyncpg.Pool | None = None
        self.on_enqueued: Callable[[Enqueued], None] = lambda _: None
        self.seal_key: KeyRing | None = None
        """Seals the log of changes."""

    @asynccontextmanager
    async def transaction(self, *, by_key: bool = False) -> AsyncIterator[Transaction]:
        """`by_key` promises that it finds rows only through their keys."""
        async with self._connection() as connection:
            async with _committing(connection, _BEGIN_BY_KEY if by_key else "BEGIN"):
                transaction = Transaction(connection, self.seal_key)
                yield transaction
                enqueued = await transaction.finish()
            if enqueued:
                self.on_enqueued(enqueued)

    async def rows(self, sql: str, /, **parameters: object) -> Rows:
        """One statement by itself, in one round trip unless a pooler stands between."""
        async with (
            self._connection() as connection,
            _committing(connection) if local_settings(connection) else nullcontext(),
        ):
            return await Transaction(connection).rows(sql, **parameters)

    async def close(self) -> None:
        pool, self._pool = self._pool, None
        if pool:
            # When its time is up, the pool cuts off what is still open.
            with suppress(*_FAILURES):
                await asyncio.wait_for(pool.close(), 2)

    @asynccontextmanager
    async def _connection(self) -> AsyncIterator[asyncpg.Connection]:
        with _outages():
            pool = self._pool = self._pool or await create_pool(self._url, self._schema)
            connection = await pool.acquire(timeout=POOL_WAIT_SECONDS)
            try:
                yield connection
            except BaseException as error:
                if not isinstance(error, Exception) or isinstance(error, TimeoutError):
                    # It may be in the middle of a statement, on a server that does not answer.
                    with suppress(asyncpg.InterfaceError):
                        connection.terminate()
                raise
            finally:
                await pool.release(connection)


@asynccontextmanager
async def _committing(connection: asyncpg.Connection, begin: str = "BEGIN") -> AsyncIterator[None]:
    await connection.execute(begin + local_settings(connection))
    try:
        yield
    except Exception:
        with suppress(*_FAILURES):
            await connection.execute("ROLLBACK")
        raise
    if await connection.execute("COMMIT") != "COMMIT":
        raise Outage("PostgreSQL has rolled the transaction back")


@contextmanager
def _outages() -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        state = getattr(error, "sqlstate", None) or ""
        if state.startswith(_INPUT_FAULTS):
            raise
        if fault := tls_fault(error):
            raise Outage(fault) from error
        if state == _DISK_FULL:
            raise Outage(
                f"PostgreSQL's disk is full (SQLSTATE {state}). Free some space"
            ) from error
        what = f"SQLSTATE {state}" if state else type(error).__name__
        raise Outage(f"PostgreSQL is unavailable or refuses the work ({what})") from error
