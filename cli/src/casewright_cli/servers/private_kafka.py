"""The local Kafka, with a login. Its one public address also admits guests, while that is safe.

A Kafka listener either demands a login or knows none. So a small proxy takes the public address:
it passes on a client that logs in, and logs any other in as a guest. The services connect directly.
"""

import asyncio
import hmac
import struct
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, closing, suppress
from pathlib import Path

from aiokafka.client import AIOKafkaClient
from aiokafka.protocol.admin import CreateAclsRequest

from casewright_cli.servers.kafka import Kafka
from casewright_cli.servers.process import LOOPBACK, ServerError, free_port
from casewright_contracts import topics
from casewright_runtime.failures import Outage
from casewright_runtime.kafka.acls import group_of
from casewright_runtime.kafka.connection import Brokers

OWNER, GUEST = "casewright", "guest"

# Kafka's numbers on the wire.
_SASL_HANDSHAKE, _API_VERSIONS, _SASL_AUTHENTICATE = 17, 18, 36
_TOPIC, _GROUP = 2, 3
_LITERAL, _PREFIXED = 3, 4
_READ, _WRITE, _CREATE = 3, 4, 5
_DENY, _ALLOW = 2, 3

_GUEST_ACLS = [
    (_TOPIC, topics.REQUESTS, _LITERAL, _WRITE, _ALLOW),
    # Some clients ask to create a topic before they read it, and need to hear that it exists.
    *((_TOPIC, t, _LITERAL, may, _ALLOW) for t in topics.PUBLIC for may in (_READ, _CREATE)),
    (_GROUP, "*", _LITERAL, _READ, _ALLOW),
    *((_GROUP, group_of(t.receiver), _PREFIXED, _READ, _DENY) for t in topics.INTERNAL),
]

_BEFORE_LOGIN_BYTES_MAX = 64 * 1024
_CHUNK_BYTES = 256 * 1024

Admits = Callable[[], Awaitable[bool]]


class PrivateKafka(Kafka):
    """Kafka is one KRaft node, from Maven Central. Java and Maven come from conda-forge if missing.

    It survives kill -9, but a power cut can lose messages. While the home has only bundled cases, a
    client with no login may send requests and read the public topics.
    """

    def __init__(self, folder: Path, password: str, public_port: int = 0) -> None:
        super().__init__(folder)
        self._public_port = public_port or free_port()
        self._proxied_port = free_port()
        self._password = password
        self._guest_password = hmac.digest(password.encode(), GUEST.encode(), "sha256").hex()

    @property
    def public_address(self) -> str:
        return f"{LOOPBACK}:{self._public_port}"

    @property
    def client_settings(self) -> dict[str, str]:
        login = {"kafka_username": OWNER, "kafka_password": self._password}
        return {"kafka": self.address, "kafka_sasl": "PLAIN", **login}

    @property
    def brokers(self) -> Brokers:
        return Brokers.local(self.address, OWNER, self._password)

    def _listeners(self, controller: str) -> dict[str, str]:
        names = ("services", "public", "controller")
        jaas = (
            "org.apache.kafka.common.security.plain.PlainLoginModule required "
            f'username="{OWNER}" password="{self._password}" '
            f'user_{OWNER}="{self._password}" user_{GUEST}="{self._guest_password}";'
        )
        return {
            "listeners": f"SERVICES://{self.address},PUBLIC://{LOOPBACK}:{self._proxied_port},"
            f"CONTROLLER://{controller}",
            "advertised.listeners": f"SERVICES://{self.address},PUBLIC://{self.public_address}",
            "listener.security.protocol.map": ",".join(
                f"{name.upper()}:SASL_PLAINTEXT" for name in names
            ),
            **{f"listener.name.{name}.plain.sasl.jaas.config": jaas for name in names},
            "inter.broker.listener.name": "SERVICES",
            "sasl.enabled.mechanisms": "PLAIN",
            "sasl.mechanism.inter.broker.protocol": "PLAIN",
            "sasl.mechanism.controller.protocol": "PLAIN",
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": f"User:{OWNER}",
        }

    @asynccontextmanager
    async def serving_publicly(self, admits_guests: Admits) -> AsyncIterator[None]:
        await self._grant_guests()
        connections: set[asyncio.Task[None]] = set()

        def connected(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            connections.add(task := asyncio.create_task(self._proxy(reader, writer, admits_guests)))
            task.add_done_callback(connections.discard)

        try:
            server = await asyncio.start_server(connected, LOOPBACK, self._public_port)
        except OSError as error:
            raise ServerError(
                f"Kafka cannot listen on port {self._public_port}: {error.strerror}. "
                "Stop what uses it, or pass --port 0 to choose free ports."
            ) from None
        try:
            yield
        finally:
            server.close()
            for task in connections:
                task.cancel()

    async def _grant_guests(self) -> None:
        client = AIOKafkaClient(**self.brokers.options)
        try:
            await client.bootstrap()
            for kind, name, pattern, operation, permission in dict.fromkeys(_GUEST_ACLS):
                request = CreateAclsRequest(
                    kind, name, pattern, f"User:{GUEST}", "*", operation, permission
                )
                answer = await client.send(client.get_random_node(), request)
                if answer.creation_responses[0][0]:
                    raise ServerError(f"Kafka refused an ACL. See {self.folder}/logs/kafka.log")
        finally:
            await client.close()

    async def _proxy(
        self, client: asyncio.StreamReader, to_client: asyncio.StreamWriter, admits_guests: Admits
    ) -> None:
        with closing(to_client), suppress(OSError, EOFError, Outage):
            broker, to_broker = await asyncio.open_connection(LOOPBACK, self._proxied_port)
            with closing(to_broker):
                # All clients first ask for versions. What they ask next tells them apart.
                while True:
                    start = await client.readexactly(6)
                    size, api = struct.unpack(">Ih", start)
                    if api != _API_VERSIONS:
                        break
                    if not 2 <= size <= _BEFORE_LOGIN_BYTES_MAX:
                        return
                    to_broker.write(start + await client.readexactly(size - 2))
                    to_client.write(_sized(await _response(broker)))
                admits = None if api == _SASL_HANDSHAKE else admits_guests
                if admits:
                    await self._log_in_as_guest(broker, to_broker)
                to_broker.write(start)
                await asyncio.gather(
                    _copy(client, to_broker, admits),
                    _copy(broker, to_client, admits),
                    return_exceptions=True,
                )

    async def _log_in_as_guest(
        self, broker: asyncio.StreamReader, to_broker: asyncio.StreamWriter
    ) -> None:
        for api, body in (
            (_SASL_HANDSHAKE, struct.pack(">h", 5) + b"PLAIN"),
            (_SASL_AUTHENTICATE, _sized(f"\0{GUEST}\0{self._guest_password}".encode())),
        ):
            # The header: version 1, correlation id 0, and an empty client id.
            to_broker.write(_sized(struct.pack(">hhih", api, 1, 0, 0) + body))
            await _response(broker)


async def _copy(
    source: asyncio.StreamReader, target: asyncio.StreamWriter, admits: Admits | None
) -> None:
    """Asks once it has the bytes, so nothing passes that was written after guests were barred."""
    with closing(target):
        while (chunk := await source.read(_CHUNK_BYTES)) and (not admits or await admits()):
            target.write(chunk)
            await target.drain()


async def _response(broker: asyncio.StreamReader) -> bytes:
    return await broker.readexactly(int.from_bytes(await broker.readexactly(4)))


def _sized(content: bytes) -> bytes:
    return len(content).to_bytes(4) + content
