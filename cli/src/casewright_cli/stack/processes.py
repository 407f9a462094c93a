"""The real stack: Kafka, Jaeger and each service in a process of its own."""

import asyncio
import os
import signal
import sys
from collections.abc import AsyncIterator, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import httpx2
from anyio.from_thread import start_blocking_portal

from casewright_cli.failure import Failure
from casewright_cli.servers.jaeger import Jaeger
from casewright_cli.servers.private_kafka import OWNER, PrivateKafka
from casewright_cli.servers.process import (
    LOOPBACK,
    Child,
    PidRecord,
    port_is_free,
    require_free_port,
    wait_until,
)
from casewright_cli.stack import admin, bundled
from casewright_cli.stack.home import Endpoints, KafkaLogin
from casewright_cli.stack.provisioning import ProvisionedHome, ServiceInstance
from casewright_cli.variables import ADMIN_URL, MODEL_KEYS, PACKS, variable_of
from casewright_cli.views.output import note
from casewright_cli.wiring import SERVICES
from casewright_gateway.outbound.credentials import REFERENCE
from casewright_runtime.database import Database
from casewright_runtime.kafka.bus import create_topics
from casewright_runtime.settings import KafkaSettings

KAFKA_PORT = 9092
JAEGER_PORT = 16686
PARTITIONS = 4
READY_SECONDS = 120

# Ours to set, or to keep from a service that has no use for them.
_FOR_CLIENTS = {"CASEWRIGHT_API_KEY", ADMIN_URL}

# The model SDKs' own variables, keys among them.
_FOR_THE_WORKER = ("ANTHROPIC_", "OPENAI_", "AZURE_OPENAI_", "GEMINI_", *MODEL_KEYS)
_NO_SECRETS = ("_URL", "_ENDPOINT", "_VERSION", "_MODEL", "_DEPLOYMENT")


@dataclass(frozen=True)
class Processes:
    endpoints: Endpoints
    servers: Mapping[str, PrivateKafka | Jaeger]
    services: Mapping[str, Child]
    settings: Mapping[str, str]
    """With which a service finds these servers."""

    def current_endpoints(self) -> Endpoints:
        pids = {name: child.pid for name, child in self.services.items()}
        return self.endpoints.model_copy(update={"pids": pids})


@contextmanager
def processes(provisioned: ProvisionedHome, *, usual_ports: bool) -> Iterator[Processes]:
    home = provisioned.home.path
    for name, member in provisioned.members().items():
        # A bad setting or a taken port is reported before anything slow is started.
        settings = member.read()
        PidRecord(name, home).end_leftover(signal.SIGTERM)
        require_free_port(settings.port, name)

    def port(usual: int) -> int:
        return usual if usual_ports and port_is_free(usual) else 0

    with ExitStack() as stack:
        jaeger = stack.enter_context(Jaeger(home / "jaeger", port(JAEGER_PORT)))
        login = KafkaLogin(username=OWNER, password=admin.derived_secret(provisioned.home, "kafka"))
        kafka = stack.enter_context(PrivateKafka(home / "kafka", login.password, port(KAFKA_PORT)))
        more = kafka.client_settings | {"zipkin_url": jaeger.zipkin_url, "jaeger_url": jaeger.url}
        members = provisioned.members(**more)
        pools = members["orchestrator"].read().pools
        asyncio.run(create_topics(kafka.brokers, PARTITIONS, replicas=1, pools=pools))
        children = {name: _child(name, member, home) for name, member in members.items()}
        stack.callback(_stop_together, children)
        for child in children.values():
            child.start()
        for name, child in children.items():
            _await_ready(child, f"http://{LOOPBACK}:{members[name].settings['port']}")
        portal = stack.enter_context(start_blocking_portal())
        stack.enter_context(portal.wrap_async_context_manager(_public_kafka(kafka, provisioned)))
        endpoints = provisioned.endpoints({}).model_copy(
            update={"kafka": kafka.public_address, "kafka_login": login, "jaeger": jaeger.url}
        )
        yield Processes(endpoints, {"Kafka": kafka, "Jaeger": jaeger}, children, more)


@asynccontextmanager
async def _public_kafka(kafka: PrivateKafka, provisioned: ProvisionedHome) -> AsyncIterator[None]:
    database = Database(provisioned.postgres.url, "access")
    barred = False

    async def admits_guests() -> bool:
        nonlocal barred
        holds_own_data = barred or await bundled.holds_own_data(database)
        if holds_own_data and not barred:
            barred = True
            note(
                "Kafka has refused a client with no login, since this home holds your own cases. "
                f"Use `kafka_login` of {provisioned.home.endpoints_file}, by SASL/PLAIN."
            )
        return not barred

    try:
        async with kafka.serving_publicly(admits_guests):
            yield
    finally:
        await database.close()


def _child(label: str, member: ServiceInstance, home: Path) -> Child:
    name = member.wiring.name
    others = {
        variable_of(setting)
        for wiring in SERVICES.values()
        for setting in wiring.settings_type.model_fields
        if setting not in SERVICES[name].settings_type.model_fields
    }
    # The user's would be those of another broker.
    others |= set(map(variable_of, KafkaSettings.model_fields))
    env = {k: v for k, v in os.environ.items() if k not in others | _FOR_CLIENTS}
    if name != "agent-worker":
        # An agent's module makes its model as it is imported, in every service.
        kept = _NO_SECRETS if env.get(PACKS) else ()
        env = {
            k: v for k, v in env.items() if k.endswith(kept) or not k.startswith(_FOR_THE_WORKER)
        }
    if name != "tool-gateway":
        env = {k: v for k, v in env.items() if k not in _tool_credentials()}
    env |= {variable_of(setting): value for setting, value in member.settings.items()}
    argv = [sys.executable, "-P", "-m", "casewright_cli.serving", name]
    return Child(label, argv, state_dir=home, env=env)


@cache
def _tool_credentials() -> set[str]:
    """The variables that the tools file names, but for those that any process needs."""
    try:
        declared = Path(os.environ["CASEWRIGHT_TOOLS_FILE"]).read_text(errors="replace")
    except (KeyError, OSError):
        return set()
    return set(REFERENCE.findall(declared)) - {"PATH", "HOME", "LANG", "PYTHONPATH", "TMPDIR"}


def _await_ready(child: Child, url: str) -> None:
    with httpx2.Client(trust_env=False) as http:

        def ready_or_dead() -> bool:
            try:
                return not child.alive() or http.get(f"{url}/readyz").is_success
            except httpx2.TransportError:
                return False

        if not (wait_until(ready_or_dead, READY_SECONDS) and child.alive()):
            raise Failure(f"{child.name} did not start. From {child.log_path}:\n{child.log_tail()}")


def _stop_together(children: Mapping[str, Child]) -> None:
    with ThreadPoolExecutor(len(children)) as pool:
        list(pool.map(Child.stop, children.values()))
