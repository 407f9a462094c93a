"""`casewright up`: the local stack, through its whole life."""

import json
import os
import secrets
import signal
import stat
from collections import Counter
from contextlib import contextmanager

import psutil
import pytest

from casewright_cli.servers.process import process_identity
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

SEND = "send_after_approval"
FIRST_START_SECONDS = 600
"""The first start on a machine downloads the servers."""

pytestmark = pytest.mark.timeout(FIRST_START_SECONDS + 300)


class Up:
    def __init__(self, shell, *flags):
        self.shell = shell
        self.file = shell.home / "endpoints.json"
        self.command = shell.background("up", "up", "--port", "0", *flags)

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


class TestTheRealStack:
    """These share one stack, and the last of them stops it."""

    @pytest.fixture(scope="class")
    @staticmethod
    def up(tmp_path_factory):
        with Up(Shell(tmp_path_factory.mktemp("up"))).running() as started:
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
                ("orchestrator", "gate"): verdicts,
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
        assert (run["trace_id"], effects(run), len(up.mail(run))) == (trace_id, ["delivered"], 1)
        assert all(span["references"] for span in trace["spans"])
        contents = ("Okafor", "okafor", "LM24", "2026-03-14", "Proof of accident", tenant.api_key)
        assert [word for word in contents if word in json.dumps(trace)] == []
        story = up.shell.run("runs", "show", run["run_id"]).stdout
        assert "robin" in story and "delivered" in story
        assert f"{jaeger}/trace/{trace_id}" in story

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
