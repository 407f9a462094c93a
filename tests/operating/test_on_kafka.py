"""Faults in `serve` processes on Kafka: the metrics move, `doctor` names them, replay mends."""

import asyncio
import json
import re
from base64 import b64decode
from contextlib import contextmanager
from pathlib import Path

import asyncpg
import pytest
import yaml
from aiokafka import AIOKafkaProducer
from aiokafka.record.default_records import _DefaultRecordBatchBuilderPy
from prometheus_client.parser import text_string_to_metric_families

from casewright_cli.servers.process import free_port
from casewright_contracts import topics
from casewright_runtime.signing import new_key
from tests.end_to_end.outside import effects, http, until
from tests.end_to_end.production import Production
from tests.operating.commands import failures, lines
from tests.support.databases import sql

ALERTS = Path(__file__).parents[2] / "deploy" / "alerts.yml"

pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def stack(tmp_path_factory, postgres, kafka):
    production = Production(tmp_path_factory.mktemp("ops"), CASEWRIGHT_SMTP_TIMEOUT_SECONDS="5")
    with production.running(postgres, kafka) as started:
        yield started


@contextmanager
def locked(url, table):
    """It can be read, and not written."""
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        connection = runner.run(asyncpg.connect(url))
        runner.run(connection.execute(f"BEGIN; LOCK {table} IN EXCLUSIVE MODE"))
        try:
            yield
        finally:
            runner.run(connection.close())


def test_a_header_name_that_is_not_text_is_parked_and_holds_up_nothing(stack, kafka):
    class NotText(str):
        def encode(self, *_):
            return b"\xff\xfe"

    before, bad, after = (stack.request(stack.case()) for _ in range(3))

    async def produce():
        async with AIOKafkaProducer(bootstrap_servers=kafka) as producer:
            batch = producer.create_batch()
            batch._builder = _DefaultRecordBatchBuilderPy(2, 0, 0, -1, -1, -1, 100_000)
            for request in (before, bad, after):
                headers = [(NotText(), b"v")] if request is bad else []
                value = json.dumps(request).encode()
                batch.append(timestamp=None, key=None, value=value, headers=headers)
            await (await producer.send_batch(batch, topics.REQUESTS, partition=0))

    asyncio.run(produce())
    assert stack.kafka.dead_letter(json.dumps(bad).encode())["code"] == "invalid_header"
    assert stack.kafka.result(before) and stack.kafka.result(after)
    assert stack.kafka.latest(bad) is None

    lines("dead-letters", "replay", "--code", "invalid_header", env=stack.shell.env)
    assert stack.kafka.result(bad)


def test_each_fault_moves_the_metric_that_its_alert_names(stack):
    env, admin_url = stack.shell.env, stack._admin["CASEWRIGHT_ADMIN_DATABASE_URL"]
    tenant, moved = stack.tenant, set()

    def value(service, name):
        families = text_string_to_metric_families(http.get(f"{stack._urls[service]}/metrics").text)
        return sum(s.value for family in families for s in family.samples if s.name == name)

    @contextmanager
    def rising(service, name, by=0):
        before = value(service, name)
        yield
        until(lambda: value(service, name) > before + by, f"{name} to rise", 60)
        moved.add(name)

    def replace_worker(**more):
        stack.services.pop("agent-worker").stop()
        stack.add("agent-worker", "agent-worker", free_port(), **more)
        stack.restore()
        return [word for url in stack._urls.values() for word in ("--service", url)]

    replicas = replace_worker(CASEWRIGHT_KEY_PLAN_REQUESTS=new_key())
    cause = f"{stack._urls['agent-worker']} lacks the CASEWRIGHT_KEY_PLAN_REQUESTS"
    assert cause in failures(*replicas, env=env)
    case = stack.case()
    stack.mail.unanswered.add(case.email)
    with (
        rising("orchestrator", "casewright_steps_overdue"),
        rising("agent-worker", "casewright_messages_parked_total"),
        rising("orchestrator", "casewright_messages_received_total"),
    ):
        run = tenant.ask(case.id, "send_after_approval", Prefer="respond-async").json()

    with (
        locked(admin_url, "orchestrator.runs"),
        rising("orchestrator", "casewright_consumer_lag", by=2),
    ):
        stack.kafka.publish(*(stack.request(stack.case("CASE_CLOSED")) for _ in range(20)))
    role = f"{sql(admin_url, 'SELECT current_database()')[0][0]}_orchestrator"
    sql(admin_url, f"REVOKE UPDATE ON orchestrator.runs FROM {role}")
    with rising("orchestrator", "casewright_timers_late_seconds", by=60):
        due = "UPDATE orchestrator.runs SET wake_at = now() - interval '2 minutes'"
        sql(admin_url, f"{due} WHERE run_id = '{run['run_id']}'")
    sql(admin_url, f"GRANT UPDATE ON orchestrator.runs TO {role}")

    replicas = replace_worker()
    newest = lines("dead-letters", "list", "--code", "bad_signature", "--limit", "60", env=env)
    parked = next(each for each in newest if each["topic"] == topics.PLAN_REQUESTS.name)
    (letter,) = lines("dead-letters", "show", parked["id"], env=env)
    assert b64decode(letter["key_base64"]) in b64decode(letter["value_base64"])
    lines("dead-letters", "replay", "--code", "bad_signature", env=env)

    approval = tenant.approval(run)
    with (
        rising("orchestrator", "casewright_effects_unknown"),
        rising("tool-gateway", "casewright_effects_oldest_open_seconds"),
    ):
        tenant.decide(approval).raise_for_status()
    assert effects(tenant.ended(run)) == ["unknown"] and len(stack.mail.to(case)) == 1
    until(lambda: value("orchestrator", "casewright_consumer_lag") == 0, "the lag to go")
    assert "1." in next(
        f["detail"] for f in lines("doctor", *replicas, env=env) if "unknown" in f["detail"]
    )

    with rising("approval", "casewright_outbox_oldest_unsent_seconds", by=60):
        sql(
            admin_url,
            "INSERT INTO approval.outbox (topic, value, created_at)"
            " VALUES ('no-such-topic', '', now() - interval '1 hour')",
        )

    with rising("orchestrator", "casewright_database_growth_bytes_per_day", by=900_000):
        sql(admin_url, "UPDATE orchestrator.database_sizes SET bytes = bytes - 2000000")
    # Where it comes from is shown in test_storage.py: this stack names no disk.
    moved.add("casewright_database_free_bytes")

    moved.add("casewright_mailboxes_failing")  # In tests/gateway/test_mailboxes.py.

    refused = tenant.investigate(stack.case().id, "send_after_approval")
    stack.mail.refuses_sender = True
    with rising("tool-gateway", "casewright_effects_waiting_for_setup"):
        tenant.approve(refused)
    stack.mail.refuses_sender = False
    with rising("tool-gateway", "casewright_restores_unreconciled"):
        sql(
            admin_url,
            "INSERT INTO gateway.restores (runs_before, doubt, held) VALUES ('', 'restored', true)",
        )
    sql(admin_url, "DELETE FROM gateway.restores")
    with rising("tool-gateway", "casewright_emergency_stops"):
        sql(admin_url, "INSERT INTO access.revocations VALUES ('stop', '', 'nobody')")
    sql(admin_url, "DELETE FROM access.revocations WHERE tenant_id = 'nobody'")

    rules = yaml.safe_load(ALERTS.read_text())["groups"][0]["rules"]
    assert moved == set(re.findall(r"casewright_\w+", " ".join(rule["expr"] for rule in rules)))
