"""A test bench for one service: real PostgreSQL and HTTP, with the test as the other services."""

import asyncio
import inspect
import json
from contextlib import asynccontextmanager

import httpx2
from sqlalchemy import make_url

from casewright_cli.servers.process import free_port
from casewright_contracts import topics
from casewright_contracts.messages import RecordsChanged
from casewright_runtime.access import Access, Role
from casewright_runtime.database import Database
from casewright_runtime.host import running
from casewright_runtime.memory_bus import MemoryBus
from casewright_runtime.schema.provision import ServiceSchema, provision
from casewright_runtime.service import StatefulRuntime
from casewright_runtime.signing import KeyRing, new_key
from casewright_runtime.wire import Wire, pack

TENANT = "tenant-a"
KEYS = {
    name: new_key()
    for name in [*(t.key_setting for t in topics.INTERNAL), "key_proof", "key_ledger"]
}
PROOF_KEY = KeyRing.parse(KEYS["key_proof"])
WIRE = Wire({topic.name: KeyRing.parse(KEYS[topic.key_setting]) for topic in topics.INTERNAL})


async def eventually(look, seconds=10):
    """Poll until `look()` gives something true, and return that."""
    async with asyncio.timeout(seconds):
        while True:
            found = look()
            if found := (await found if inspect.isawaitable(found) else found):
                return found
            await asyncio.sleep(0.02)


def role_url(admin_url, schema):
    url = make_url(admin_url).set(username=f"casewright_{schema}", password="only-for-tests")
    return url.render_as_string(hide_password=False)


class Bench:
    """`module` is a service's `service` module. `heard` holds every message that it has sent."""

    def __init__(self, module, admin_url, *build_arguments, **settings):
        self.module = module
        self.admin_url = admin_url
        self.build_arguments = build_arguments
        self.url = role_url(admin_url, module.SCHEMA.name)
        self.settings = {**KEYS, f"{module.SCHEMA.name}_database_url": self.url, **settings}
        self.bus = MemoryBus()
        self.told = []
        """Every `RecordsChanged`, which comes in its own time, and is not in `heard`."""
        self.heard, self.results, self.dead_letters = [], [], []
        self.envelope_ids = []
        """Of the messages in `heard`."""
        self._taken = set()

    @asynccontextmanager
    async def running(self):
        """Start the service. Enter it again to restart the service on the same database."""
        name, schema = self.module.NAME, self.module.SCHEMA
        await provision(self.admin_url, [ServiceSchema(schema, self.url, name == "approval")])
        self.admin = Database(self.admin_url, schema.name)
        self.access = Access(self.admin)
        settings = self.module.Settings(port=free_port(), **self.settings)
        self.runtime = StatefulRuntime(name, settings, self.bus, schema, self.url)
        service = self.module.build(self.runtime, settings, *self.build_arguments)
        sent = [topic.name for topic in topics.INTERNAL if topic.sender == name]
        listening = asyncio.create_task(
            self.bus.consume([*sent, topics.RESULTS, topics.DEAD_LETTERS], self._hear)
        )
        try:
            async with (
                running(self.runtime, service),
                httpx2.AsyncClient(
                    base_url=f"http://127.0.0.1:{settings.port}",
                    headers=await self.headers(TENANT),
                    timeout=40,
                ) as self.http,
            ):
                yield self
        finally:
            listening.cancel()
            await self.admin.close()

    async def headers(self, tenant, roles=tuple(Role)):
        _, key = await self.access.create_key(tenant, "test", roles)
        return {"X-API-Key": key}

    async def send(self, *messages, times=1):
        """Returns once the service has handled them. Repeats have the same message id."""
        packets = [WIRE.sign(pack(message, None)) for message in messages]
        for _ in range(times):
            assert all(await self.bus.publish(packets))

    async def expect(self, kind, seconds=10):
        """The next message of this type that no earlier call has returned."""

        def untaken():
            heard = enumerate(self.heard)
            return [i for i, m in heard if isinstance(m, kind) and i not in self._taken]

        index = (await eventually(untaken, seconds))[0]
        self._taken.add(index)
        return self.heard[index]

    async def _hear(self, packets):
        for packet in packets:
            if packet.topic == topics.RESULTS:
                self.results.append(json.loads(packet.value))
            elif packet.topic == topics.DEAD_LETTERS:
                self.dead_letters.append(json.loads(packet.value)["data"])
            else:
                received = WIRE.open(packet)
                if isinstance(received.message, RecordsChanged):
                    self.told.append(received.message)
                else:
                    self.heard.append(received.message)
                    self.envelope_ids.append(received.id)
