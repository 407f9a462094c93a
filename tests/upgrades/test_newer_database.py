"""After a downgrade, the older code must not touch what it does not know."""

import asyncio

import pytest

from casewright_cli.servers.postgres import Postgres
from casewright_cli.servers.process import free_port
from casewright_cli.stack.connection import home_database
from casewright_cli.stack.home import Home
from casewright_cli.wiring import SERVICES, tenancies
from casewright_runtime.schema.provision import provision
from tests.end_to_end.outside import Shell
from tests.support.bench import KEYS
from tests.support.databases import sql
from tests.support.whole import database_settings, every_row

STATEFUL = {name: wiring.schema.name for name, wiring in SERVICES.items() if wiring.schema}


def make_newer(url, *schemas):
    for schema in schemas:
        sql(url, f"UPDATE {schema}.alembic_version SET version_num = '9999'")


def assert_refused(done, schema):
    said = " ".join(done.stderr.split())
    assert f"The {schema} schema is at revision 9999" in said
    assert "Nothing was changed. Upgrade casewright." in said


@pytest.fixture
def shell(admin_url, tmp_path):
    urls = database_settings(admin_url)
    asyncio.run(provision(admin_url, tenancies(urls)))
    # The refusal comes before Kafka is asked for, so there is none.
    settings = {**KEYS, **urls, "admin_database_url": admin_url, "port": str(free_port())}
    settings["kafka"] = f"127.0.0.1:{free_port()}"
    shell = Shell(tmp_path)
    shell.env |= {f"CASEWRIGHT_{name.upper()}": value for name, value in settings.items()}
    return shell


def test_setup_refuses_and_does_not_even_migrate_a_schema_that_is_behind(shell, admin_url):
    sql(admin_url, "DROP SCHEMA orchestrator CASCADE")
    make_newer(admin_url, "gateway")
    before = every_row(admin_url)
    assert_refused(shell.run("setup", exit_code=1), "gateway")
    assert every_row(admin_url) == before


def test_each_service_refuses(shell, admin_url):
    make_newer(admin_url, *STATEFUL.values())
    before = every_row(admin_url)
    for service, schema in STATEFUL.items():
        assert_refused(shell.run("serve", service, exit_code=1), schema)
    assert every_row(admin_url) == before


def test_up_refuses(tmp_path):
    shell = Shell(tmp_path)
    with home_database(Home(shell.home)) as url:
        make_newer(url, "approval")
        before = every_row(url)
    assert_refused(shell.run("up", "--port", "0", exit_code=1), "approval")
    with Postgres(shell.home / "postgres") as postgres:
        assert every_row(postgres.url) == before
