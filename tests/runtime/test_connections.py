"""PostgreSQL as people reach it: through PgBouncer, and by the URLs that its hosts hand out."""

import asyncio
import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import make_url

from casewright_cli.operating import server_checks
from casewright_cli.servers.process import free_port
from casewright_runtime.database import Database
from casewright_runtime.failures import Outage
from casewright_runtime.schema import ACCESS
from tests.audit.conftest import Desk
from tests.end_to_end.outside import MISSING, Case, until
from tests.support.needs import missing
from tests.support.whole import Whole


@contextmanager
def pgbouncer(url, mode, sessions=4):
    """With its default settings, but for the mode and few sessions. Yields `url` through it."""
    program = shutil.which("pgbouncer", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program:
        missing("Install pgbouncer.")
    server, port = make_url(url), free_port()
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        (folder / "users").write_text(f'"{server.username}" "{server.password}"\n')
        (folder / "ini").write_text(
            f"[databases]\n* = host={server.host} port={server.port} auth_user={server.username}\n"
            f"[pgbouncer]\nlisten_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
            f"auth_type = scram-sha-256\nauth_file = {folder}/users\npool_mode = {mode}\n"
            f"default_pool_size = {sessions}\nserver_round_robin = 1\n"
        )
        process = subprocess.Popen(
            [program, "--quiet", folder / "ini"], user="nobody" if os.getuid() == 0 else None
        )

        def listens():
            with socket.socket() as probe:
                return probe.connect_ex(("127.0.0.1", port)) == 0

        try:
            until(listens, "PgBouncer")
            yield server.set(host="127.0.0.1", port=port).render_as_string(hide_password=False)
        finally:
            process.kill()
            process.wait()


async def ask(url, sql="SELECT 1", schema="access"):
    database = Database(url, schema)
    try:
        return await database.rows(sql)
    finally:
        await database.close()


def test_a_case_becomes_a_letter_through_pgbouncers_transaction_mode(admin_url, tmp_path):
    with (
        pgbouncer(admin_url, "transaction") as url,
        Whole(url, tmp_path / "mailbox").running() as whole,
    ):
        whole.mailbox = tmp_path / "mailbox"
        desk = Desk(whole, tmp_path)
        desk.load(Case("E-1", MISSING))
        assert len(desk.mails(desk.delivered("E-1"))) == 1
        assert desk.faults() == {}


@pytest.mark.parametrize("mode", [None, "session", "transaction"])
async def test_each_client_has_its_own_schema_and_time_limits(admin_url, mode):
    sql = "SELECT current_setting('search_path'), current_setting('statement_timeout')"
    schemas = ["one", "two", "three"] * 3
    with pgbouncer(admin_url, mode or "session", sessions=2) as pooled:
        url = pooled if mode else admin_url
        answers = await asyncio.gather(*(ask(url, sql, schema) for schema in schemas))
    assert [tuple(row) for (row,) in answers] == [(schema, "30s") for schema in schemas]


async def test_what_pgbouncer_refuses_is_named(admin_url):
    with pgbouncer(admin_url, "session") as url, pytest.raises(Outage, match="parameter: geqo"):
        await ask(f"{url}?geqo=off")


async def test_options_that_only_libpq_knows_are_taken(admin_url):
    options = "connect_timeout=10&channel_binding=prefer&gssencmode=disable"
    url = f"{admin_url}?{options}&options=-c%20work_mem%3D9MB"
    assert await ask(url, "SHOW work_mem") == [("9MB",)]


@pytest.mark.parametrize(
    ("options", "says"),
    [
        ("channel_binding=require", "channel_binding=require is not supported. Check the server"),
        ("connect_timeout=soon", "connect_timeout must be"),
        ("sslrootcert=system&sslmode=require", "needs sslmode=verify-full"),
        ("sslmode=on", "`sslmode` parameter must be"),
        ("keepalives=1", '"keepalives"'),
        ("ssl=true", '"ssl"'),
    ],
)
async def test_other_options_are_refused_by_name(admin_url, options, says):
    (finding,) = await server_checks.database(f"{admin_url}?{options}", "the URL", ACCESS)
    assert (finding.status, says in finding.detail) == ("failed", True), finding


async def test_a_wrong_password_is_named_and_not_shown(admin_url):
    server = make_url(admin_url)
    for password, says in (("hunter2", "password authentication"), ("hunter2/x", "Percent-enc")):
        with pytest.raises(Outage, match=says) as raised:
            await ask(f"postgresql://{server.username}:{password}@{server.host}:{server.port}/x")
        assert "hunter2" not in str(raised.value)
