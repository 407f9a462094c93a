"""A service's own schema in PostgreSQL: transactions, with their inbox and outbox."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterator, Mapping, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager, contextmanager, suppress
from typing import TypeVar

import asyncpg

from casewright_contracts.messages import Message
from casewright_runtime.bus import PACKET_BYTES_MAX, Packet
from casewright_runtime.connections import (
    Row,
    Statement,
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
_OUTDATED = "CW001"

_FAILURES = (OSError, asyncpg.PostgresError, asyncpg.InterfaceError, asyncpg.InternalClientError)

_REMEMBER = """
    INSERT INTO inbox (message_id) SELECT unnest(CAST(:ids AS text[])) ORDER BY 1
    ON CONFLICT DO NOTHING RETURNING message_id
"""

_ENQUEUE = """
    INSERT INTO outbox (topic, key, value)
    SELECT * FROM unnest(CAST(:topics AS text[]), CAST(:keys AS bytea[]), CAST(:values AS bytea[]))
    RETURNING id
"""


class Outdated(Exception):
    """What a transaction has assumed does not hold, and nothing of it is stored."""


class Transaction:
    """What is sent in a transaction is published if, and only after, it commits.

    It begins with its first statement. One that only defers and sends takes one round trip.
    """

    def __init__(self, connection: asyncpg.Connection, seal_key: KeyRing | None = None) -> None:
        self._connection = connection
        self._has_begun = False
        self.seal_key = seal_key
        self.outgoing: list[Packet] = []
        self._deferred: list[Statement] = []
        self._assumption: Statement | None = None

    async def rows(self, sql: str, /, **parameters: object) -> Rows:
        await self._catch_up()
        return await self._fetch(*bind(sql, parameters))

    async def rows_alone(self, sql: str, /, **parameters: object) -> Rows:
        """Unless the transaction has begun, this commits by itself, in one round trip."""
        if self._deferred or self._assumption:
            await self._catch_up()
        return await self._fetch(*bind(sql, parameters))

    def assume(self, sql: str, /, **parameters: object) -> None:
        """Before all else, run a query that calls its schema's `require` and may so end it all."""
        self._assumption = sql, parameters

    async def execute(self, sql: str, /, **parameters: object) -> None:
        await self.rows(sql, **parameters)

    def defer(self, sql: str, /, **parameters: object) -> None:
        """Write before the next statement, or in one round trip with the outbox.

        Writes that are deferred together do not see each other, so give each a table of its own.
        """
        self._deferred.append((sql, parameters))

    async def execute_many(self, sql: str, parameters: Sequence[Mapping[str, object]]) -> None:
        if bound := [bind(sql, each) for each in parameters]:
            await self._catch_up()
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

    async def commit(self) -> Enqueued:
        if packets := self.outgoing:
            self.defer(
                _ENQUEUE,
                topics=[packet.topic for packet in packets],
                keys=[packet.key for packet in packets],
                values=[packet.value for packet in packets],
            )
        rows = await self._flush(returning=bool(packets))
        if self._has_begun and await self._connection.execute("COMMIT") != "COMMIT":
            raise Outage("PostgreSQL has rolled the transaction back")
        # One statement numbers its rows in the order in which it is given them.
        return dict(zip(sorted(row.id for row in rows), packets, strict=True)) if packets else {}

    async def roll_back(self) -> None:
        if self._has_begun:
            with suppress(*_FAILURES):
                await self._connection.execute("ROLLBACK")

    async def _catch_up(self) -> None:
        await self._open()
        await self._flush()

    async def _open(self) -> None:
        if not self._has_begun:
            self._has_begun = True
            await self._connection.execute("BEGIN" + local_settings(self._connection))

    async def _flush(self, *, returning: bool = False) -> Rows:
        """`returning` the rows of the last write."""
        writes, assumption = self._deferred, self._assumption
        self._deferred, self._assumption = [], None
        if not (writes or assumption):
            return []
        try:
            return await self._fetch(*bind_together(writes, assumption, returning=returning))
        except asyncpg.PostgresError as error:
            if error.sqlstate == _OUTDATED:
                raise Outdated from error
            raise

    async def _fetch(self, statement: str, values: Sequence[object]) -> Rows:
        if local_settings(self._connection):
            await self._open()
        return as_rows(await self._connection.fetch(statement, *values))


class Database:
    """Raises `Outage` for every failure that the input is not to blame for."""

    def __init__(self, url: str, schema: str) -> None:
        self._url = url
        self._schema = schema
        self._pools: dict[bool, asyncpg.Pool] = {}
        self.on_enqueued: Callable[[Enqueued], None] = lambda _: None
        self.seal_key: KeyRing | None = None
        """Seals the log of changes."""

    def transaction(self, *, by_key: bool = False) -> AbstractAsyncContextManager[Transaction]:
        """`by_key` promises that it is short, and finds rows only through their keys."""
        return self._transaction(by_key)

    async def rows(self, sql: str, /, **parameters: object) -> Rows:
        """One statement by itself, in one round trip unless a pooler stands between."""
        async with self._transaction(by_key=False) as transaction:
            return await transaction.rows_alone(sql, **parameters)

    async def close(self) -> None:
        pools, self._pools = self._pools, {}
        # When its time is up, a pool cuts off what is still open.
        with suppress(*_FAILURES):
            await asyncio.wait_for(asyncio.gather(*(each.close() for each in pools.values())), 2)

    @asynccontextmanager
    async def _transaction(self, by_key: bool) -> AsyncIterator[Transaction]:
        async with self._connection(by_key) as connection:
            transaction = Transaction(connection, self.seal_key)
            try:
                yield transaction
                enqueued = await transaction.commit()
            except Exception:
                await transaction.roll_back()
                raise
            if enqueued:
                self.on_enqueued(enqueued)

    @asynccontextmanager
    async def _connection(self, by_key: bool) -> AsyncIterator[asyncpg.Connection]:
        with _outages():
            if by_key not in self._pools:
                self._pools[by_key] = await create_pool(self._url, self._schema, by_key=by_key)
            pool = self._pools[by_key]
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
