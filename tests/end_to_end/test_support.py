"""The support desk on real processes, with the example shop on the other side."""

import json
import sys
from typing import NamedTuple

import pytest

from casewright_cli.servers.process import LOOPBACK, Child, free_port, port_is_free
from casewright_cli.stack.home import Endpoints, Home
from tests.end_to_end.outside import Shell, http, until
from tests.end_to_end.production import Production

REPLY, REFUND = "send_reply", "issue_refund"

# The first test may have to wait for the servers to be downloaded.
pytestmark = pytest.mark.timeout(900)


class Ticket(NamedTuple):
    id: str
    order_id: str

    @property
    def email(self):
        return f"{self.order_id.lower()}@example.com"


FIRST, SECOND = Ticket("S-1", "NS-10001"), Ticket("S-2", "NS-10001")
HALF_APPROVED = Ticket("S-3", "NS-10002")
INTERRUPTED = Ticket("S-4", "NS-10003")


def write_desk(folder, tickets):
    orders = {
        f"{each.order_id},{each.email},shipped,2026-09-01,,42.50,EUR,TRACK1\n" for each in tickets
    }
    rows = [
        f"{each.id},{each.email},2026-10-05T08:00:00Z,Where is my order?,"
        f"My order {each.order_id} still has not arrived. Where is it?\n"
        for each in tickets
    ]
    folder.mkdir()
    (folder / "orders.csv").write_text(
        "order_id,customer_email,status,promised_by,delivered_at,total,currency,tracking\n"
        + "".join(orders)
    )
    (folder / "tickets.csv").write_text(
        "ticket_id,from_email,received_at,subject,body\n" + "".join(rows)
    )
    (folder / "desk.yaml").write_text("refund_after_days: 10\n")
    return folder


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    port = free_port()
    argv = [sys.executable, "-m", "casewright_support.example_shop", "--port", str(port)]
    process = Child("shop", argv, state_dir=tmp_path_factory.mktemp("shop"))
    process.start()
    try:
        until(lambda: not port_is_free(port), "the shop")
        yield f"http://{LOOPBACK}:{port}"
    finally:
        process.stop()


@pytest.fixture(scope="module")
def stack(tmp_path_factory, postgres, kafka, shop):
    folder = tmp_path_factory.mktemp("support")
    production = Production(folder)
    declared = {
        "tenants": production.tenant_id,
        "url": f"{shop}/refunds",
        "outcome_url": f"{shop}/outcomes/{{key}}",
    }
    (folder / "tools.yaml").write_text(json.dumps({"effects": {REFUND: declared}}))
    production.shell.env |= {
        "CASEWRIGHT_TOOLS_FILE": str(folder / "tools.yaml"),
        "CASEWRIGHT_EFFECT_LEASE_SECONDS": "4",
    }
    with production.running(postgres, kafka):
        desk = write_desk(folder / "tickets", [FIRST, SECOND, HALF_APPROVED, INTERRUPTED])
        production.shell.run("import", desk, "--api-key", production.tenant.api_key)
        yield production


def waiting(tenant, ticket):
    """The run, and its approvals by effect type."""
    run = tenant.investigate(ticket.id, "send_after_approval")
    assert run["status"] == "WAITING_APPROVAL", run

    def both():
        listed = tenant.items("approval", "/v1/approvals", run_id=run["run_id"])
        return len(listed) == 2 and {each["action"]["type"]: each for each in listed}

    return run, until(both, f"the approvals of {ticket.id}")


def by_type(run, field="status"):
    return {effect["type"]: effect[field] for effect in run["effects"]}


def refunds(shop, ticket):
    booked = http.get(f"{shop}/refunds").json()
    return [each for each in booked if each["order_id"] == ticket.order_id]


def test_the_shop_by_itself_refunds_once_for_a_key_but_twice_for_an_order(shop):
    refund = {"order_id": "NS-1", "amount": "1.00", "currency": "EUR"}
    for key in ("a", "a", "b"):
        answer = http.post(f"{shop}/refunds", json=refund, headers={"Idempotency-Key": key})
        assert answer.status_code == 201
    assert [each["key"] for each in refunds(shop, Ticket("", "NS-1"))] == ["a", "b"]
    assert [http.get(f"{shop}/outcomes/{key}").status_code for key in "ac"] == [200, 404]


def test_two_tickets_about_one_order_end_in_one_refund(stack, shop):
    tenant = stack.tenant
    waits = [waiting(tenant, ticket) for ticket in (FIRST, SECOND)]
    for run, approvals in waits:
        tenant.decide(approvals[REPLY]).raise_for_status()
        tenant.once(run, lambda now: by_type(now)[REPLY] == "delivered")
    # Once the first refund is known, the second would be withdrawn before anyone approves it.
    http.put(f"{shop}/hold").raise_for_status()
    try:
        for run, approvals in waits:
            tenant.decide(approvals[REFUND]).raise_for_status()
            tenant.once(run, lambda now: by_type(now)[REFUND] == "approved")
    finally:
        http.delete(f"{shop}/hold")
    runs = [tenant.ended(run) for run, _ in waits]

    won, lost = sorted(runs, key=lambda run: by_type(run)[REFUND])
    assert by_type(won) == {REPLY: "delivered", REFUND: "delivered"}
    assert by_type(lost) == {REPLY: "delivered", REFUND: "failed"}
    (refund,) = refunds(shop, FIRST)
    assert (refund["amount"], refund["currency"]) == ("42.50", "EUR")
    assert refund["key"] == by_type(won, "approval_id")[REFUND]
    assert refund["key"] in by_type(lost, "detail")[REFUND]


def test_with_the_refund_approved_and_the_reply_rejected_only_the_refund_happens(stack, shop):
    run, approvals = waiting(stack.tenant, HALF_APPROVED)

    stack.tenant.decide(approvals[REFUND]).raise_for_status()
    stack.tenant.decide(approvals[REPLY], "reject").raise_for_status()

    assert by_type(stack.tenant.ended(run)) == {REPLY: "rejected", REFUND: "delivered"}
    assert (len(refunds(shop, HALF_APPROVED)), stack.mail.to(HALF_APPROVED)) == (1, [])


def test_a_gateway_killed_before_it_hears_of_the_refund_records_one_as_delivered(stack, shop):
    run, approvals = waiting(stack.tenant, INTERRUPTED)
    stack.tenant.decide(approvals[REPLY], "reject").raise_for_status()
    http.put(f"{shop}/hold").raise_for_status()
    try:
        stack.tenant.decide(approvals[REFUND]).raise_for_status()
        until(lambda: refunds(shop, INTERRUPTED), "the shop to refund")
        stack.kill("tool-gateway")
    finally:
        http.delete(f"{shop}/hold")
        stack.restore()

    ended = stack.tenant.ended(run)

    assert by_type(ended)[REFUND] == "delivered"
    assert "interrupted" in by_type(ended, "detail")[REFUND]
    (refund,) = refunds(shop, INTERRUPTED)
    assert refund["key"] == approvals[REFUND]["approval_id"]


def test_the_demo_refunds_once_however_often_it_runs_and_keeps_out_of_a_held_home(tmp_path):
    shell = Shell(tmp_path)
    inner = shell.home / "demo-home"

    *_, run = shell.json("demo", "--pack", "support", "--home", inner, CASEWRIGHT_TOOLS_FILE="no")

    assert by_type(run) == {REPLY: "delivered", REFUND: "delivered"}

    home = Home(shell.home)
    with home.held():
        required = [name for name, field in Endpoints.model_fields.items() if field.is_required()]
        home.publish(Endpoints(**dict.fromkeys(required, "") | {"pids": {}}))
        again = shell.run("demo", "--pack", "support")

    assert str(inner) in again.stderr
    assert "not refunded twice" in again.stdout and "Refunds: 1" in again.stdout
    assert by_type(run, "approval_id")[REFUND] in again.stdout
    assert len(list((inner / "mailbox").glob("*.eml"))) == 1


def test_a_demo_of_an_unknown_pack_names_those_that_are_installed(tmp_path):
    refused = Shell(tmp_path).run("demo", "--pack", "suport", exit_code=2)
    assert "claims" in refused.stderr and "support" in refused.stderr
