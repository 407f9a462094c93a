"""The four services in a thread of this process, on real servers, for a user's own tests."""

import os
import secrets
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import AsyncExitStack, asynccontextmanager, closing, contextmanager
from dataclasses import dataclass
from email import message_from_bytes, policy
from email.message import EmailMessage
from pathlib import Path
from unittest.mock import patch

import asyncpg
from anyio.from_thread import BlockingPortal, start_blocking_portal
from sqlalchemy import make_url

from casewright.client import Client
from casewright_cli.desks.upload import upload_desk
from casewright_cli.servers.process import LOOPBACK, free_port
from casewright_cli.stack.home import KEY_SETTINGS
from casewright_cli.wiring import SERVICES, database_setting, read_settings, tenancies
from casewright_contracts import topics
from casewright_contracts.imports import ChangeSet
from casewright_contracts.values import sha256
from casewright_runtime.access import Access, Role
from casewright_runtime.bus import Bus
from casewright_runtime.database import Database
from casewright_runtime.host import running
from casewright_runtime.kafka.bus import KafkaBus, create_topics
from casewright_runtime.memory_bus import MemoryBus
from casewright_runtime.schema.provision import provision
from casewright_runtime.settings import ServiceSettings
from casewright_runtime.signing import new_key


@dataclass(frozen=True)
class Tenant:
    """An empty tenant, with a key that has every role."""

    id: str
    """The tenant's id."""
    api_key: str
    """Its key."""
    webhook_secret: str
    """It signs the tenant's approval web hooks."""
    client: Client
    """A `Client` that uses the key."""
    mailbox: Path

    def import_folder(self, folder: Path | str) -> ChangeSet:
        """Import a desk's folder, as `casewright import` does."""
        return ChangeSet(**upload_desk(self.client, Path(folder), replace=False))

    def sent_mail(self) -> list[EmailMessage]:
        """What has been delivered for this tenant, oldest first."""
        approved = [each.approval_id for each in self.client.list_approvals(status="approved")]
        files = (self.mailbox / f"{each}.eml" for each in reversed(approved))
        contents = (file.read_bytes() for file in files if file.exists())
        return [message_from_bytes(each, policy=policy.default) for each in contents]


@dataclass(frozen=True)
class Stack:
    """A running stack."""

    url: str
    """The runs API."""
    kafka: str | None
    """The broker's address. It needs no login."""
    _mailbox: Path
    _access: Access
    _portal: BlockingPortal

    @contextmanager
    def new_tenant(self) -> Iterator[Tenant]:
        """Make an empty tenant, for use in a `with` block."""
        name = f"test-{secrets.token_hex(6)}"
        _, key = self._portal.call(self._access.create_key, name, "tests", list(Role))
        secret = self._portal.call(self._access.webhook_secret, name)
        with closing(Client(self.url, key)) as client:
            yield Tenant(name, key, secret or "", client, self._mailbox)


@contextmanager
def running_stack(
    folder: Path, postgres: str, kafka: str | None, settings: Mapping[str, str]
) -> Iterator[Stack]:
    """In a new database. Without `kafka`, messages travel in memory."""
    admin_url = _changed(postgres, database=f"casewright_test_{secrets.token_hex(6)}")
    ports = {name: str(free_port()) for name in SERVICES}
    urls = {name: f"http://{LOOPBACK}:{port}" for name, port in ports.items()}
    given = {
        **{name: new_key() for name in KEY_SETTINGS},
        **_role_urls(admin_url, password=sha256(postgres)),
        "host": LOOPBACK,
        "api_url": urls["orchestrator"],
        "approval_url": urls["approval"],
        "gateway_url": urls["tool-gateway"],
        "mailbox": str(folder / "mailbox"),
        "webhook_networks": "127.0.0.0/8,::1",
        **{name.removeprefix("CASEWRIGHT_").lower(): value for name, value in settings.items()},
    }
    own = _read_apart(given, ports)
    with (
        start_blocking_portal() as portal,
        portal.wrap_async_context_manager(_database(postgres, admin_url, given)) as access,
        portal.wrap_async_context_manager(_services(own, kafka)),
    ):
        yield Stack(urls["orchestrator"], kafka, Path(given["mailbox"]), access, portal)


def _changed(url: str, **parts: str) -> str:
    return make_url(url).set(**parts).render_as_string(hide_password=False)  # type: ignore[arg-type]


def _role_urls(admin_url: str, password: str) -> dict[str, str]:
    """Roles belong to the whole server, so all stacks on one give them the same password."""
    schemas = [schema for wiring in SERVICES.values() if (schema := wiring.schema)]
    return {
        database_setting(s): _changed(admin_url, username=f"casewright_{s.name}", password=password)
        for s in schemas
    }


def _read_apart(given: Mapping[str, str], ports: Mapping[str, str]) -> dict[str, ServiceSettings]:
    """From the environment, a test would get the developer's real mail server and mailbox."""
    known = {name for each in SERVICES.values() for name in each.settings_type.model_fields}
    if unknown := sorted(given.keys() - known):
        raise ValueError(f"No service has the setting CASEWRIGHT_{unknown[0].upper()}.")
    others = {k: v for k, v in os.environ.items() if not k.upper().startswith("CASEWRIGHT_")}
    with patch.dict(os.environ, others, clear=True):
        return {
            name: read_settings(wiring.settings_type, {**given, "port": ports[name]})
            for name, wiring in SERVICES.items()
        }


@asynccontextmanager
async def _database(server: str, url: str, settings: Mapping[str, str]) -> AsyncIterator[Access]:
    async with AsyncExitStack() as stack:
        admin, name = await asyncpg.connect(server), make_url(url).database
        stack.push_async_callback(admin.close)
        await admin.execute(f"CREATE DATABASE {name}")
        stack.push_async_callback(admin.execute, f"DROP DATABASE {name} WITH (FORCE)")
        await provision(url, tenancies(settings))
        database = Database(url, "access")
        stack.push_async_callback(database.close)
        yield Access(database)


@asynccontextmanager
async def _services(own: Mapping[str, ServiceSettings], kafka: str | None) -> AsyncIterator[None]:
    if kafka:
        await create_topics(kafka, 1, 1)
    memory = MemoryBus(unheard=[topics.RESULTS, topics.DEAD_LETTERS])
    async with AsyncExitStack() as stack:
        for name, wiring in SERVICES.items():
            bus: Bus = KafkaBus(kafka, name) if kafka else memory
            parts = wiring.assemble(own[name], bus, accepts_dev_key=False)
            await stack.enter_async_context(running(*parts))
        yield
