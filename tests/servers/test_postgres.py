import asyncio
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
from pathlib import Path

import asyncpg
import pytest

from casewright_cli.servers.postgres import Postgres
from casewright_cli.servers.process import ServerError, process_identity, wait_until


async def query(server: Postgres, sql: str) -> object:
    connection = await asyncpg.connect(server.url)
    try:
        return await connection.fetchval(sql)
    finally:
        await connection.close()


@pytest.fixture(scope="module")
def original(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A stopped database with one note, under a folder that only its owner can enter."""
    home = tmp_path_factory.mktemp("closed home")
    home.chmod(0o700)
    with Postgres(home / "postgres") as server:
        asyncio.run(query(server, "create table notes as select '理赔' as note"))
    return home / "postgres"


@pytest.fixture
def folder(original: Path, tmp_path: Path) -> Path:
    return shutil.copytree(original, tmp_path / "postgres")


async def test_data_reopens_inside_a_closed_folder_that_stays_closed(original):
    with Postgres(original) as server:
        assert await query(server, "select length(note) from notes") == 2
        assert await query(server, "show listen_addresses") == "127.0.0.1"
        with pytest.raises(asyncpg.InvalidPasswordError):
            await asyncpg.connect(server.url, password="wrong")

    assert not server.alive()
    assert stat.S_IMODE(original.parent.stat().st_mode) == 0o700
    assert stat.S_IMODE((original / "password").stat().st_mode) == 0o600
    assert not (original / "cluster").is_symlink()


async def test_a_copy_of_a_running_home_opens_and_leaves_the_original_alone(folder, tmp_path):
    with Postgres(folder) as first:
        with Postgres(shutil.copytree(folder, tmp_path / "copy")) as second:
            await query(second, "delete from notes")
        assert await query(first, "select note from notes") == "理赔"


async def test_commits_survive_kill_9_although_a_busy_backend_lives_on(folder):
    with Postgres(folder) as server:
        url = server.url
        busy = await asyncpg.connect(url)
        await busy.execute("insert into notes values ('committed')")
        spinning = asyncio.ensure_future(busy.execute("do $$ begin loop end loop; end $$"))
        await asyncio.sleep(0.1)
        os.kill(server.pid, signal.SIGKILL)
        assert wait_until(lambda: not server.alive(), 5)

        server.start()

        assert server.url == url
        assert await query(server, "select count(*) from notes") == 2
        with pytest.raises(asyncpg.ConnectionDoesNotExistError):
            await spinning


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux signals a parent's death")
async def test_the_server_ends_with_a_killed_parent_and_opens_again(folder):
    script = (
        "import os, pathlib, sys; from casewright_cli.servers.postgres import Postgres\n"
        "server = Postgres(pathlib.Path(sys.argv[1])); server.start()\n"
        "print(server.pid, flush=True); os.kill(os.getpid(), 9)"
    )
    pid = int(subprocess.run([sys.executable, "-c", script, folder], stdout=subprocess.PIPE).stdout)

    assert wait_until(lambda: process_identity(pid) is None, 10)
    with Postgres(folder) as server:
        assert await query(server, "select note from notes") == "理赔"


def test_a_second_server_on_the_same_folder_is_refused(folder):
    with Postgres(folder) as first:
        with pytest.raises(ServerError, match="already running"):
            Postgres(folder).start()
        assert first.alive()


def test_a_taken_port_is_named(folder):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        with pytest.raises(ServerError, match=f"port {port}.*--port 0"):
            Postgres(folder, port).start()


def test_a_failed_start_shows_the_log(folder):
    (folder / "cluster/data/postgresql.conf").write_text("no_such_setting = 1\n")
    with pytest.raises(ServerError, match="no_such_setting"):
        Postgres(folder).start()
