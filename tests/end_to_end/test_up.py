"""`casewright up`: the local stack, through its whole life."""

import json
import os
import secrets
import signal
import stat
from collections import Counter
from contextlib import closing, contextmanager

import psutil
import pytest
from confluent_kafka import Consumer, Producer

from casewright_cli.servers.process import process_identity
from casewright_contracts import topics
from tests.end_to_end.outside import (
    DEV_KEY,
    MISSING,
    SERVICES,
    Case,
    Shell,
    Tenant,
    decision,
    effects,
    http,
    is_ready,
    until,
    write_desk,
)

MODEL_KEY = "not-a-real-model-key"
SEND = "send_after_approval"
FIRST_START_SECONDS = 600
"""The first start on a machine downloads the servers."""

pytestmark = pytest.mark.timeout(FIRST_START_SECONDS + 300)


class Up:
    def __init__(self, shell, *flags, **env):
        self.shell = shell
        self.file = shell.home / "endpoints.json"
        self.command = shell.background("up", "up", "--port", "0", *flags, **env)

    @contextmanager
    def running(self):
        def announced():
            return "casewright is up" in self.command.log_tail()

        self.command.start()
        try:
            until(lambda: announced() or not self.command.alive(), "`up`", FIRST_START_SECONDS)
            assert self.command.alive(), self.command.log_tail()
            endpoints = self.endpoints()
            self.tenant = Tenant(endpoints, endpoints["api_key"], endpoints["webhook_secret"])
            yield self
        finally:
            self.command.stop(60)

    def endpoints(self):
        return json.loads(self.file.read_text())

    def mail(self, run):
        return list((self.shell.home / "mailbox").glob(f"*{run['effects'][0]['approval_id']}*"))

    def descendants(self):
        return psutil.Process(self.command.pid).children(recursive=True)

    def end_with(self, number):
        os.kill(self.command.pid, number)
        until(lambda: not self.command.alive(), "`up` to end")


def living(processes):
    return [each for each in processes if each.is_running() and process_identity(each.pid)]


def kafka_settings(endpoints, username=None, password=None):
    settings = {"bootstrap.servers": endpoints["kafka"], "log_level": 0}
    if username:
        settings |= {"security.protocol": "SASL_PLAINTEXT", "sasl.mechanism": "PLAIN"}
        settings |= {"sasl.username": username, "sasl.password": password}
    return settings


def produce(settings, topic, value, seconds=30):
    """The name of the error, if there is one."""
    reports = []
    producer = Producer({**settings, "message.timeout.ms": seconds * 1000})
    producer.produce(topic, json.dumps(value), on_delivery=lambda error, _: reports.append(error))
    producer.flush()
    return reports[0] and reports[0].name()


@contextmanager
def subscribed(settings, topic, group=None):
    own = {"group.id": group or secrets.token_hex(4), "auto.offset.reset": "earliest"}
    # A consumer that was cut off would otherwise wait 45 s to say goodbye.
    own |= {"enable.auto.commit": False, "session.timeout.ms": 3000, "heartbeat.interval.ms": 500}
    with closing(Consumer(settings | own)) as consumer:
        consumer.subscribe([topic])
        yield consumer


def result_of(request, consumer):
    def arrived():
        runs = [json.loads(each.value())["data"] for each in consumer.consume(100, 0.1)]
        return [run for run in runs if run["request_id"] == request["request_id"]]

    return until(arrived, "the result")[0]


def request_for(case_id):
    return {"request_id": secrets.token_hex(8), "tenant_id": "tenant-demo", "case_id": case_id}


class TestTheRealStack:
    """These share one stack, and the last of them stops it."""

    @pytest.fixture(scope="class")
    @staticmethod
    def up(tmp_path_factory):
        shell = Shell(tmp_path_factory.mktemp("up"))
        with Up(shell, ANTHROPIC_API_KEY=MODEL_KEY).running() as started:
            yield started

    def test_the_bundled_case_answers_to_the_development_key(self, up):
        developer = Tenant(up.endpoints(), DEV_KEY)
        key = {"Idempotency-Key": "book-ch01-c102-0001"}

        run = developer.investigate("C-102", **key)

        assert (run["tenant_id"], run["status"]) == ("tenant-demo", "SUCCEEDED")
        assert (decision(run), run["effects"]) == (MISSING, [])
        assert run["result"]["missing_documents"] == [
            {"code": "ACCIDENT_CERTIFICATE", "name": "Proof of accident"}
        ]
        cited = {evidence["ref"] for evidence in run["result"]["evidence"]}
        assert cited >= {"case://C-102@7", "policy://motor-claim-standard@2026.1"}
        again = developer.ask("C-102", **key)
        assert (again.status_code, again.json()) == (201, run)
        assert developer.ask("C-102", SEND, **key).status_code == 409
        assert developer.ask("C-102", "send").status_code == 403

    @pytest.mark.parametrize(
        "header",
        [{"Host": "desk.example.org"}, {"Host": "localhost.example.org"}, {"X-Real-IP": "::1"}],
    )
    def test_the_development_key_needs_a_loopback_name_and_no_proxy(self, up, header):
        developer = Tenant(up.endpoints(), DEV_KEY)

        assert developer.ask("C-102", **header).status_code == 401
        assert developer.ask("C-102", Host="localhost:8080").is_success
        assert up.tenant.ask("C-102", **header).is_success

    def test_the_development_key_can_leave_no_account_or_data_behind(self, up):
        developer = Tenant(up.endpoints(), DEV_KEY)

        link = developer.call("POST", "approval", "/v1/sign-in-links", json={})
        imported = developer.call("POST", "gateway", "/v1/imports", json={"files": {}})

        assert (link.status_code, imported.status_code) == (403, 403)

    def test_of_all_processes_only_the_worker_has_the_model_key(self, up):
        holders = [each.pid for each in up.descendants() if MODEL_KEY in each.environ().values()]

        assert holders == [up.endpoints()["pids"]["agent-worker"]]

    def test_with_only_bundled_cases_a_kafka_guest_has_the_public_topics_and_no_more(self, up):
        guest, request = kafka_settings(up.endpoints()), request_for("C-102")

        assert produce(guest, topics.REQUESTS, request) is None
        with subscribed(guest, topics.RESULTS) as results:
            assert decision(result_of(request, results)) == MISSING
            assert set(results.list_topics(timeout=30).topics) == set(topics.PUBLIC)

        for topic in (topics.RESULTS, topics.PLAN_REQUESTS.name):
            assert produce(guest, topic, {}) == "TOPIC_AUTHORIZATION_FAILED"
        with subscribed(guest, topics.REQUESTS, "casewright-orchestrator") as intruder:
            assert intruder.poll(30).error().name() == "GROUP_AUTHORIZATION_FAILED"

    def test_one_trace_crosses_four_services_and_the_wait_for_approval(self, up):
        tenant, trace_id, caller = up.tenant, secrets.token_hex(16), secrets.token_hex(8)
        jaeger = up.endpoints()["jaeger"]
        run = tenant.investigate("C-102", SEND, traceparent=f"00-{trace_id}-{caller}-01")
        tenant.approve(run)
        run = tenant.ended(run)
        entries = Counter(entry["kind"] for entry in tenant.ledger(run))
        verdicts = entries["allowed"] + entries["refused"]
        expected = Counter(
            {
                ("orchestrator", "investigate"): 1,
                ("agent-worker", "plan"): verdicts,
                ("orchestrator", "invoke_workflow"): 1,
                ("orchestrator", "update_run"): 2,
                ("tool-gateway", "execute_tool"): entries["observed"],
                ("approval", "approval.request"): 1,
                ("approval", "approval.decide"): 1,
                ("tool-gateway", "effect"): 1,
            }
        )

        def whole_trace():
            (trace,) = http.get(f"{jaeger}/api/traces/{trace_id}").json()["data"] or [{"spans": []}]
            spans = trace["spans"]
            found = Counter(
                (trace["processes"][s["processID"]]["serviceName"], s["operationName"].split()[0])
                for s in spans
            )
            parents = {parent["spanID"] for span in spans for parent in span["references"]}
            rooted = parents - {span["spanID"] for span in spans} == {caller}
            return found >= expected and rooted and trace

        trace = until(whole_trace, f"{expected} in Jaeger, under the caller's span")

        assert all(expected.values())
        logs = [json.dumps(log) for span in trace["spans"] for log in span["logs"]]
        assert sum("gate" in log for log in logs) == verdicts
        assert any("decide" in log and "effect_ended" in log for log in logs)
        assert (run["trace_id"], effects(run), len(up.mail(run))) == (trace_id, ["delivered"], 1)
        assert all(span["references"] for span in trace["spans"])
        contents = ("Okafor", "okafor", "LM24", "2026-03-14", "Proof of accident", tenant.api_key)
        assert [word for word in contents if word in json.dumps(trace)] == []
        story = up.shell.run("runs", "show", run["run_id"]).stdout
        assert "robin" in story and "delivered" in story
        assert f"{jaeger}/trace/{trace_id}" in story

    def test_the_demo_joins_it_while_it_has_only_bundled_cases(self, up):
        *_, sent = up.shell.json("demo")

        assert effects(up.tenant.run(sent)) == ["delivered"]

    def test_own_cases_are_closed_to_kafka_guests_and_to_the_development_key(self, up, tmp_path):
        endpoints, own = up.endpoints(), Case("B-7", MISSING)
        guest, owner = (
            kafka_settings(endpoints),
            kafka_settings(endpoints, **endpoints["kafka_login"]),
        )
        developer, early, request = (
            Tenant(endpoints, DEV_KEY),
            request_for("C-102"),
            request_for(own.id),
        )

        with subscribed(guest, topics.RESULTS) as listening:
            produce(guest, topics.REQUESTS, early)
            result_of(early, listening)
            up.shell.run("import", write_desk(tmp_path / "desk", [own]))
            assert produce(owner, topics.REQUESTS, request) is None
            with subscribed(owner, topics.RESULTS) as results:
                run = result_of(request, results)
                assert topics.PLAN_REQUESTS.name in results.list_topics(timeout=30).topics
            heard = [each.value() or b"" for each in listening.consume(1000, 1)]

        assert decision(run) == MISSING
        assert not any(own.id.encode() in each for each in heard)
        assert produce(guest, topics.REQUESTS, request, seconds=1) == "_MSG_TIMED_OUT"
        guessing = kafka_settings(endpoints, endpoints["kafka_login"]["username"], "a guess")
        assert produce(guessing, topics.REQUESTS, request, seconds=1) == "_MSG_TIMED_OUT"
        assert "kafka_login" in up.command.log_tail()
        assert endpoints["kafka_login"]["password"] not in up.command.log_path.read_text()
        assert developer.call("GET", "gateway", f"/v1/cases/{own.id}").status_code == 404
        assert developer.call("GET", "api", f"/v1/runs/{run['run_id']}").status_code == 404
        assert developer.investigate("C-103", SEND)["status"] == "WAITING_APPROVAL"
        assert up.shell.json("dead-letters", "list") == []

    def test_other_commands_join_it_and_a_second_up_says_that_it_runs(self, up, tmp_path):
        endpoints = up.endpoints()

        (run,) = up.shell.json("investigate", write_desk(tmp_path / "desk", [Case("B", MISSING)]))
        second = up.shell.run("up", "--port", "0", exit_code=1)

        assert decision(run) == MISSING
        url = f"{endpoints['jaeger']}/api/traces/{run['trace_id']}"
        until(lambda: http.get(url).is_success, "the run to show in the running stack's Jaeger")
        assert "already running" in second.stderr and endpoints["api"] in second.stderr
        assert up.endpoints() == endpoints

    def test_a_killed_service_is_restarted_and_the_endpoints_file_says_so(self, up):
        before = up.endpoints()
        assert stat.S_IMODE(up.file.stat().st_mode) == 0o600
        assert set(before["pids"]) == set(SERVICES)
        assert len({each.pid for each in up.descendants()} & set(before["pids"].values())) == 4

        os.kill(before["pids"]["orchestrator"], signal.SIGKILL)
        after = until(lambda: (now := up.endpoints()) != before and now, "a new pid")
        until(lambda: is_ready(after["api"]), "the new orchestrator")

        pid = after["pids"]["orchestrator"]
        assert after == {**before, "pids": {**before["pids"], "orchestrator": pid}}
        assert "orchestrator" in psutil.Process(pid).cmdline()
        assert stat.S_IMODE(up.file.stat().st_mode) == 0o600
        assert decision(up.tenant.investigate("C-102")) == MISSING

    def test_a_killed_postgresql_is_restarted_and_the_work_goes_on(self, up):
        tenant = up.tenant
        waiting = tenant.investigate("C-103", SEND)
        at_work = [tenant.ask("C-102", Prefer="respond-async").json() for _ in range(10)]
        children = psutil.Process(up.command.pid).children()
        (postgres,) = [each for each in children if each.name() == "postgres"]
        backends = postgres.children()

        postgres.kill()
        until(lambda: not living([postgres, *backends]), "PostgreSQL to be gone")
        for service in ("api", "approval", "gateway"):
            until(lambda url=tenant.urls[service]: is_ready(url), f"{service} to be ready again")

        assert [decision(tenant.ended(run)) for run in at_work] == [MISSING] * 10
        assert decision(tenant.investigate("C-102")) == MISSING
        tenant.approve(waiting)
        assert (effects(tenant.ended(waiting)), len(up.mail(waiting))) == (["delivered"], 1)

    def test_ctrl_c_leaves_no_process_and_no_endpoints_file(self, up):
        started = up.descendants()

        up.end_with(signal.SIGINT)

        assert up.command.returncode == 0
        assert len(started) >= 7
        assert living(started) == []
        assert not up.file.exists()
        assert "Traceback" not in up.command.log_path.read_text()


def test_a_start_after_kill_9_recovers_the_waiting_run_and_delivers_its_notice(tmp_path):
    shell = Shell(tmp_path)
    with Up(shell, "--embedded").running() as first:
        run = first.tenant.investigate("C-102", SEND)
        started = first.descendants()
        first.end_with(signal.SIGKILL)

    with Up(shell, "--embedded").running() as second:
        assert second.tenant.run(run) == run
        approval = second.tenant.approval(run)
        shell.run("approvals", "approve", approval["approval_id"], "--reviewer", "robin")
        run = second.tenant.ended(run)

        assert (run["status"], effects(run)) == ("SUCCEEDED", ["delivered"])
        assert len(second.mail(run)) == 1
        assert shell.json("audit", "verify")[0]["broken"] == []
        assert living(started) == []
