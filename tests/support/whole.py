"""The four services in this process, on a given database, with the bus and the clock in hand.

tests/upgrades/make.py runs this against earlier releases too.
"""

import asyncio
import os
import time
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from datetime import datetime, timedelta
from hashlib import sha256
from types import SimpleNamespace
from unittest.mock import patch

from anyio.from_thread import start_blocking_portal

from casewright_cli.servers.process import free_port
from casewright_cli.stack.admin import ask_access
from casewright_cli.wiring import SERVICES, tenancies
from casewright_contracts import topics
from casewright_runtime import clock
from casewright_runtime.access import Role
from casewright_runtime.host import running
from casewright_runtime.memory_bus import MemoryBus
from casewright_runtime.schema.provision import provision
from tests.end_to_end.outside import Tenant
from tests.support.bench import KEYS, role_url
from tests.support.databases import sql
from tests.support.model_servers import ANTHROPIC, KEY, ModelServer, calls

URL_NAMES = {
    "orchestrator": "api",
    "approval": "approval",
    "tool-gateway": "gateway",
    "agent-worker": "worker",
}
_READS = ("read_policy", "read_receipts", "find_duplicates", "list_documents")
_CONCLUSION = {
    "decision": "MISSING_REQUIRED_DOCUMENTS",
    "explanation": "So it is.",
    "policy_version": "1",
    "missing": ["HARBOUR_REPORT"],
}


def reads_then_concludes(asked):
    """A test double of a model, for the cases of `write_desk` that lack their report."""
    if "Harbour master" in asked.text:
        return calls(("conclude", _CONCLUSION))
    return calls(*((name, {"reason_code": "FIRST_LOOK"}) for name in _READS))


def every_row(url):
    """As text, with the name of its table."""
    tables = sql(
        url,
        "SELECT format('%I.%I', schemaname, tablename) FROM pg_tables"
        " WHERE schemaname NOT IN ('pg_catalog', 'information_schema')",
    )
    each = (f"SELECT '{name}', CAST(whole AS text) FROM {name} whole" for (name,) in tables)
    return {tuple(row) for row in sql(url, " UNION ALL ".join(each))}


def database_settings(admin_url):
    schemas = [wiring.schema.name for wiring in SERVICES.values() if wiring.schema]
    return {f"{name}_database_url": role_url(admin_url, name) for name in schemas}


@contextmanager
def held_clock(start):
    """The services' clock barely moves until it is advanced, so a slow machine expires nothing."""
    began = time.monotonic()

    class Held:
        ahead = timedelta()

        @classmethod
        def now(cls, zone=None):
            return start + cls.ahead + timedelta(seconds=(time.monotonic() - began) / 100)

        @classmethod
        def advance(cls, **span):
            cls.ahead += timedelta(**span)

    ticks = SimpleNamespace(time_ns=lambda: int(datetime.timestamp(Held.now()) * 1e9))
    with patch.object(clock, "datetime", Held), patch.object(clock, "time", ticks):
        yield Held


class Whole:
    def __init__(self, admin_url, mailbox, bus=None, keys=KEYS, **settings):
        self.admin_url = admin_url
        self.bus = bus or MemoryBus()
        self.dead_letters = []
        self.settings = {}
        self._ports = {name: free_port() for name in SERVICES}
        self.urls = {URL_NAMES[n]: f"http://127.0.0.1:{port}" for n, port in self._ports.items()}
        self._given = {
            **keys,
            **database_settings(admin_url),
            **{f"{name}_url": url for name, url in self.urls.items()},
            "mailbox": mailbox,
            "smtp_url": None,
            "approval_webhook_url": None,
            "state_webhooks": False,  # Or a generated URL would be called.
            "file_readers": 1,
            "effects_at_once": 8,
            "wait_seconds": 1,
            "requests_per_second": 100_000,
            "model": ANTHROPIC,
            **settings,
        }

    @contextmanager
    def running(self):
        """Enter it again to restart every service on the same database."""
        with (
            patch.dict(os.environ, CASEWRIGHT_EMBEDDING_MODEL="none", no_proxy="127.0.0.1"),
            ModelServer(reads_then_concludes) as self.model,
            start_blocking_portal() as self.portal,
            self.portal.wrap_async_context_manager(self._services()),
        ):
            yield self

    @asynccontextmanager
    async def _services(self):
        async def hear(packets):
            self.dead_letters += [p.value for p in packets if p.topic == topics.DEAD_LETTERS]

        given = self._given | {
            "anthropic_base_url": self.model.url,
            "anthropic_api_key": KEY,
            "openai_base_url": f"{self.model.url}/v1",
            "openai_api_key": KEY,
        }
        await provision(self.admin_url, tenancies(given))
        async with AsyncExitStack() as stack:
            hearing = self.bus.consume([topics.RESULTS, topics.DEAD_LETTERS], hear)
            stack.callback(asyncio.create_task(hearing).cancel)
            for name, wiring in SERVICES.items():
                own = self.settings[name] = wiring.settings_type(**given, port=self._ports[name])
                parts = wiring.assemble(own, self.bus, accepts_dev_key=False)
                await stack.enter_async_context(running(*parts))
            yield

    def tenant(self, name):
        async def enrol(access):
            _, key = await access.create_key(name, "test", list(Role), f"cw_only-for-tests-{name}")
            return Tenant(self.urls, key, await access.webhook_secret(name))

        return ask_access(self.admin_url, enrol)


def import_desk(tenant, folder):
    files = {}
    for file in sorted(path for path in folder.rglob("*") if path.is_file()):
        content = file.read_bytes()
        name = files[file.relative_to(folder).as_posix()] = sha256(content).hexdigest()
        tenant.call("PUT", "gateway", f"/v1/files/{name}", content=content).raise_for_status()
    answer = tenant.call("POST", "gateway", "/v1/imports", json={"files": files})
    assert answer.is_success, answer.text


def start(tenant, case_id, **body):
    answer = tenant.call(
        "POST",
        "api",
        f"/v1/cases/{case_id}/investigations",
        headers={"Idempotency-Key": os.urandom(8).hex(), "Prefer": "respond-async"},
        json={"notification_action": "send_after_approval", **body},
    )
    return answer.raise_for_status().json()


def vote(tenant, approval, reviewer="robin", decision="approve"):
    body = {"digest": approval["digest"], "decision": decision, "reviewer": reviewer}
    path = f"/v1/approvals/{approval['approval_id']}/decision"
    answer = tenant.call("POST", "approval", path, json=body | {"reason": "Checked."})
    assert answer.is_success, answer.text
