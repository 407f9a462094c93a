"""A full disk is named as the cause."""

import shutil

import pytest

from casewright_cli.failure import Failure
from casewright_cli.stack.home import Home
from casewright_runtime.database import Database
from casewright_runtime.failures import Outage


async def test_postgresql_says_so_while_it_can(admin_url):
    database = Database(admin_url, "public")
    with pytest.raises(Outage, match="disk is full"):
        await database.rows("DO $$ BEGIN RAISE disk_full; END $$")
    await database.close()


def test_a_command_says_so_when_postgresql_has_stopped(tmp_path, monkeypatch):
    with pytest.raises(Outage), Home(tmp_path).held():
        raise Outage("PostgreSQL is unavailable")

    full = shutil.disk_usage(tmp_path)._replace(free=4096)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: full)
    with pytest.raises(Failure, match=f"disk of {tmp_path} is full"), Home(tmp_path).held():
        raise Outage("PostgreSQL is unavailable")
