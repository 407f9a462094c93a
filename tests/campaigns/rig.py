"""One real stack with its surroundings, and the means to hurt it."""

import json
import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import httpx2
from prometheus_client.parser import text_string_to_metric_families

from casewright.client import Client
from casewright_cli.servers.process import LOOPBACK, Child, free_port
from casewright_cli.servers.server import Server
from casewright_cli.stack import admin, processes
from casewright_cli.stack.home import Home
from casewright_cli.stack.provisioning import ProvisionedHome, ServiceInstance, prepared
from casewright_runtime.roles import DEMO_TENANT
from tests.campaigns import pack
from tests.campaigns.broker import Broker
from tests.campaigns.checks import require, until
from tests.campaigns.dovecot import dovecot
from tests.campaigns.outside import DESK, Outside

STATEFUL = ("orchestrator", "approval", "tool-gateway")
CLERK = "tests.campaigns.clerk"
RECEIVED = "casewright_messages_received_total"
OLDEST_UNSENT = "casewright_outbox_oldest_unsent_seconds"


class Rig:
    quick = False
    seed = 0

    def __init__(
        self,
        provisioned: ProvisionedHome,
        stack: processes.Processes,
        outside: Outside,
        http: httpx2.Client,
    ) -> None:
        self.folder = provisioned.home.path
        self.endpoints = stack.endpoints
        self.outside = outside
        self.http = http
        self.services = dict(stack.services)
        self.urls = {name: provisioned.url(name) for name in stack.services}
        self.postgres = provisioned.postgres
        self.kafka, self.jaeger = stack.servers["Kafka"], stack.servers["Jaeger"]
        self.broker = Broker(self.endpoints)
        self.client = Client(self.endpoints.api, self.endpoints.api_key)
        self._provisioned = provisioned
        self._settings = stack.settings

    def kill(self, part: Child | Server) -> None:
        require(part.alive(), f"{part.name} had died by itself")
        self.send(part, signal.SIGKILL)
        until(lambda: not part.alive(), f"{part.name} to die", every=0.01)

    def send(self, part: Child | Server, what: signal.Signals) -> None:
        if part.pid and part.alive():
            os.kill(part.pid, what)

    @contextmanager
    def frozen(self, name: str) -> Iterator[None]:
        self.send(self.services[name], signal.SIGSTOP)
        try:
            yield
        finally:
            self.send(self.services[name], signal.SIGCONT)

    @contextmanager
    def replicas(self, *names: str) -> Iterator[list[str]]:
        """A second process of each of these services. It is stopped with SIGTERM."""
        members = self._provisioned.members(**self._settings)
        added = {}
        for name in names:
            label, port = f"{name}.2", free_port()
            member = ServiceInstance(
                members[name].wiring, {**members[name].settings, "port": str(port)}
            )
            added[label] = processes._child(label, member, self.folder)
            self.urls[label] = f"http://{LOOPBACK}:{port}"
        try:
            for child in added.values():
                child.start()
            for label, child in added.items():
                processes._await_ready(child, self.urls[label])
            yield list(added)
        finally:
            with ThreadPoolExecutor() as pool:
                list(pool.map(Child.stop, added.values()))

    def restore(self) -> None:
        """Start what is dead, and wait until all is ready."""
        self.outside.held.clear()
        for server in (self.postgres, self.kafka, self.jaeger):
            server.start()
        for child in self.services.values():
            child.start()
        for name, child in self.services.items():
            processes._await_ready(child, self.urls[name])

    def metric(self, service: str, name: str) -> float:
        text = self.http.get(f"{self.urls[service]}/metrics").text
        samples = (s for family in text_string_to_metric_families(text) for s in family.samples)
        return sum(sample.value for sample in samples if sample.name == name)

    def logged(self, service: str, words: str) -> int:
        return self.services[service].log_path.read_text(errors="replace").count(words)

    def sql(self, statement: str) -> None:
        admin.ask(self.postgres.url, "public", lambda database: database.rows(statement))

    def audit(self) -> None:
        command = [str(Path(sys.executable).with_name("casewright")), "audit", "verify", "--json"]
        env = os.environ | {"CASEWRIGHT_API_KEY": self.endpoints.api_key}
        options = ["--url", self.endpoints.api, "--home", str(self.folder)]
        done = subprocess.run([*command, *options], env=env, capture_output=True, text=True)
        require(done.returncode == 0, f"audit verify: {done.stderr.strip()} {done.stdout[:300]}")
        require(json.loads(done.stdout)["entries"], "audit verify checked nothing")


@contextmanager
def started(folder: Path) -> Iterator[Rig]:
    """It replaces this process's settings, which the services inherit."""
    with ExitStack() as stack:
        outside, home = Outside(stack.enter_context(dovecot())), Home(folder)
        stack.enter_context(home.held())
        _set_environment(folder, outside)
        stack.enter_context(outside.serving())
        provisioned = stack.enter_context(prepared(home))
        running = stack.enter_context(processes.processes(provisioned, usual_ports=False))
        http = stack.enter_context(httpx2.Client(trust_env=False, timeout=60))
        rig = Rig(provisioned, running, outside, http)
        with rig.client:
            yield rig


def _set_environment(folder: Path, outside: Outside) -> None:
    # The caller's own mail server, web hook and models must never hear of a campaign.
    for name in list(os.environ):
        if name.startswith(("CASEWRIGHT_", "OPENAI_", "ANTHROPIC_")) and name != "CASEWRIGHT_CACHE":
            del os.environ[name]
    info = folder / "site" / "campaign-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: campaign\nVersion: 1\n")
    (info / "entry_points.txt").write_text(f"[casewright.packs]\ncampaign = {pack.__name__}\n")
    shop = {
        "tenants": [DEMO_TENANT],
        "url": f"{outside.url}/payments",
        "outcome_url": f"{outside.url}/outcomes/{{key}}",
    }
    (folder / "tools.yaml").write_text(json.dumps({"effects": {"pay": shop}}))
    paths = [str(info.parent), str(Path(__file__).parents[2]), os.environ.get("PYTHONPATH")]
    os.environ.update(
        PYTHONPATH=os.pathsep.join(filter(None, paths)),
        no_proxy=LOOPBACK,
        CASEWRIGHT_TOOLS_FILE=str(folder / "tools.yaml"),
        CASEWRIGHT_SMTP_URL=f"smtp://{LOOPBACK}:{outside.smtp_port}",
        CASEWRIGHT_IMAP_URL=outside.imap.url(DESK),
        CASEWRIGHT_MAIL_FROM="desk@example.org",
        CASEWRIGHT_PACKS=CLERK,
        CAMPAIGN_URL=outside.url,
        OPENAI_BASE_URL=f"{outside.url}/v1",
        CASEWRIGHT_MODEL="openai:first",
        CASEWRIGHT_FALLBACK_MODEL="openai:second",
        CASEWRIGHT_MODEL_PRICE="1,1",
        CASEWRIGHT_EMBEDDING_MODEL="none",
    )
