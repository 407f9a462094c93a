"""`Client` and `AsyncClient`: on a stack, and against a server that fails."""

import inspect
import io
import json
import subprocess
import sys
import zipfile
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest
from standardwebhooks import Webhook

from casewright import ApiError, AsyncClient, Client, errors, verify_webhook
from casewright_cli.servers.process import free_port
from tests.end_to_end.outside import COMPLETE, MISSING, until
from tests.integration.receivers import server

FIELDS = {"policy_id": "boat", "incident_date": date(2026, 2, 2), "claimant_email": "a@example.com"}
SEND = {"notification_action": "send_after_approval"}


@pytest.mark.parametrize("case_id", ["2026/7 ü?#%41", ".."])
def test_a_case_goes_from_its_fields_to_its_export(tenant, case_id):
    client = tenant.client
    assert client.put_case(case_id, FIELDS | {"amount": Decimal("1.250")}, pack="claims").created
    assert Decimal(client.get_case(case_id).body["facts"]["amount"]) == Decimal("1.25")

    run = client.investigate(case_id, **SEND, idempotency_key="first")
    assert (run.status, run.result.decision.code) == ("WAITING_APPROVAL", MISSING)
    assert client.investigate(case_id, **SEND, idempotency_key="first").run_id == run.run_id
    with pytest.raises(errors.StillWaiting) as waiting:
        client.wait_for_run(run.run_id, timeout=0)
    (approval,) = client.approvals_of(run)
    letter = approval.action["arguments"]
    edited = client.edit_and_approve(approval, "Your boat", letter["body"], reviewer="robin")
    assert (edited.status, edited.replaces) == ("approved", approval.approval_id)
    assert client.wait_for_run(waiting.value.run_id).stop_reason == "effects_delivered"
    assert [each.case_id for each in client.list_cases(state="waiting_for_customer")] == [case_id]
    assert client.assign(case_id, "robin").assignee == "robin"
    assert client.set_deadline(case_id, date(2999, 1, 1)).deadline.year == 2999

    for document in ("LOSS_STATEMENT", "HARBOUR_REPORT"):
        client.rule(case_id, "waive", document=document, reason="Seen in person.")
    assert client.get_rulings(case_id).in_force == (1, 2)
    assert client.investigate(case_id).result.decision.code == COMPLETE
    client.export_case(case_id, archive := io.BytesIO())
    assert "index.html" in zipfile.ZipFile(archive).namelist()


async def test_the_async_client_is_its_twin(stack, tenant, tmp_path):
    (note := tmp_path / "note.txt").write_bytes(b"Dear desk, the boat is blue.")
    async with AsyncClient(stack.urls["api"], api_key=tenant.api_key) as client:
        added = await client.add_file("A-1", note)
        assert await client.read_file("A-1", added.sha256) == note.read_bytes()
        assert [each.name for each in (await client.get_files("A-1")).files] == ["note.txt"]
        fixed = await client.correct_file("A-1", added.sha256, ["HARBOUR_REPORT"], reason="It is.")
        assert fixed.changed
        run = await client.write_letter("A-1", "Your boat", "Please call us.")
        (approval,) = await client.approvals_of(run)
        assert (await client.reject(approval, reviewer="robin")).status == "rejected"
        runs = await client.investigate_many(["A-1", "nobody"])
        ended = [(await client.wait_for_run(each.run_id)).status for each in runs]
        assert ended == ["SUCCEEDED", "INVALID_INPUT"]
        paged = [each["run_id"] async for each in client.items("api", "/v1/runs", limit=1)]
        assert paged == [each.run_id async for each in client.list_runs()]
        assert len(paged) == 3
        assert inspect.iscoroutinefunction(client.put_case)
    # Also where a loop is running, as in a notebook.
    assert [each.run_id for each in tenant.client.list_runs()] == paged
    assert list(inspect.signature(tenant.client.get_run).parameters) == ["run_id"]


def test_refusals_are_exceptions_with_their_codes(stack, tenant):
    client = tenant.client
    run = client.investigate("A-1", idempotency_key="used")
    for attempt, kind, code in [
        (lambda: client.investigate("nobody"), errors.NotFound, "case_not_found"),
        (lambda: client.investigate("nobody", timeout=20), errors.NotFound, "case_not_found"),
        (lambda: client.read_file("nobody", "0" * 64), errors.NotFound, "case_not_found"),
        (lambda: client.cancel_run(run.run_id), errors.Conflict, "run_stopped"),
        (lambda: client.resume_run(run.run_id), errors.Conflict, "not_resumable"),
        (lambda: client.put_case("B", {}, pack="claims"), errors.InvalidRequest, "bad_input"),
    ]:
        with pytest.raises(kind) as raised:
            attempt()
        assert raised.value.code == code
    with Client(stack.urls["api"], "wrong") as stranger, pytest.raises(errors.NotAllowed):
        stranger.get_case("A-1")
    with pytest.raises(ValueError, match="must begin with http"):
        Client("localhost:8080", "key")


def problem(status, code, **headers):
    kind = {"Content-Type": "application/problem+json"}
    return status, kind | headers, json.dumps({"code": code, "detail": "So it is."}).encode()


def test_a_lost_answer_is_asked_for_again_under_the_same_key():
    answers = iter([None, 502, problem(503, "unavailable"), (202, {}, b'{"items": []}')])
    with server(lambda call: next(answers)) as flaky, Client(flaky.url, "key") as client:
        assert client.investigate_many(["A-1"]) == []
    assert len(flaky.calls) == 4
    assert len({(each.headers["Idempotency-Key"], each.body) for each in flaky.calls}) == 1


def test_a_download_that_breaks_off_begins_again():
    answers = iter([(200, {"Content-Length": 9}, b"half"), (200, {}, b"whole")])
    with (
        server(lambda call: next(answers)) as flaky,
        Client(flaky.url, "key", gateway_url=flaky.url) as client,
    ):
        assert client.read_file("A-1", "0" * 64) == b"whole"


@pytest.mark.parametrize(
    ("answer", "kind"),
    [
        (problem(429, "too_many_requests", **{"Retry-After": 60}), errors.Unavailable),
        (problem(500, "internal_error"), ApiError),
        ((200, {}, b"<html>"), errors.Unreachable),
        ((404, {}, b'{"error": "?"}'), errors.Unreachable),
    ],
)
def test_what_waiting_cannot_mend_is_raised_at_once(answer, kind):
    with (
        server(lambda call: answer) as other,
        Client(other.url, "key") as client,
        pytest.raises(kind),
    ):
        client.get_run("run_1")
    assert len(other.calls) == 1


def test_an_address_where_nothing_listens_is_named():
    url = f"http://127.0.0.1:{free_port()}"
    with Client(url, "key") as client, pytest.raises(errors.Unreachable, match=url):
        client.get_run("run_1")


def test_only_a_fresh_and_signed_event_verifies(tenant):
    (change,) = until(lambda: list(tenant.client.state_changes()), "the new case")
    event = {"type": "case.state_changed", "timestamp": "2026-01-01T00:00:00Z"}
    body, secret = (
        json.dumps(event | {"data": change.model_dump(mode="json")}),
        tenant.webhook_secret,
    )

    def signed(text, age=0):
        at = datetime.now(UTC) - timedelta(minutes=age)
        signature = Webhook(secret).sign("msg_1", at, text)
        named = {"Id": "msg_1", "Timestamp": str(int(at.timestamp())), "Signature": signature}
        return {f"Webhook-{name}": value for name, value in named.items()}

    assert verify_webhook(body.encode(), signed(body), secret).data == change
    assert verify_webhook(body, signed(body), ["whsec_" + "a" * 32, secret]).data == change
    for text, headers in [
        (body.replace("A-1", "A-2"), signed(body)),
        (body, signed(body, age=6)),
        (body, {}),
        (body, signed(body) | {"Webhook-Timestamp": "1e999"}),
        (body, signed(body) | {"Webhook-Signature": "é"}),
        ("[]", signed("[]")),
    ]:
        with pytest.raises(errors.BadWebhook):
            verify_webhook(text, headers, secret)
    with pytest.raises(ValueError):
        verify_webhook(body, signed(body), "")


def test_importing_loads_no_server_code():
    code = "import sys; from casewright import Client, AsyncClient, verify_webhook;"
    code += "import casewright.types; print(*{m.split('.')[0] for m in sys.modules})"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert {each for each in loaded if each.startswith("casewright_")} == {"casewright_contracts"}
    assert not loaded & {"fastapi", "faststream", "sqlalchemy", "asyncpg", "pydantic_ai", "numpy"}
