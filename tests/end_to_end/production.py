"""Four `serve` processes, set up as an operator would, and the systems around them."""

import asyncio
import json
import os
import secrets
import signal
import threading
from base64 import b64decode
from contextlib import ExitStack, closing, contextmanager, suppress
from email import message_from_bytes, policy
from functools import partial
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import confluent_kafka
from aiosmtpd.controller import Controller
from sqlalchemy import make_url

from casewright_cli.servers.process import LOOPBACK, free_port
from tests.end_to_end.outside import (
    CLOSED,
    COMPLETE,
    MISSING,
    PATIENCE_SECONDS,
    SERVICES,
    Case,
    Shell,
    Tenant,
    is_ready,
    until,
    write_desk,
)
from tests.support.databases import new_database

REQUESTS = "casewright.investigation.requests"
RESULTS = "casewright.investigation.results"
DEAD_LETTERS = "casewright.dead-letters"


class MailServer:
    """An aiosmtpd handler. It takes mail for those in `unanswered`, but never says so."""

    def __init__(self):
        self.unanswered = set()
        self.refuses_sender = False
        self._taken = []

    async def handle_MAIL(self, server, session, envelope, address, options):
        if self.refuses_sender:
            return "530 5.7.0 Authentication required"
        envelope.mail_from = address
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self._taken.append(envelope)
        if self.unanswered.intersection(envelope.rcpt_tos):
            await asyncio.Event().wait()
        return "250 OK"

    def to(self, case):
        taken = [each for each in self._taken if case.email in each.rcpt_tos]
        return [message_from_bytes(each.content, policy=policy.default) for each in taken]


class HookReceiver(ThreadingHTTPServer):
    """Keeps each call's body and headers. It fails the first call about a case in `fail_once`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            case_id = json.loads(body)["data"]["case_id"]
            fails = case_id in self.server.fail_once and not self.server.calls.get(case_id)
            self.server.calls.setdefault(case_id, []).append((body, dict(self.headers)))
            self.send_response(503 if fails else 204)
            self.end_headers()

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__((LOOPBACK, 0), self.Handler)
        self.url = f"http://{LOOPBACK}:{self.server_port}/hooks"
        self.calls, self.fail_once = {}, set()
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def close(self):
        self.shutdown()
        self.server_close()


class KafkaClient:
    """librdkafka, which shares no code with the services' client. It reads only what is new."""

    def __init__(self, address):
        common = {"bootstrap.servers": address, "log_level": 0}
        self._producer = confluent_kafka.Producer(common)
        self._consumer = confluent_kafka.Consumer(
            {**common, "group.id": "end-to-end", "enable.auto.commit": False}
        )
        self._seen = {RESULTS: [], DEAD_LETTERS: []}
        starts = []
        for topic in self._seen:
            for number in self._consumer.list_topics(topic, 30).topics[topic].partitions:
                partition = confluent_kafka.TopicPartition(topic, number)
                _, end = until(partial(self._offsets, partition), f"a leader for {topic}")
                starts.append(confluent_kafka.TopicPartition(topic, number, end))
        self._consumer.assign(starts)

    def _offsets(self, partition):
        """None while the broker is still making a topic that it has just announced."""
        with suppress(confluent_kafka.KafkaException):
            return self._consumer.get_watermark_offsets(partition, 30)

    def close(self):
        self._consumer.close()

    def publish(self, *values, **options):
        for value in values:
            content = json.dumps(value) if isinstance(value, dict) else value
            self._producer.produce(REQUESTS, content, **options)
        assert self._producer.flush(PATIENCE_SECONDS) == 0

    def messages(self, topic):
        for message in self._consumer.consume(1000, 0):
            if not message.error():
                self._seen[message.topic()].append(message)
        return self._seen[topic]

    def events(self, request):
        wanted = request["request_id"].encode()
        return [json.loads(m.value()) for m in self.messages(RESULTS) if wanted in m.value()]

    def latest(self, request):
        runs = [event["data"] for event in self.events(request)]
        return max(runs, key=lambda run: run["revision"], default=None)

    def result(self, request):
        return until(lambda: self.latest(request), f"a result for {request['case_id']}")

    def final_result(self, request):
        def final():
            run = self.latest(request)
            return run and run["status"] != "WAITING_APPROVAL" and run

        return until(final, f"the last result for {request['case_id']}")

    def dead_letter(self, value):
        def found():
            letters = [json.loads(m.value())["data"] for m in self.messages(DEAD_LETTERS)]
            ours = (each for each in letters if each["topic"] == REQUESTS)
            return next((each for each in ours if b64decode(each["value_base64"]) == value), None)

        return until(found, f"a dead letter with {value[:60]!r}")


class Production:
    def __init__(self, folder, partitions=2, **env):
        self._partitions = str(partitions)
        self.shell = Shell(folder)
        self.shell.env |= env
        self.tenant_id = f"harbour-{secrets.token_hex(4)}"
        self.mail = MailServer()
        self.services, self._urls = {}, {}
        self._unused = {
            decision: [Case(f"{letter}-{number}", decision) for number in range(250)]
            for letter, decision in (("M", MISSING), ("D", COMPLETE), ("C", CLOSED))
        }

    @contextmanager
    def running(self, postgres, kafka):
        with ExitStack() as stack:
            smtp = Controller(self.mail, hostname=LOOPBACK, port=free_port(), ready_timeout=30)
            smtp.start()
            stack.callback(smtp.stop)
            self.hooks = stack.enter_context(closing(HookReceiver()))
            self._set_up(make_url(new_database(postgres)), kafka)
            self.kafka = stack.enter_context(closing(KafkaClient(kafka)))
            ports = {name: free_port() for name in SERVICES}
            self.shell.env |= {
                "CASEWRIGHT_SMTP_URL": f"smtp://{LOOPBACK}:{smtp.port}",
                "CASEWRIGHT_MAIL_FROM": "desk@example.org",
                "CASEWRIGHT_APPROVAL_WEBHOOK_URL": self.hooks.url,
                "CASEWRIGHT_URL": f"http://{LOOPBACK}:{ports['orchestrator']}",
                "CASEWRIGHT_APPROVAL_URL": f"http://{LOOPBACK}:{ports['approval']}",
                "CASEWRIGHT_GATEWAY_URL": f"http://{LOOPBACK}:{ports['tool-gateway']}",
                "CASEWRIGHT_LOG_LEVEL": "DEBUG",
            }
            stack.callback(self._stop_all)
            for name, port in ports.items():
                self.add(name, name, port)
            key = self.new_key(self.tenant_id)["api_key"]
            (secret,) = self.keys("secret", "--tenant", self.tenant_id)
            self.tenant = self.with_key(key, secret["webhook_secret"])
            self.restore()
            cases = [case for some in self._unused.values() for case in some]
            self.shell.run(
                "import", write_desk(self.shell.folder / "desk", cases), "--api-key", key
            )
            yield self

    def _set_up(self, admin_url, kafka):
        made = dict(line.split("=", 1) for line in self.shell.run("secrets").stdout.splitlines())
        settings = {name: value for name, value in made.items() if name.startswith("CASEWRIGHT_")}
        for role in ("ORCHESTRATOR", "GATEWAY", "APPROVAL"):
            # Roles belong to the whole server, which other tests use too.
            url = admin_url.set(
                username=f"{admin_url.database}_{role.lower()}", password=made[f"{role}_PASSWORD"]
            )
            settings[f"CASEWRIGHT_{role}_DATABASE_URL"] = url.render_as_string(hide_password=False)
        self.shell.env |= settings | {"CASEWRIGHT_KAFKA": kafka}
        self._admin = {
            "CASEWRIGHT_ADMIN_DATABASE_URL": admin_url.render_as_string(hide_password=False)
        }
        self.shell.run("setup", **self._admin, CASEWRIGHT_KAFKA_PARTITIONS=self._partitions)

    def keys(self, *arguments):
        return self.shell.json("keys", *arguments, **self._admin)

    def new_key(self, tenant_id):
        return self.keys("create", "--tenant", tenant_id)[0]

    def with_key(self, api_key, webhook_secret=None):
        names = {"api": "orchestrator", "approval": "approval", "gateway": "tool-gateway"}
        urls = {short: self._urls[name] for short, name in names.items()}
        return Tenant(urls, api_key, webhook_secret)

    def case(self, decision=MISSING):
        """A case that no other test has touched."""
        return self._unused[decision].pop()

    def request(self, case, action="draft"):
        return {
            "request_id": secrets.token_hex(8),
            "tenant_id": self.tenant_id,
            "case_id": case.id,
            "notification_action": action,
        }

    def add(self, name, service, port, **env):
        self.services[name] = self.shell.background(
            name, "serve", service, CASEWRIGHT_PORT=str(port), **env
        )
        self._urls[name] = f"http://{LOOPBACK}:{port}"
        self.services[name].start()

    @contextmanager
    def replica(self, service):
        self.add("replica", service, free_port())
        try:
            yield
        finally:
            self.services.pop("replica").stop()

    def freeze(self, name):
        os.kill(self.services[name].pid, signal.SIGSTOP)

    def wake(self, name):
        os.kill(self.services[name].pid, signal.SIGCONT)

    def kill(self, name):
        os.kill(self.services[name].pid, signal.SIGKILL)
        until(lambda: not self.services[name].alive(), f"{name} to die")

    def restore(self):
        """Wake what is frozen and start what is dead."""
        for name, child in self.services.items():
            child.start()
            self.wake(name)
        for name in self.services:
            self._await_ready(name)

    def logs(self):
        return {log.stem: log.read_text() for log in (self.shell.folder / "logs").iterdir()}

    def _await_ready(self, name):
        child = self.services[name]
        until(lambda: not child.alive() or is_ready(self._urls[name]), f"{name} to be ready")
        assert child.alive(), child.log_tail()

    def _stop_all(self):
        for child in self.services.values():
            child.stop()
