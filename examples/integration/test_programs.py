"""Runs the three programs of this folder against a stack."""

import sqlite3
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture
def tenant(casewright_stack, casewright_tenant, monkeypatch):
    monkeypatch.setenv("CASEWRIGHT_URL", casewright_stack.url)
    monkeypatch.setenv("CASEWRIGHT_API_KEY", casewright_tenant.api_key)
    monkeypatch.setenv("WEBHOOK_SECRET", casewright_tenant.webhook_secret)
    monkeypatch.setenv("KAFKA", casewright_stack.kafka)
    monkeypatch.delenv("KAFKA_USERNAME", raising=False)
    casewright_tenant.import_folder(HERE / "desk")
    return casewright_tenant


def run(program, *arguments):
    command = [sys.executable, HERE / program, *arguments]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)


def until(look):
    deadline = time.monotonic() + 90
    while not look():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_ask_and_listen(tenant):
    assert (
        run("ask_and_listen.py", tenant.id).stdout == "K-1 SUCCEEDED MISSING_REQUIRED_DOCUMENTS\n"
    )
    assert tenant.client.get_case("K-1").body["claimant"] == "Jo March"


def test_sync_from_sql(tenant, tmp_path):
    file = tmp_path / "claims.db"
    run("sync_from_sql.py", file)
    with closing(sqlite3.connect(file, isolation_level=None)) as database:
        states = "SELECT state FROM claims ORDER BY number"
        assert database.execute(states).fetchall() == [("waiting_for_approval",), ("complete",)]

        change = "UPDATE claims SET revision = 2, {} = ? WHERE number = ?"
        database.execute(change.format("documents"), ("Claim form; Police report", "S-1"))
        database.execute(change.format("loss_date"), ("soon", "S-2"))
        assert "S-2 was not sent" in run("sync_from_sql.py", file).stderr
        until(lambda: tenant.client.get_standing("S-1").state == "complete")
        assert "S-2" not in run("sync_from_sql.py", file).stdout
        assert database.execute(states).fetchall() == [("complete",), ("complete",)]


def test_receive_webhooks(tenant, receiver_port, tmp_path, monkeypatch):
    hook = tenant.client.set_state_webhook(f"http://127.0.0.1:{receiver_port}/states")
    monkeypatch.setenv("STATE_WEBHOOK_SECRET", hook.secret)
    command = [sys.executable, HERE / "receive_webhooks.py", str(receiver_port)]
    printed = tmp_path / "printed"
    with printed.open("w") as output, subprocess.Popen(command, stdout=output) as receiver:
        try:
            asked = tenant.client.investigate("M-1", notification_action="send_after_approval")
            assert tenant.client.wait_for_run(asked.run_id).stop_reason == "effect_rejected"
            until(lambda: "M-1 is now needs_person" in printed.read_text())
        finally:
            receiver.terminate()
