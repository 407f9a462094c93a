"""A handler's actions, confirmations and an order's history, on all services and the shop."""

import json
import socket
import threading
from decimal import Decimal
from email import message_from_bytes, policy
from functools import partial
from itertools import count

import httpx2
import pytest
import uvicorn
from typer.testing import CliRunner

from casewright import Client
from casewright_cli.command_line import build_app
from casewright_cli.stack.admin import ask
from casewright_orchestrator.replay import histories
from casewright_orchestrator.replay.ledger_replay import rederive
from casewright_orchestrator.replay.stand_ins import InstalledPacks
from casewright_support.example_shop import create_app
from casewright_support.planners import PLANNERS
from casewright_support.rules import RULES
from tests.end_to_end.outside import http, until
from tests.support.databases import new_database
from tests.support.whole import Whole, import_desk, start, vote

REPLY, REFUND, CONFIRMATION = "send_reply", "issue_refund", "send_confirmation"
HEADER = "order_id,customer_email,status,promised_by,delivered_at,total,currency\n"


class Desk:
    """Each test has a tenant of its own, with one late order and two tickets about it."""

    numbers = count(1001)

    def __init__(self, whole, shop, folder, tenant_id=None):
        self.order_id = f"KB-{next(self.numbers)}"
        self.tenant = whole.tenant(tenant_id or self.order_id.lower())
        self.shop, self.folder, self.mailbox = shop, folder, whole.settings["tool-gateway"].mailbox
        asks = f"My order {self.order_id} still has not arrived. Where is it?"
        (folder / "tickets.csv").write_text(
            "ticket_id,from_email,received_at,subject,body\n"
            + "".join(f"{t},ada@example.com,2026-10-05,Where is my order?,{asks}\n" for t in "AB")
            + "C,ada@example.com,2026-10-05,Hello,I have a question about my orders.\n"
        )
        (folder / "desk.yaml").write_text("refund_after_days: 10\n")
        self.export("shipped")

    def export(self, status, more=""):
        (self.folder / "orders.csv").write_text(
            f"{HEADER}{self.order_id},ada@example.com,{status},2026-09-01,,50.00,EUR\n"
            "KB-9998,ada@example.com,processing,2026-12-01,,9.00,EUR\n"
            f"KB-9999,bo@example.com,shipped,2026-09-01,,7.00,EUR\n{more}"
        )
        import_desk(self.tenant, self.folder)

    def post(self, path, **body):
        key = {"Idempotency-Key": f"key-{next(self.numbers)}"}

        def answered():
            answer = self.tenant.call("POST", "api", path, json=body, headers=key)
            return answer.status_code != 202 and answer

        return until(answered, path)

    def act(self, case_id, action, **fields):
        return self.post(f"/v1/cases/{case_id}/actions", action=action, fields=fields)

    def write(self, case_id, body):
        return self.post(f"/v1/cases/{case_id}/letters", subject="Your order", body=body)

    def edit(self, approval, body):
        ids = {name: approval[name] for name in ("approval_id", "digest")}
        return self.post(f"/v1/runs/{approval['run_id']}/edits", **ids, subject="Hello", body=body)

    def runs(self, case_id):
        return self.tenant.items("api", "/v1/runs", case_id=case_id)

    def investigate(self, case_id):
        run = start(self.tenant, case_id)
        return self.tenant.once(run, lambda now: now["status"] != "RUNNING")

    def approvals(self, case_id, kind, status="pending"):
        listed = self.tenant.items("approval", "/v1/approvals", status=status)
        return [a for a in listed if (a["case_id"], a["action"]["type"]) == (case_id, kind)]

    def waiting(self, case_id, kind):
        (approval,) = until(lambda: self.approvals(case_id, kind), f"a waiting {kind}")
        return approval

    def decide(self, case_id, kind, decision="approve"):
        approval = self.waiting(case_id, kind)
        vote(self.tenant, approval, decision=decision)
        return self.outcome(approval)

    def outcome(self, approval):
        def status(run):
            return {e["approval_id"]: e["status"] for e in run["effects"]}[approval["approval_id"]]

        return status(
            self.tenant.once(approval, lambda r: status(r) not in ("pending", "approved"))
        )

    def confirmed(self, case_id):
        approval = self.waiting(case_id, CONFIRMATION)
        assert self.decide(case_id, CONFIRMATION) == "delivered"
        file = self.mailbox / f"{approval['approval_id']}.eml"
        mail = message_from_bytes(file.read_bytes(), policy=policy.default)
        assert mail["To"] == "ada@example.com"
        return mail.get_body(("plain",)).get_content().replace("\r\n", "\n")

    def booked(self, kind="refunds"):
        listed = http.get(f"{self.shop}/{kind}").json()
        return [each for each in listed if each["order_id"] == self.order_id]

    def open_items(self, case_id):
        case = self.tenant.call("GET", "api", f"/v1/follow-ups/{case_id}").json()
        return [each["reason"] for each in case["open_items"]]

    def is_sound(self, case_id):
        paths = (f"/v1/runs/{run['run_id']}/ledger/verdict" for run in self.runs(case_id))
        return all(self.tenant.call("GET", "api", path).json()["fault"] is None for path in paths)


@pytest.fixture(scope="module")
def shop():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(create_app(), log_level="warning"))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture(scope="module")
def whole(tmp_path_factory, postgres, shop):
    folder = tmp_path_factory.mktemp("actions")
    effects = {
        REFUND: [
            {"tenants": "*", "url": f"{shop}/refunds"},
            {"tenants": "refused", "url": f"{shop}/nowhere"},
        ],
        "change_order": {"tenants": "*", "url": f"{shop}/order-changes"},
    }
    (folder / "tools.yaml").write_text(json.dumps({"effects": effects}))
    settings = {"tools_file": folder / "tools.yaml", "model": None, "quiet_seconds": 0.1}
    with Whole(new_database(postgres), folder / "mailbox", **settings).running() as running:
        yield running
    assert running.dead_letters == []


@pytest.fixture
def desk(whole, shop, tmp_path):
    return Desk(whole, shop, tmp_path)


def test_the_customer_is_told_of_a_refund_once_it_has_happened(desk):
    run = desk.investigate("A")
    reply = desk.waiting("A", REPLY)
    assert [each["type"] for each in run["effects"]] == [REPLY, REFUND]
    assert desk.edit(reply, "We have refunded you.").json()["code"] == "edit_refused"
    assert desk.write("A", "We have credited your card.").json()["code"] == "letter_refused"
    assert not desk.approvals("A", CONFIRMATION)

    # An id of a new form withdraws nothing.
    desk.export("shipped", "2026/77/X,cy@example.com,shipped,2026-09-01,,1.00,EUR\n")
    assert desk.decide("A", REFUND) == "delivered"
    confirmation = desk.waiting("A", CONFIRMATION)
    edited = desk.edit(reply, "We have refunded you.").raise_for_status().json()
    until(lambda: desk.approvals("A", REPLY, "stale") and desk.approvals("A", REPLY), "the edit")
    assert desk.decide("A", REPLY) == "delivered"
    assert desk.tenant.ended(run)["effects"][0]["approval_id"] == edited["approval_id"]

    desk.export("refunded")
    assert desk.investigate("A")["result"]["decision"]["code"] == "ORDER_CLOSED"
    assert desk.waiting("A", CONFIRMATION)["approval_id"] == confirmation["approval_id"]
    assert f"We have refunded 50.00 EUR for your order {desk.order_id}." in desk.confirmed("A")
    assert desk.is_sound("A")


def test_a_refund_withdraws_another_tickets_and_is_not_offered_again(desk):
    desk.investigate("A"), desk.investigate("B")
    second = desk.waiting("B", REFUND)

    assert desk.decide("A", REFUND) == "delivered"

    assert desk.outcome(second) == "stale"
    until(lambda: len(desk.runs("B")) == 2, "the second ticket's new run")
    for result in (desk.tenant.ended(desk.runs("B")[0])["result"], desk.investigate("A")["result"]):
        assert result["decision"]["code"] == "NEEDS_PERSON"
        assert (result["refund"], result["draft_notification"]) == (None, None)
        assert "A refund of 50.00 EUR" in result["decision"]["explanation"]
    assert not desk.approvals("B", REPLY)
    assert len(desk.booked()) == len(desk.approvals("A", CONFIRMATION)) == 1


def test_part_refunds_stay_within_the_total_and_end_the_automatic_one(desk):
    desk.investigate("A")
    automatic = desk.waiting("A", REFUND)
    assert desk.act("B", "refund", amount="20").status_code == 201
    assert desk.waiting("B", REFUND)["at_stake"] == {"amount": "20.00", "currency": "EUR"}
    assert desk.decide("B", REFUND) == "delivered"
    assert "refunded 20.00 EUR" in desk.confirmed("B")
    assert desk.outcome(automatic) == "stale"

    assert "At most 30.00 EUR" in desk.act("B", "refund", amount="30.01").json()["detail"]
    desk.act("B", "refund", amount=20), desk.act("C", "refund", order_id=desk.order_id.lower())
    rival = desk.waiting("C", REFUND)
    assert desk.decide("B", REFUND) == "delivered"
    assert "That makes 40.00 EUR in all" in desk.confirmed("B")
    assert desk.outcome(rival) == "stale"
    assert desk.open_items("C") == ["effect_stale"]

    desk.act("B", "refund")
    assert desk.decide("B", REFUND) == "delivered"
    assert [each["amount"] for each in desk.booked()] == ["20.00", "20.00", "10.00"]
    assert "in full" in desk.act("A", "refund", amount="0.01").json()["detail"]
    assert desk.is_sound("B")


def test_a_failed_refund_is_not_confirmed_nor_offered_once_settled(whole, shop, tmp_path):
    desk = Desk(whole, shop, tmp_path, "refused")
    run = desk.investigate("A")
    assert desk.decide("A", REFUND) == "failed"
    refused = desk.edit(desk.waiting("A", REPLY), "We have credited the full amount.")
    assert "has failed" in refused.json()["detail"]
    desk.decide("A", REPLY, "reject")
    desk.investigate("B")
    second = desk.waiting("B", REFUND)

    desk.post(f"/v1/runs/{run['run_id']}/settle", note="Refunded by hand.").raise_for_status()

    assert desk.outcome(second) == "stale"
    result = desk.investigate("A")["result"]
    assert result["refund"] is None
    assert "settled by a person" in result["decision"]["explanation"]
    assert desk.write("A", "We have refunded you.").status_code == 201
    desk.act("C", "refund", order_id=desk.order_id)
    assert desk.decide("C", REFUND) == "failed"
    assert desk.open_items("C") == ["effect_failed"]
    assert not desk.approvals("A", CONFIRMATION) and not desk.approvals("C", CONFIRMATION)


def test_an_address_and_a_cancellation_are_confirmed_though_the_case_changes(desk):
    desk.act("A", "change_address", address="1 New Road\r\nLeeds")
    assert desk.decide("A", "change_order") == "delivered"
    assert "1 New Road\nLeeds" in desk.confirmed("A")
    desk.act("A", "cancel")
    assert desk.decide("A", "change_order") == "delivered"
    first = desk.waiting("A", CONFIRMATION)

    ruling = {"kind": "close", "reason": "Done."}
    closed = desk.tenant.call("POST", "gateway", "/v1/rulings?case_id=A", json=ruling)
    closed.raise_for_status()

    assert desk.outcome(first) == "stale"
    until(lambda: desk.approvals("A", CONFIRMATION, "stale"), "the withdrawal")
    assert "We have cancelled" in desk.confirmed("A")
    assert desk.open_items("A") == []
    changes = [(each["change"], each.get("address")) for each in desk.booked("order-changes")]
    assert changes == [("address", "1 New Road\nLeeds"), ("cancel", None)]
    assert desk.act("B", "change_address", address="2 Old Road").status_code == 409
    assert desk.investigate("B")["result"]["refund"] is None


def test_a_change_of_the_order_withdraws_a_handlers_action(desk):
    desk.act("A", "cancel")
    approval = desk.waiting("A", "change_order")
    desk.export("delivered")
    assert desk.outcome(approval) == "stale"


def test_actions_are_listed_with_their_fields_and_refused_with_a_reason(desk):
    listed = until(
        lambda: desk.tenant.call("GET", "api", "/v1/cases/A/actions").json().get("items"),
        "the case",
    )
    assert {
        each["name"]: [(f["name"], f["type"], f["required"]) for f in each["fields"]][1:]
        for each in listed
    } == {
        "refund": [("amount", "number", False)],
        "cancel": [],
        "change_address": [("address", "lines", True)],
    }
    for case_id, action, fields, status, code in [
        ("A", "dance", {}, 422, "unknown_action"),
        ("A", "refund", {"amount": "-1"}, 422, "invalid_fields"),
        ("A", "refund", {"amount": "NaN"}, 422, "invalid_fields"),
        ("A", "refund", {"amout": "1"}, 422, "invalid_fields"),
        ("A", "change_address", {}, 422, "invalid_fields"),
        ("A", "refund", {"amount": "1.005"}, 409, "action_refused"),
        ("A", "refund", {"order_id": "KB-9999"}, 409, "action_refused"),
        ("C", "cancel", {}, 409, "action_refused"),
        ("Z", "cancel", {}, 404, "case_not_found"),
    ]:
        answer = desk.act(case_id, action, **fields)
        assert (answer.status_code, answer.json()["code"]) == (status, code), fields
    assert desk.open_items("A") == []

    path, asked = "/v1/cases/A/actions", {"action": "refund", "request_id": "mine"}
    once, twice = (desk.post(path, **asked).json()["run_id"] for _ in range(2))
    assert once == twice
    assert desk.post(path, **asked, fields={"amount": 1}).json()["code"] == "request_id_reused"
    assert desk.act("A", "refund").json()["stop_reason"] == "already_queued"


def test_the_client_and_the_command_propose_actions(desk, whole):
    with Client(whole.urls["api"], api_key=desk.tenant.api_key) as client:
        run = client.propose_action("A", "refund", {"amount": Decimal("2.50")})
        assert [each.type for each in run.effects] == [REFUND]
        assert client.list_actions("A")[0].label == "Refund"

    def command(*words):
        reach = "--url", whole.urls["api"], "--api-key", desk.tenant.api_key
        return CliRunner().invoke(
            build_app(), ["cases", "act", "A", *words, *reach], catch_exceptions=False
        )

    assert "change_address [order_id=] address=" in command().output
    assert "waits for approval" in command("change_address", "address=1 New Road").output


def test_a_waiting_reply_shows_how_its_refund_has_ended(desk, whole):
    desk.investigate("A")
    assert desk.decide("A", REFUND, "reject") == "rejected"
    link = desk.tenant.call("POST", "approval", "/v1/sign-in-links", json={}).json()["url"]
    with httpx2.Client(base_url=whole.urls["approval"], trust_env=False) as browser:
        browser.post("/console/sign-in/link", data={"token": link.rpartition("/")[2]})
        page = browser.get(f"/console/approvals/{desk.waiting('A', REPLY)['approval_id']}").text
    beside = page.partition('id="beside"')[2].partition("</section>")[0]
    assert "Issue refund" in beside and "Rejected" in beside


def test_these_runs_replay(desk, whole):
    desk.act("A", "refund", amount=100), desk.act("A", "refund", amount=5)
    desk.decide("A", REFUND)
    desk.confirmed("A")
    key, every = whole.settings["orchestrator"].key_ledger, histories.RunSelection()
    page = partial(histories.page, key=key, wanted=every, after=None, limit=1000)
    code = InstalledPacks({"support": RULES}, {"support": PLANNERS})
    replayed = [rederive(each, code) for each in ask(whole.admin_url, "orchestrator", page)]
    assert [each for each in replayed if each.verdict == "different"] == []
    assert [e.verdict for e in replayed if e.tenant_id == desk.order_id.lower()] == ["same"] * 3


def test_a_new_mail_that_takes_a_cancellation_back_withdraws_it(desk):
    desk.tenant.call(
        "PUT",
        "gateway",
        "/v1/cases/D",
        json={
            "pack": "support",
            "fields": {
                "from_email": "ada@example.com",
                "received_at": "2026-10-06",
                "body": "Please cancel order KB-9998.",
            },
        },
    ).raise_for_status()
    desk.investigate("D")
    cancellation = desk.waiting("D", "change_order")

    mail = "From: ada@example.com\nSubject: Keep it\n\nPlease do not cancel KB-9998, I want it.\n"
    headers = {"Content-Type": "message/rfc822"}
    desk.tenant.call(
        "POST", "gateway", "/v1/mail", content=mail, headers=headers
    ).raise_for_status()

    assert desk.outcome(cancellation) == "stale"
    until(lambda: len(desk.runs("D")) == 2, "the ticket's new run")
    decision = desk.tenant.ended(desk.runs("D")[0])["result"]["decision"]
    assert decision["code"] == "NEEDS_PERSON"
    assert "written again" in decision["explanation"]


def test_orders_come_alone_and_keep_a_column_that_is_left_out(desk):
    (desk.folder / "tickets.csv").unlink()
    (desk.folder / "orders.csv").write_text(
        "order_id,customer_email,status,promised_by,Grand Total\n"
        f"{desk.order_id},ada@example.com,Dispatched,2026-08-01,50.00\n"
        "KB-9998,ada@example.com,Partially refunded,2026-12-01,9.00\n"
    )
    import_desk(desk.tenant, desk.folder)

    result = desk.investigate("A")["result"]
    assert result["refund"] == {"amount": "50.00", "currency": "EUR"}
    assert "2026-08-01" in result["decision"]["explanation"]
    assert "does not say" in desk.act("C", "refund", order_id="KB-9998").json()["detail"]
