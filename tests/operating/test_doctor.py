import asyncio
import shutil
from datetime import timedelta

import pytest
from sqlalchemy import make_url

from casewright_cli import packs
from casewright_cli.operating import server_checks
from casewright_cli.servers.process import LOOPBACK, free_port
from casewright_cli.wiring import tenancies
from casewright_runtime.clock import now
from casewright_runtime.schema.provision import provision
from tests.operating.commands import failures, lines, variables
from tests.support.bench import KEYS
from tests.support.databases import sql
from tests.support.whole import database_settings, every_row


@pytest.fixture
def env(admin_url, kafka):
    urls = database_settings(admin_url)
    asyncio.run(provision(admin_url, tenancies(urls)))
    return variables({**KEYS, **urls, "kafka": kafka, "agent_pools": "reader=never-set-up"})


def test_what_is_away_or_misset_is_named_and_no_secret_is(env):
    nobody, secret = f"{LOOPBACK}:{free_port()}", "hunter2hunter2"
    del env["CASEWRIGHT_KEY_LEDGER"]
    env |= variables(
        {
            "key_proof": secret,
            "kafka": nobody,
            "smtp_url": f"smtp://me:{secret}@{nobody}",
            "gateway_database_url": f"postgresql://me:{secret}@{nobody}/db",
            "approval_database_url": env["CASEWRIGHT_APPROVAL_DATABASE_URL"].replace(
                "only-for-tests", secret
            ),
            "orchestrator_database_url": f"{secret}?",
        }
    )
    said = failures("--service", f"http://me:{secret}@{nobody}", env=env)
    for cause in (
        "CASEWRIGHT_KEY_LEDGER is not set",
        "CASEWRIGHT_KEY_PROOF: write it as ID:SECRET",
        "CASEWRIGHT_ORCHESTRATOR_DATABASE_URL: write it as",
        "Kafka does not answer",
        "mail server cannot be reached",
        "PostgreSQL does not answer (CASEWRIGHT_GATEWAY_DATABASE_URL)",
        "refuses the user or the password (CASEWRIGHT_APPROVAL_DATABASE_URL)",
        f"Nothing answers at http://{nobody}",
    ):
        assert cause in said
    assert secret not in said


def test_the_state_of_the_servers_is_named_and_left_as_it_is(env, admin_url, monkeypatch):
    sql(
        admin_url,
        "UPDATE gateway.alembic_version SET version_num = '9999';"
        "UPDATE approval.alembic_version SET version_num = '0001';"
        "INSERT INTO orchestrator.outbox (topic, value, created_at)"
        " VALUES ('t', '', now() - interval '1 hour');"
        f"ALTER DATABASE {make_url(admin_url).database} SET default_transaction_read_only = on",
        script=True,
    )
    monkeypatch.setattr(server_checks, "now", lambda: now() - timedelta(minutes=5))
    before = every_row(admin_url)
    said = failures(env=env)
    for cause in (
        "gateway schema is newer",
        "approval schema is at revision 0001",
        "outbox is stuck",
        "read-only",
        "s ahead of this machine's",
        "plan-requests.never-set-up",
    ):
        assert cause in said
    assert every_row(admin_url) == before


def test_a_new_home_is_not_made_and_a_broken_pack_and_a_full_disk_fail(tmp_path, monkeypatch):
    home = tmp_path / "home"
    found = lines("doctor", "--home", home, env={"CASEWRIGHT_SMPT_URL": "x"})
    assert "Did you mean CASEWRIGHT_SMTP_URL?" in [each["fix"] for each in found]
    assert not home.exists()
    full = shutil.disk_usage(tmp_path)._replace(free=1000)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: full)
    monkeypatch.setattr(packs, "installed", lambda: [packs.Installed("x", "not_there", "x", "1")])
    said = failures("--home", home)
    assert "The pack 'x' cannot be loaded" in said and "Free some space" in said
