"""Scenarios of README.md that need all four services."""

import json
import re
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from casewright_contracts.messages import PlanProposed
from casewright_contracts.topics import TOPIC_OF
from casewright_runtime.memory_bus import MemoryBus
from tests.end_to_end.outside import MISSING, Case, decision, http, until, write_desk
from tests.support.databases import new_database
from tests.support.model_servers import calls, in_turn
from tests.support.whole import Whole, held_clock, import_desk, reads_then_concludes, start, vote

ANSWERS = TOPIC_OF[PlanProposed].name


class Receiver(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.bodies.append(self.rfile.read(int(self.headers["content-length"])).decode())
        self.send_response(204)
        self.end_headers()


class Redelivering(MemoryBus):
    """Delivers each of the worker's answers, with its charge, a second time."""

    async def publish(self, packets):
        safe = await super().publish(packets)
        await super().publish([each for each in packets if each.topic == ANSWERS])
        return safe


@pytest.fixture(scope="module")
def whole(postgres, tmp_path_factory):
    folder = tmp_path_factory.mktemp("failures")
    with HTTPServer(("127.0.0.1", 0), Receiver) as receiver, held_clock(datetime.now(UTC)) as clock:
        receiver.bodies = []
        threading.Thread(target=receiver.serve_forever, daemon=True).start()
        hook = f"http://127.0.0.1:{receiver.server_port}"
        url = new_database(postgres)
        with Whole(url, folder / "mail", Redelivering(), approval_webhook_url=hook).running() as it:
            it.announced, it.clock, it.ours = receiver.bodies, clock, it.tenant("ours")
            it.desk = write_desk(folder / "desk", [Case(f"C-{n}", MISSING) for n in range(4)])
            import_desk(it.ours, it.desk)
            yield it
        receiver.shutdown()


def test_a_repeated_call_id_joins_nothing_and_a_repeated_answer_is_charged_once(whole):
    """The double gives every call that it ever makes the same id."""
    look = {"reason_code": "FIRST_LOOK"}
    policy, receipts = ("read_policy", look), ("read_receipts", look)
    runs = []
    for case_id in ("C-0", "C-1"):
        turns = in_turn(calls(policy), calls(receipts), None)
        whole.model.script = lambda asked, turns=turns: turns(asked) or reads_then_concludes(asked)
        run = start(whole.ours, case_id, mode="agent")
        runs.append(whole.ours.once(run, lambda now: now["status"] != "RUNNING"))

    for run in runs:
        assert (decision(run), run["planner"], run["usage"]["model_calls"]) == (MISSING, "agent", 3)
    first, second = runs
    assert first["usage"]["tool_calls"] == second["usage"]["tool_calls"] >= 4
    assert "C-0" not in json.dumps(whole.ours.ledger(second))
    for name in ("approval_id", "digest"):
        assert first["effects"][0][name] != second["effects"][0][name]


def test_fetching_every_link_of_a_notification_decides_nothing(whole):
    run = start(whole.ours, "C-2")
    approval = whole.ours.approval(run)
    body = until(lambda: next((b for b in whole.announced if run["run_id"] in b), None), "the hook")
    base, approval_id = whole.urls["approval"], approval["approval_id"]
    links = re.findall(re.escape(base) + r"[^\s\"\\]*", body)
    links += [f"{base}/v1/approvals/{approval_id}{more}" for more in ("", "/decision", "/edit")]
    verdict = {"digest": approval["digest"], "decision": "approve", "reviewer": "a scanner"}

    for link in links:
        for method in ("GET", "HEAD"):
            for headers in ({}, {"X-API-Key": whole.ours.api_key}):
                assert http.request(method, link, params=verdict, headers=headers).status_code < 500
    assert http.post(links[-2], json=verdict).status_code == 401

    assert whole.ours.approval(run) == approval
    vote(whole.ours, approval)
    assert whole.ours.ended(run)["status"] == "SUCCEEDED"


def test_a_rejected_notice_returns_only_when_a_person_asks_and_shows_the_rejection(whole):
    ours = whole.ours
    run = start(ours, "C-3")
    rejected = ours.approval(run)
    vote(ours, rejected, decision="reject")
    ours.ended(run)

    table = whole.desk / "cases.csv"
    table.write_text(table.read_text().replace("PLATE3", "PLATE33"))
    import_desk(ours, whole.desk)
    until(lambda: ours.items("api", "/v1/follow-ups", case_id="C-3")[0]["checking"], "the change")
    whole.clock.advance(seconds=5)
    automatic, _ = until(
        lambda: len(runs := ours.items("api", "/v1/runs", case_id="C-3")) == 2 and runs, "a new run"
    )
    automatic = ours.ended(automatic)
    assert (automatic["stop_reason"], automatic["effects"]) == ("rejected_before", [])

    (earlier,) = ours.approval(start(ours, "C-3"))["earlier_rejections"]
    assert (earlier["approval_id"], earlier["reason"]) == (rejected["approval_id"], "Checked.")
