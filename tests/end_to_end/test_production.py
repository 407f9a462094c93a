"""The four services as `casewright serve` runs them, on real Kafka, PostgreSQL and SMTP."""

import json
import secrets
from base64 import b64encode

import pytest
from standardwebhooks import Webhook

from tests.end_to_end.outside import (
    CLOSED,
    COMPLETE,
    CONTENTS,
    DEV_KEY,
    MISSING,
    SERVICES,
    Case,
    decision,
    effects,
    until,
)
from tests.end_to_end.production import Production

SEND = "send_after_approval"

# The first test may have to wait for the servers to be downloaded.
pytestmark = pytest.mark.timeout(900)


@pytest.fixture(scope="module")
def production(tmp_path_factory, postgres, kafka):
    with Production(tmp_path_factory.mktemp("production")).running(postgres, kafka) as started:
        yield started


@pytest.fixture
def stack(production):
    yield production
    production.restore()


def test_a_request_published_twice_and_approved_twice_is_one_run_and_one_mail(stack):
    case, tenant = stack.case(), stack.tenant
    request = stack.request(case, SEND)

    stack.kafka.publish(request, request, partition=0)
    waiting = stack.kafka.result(request)
    approval = tenant.approval(waiting)

    assert (waiting["status"], decision(waiting)) == ("WAITING_APPROVAL", MISSING)
    wrong_secret = f"whsec_{b64encode(secrets.token_bytes(32)).decode()}"
    assert tenant.decide(approval, secret=wrong_secret).status_code == 401
    assert tenant.decide({**approval, "digest": "0" * 64}).status_code == 409
    assert stack.mail.to(case) == []

    assert tenant.decide(approval).is_success
    assert tenant.decide(approval).is_success
    run = stack.kafka.final_result(request)

    assert (run["status"], effects(run)) == ("SUCCEEDED", ["delivered"])
    assert tenant.items("api", "/v1/runs", case_id=case.id) == [run]
    (mail,) = stack.mail.to(case)
    draft = waiting["result"]["draft_notification"]
    assert mail["Subject"] == draft["subject"]
    assert (
        mail.get_body(["plain"]).get_content().split()
        == approval["action"]["arguments"]["body"].split()
    )
    text = mail.get_body(["plain"]).get_content()
    letter, _, rest = text.partition("You can also upload your documents")
    invitation, closing, signature = rest.partition("Kind regards,")
    letter += closing + signature
    assert letter.split() == draft["body"].split()
    assert invitation.split()[-1].startswith(tenant.urls["approval"])
    assert "Harbour master report" in draft["body"]
    for event in stack.kafka.events(request):
        assert (event["specversion"], event["type"]) == ("1.0", "casewright.investigation.result")
        assert event["id"] and event["source"]
        assert event["data"]["run_id"] == run["run_id"]


def test_a_request_may_be_a_cloud_event_in_either_mode_and_its_trace_goes_on(stack):
    structured, binary = stack.request(stack.case(COMPLETE)), stack.request(stack.case(CLOSED))
    attributes = {"specversion": "1.0", "id": "1", "source": "/claims", "type": "investigate"}
    trace_id = secrets.token_hex(16)

    stack.kafka.publish(
        {**attributes, "data": structured}, headers={"content-type": "application/cloudevents+json"}
    )
    stack.kafka.publish(
        binary,
        headers={
            **{f"ce_{name}": value for name, value in attributes.items()},
            "content-type": "application/json",
            "traceparent": f"00-{trace_id}-{secrets.token_hex(8)}-01",
        },
    )

    assert decision(stack.kafka.result(structured)) == COMPLETE
    assert decision(stack.kafka.result(binary)) == CLOSED
    assert stack.kafka.result(binary)["trace_id"] == trace_id


def test_each_bad_request_gets_a_result_or_a_dead_letter_and_holds_up_no_other(stack):
    first, odd, last = (stack.request(stack.case()) for _ in range(3))
    unknown = stack.request(Case("no-such-case", None))
    unapproved = stack.request(case := stack.case(), "send")
    unusable = {
        b"\xff\x00 Quillfeather is not JSON": "invalid_json",
        b'["Quillfeather"]': "invalid_request",
        json.dumps({**first, "request_id": "nul\0"}).encode(): "invalid_request",
        json.dumps({**first, "case_id": "x" * 100_000}).encode(): "request_too_large",
        json.dumps({**first, "case_id": last["case_id"]}).encode(): "request_id_reused",
    }
    odd_headers = [("traceparent", b"\xff\xfe"), ("content-type", None), ("reply_to", b"\x80")]

    # On one partition, so that `last` stands behind all the others.
    stack.kafka.publish(first, unknown, unapproved, None, *unusable, partition=0)
    stack.kafka.publish(odd, headers=odd_headers, key=b"\xff", partition=0)
    stack.kafka.publish(last, partition=0)

    assert [decision(stack.kafka.result(each)) for each in (first, odd, last)] == [MISSING] * 3
    assert stack.kafka.result(first)["case_id"] == first["case_id"]
    assert stack.kafka.result(unknown)["status"] == "INVALID_INPUT"
    assert stack.kafka.result(unapproved)["status"] == "PERMISSION_DENIED"
    assert stack.mail.to(case) == []
    for value, code in {**unusable, b"": "invalid_json"}.items():
        letter = stack.kafka.dead_letter(value)
        assert letter["code"] == code
        assert letter["reason"]


def test_an_approval_is_announced_until_taken_and_a_rejection_sends_nothing(stack):
    case, tenant = stack.case(), stack.tenant
    stack.hooks.fail_once.add(case.id)

    run = tenant.investigate(case.id, SEND)
    until(lambda: len(stack.hooks.calls.get(case.id, ())) >= 2, "the web hook's second call")

    refused, taken = (
        Webhook(tenant.webhook_secret).verify(*call) for call in stack.hooks.calls[case.id][:2]
    )
    assert taken["type"] == "approval.requested"
    assert taken["data"] == refused["data"]
    assert taken["data"]["digest"] == run["effects"][0]["digest"]
    assert tenant.decide(taken["data"], "reject").is_success
    run = tenant.ended(run)
    assert (run["status"], effects(run)) == ("ESCALATED", ["rejected"])
    assert tenant.decide(taken["data"], "approve").status_code == 409
    assert stack.mail.to(case) == []


def test_a_document_that_arrives_while_a_notice_waits_makes_its_approval_stale(stack):
    case, tenant = stack.case(), stack.tenant
    run = tenant.investigate(case.id, SEND)
    approval = tenant.approval(run)

    file = {"file": ("report.txt", b"Harbour master report on Ada Quillfeather's boat")}
    tenant.call("POST", "gateway", f"/v1/cases/{case.id}/documents", files=file).raise_for_status()

    run = tenant.ended(run)
    assert (run["status"], effects(run)) == ("ESCALATED", ["stale"])
    until(lambda: tenant.approval(run)["status"] == "stale", "the approval to be withdrawn")
    assert tenant.decide(approval).status_code == 409
    assert stack.mail.to(case) == []


def test_another_tenant_finds_nothing_and_a_revoked_key_opens_nothing(stack):
    case = stack.case()
    run = stack.tenant.investigate(case.id, SEND)
    approval = stack.tenant.approval(run)
    key = stack.new_key("another-tenant")
    other = stack.with_key(key["api_key"])

    def statuses():
        answers = [
            other.ask(case.id),
            other.call("GET", "api", f"/v1/runs/{run['run_id']}"),
            other.call("GET", "api", f"/v1/runs/{run['run_id']}/ledger"),
            other.call("POST", "api", f"/v1/runs/{run['run_id']}/cancel"),
            other.call("GET", "approval", f"/v1/approvals/{approval['approval_id']}"),
            other.call(
                "POST", "gateway", f"/v1/cases/{case.id}/documents", files={"file": ("a", b"a")}
            ),
        ]
        return [answer.status_code for answer in answers]

    assert statuses() == [404] * 6
    assert other.items("approval", "/v1/approvals") == []
    stack.keys("revoke", key["key_id"])
    assert statuses() == [401] * 6
    assert stack.tenant.run(run) == run


def test_the_development_key_is_refused_in_settings_and_in_requests(stack):
    refusal = stack.shell.run("serve", "orchestrator", exit_code=2, CASEWRIGHT_API_KEY=DEV_KEY)
    stack.new_key("tenant-demo")
    developer = stack.with_key(DEV_KEY)

    assert "CASEWRIGHT_API_KEY holds the development key" in refusal.stderr
    assert developer.ask("C-102").status_code == 401
    assert developer.call("GET", "approval", "/v1/approvals").status_code == 401


@pytest.mark.parametrize("service", SERVICES)
def test_every_run_ends_right_when_a_service_is_killed_in_mid_run(stack, service):
    tenant, kafka, cases = stack.tenant, stack.kafka, []

    def publish_a_dozen():
        dozen = [stack.case(each) for each in [MISSING] * 8 + [COMPLETE, CLOSED] * 2]
        requests = [stack.request(case, SEND) for case in dozen]
        cases.extend(zip(dozen, requests, strict=True))
        kafka.publish(*requests)
        return requests[:8]

    # At the kill some runs are being sent, some wait, some are at work and some are only asked for.
    approvals = [tenant.approval(kafka.result(request)) for request in publish_a_dozen()]
    publish_a_dozen()
    for approval in approvals[:5]:
        tenant.decide(approval).raise_for_status()
    stack.freeze(service)
    publish_a_dozen()
    stack.kill(service)
    stack.restore()

    for case, request in cases:
        if case.decision == MISSING:
            tenant.approve(kafka.result(request))
    for case, request in cases:
        run, mails = kafka.final_result(request), len(stack.mail.to(case))
        assert decision(run) == case.decision
        assert tenant.items("api", "/v1/runs", case_id=case.id) == [run]
        if case.decision != MISSING:
            assert (run["status"], effects(run), mails) == ("SUCCEEDED", [], 0)
        elif service == "tool-gateway" and effects(run) == ["unknown"]:
            assert run["status"] == "ESCALATED"
            assert mails <= 1
        else:
            assert (run["status"], effects(run), mails) == ("SUCCEEDED", ["delivered"], 1)


def test_a_gateway_killed_before_the_mail_server_answers_leaves_the_outcome_to_a_person(stack):
    case, tenant = stack.case(), stack.tenant
    stack.mail.unanswered.add(case.email)
    run = tenant.investigate(case.id, SEND)
    tenant.approve(run)
    until(lambda: stack.mail.to(case), "the mail to be handed over")

    stack.kill("tool-gateway")
    stack.restore()

    run = tenant.ended(run)
    assert (run["status"], effects(run)) == ("ESCALATED", ["unknown"])
    (run,) = stack.shell.json(
        "runs", "resume", run["run_id"], "--outcome", "delivered", "--api-key", tenant.api_key
    )
    assert (run["status"], effects(run)) == ("SUCCEEDED", ["delivered"])
    assert len(stack.mail.to(case)) == 1


def test_a_worker_frozen_past_its_deadline_changes_nothing_when_it_wakes(stack):
    tenant = stack.tenant
    tenant.investigate(stack.case().id)  # The worker has its partitions, and is asking for more.

    stack.freeze("agent-worker")
    run = tenant.ask(stack.case().id, SEND, Prefer="respond-async").json()
    until(lambda: any(e["kind"] == "retried" for e in tenant.ledger(run)), "the step's deadline")
    with stack.replica("agent-worker"):
        run = tenant.once(run, lambda now: now["status"] == "WAITING_APPROVAL")
        ledger = tenant.ledger(run)
    stack.wake("agent-worker")

    # Only the woken worker is left to plan this, after whatever it held when it froze.
    assert decision(tenant.investigate(stack.case().id)) == MISSING
    assert tenant.run(run) == run
    assert tenant.ledger(run) == ledger
    assert tenant.approval(run)["status"] == "pending"


def test_after_all_that_the_ledgers_verify_and_no_log_quotes_a_case(stack):
    tenant = stack.tenant
    run = tenant.investigate(stack.case().id, SEND)
    tenant.approve(run)
    tenant.ended(run)

    (audit,) = stack.shell.json("audit", "verify", "--api-key", tenant.api_key)

    assert audit["broken"] == []
    assert audit["runs"] == len(tenant.items("api", "/v1/runs"))
    logs = stack.logs()
    assert all(f"{service} is up" in logs[service] for service in SERVICES)
    private = (*CONTENTS, tenant.api_key, tenant.webhook_secret)
    assert [(name, word) for name, log in logs.items() for word in private if word in log] == []
    assert [name for name, log in logs.items() if "Traceback" in log] == []
