"""The real stack: Kafka, Jaeger and each service in a process of its own."""

import asyncio
import os
import signal
import sys
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import httpx2

from casewright_cli.failure import Failure
from casewright_cli.servers.jaeger import Jaeger
from casewright_cli.servers.kafka import Kafka
from casewright_cli.servers.process import (
    LOOPBACK,
    Child,
    PidRecord,
    port_is_free,
    require_free_port,
    wait_until,
)
from casewright_cli.stack.ground import Ground, Member
from casewright_cli.stack.home import Endpoints
from casewright_cli.variables import ADMIN_URL
from casewright_cli.wiring import SERVICES
from casewright_gateway.declared.credentials import REFERENCE
from casewright_runtime.kafka_bus import create_topics
from casewright_runtime.settings import KafkaSettings

KAFKA_PORT = 9092
JAEGER_PORT = 16686
PARTITIONS = 4
READY_SECONDS = 120

# Ours to set, or to keep from a service that has no use for them.
_FOR_CLIENTS = {"CASEWRIGHT_API_KEY", ADMIN_URL}

# The model SDKs' own variables, keys among them.
_FOR_THE_WORKER = ("ANTHROPIC_", "OPENAI_")


@dataclass(frozen=True)
class Processes:
    endpoints: Endpoints
    servers: Mapping[str, Kafka | Jaeger]
    services: Mapping[str, Child]

    def current_endpoints(self) -> Endpoints:
        pids = {name: child.pid for name, child in self.services.items()}
        return self.endpoints.model_copy(update={"pids": pids})


@contextmanager
def processes(ground: Ground, *, usual_ports: bool) -> Iterator[Processes]:
    home = ground.home.path
    for name, member in ground.members().items():
        # A bad setting or a taken port is reported before anything slow is started.
        settings = member.read()
        PidRecord(name, home).end_leftover(signal.SIGTERM)
        require_free_port(settings.port, name)

    def port(usual: int) -> int:
        return usual if usual_ports and port_is_free(usual) else 0

    with ExitStack() as stack:
        jaeger = stack.enter_context(Jaeger(home / "jaeger", port(JAEGER_PORT)))
        kafka = stack.enter_context(Kafka(home / "kafka", port(KAFKA_PORT)))
        more = {"kafka": kafka.address, "zipkin_url": jaeger.zipkin_url, "jaeger_url": jaeger.url}
        members = ground.members(**more)
        pools = members["orchestrator"].read().pools
        asyncio.run(create_topics(kafka.address, PARTITIONS, replicas=1, pools=pools))
        children = {name: _child(name, member, home) for name, member in members.items()}
        stack.callback(_stop_together, children)
        for child in children.values():
            child.start()
        for name, child in children.items():
            _await_ready(child, f"http://{LOOPBACK}:{members[name].settings['port']}")
        endpoints = ground.endpoints({}).model_copy(
            update={"kafka": kafka.address, "jaeger": jaeger.url}
        )
        yield Processes(endpoints, {"Kafka": kafka, "Jaeger": jaeger}, children)


def _child(label: str, member: Member, home: Path) -> Child:
    name = member.wiring.name
    others = {
        _variable(setting)
        for wiring in SERVICES.values()
        for setting in wiring.settings_type.model_fields
        if setting not in SERVICES[name].settings_type.model_fields
    }
    # The local broker has neither TLS nor users.
    others |= set(map(_variable, KafkaSettings.model_fields))
    env = {k: v for k, v in os.environ.items() if k not in others | _FOR_CLIENTS}
    if name != "agent-worker":
        env = {k: v for k, v in env.items() if not k.startswith(_FOR_THE_WORKER)}
    if name != "tool-gateway":
        env = {k: v for k, v in env.items() if k not in _tool_credentials()}
    env |= {_variable(setting): value for setting, value in member.settings.items()}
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


def _variable(setting: str) -> str:
    return f"CASEWRIGHT_{setting.upper()}"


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
