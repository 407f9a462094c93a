"""A home with a user's own cases and a mail server: what the demo and the well-known key can do."""

import json
from contextlib import contextmanager
from pathlib import Path

import pytest
from aiosmtpd.controller import Controller

from casewright_cli.servers.postgres import Postgres
from casewright_cli.servers.process import LOOPBACK, free_port
from casewright_cli.stack.connection import home_database
from casewright_cli.stack.home import Home
from tests.end_to_end.outside import (
    DEV_KEY,
    MISSING,
    Case,
    Shell,
    Tenant,
    effects,
    until,
    write_desk,
)
from tests.end_to_end.production import MailServer
from tests.end_to_end.test_up import SEND, Up
from tests.support.databases import sql

# With the ids of bundled cases.
FIRST, SECOND = Case("C-101", MISSING), Case("C-102", MISSING)


@contextmanager
def mail_server(port):
    server = Controller(MailServer(), hostname=LOOPBACK, port=port, ready_timeout=30)
    server.start()
    try:
        yield server.handler
    finally:
        server.stop()


@pytest.mark.timeout(600)
def test_neither_the_demo_nor_investigate_nor_the_development_key_touches_them(tmp_path):
    shell, port = Shell(tmp_path), free_port()
    desk = write_desk(tmp_path / "desk", [FIRST, SECOND])
    smtp = {
        "CASEWRIGHT_SMTP_URL": f"smtp://{LOOPBACK}:{port}",
        "CASEWRIGHT_MAIL_FROM": "desk@example.org",
    }

    with Up(shell, "--embedded", **smtp).running() as up:
        developer = Tenant(up.endpoints(), DEV_KEY)
        approval = developer.approval(developer.investigate("C-103", SEND))
        vote = {"digest": approval["digest"], "decision": "approve", "reviewer": "anyone"}
        path = f"/v1/approvals/{approval['approval_id']}/decision"
        assert developer.call("POST", "approval", path, json=vote).status_code == 403

        shell.run("import", desk)
        seen = developer.call("GET", "gateway", "/v1/cases/C-101").raise_for_status()
        assert "Lindqvist" in seen.text and "Quillfeather" not in seen.text
        with mail_server(port) as mail:
            demo = shell.run("demo", "--json", **smtp)
        assert mail.to(FIRST) == mail.to(SECOND) == []
        assert "Quillfeather" not in demo.stdout and "demo-home" in demo.stderr
        assert [run["case_id"] for run in up.tenant.items("api", "/v1/runs")] == ["C-103"]

        # The mail server is away, so this letter waits.
        run = up.tenant.investigate(FIRST.id, SEND)
        up.tenant.approve(run)
        waiting = "SELECT FROM gateway.intents WHERE outcome IS NULL"
        until(lambda: sql(up.endpoints()["database"], waiting), "the letter to wait")

    with home_database(Home(shell.home)) as url:
        sql(url, "UPDATE gateway.intents SET due_at = now()")
    with mail_server(port) as mail:
        shell.run("investigate", desk)
        sent = json.loads(shell.run("demo", "--json", **smtp).stdout.splitlines()[-1])
        assert effects(sent) == ["delivered"]
        assert list((shell.home / "mailbox").iterdir()) == mail.to(FIRST) == []

        with Up(shell, "--embedded", **smtp).running() as up:
            assert effects(up.tenant.ended(run)) == ["delivered"]
        assert len(mail.to(FIRST)) == 1


def test_a_home_of_the_first_release_keeps_its_cases_and_hides_them_from_the_key(tmp_path):
    shell = Shell(tmp_path)
    stored = (Path(__file__).parents[1] / "upgrades/fixtures/current.sql").read_text()
    with Home(shell.home).held(), Postgres(shell.home / "postgres") as postgres:
        sql(postgres.url, stored, script=True)
        ((tenant, case_id), *_) = sql(
            postgres.url, "SELECT tenant_id, id FROM gateway.records WHERE kind = 'case'"
        )
        move = f"UPDATE gateway.records SET tenant_id = 'tenant-demo' WHERE tenant_id = '{tenant}'"
        sql(postgres.url, move)

    with Up(shell, "--embedded").running() as up:
        developer = Tenant(up.endpoints(), DEV_KEY)

        assert up.tenant.call("GET", "gateway", f"/v1/cases/{case_id}").is_success
        assert up.tenant.call("GET", "gateway", "/v1/cases/C-103").status_code == 404
        assert developer.call("GET", "gateway", f"/v1/cases/{case_id}").status_code == 404
        assert developer.investigate("C-103", SEND)["status"] == "WAITING_APPROVAL"
