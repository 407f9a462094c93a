"""Results out: the cursor, and each tenant's web hook."""

import asyncio
import ssl
import threading
from datetime import timedelta
from ipaddress import ip_network

import asyncpg
import pytest
import trustme

from casewright import Client, errors, verify_webhook
from casewright.types import StateWebhook
from casewright_orchestrator.cases import state_changes
from casewright_runtime import webhooks
from casewright_runtime.database import Database
from tests.end_to_end.outside import CONTENTS, MISSING, Case, until, write_desk
from tests.integration.receivers import server
from tests.support.databases import new_database, sql
from tests.support.whole import Whole, import_desk

SECRET = "whsec_" + "a" * 32
FIELDS = {"policy_id": "boat", "incident_date": "2026-02-02"}


def listed(client, case_id="A-1"):
    return until(lambda: [c for c in client.state_changes() if c.case_id == case_id], case_id)[-1]


def heard(receiver, client):
    secret = client.get_state_webhook().secret
    return [verify_webhook(c.body, c.headers, secret).data for c in receiver.calls]


def test_each_change_is_posted_once_in_order_and_quotes_nothing(tenant):
    client, first = tenant.client, listed(tenant.client)
    assert (first.previous_state, first.state) == (None, "new")
    with server() as receiver:
        client.set_state_webhook(f"{receiver.url}/hook?token=hidden")
        run = client.investigate("A-1", notification_action="send_after_approval")
        client.reject(client.approvals_of(run)[0], reviewer="robin", reason="Quillfeather is rude.")
        with pytest.raises(errors.NotFound):
            client.investigate("nobody")
        until(lambda: len(receiver.calls) >= 3 and not client.get_state_webhook().waiting, "hooks")

    changes = heard(receiver, client)
    assert changes == list(client.state_changes(first.cursor))
    assert [(c.previous_state, c.state, c.decision, c.reason) for c in changes] == [
        ("new", "investigating", None, None),
        ("investigating", "waiting_for_approval", MISSING, None),
        ("waiting_for_approval", "needs_person", MISSING, "effect_rejected"),
    ]
    assert {each.path for each in receiver.calls} == {"/hook?token=hidden"}
    assert not [word for word in CONTENTS for each in receiver.calls if word.encode() in each.body]
    (logged,) = client.items("api", "/v1/audit/changes/orchestrator")
    assert "127.0.0.1" in str(logged) and "hidden" not in str(logged)
    made = client.get_state_webhook().secret
    assert made != tenant.webhook_secret and made not in str(logged)
    assert client.set_state_webhook(receiver.url).secret == made
    assert client.set_state_webhook(receiver.url, secret=SECRET).secret == SECRET
    with pytest.raises(errors.InvalidRequest, match="secret"):
        client.set_state_webhook(receiver.url, secret="changeme")
    assert client.set_state_webhook(None) == StateWebhook(url=None)

    client.call("POST", "api", "/v1/erasures/runs", json={"case_id": "A-1"})
    assert list(client.state_changes()) == []


def test_a_removed_case_is_told_of(tenant):
    listed(tenant.client)
    files = tenant.client.get("gateway", "/v1/settings")["files"]
    content = b"case_id,policy_id,incident_date\nA-2,boat,2026-02-02\n"
    digest = tenant.client.add_file("A-1", content).sha256
    body = {"pack": "claims", "settings": files, "files": {"cases.csv": digest}, "replace": True}
    tenant.client.call("POST", "gateway", "/v1/imports", json=body)
    until(lambda: listed(tenant.client).removed, "the removal")
    assert listed(tenant.client).state == "closed"


async def test_a_late_commit_comes_after_the_cursor_that_has_passed_it(stack, tenant):
    before, slow = listed(tenant.client), await asyncpg.connect(stack.admin_url)
    async with slow.transaction():
        await slow.execute(
            "INSERT INTO orchestrator.state_changes"
            " (tenant_id, case_id, at, state, version, removed)"
            " VALUES ($1, 'slow', now(), 'new', 1, false)",
            tenant.id,
        )
        tenant.client.put_case("quick", FIELDS, pack="claims")
        quick = listed(tenant.client, "quick")
        assert list(tenant.client.state_changes(before.cursor)) == [quick]
    await slow.close()
    assert [each.case_id for each in tenant.client.state_changes(quick.cursor)] == ["slow"]


def test_a_cursor_outlasts_a_restore_and_the_compaction(stack, tenant, monkeypatch):
    cursor = listed(tenant.client).cursor
    # A backup that was made before the cursor's change.
    sql(
        stack.admin_url, f"UPDATE orchestrator.state_changes SET number = 1 WHERE number = {cursor}"
    )
    tenant.client.investigate("A-1")
    last = list(tenant.client.state_changes(cursor))[-1]

    async def compact():
        database = Database(stack.admin_url, "orchestrator")
        await state_changes.compact(database)
        await database.close()

    asyncio.run(compact())
    assert len(list(tenant.client.state_changes())) == 3
    monkeypatch.setattr(state_changes, "SUPERSEDED_KEPT", timedelta())
    asyncio.run(compact())
    assert list(tenant.client.state_changes(cursor)) == [last]


def test_a_silent_receiver_holds_up_no_other_tenant(stack, tenant, tmp_path, monkeypatch):
    monkeypatch.setattr(webhooks, "CALL_SECONDS_MAX", 300)
    other, answers = stack.tenant("other"), threading.Event()
    with (
        server(lambda call: answers.wait(200) and 204) as silent,
        server() as sound,
        Client(stack.urls["api"], other.api_key) as others,
    ):
        tenant.client.set_state_webhook(silent.url)
        others.set_state_webhook(sound.url)
        tenant.client.investigate("A-1")
        until(lambda: silent.calls, "the first call")
        import_desk(other, write_desk(tmp_path / "other", [Case("B-1", MISSING)]))
        until(lambda: sound.calls, "the other tenant's call")
        assert [(c.tenant_id, c.case_id) for c in heard(sound, others)] == [("other", "B-1")]
        assert tenant.client.get_state_webhook().waiting >= 2
        answers.set()
        until(lambda: not tenant.client.get_state_webhook().waiting, "the rest")


def test_what_was_not_taken_is_posted_after_a_restart(postgres, tmp_path):
    settings = {"state_webhooks": True, "webhook_networks": "127.0.0.1"}
    whole = Whole(new_database(postgres), tmp_path / "mailbox", **settings)
    with server(lambda call: (307, {"Location": "/elsewhere"}, b"")) as receiver:
        with whole.running():
            tenant = whole.tenant("acme")
            client = Client(whole.urls["api"], tenant.api_key)
            client.set_state_webhook(receiver.url)
            import_desk(tenant, write_desk(tmp_path / "desk", [Case("A-1", MISSING)]))
            until(lambda: client.get_state_webhook().fault == "HTTP 307", "the fault")
        receiver.answer, failed = lambda call: 200, len(receiver.calls)
        with whole.running(), client:
            until(lambda: not client.get_state_webhook().waiting, "the repeat")
            assert client.get_state_webhook().fault is None
    assert len(receiver.calls) == failed + 1
    assert len({(each.path, each.headers["webhook-id"], each.body) for each in receiver.calls}) == 1


async def post(url, *networks):
    async with webhooks.receiver_at(url, list(map(ip_network, networks))) as receiver:
        return await receiver.post([SECRET], "msg_1", StateWebhook(url=None))


async def test_a_tenant_reaches_only_the_networks_that_the_operator_names(monkeypatch):
    authority, served = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("localhost").configure_cert(served)
    authority.configure_trust(trust := ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT))
    monkeypatch.setattr(webhooks, "_trust", lambda: trust)
    with server(tls=served) as receiver:
        named, numbered = (f"{host}:{receiver.server_port}" for host in ("localhost", "127.0.0.1"))
        for url in (f"https://{named}", f"https://{numbered}", f"http://{named}"):
            assert "CASEWRIGHT_WEBHOOK_NETWORKS" in await post(url)
        for url in (f"https://{numbered}", f"http://{named}"):
            with pytest.raises(webhooks.AddressRefused):
                webhooks.require_plausible(url, ())
        assert await post(f"https://{numbered}", "127.0.0.1") == "ConnectError"
        assert receiver.calls == []
        assert await post(f"https://{named}", "127.0.0.1") is None
    assert [each.headers["Host"] for each in receiver.calls] == [named]
