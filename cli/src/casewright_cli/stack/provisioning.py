"""What both forms of the local stack stand on: a database that is ready, ports and settings."""

import asyncio
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass

from sqlalchemy import make_url

from casewright_cli.failure import BadUsage
from casewright_cli.servers.postgres import Postgres
from casewright_cli.servers.process import LOOPBACK, free_port
from casewright_cli.stack import admin, bundled
from casewright_cli.stack.home import KEY_SETTINGS, Endpoints, Home
from casewright_cli.wiring import SERVICES, Wiring, database_setting, read_settings, tenancies
from casewright_runtime.roles import DEMO_TENANT
from casewright_runtime.schema.provision import provision
from casewright_runtime.settings import ServiceSettings
from casewright_runtime.upload_links import opens_only_here

_NAMES_A_SYSTEM = re.compile(r"CASEWRIGHT_(\w+_URL|\w+_FILE|MODEL|INBOX)")


@dataclass(frozen=True)
class ServiceInstance:
    """One running copy of a service."""

    wiring: Wiring
    settings: Mapping[str, str]

    def read(self) -> ServiceSettings:
        return read_settings(self.wiring.settings_type, self.settings)


@dataclass(frozen=True)
class ProvisionedHome:
    home: Home
    postgres: Postgres
    ports: Mapping[str, int]

    def url(self, service: str) -> str:
        return f"http://{LOOPBACK}:{self.ports[service]}"

    def shared_settings(self) -> dict[str, str]:
        secrets = self.home.secrets()
        schemas = [schema for wiring in SERVICES.values() if (schema := wiring.schema)]
        return {
            **{name: secrets[name] for name in KEY_SETTINGS},
            **{database_setting(schema): self._role_url(schema.name) for schema in schemas},
            "host": LOOPBACK,
            "database_disk": str(self.home.path),
            "mailbox": str(self.home.mailbox),
            "inbox": os.environ.get("CASEWRIGHT_INBOX") or str(self.home.inbox),
            "api_url": self.url("orchestrator"),
            "approval_url": self.url("approval"),
            "gateway_url": self.url("tool-gateway"),
            "webhook_networks": os.environ.get("CASEWRIGHT_WEBHOOK_NETWORKS") or "127.0.0.0/8,::1",
            **_for_readers_of_letters(),
        }

    def settings(self, service: str, **more: str) -> dict[str, str]:
        """Only what this service declares, so that it gets no other's keys."""
        offered = {**self.shared_settings(), **more, "port": str(self.ports[service])}
        declared = SERVICES[service].settings_type.model_fields
        return {name: value for name, value in offered.items() if name in declared}

    def members(self, **more: str) -> dict[str, ServiceInstance]:
        """The four services, and a worker for each pool that the orchestrator's settings name."""
        given = {name: self.settings(name, **more, pool="") for name in SERVICES}
        members = {name: ServiceInstance(SERVICES[name], given[name]) for name in SERVICES}
        for pool in members["orchestrator"].read().pools:
            own = {**given["agent-worker"], "pool": pool, "port": str(free_port())}
            members[f"agent-worker.{pool}"] = ServiceInstance(SERVICES["agent-worker"], own)
        return members

    def endpoints(self, pids: Mapping[str, int]) -> Endpoints:
        url = self.postgres.url
        api_key = admin.owners_key(self.home, url, DEMO_TENANT)
        secret = admin.ask_access(url, lambda access: access.webhook_secret(DEMO_TENANT))
        return Endpoints(
            api=self.url("orchestrator"),
            approval=self.url("approval"),
            gateway=self.url("tool-gateway"),
            worker=self.url("agent-worker"),
            api_key=api_key,
            webhook_secret=secret or "",
            mailbox=str(self.home.mailbox),
            database=url,
            pids=dict(pids),
            calls_other_systems=any(
                value and _NAMES_A_SYSTEM.fullmatch(name) for name, value in os.environ.items()
            ),
        )

    def _role_url(self, schema: str) -> str:
        password = admin.derived_secret(self.home, f"role {schema}")
        url = make_url(self.postgres.url).set(username=f"casewright_{schema}", password=password)
        return url.render_as_string(hide_password=False)


def _for_readers_of_letters() -> dict[str, str]:
    """The services keep their loopback addresses. A public one goes only into letters."""
    given = {"mail_by_smtp": "true"} if os.environ.get("CASEWRIGHT_SMTP_URL") else {}
    public = os.environ.get("CASEWRIGHT_APPROVAL_URL")
    if public and not (os.environ.get("CASEWRIGHT_UPLOAD_URL") or opens_only_here(public)):
        given["upload_url"] = public
    return given


@contextmanager
def prepared(home: Home, first_port: int = 0) -> Iterator[ProvisionedHome]:
    """Start the PostgreSQL of a home that we hold. The services take `first_port` onwards."""
    if first_port + len(SERVICES) > 65_536:
        raise BadUsage(
            f"The services need {len(SERVICES)} ports from --port on. Choose a lower one."
        )
    ports = {name: first_port + n if first_port else free_port() for n, name in enumerate(SERVICES)}
    for folder in (home.mailbox, home.inbox):
        folder.mkdir(exist_ok=True)
        # The home may be a folder of the user's own, which others can enter.
        folder.chmod(0o700)
    with Postgres(home.path / "postgres") as postgres:
        provisioned = ProvisionedHome(home, postgres, ports)
        asyncio.run(provision(postgres.url, tenancies(provisioned.shared_settings())))
        bundled.install(home, postgres.url)
        yield provisioned
