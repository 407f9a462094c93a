"""casewright as it is deployed: separate processes on Kafka, with gate, signatures and ledger."""

import asyncio
import json
import os
import sys
from collections import defaultdict
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import ExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import httpx2
from aiokafka import AIOKafkaConsumer, AIOKafkaProducer, TopicPartition

from benchmarks.versus import pack, work
from benchmarks.versus.driving import Investigate
from casewright.client import Client
from casewright_cli.desks.upload import upload_desk
from casewright_cli.servers.jaeger import Jaeger
from casewright_cli.servers.kafka import Kafka
from casewright_cli.servers.process import LOOPBACK, Child, free_port, wait_until
from casewright_cli.stack import processes
from casewright_cli.stack.home import Endpoints, Home
from casewright_cli.stack.provisioning import ProvisionedHome, ServiceInstance
from casewright_contracts import topics
from casewright_runtime.kafka.bus import create_topics
from casewright_runtime.roles import DEMO_TENANT

_REQUESTS = count()


@dataclass(frozen=True)
class Stack:
    kafka: str
    endpoints: Endpoints
    services: Mapping[str, list[int]]
    tiers: Mapping[str, list[int]]


def install_pack(folder: Path) -> None:
    """By its entry point, for this process and the services that it starts."""
    info = folder / "site" / "chain-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: chain\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[casewright.packs]\nchain = {pack.__name__}\n")
    sys.path.append(str(info.parent))
    os.environ["PYTHONPATH"] = os.pathsep.join([str(info.parent), str(Path(__file__).parents[2])])


def load_cases(home: Path, api: str, api_key: str) -> None:
    desk = home / "desk"
    desk.mkdir(exist_ok=True)
    (desk / pack.MARKER).write_text("The importer makes the rows itself.")
    with Client(api, api_key) as client:
        upload_desk(client, desk, replace=False)


@contextmanager
def on_kafka(
    provisioned: ProvisionedHome,
    *,
    replicas: Mapping[str, int] = {},
    tracing: bool = False,
    **settings: str,
) -> Iterator[Stack]:
    home = provisioned.home.path
    with ExitStack() as stack:
        kafka = stack.enter_context(Kafka(home / "kafka"))
        tiers = {
            "kafka": [kafka.pid],
            "postgres": [provisioned.postgres.pid],
            "driver": [os.getpid()],
        }
        if tracing:
            jaeger = stack.enter_context(Jaeger(home / "jaeger"))
            settings, tiers["jaeger"] = settings | {"zipkin_url": jaeger.zipkin_url}, [jaeger.pid]
        asyncio.run(create_topics(kafka.address, processes.PARTITIONS, replicas=1))
        members = provisioned.members(kafka=kafka.address, **settings)
        for name, member in list(members.items()):
            for number in range(1, replicas.get(name, 1)):
                own = {**member.settings, "port": str(free_port())}
                members[f"{name}.{number}"] = ServiceInstance(member.wiring, own)
        children = {name: processes._child(name, each, home) for name, each in members.items()}
        stack.callback(processes._stop_together, children)
        services = defaultdict(list)
        for name, child in children.items():
            child.start()
            services[members[name].wiring.name].append(child.pid)
        for name, child in children.items():
            processes._await_ready(child, f"http://{LOOPBACK}:{members[name].settings['port']}")
        endpoints = provisioned.endpoints({})
        load_cases(home, endpoints.api, endpoints.api_key)
        yield Stack(kafka.address, endpoints, services, {**services, **tiers})


@asynccontextmanager
async def over_kafka(
    address: str, action: str = "draft", tenant: str = DEMO_TENANT
) -> AsyncIterator[Investigate]:
    """A run is asked for on the public request topic, and is over when its result is read."""
    waiting: dict[str, asyncio.Future[object]] = {}

    async def investigate(number: int) -> object:
        request_id = f"r-{next(_REQUESTS)}"
        waiting[request_id] = answer = asyncio.get_running_loop().create_future()
        request = {"request_id": request_id, "tenant_id": tenant}
        request |= {"case_id": f"B-{number % work.ROWS}", "notification_action": action}
        await producer.send(topics.REQUESTS, json.dumps(request).encode())
        return await answer

    async def listen() -> None:
        while True:
            for records in (await consumer.getmany(timeout_ms=1000)).values():
                for run in (json.loads(record.value)["data"] for record in records):
                    if answer := waiting.pop(run["request_id"], None):
                        answer.set_result(answer_in(run))

    async with (
        AIOKafkaProducer(bootstrap_servers=address, acks="all") as producer,
        AIOKafkaConsumer(bootstrap_servers=address) as consumer,
    ):
        partitions = [TopicPartition(topics.RESULTS, n) for n in range(processes.PARTITIONS)]
        consumer.assign(partitions)
        for partition in partitions:
            await consumer.position(partition)
        listening = asyncio.create_task(listen())
        try:
            yield investigate
        finally:
            listening.cancel()


@contextmanager
def embedded(home: Home) -> Iterator[Stack]:
    argv = [str(Path(sys.executable).with_name("casewright")), "up", "--embedded", "--port", "0"]
    up = Child("up", [*argv, "--home", str(home.path)], state_dir=home.path.parent, env=os.environ)
    up.start()
    try:
        if not (
            wait_until(lambda: home.endpoints_file.exists() or not up.alive(), 120) and up.alive()
        ):
            raise RuntimeError(up.log_tail())
        endpoints = Endpoints.model_validate_json(home.endpoints_file.read_text())
        load_cases(home.path, endpoints.api, endpoints.api_key)
        yield Stack("", endpoints, {"all": [up.pid]}, {"all": [up.pid], "driver": [os.getpid()]})
    finally:
        up.stop()


@asynccontextmanager
async def over_http(endpoints: Endpoints) -> AsyncIterator[Investigate]:
    async def investigate(number: int) -> object:
        path = f"/v1/cases/B-{number % work.ROWS}/investigations"
        answer = await http.post(path, headers={"Idempotency-Key": f"r-{next(_REQUESTS)}"})
        return answer_in(answer.raise_for_status().json())

    key = {"X-API-Key": endpoints.api_key}
    async with httpx2.AsyncClient(base_url=endpoints.api, headers=key, trust_env=False) as http:
        yield investigate


def answer_in(run: Mapping[str, object]) -> object:
    result = run["result"]
    return result["answer"] if isinstance(result, dict) else run["stop_detail"]
