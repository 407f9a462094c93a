"""One home through all of it: a dead letter, a backup, new keys and passwords, and a restore."""

import json
from contextlib import contextmanager
from urllib.parse import urlsplit

import asyncpg
import pytest

from casewright_cli.servers.postgres import Postgres
from casewright_cli.stack.connection import own_stack
from casewright_cli.stack.home import Home
from casewright_contracts import topics
from casewright_runtime.bus import Packet
from casewright_runtime.dead_letters import dead_letter
from casewright_runtime.failures import Unhandleable
from tests.end_to_end.outside import MISSING, Case, Tenant, effects, until, write_desk
from tests.operating.commands import failures, lines, refusal
from tests.support.databases import sql
from tests.support.whole import import_desk, start, vote


@contextmanager
def up(path):
    home = Home(path)
    with home.held(), own_stack(home) as endpoints:
        home.publish(endpoints)
        yield Tenant(endpoints.model_dump(), endpoints.api_key)


def park(home, topic, value):
    letter = dead_letter(
        Packet(topic, b"key", value), Unhandleable("internal_error", "A bug."), "x"
    )
    with (home / "dead-letters.jsonl").open("ab") as file:
        file.write(letter.value + b"\n{cut off\n")
    return json.loads(letter.value)["id"]


def test_a_home_is_looked_after(tmp_path, monkeypatch):
    monkeypatch.setenv("CASEWRIGHT_EMBEDDING_MODEL", "none")
    home, other, file = tmp_path / "home", tmp_path / "other", tmp_path / "backup"
    at_home = "--home", home
    with up(home) as tenant:
        import_desk(tenant, write_desk(tmp_path / "desk", [Case(c, MISSING) for c in "AB"]))
        request = {"request_id": "r", "tenant_id": "tenant-demo", "case_id": "B"}
        good = park(home, topics.REQUESTS, json.dumps(request).encode())
        unsigned = park(home, topics.PLAN_REQUESTS.name, b"{}")
        outgoing = park(home, topics.RESULTS, b"{}")
        assert "Nothing was sent" in refusal("dead-letters", "replay", good, outgoing, *at_home)
        for _ in range(2):
            lines("dead-letters", "replay", good, unsigned, *at_home)
            until(lambda: not list((home / "replays").iterdir()), "the replay")
        assert len(tenant.items("api", "/v1/runs")) == 1
        assert len(lines("dead-letters", "list", "--code", "bad_signature", *at_home)) == 2

        found = {each["check"]: each["status"] for each in lines("doctor", *at_home)}
        assert found["keys"] == found["database gateway"] == found["service approval"] == "ok"

        run = start(tenant, "A")
        approval = tenant.approval(run)
        lines("backup", file, *at_home)
        assert file.stat().st_mode & 0o077 == 0
        assert "Stop it" in refusal("keys", "rotate", "add", *at_home, exit_code=1)
        assert "Stop it" in refusal("restore", file, "--replace", *at_home, exit_code=1)
        old_key, old_url = tenant.api_key, urlsplit(tenant.urls["database"])

    lines("keys", "rotate", "add", *at_home)
    lines("keys", "rotate", "promote", *at_home)
    assert "upload link" in refusal("keys", "rotate", "retire", "approvals", *at_home, exit_code=1)
    changes = lines("audit", "changes", *at_home)
    assert [c["detail"]["step"] for c in changes if c["name"] == "proof"] == ["add", "promote"]
    assert lines("audit", "verify", *at_home)[0]["broken"] == []
    lines("keys", "rotate-passwords", *at_home)
    with up(home) as tenant:
        assert Tenant(tenant.urls, old_key).call("GET", "api", "/v1/runs").status_code == 401
        url = tenant.urls["database"]
        with pytest.raises(asyncpg.InvalidPasswordError):
            sql(url.replace(urlsplit(url).password, old_url.password), "SELECT")
        vote(tenant, approval)
        assert effects(tenant.ended(run)) == ["delivered"]

    assert "--replace" in refusal("restore", file, *at_home)
    lines("restore", file, "--replace", *at_home)
    with Postgres(home / "postgres") as postgres:
        assert sql(postgres.url, "SELECT doubt FROM gateway.restores")[0][0] == "restored"
    lines("restore", file, "--home", other)
    with up(other) as tenant:
        lines("reconcile", "--sent", approval["approval_id"], "--home", other)
        vote(tenant, approval)
        assert effects(tenant.ended(run)) == ["delivered"]
        assert not list((other / "mailbox").iterdir())
        assert lines("audit", "verify", "--home", other)[0]["broken"] == []

    (other / "secrets.json").write_text('{"key_')
    assert "secrets.json is damaged" in failures("--home", other)
    lines("restore", file, "--replace", "--home", other)
    assert lines("doctor", "--home", other)[0]["status"] == "ok"
