import asyncio
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest
import uvloop

from casewright_intake.documents import child
from casewright_intake.documents import pool as pool_module
from casewright_intake.documents.pool import ReaderPool, default_size
from casewright_intake.documents.read import read_file
from tests.support.specimens import photo

PHOTO = photo(["Delivery Note", "Signed by the driver"])


def readers(parent: int | None = None) -> list[psutil.Process]:
    def is_reader(process):
        try:
            return child.__name__ in process.cmdline()
        except psutil.Error:
            return False

    return [process for process in psutil.Process(parent).children() if is_reader(process)]


async def until(condition):
    async with asyncio.timeout(30):
        while not (result := condition()):
            await asyncio.sleep(0.005)
    return result


@pytest.fixture
async def make_pool():
    pools = []

    def make(size=1, **options):
        pools.append(ReaderPool(size, **options))
        return pools[-1]

    yield make
    for pool in pools:
        await pool.close()
    assert readers() == []


async def test_readers_start_on_demand_are_bounded_and_hold_no_secrets(make_pool, monkeypatch):
    monkeypatch.setenv("CASEWRIGHT_TOKEN", "secret")
    pool = make_pool(2)
    assert readers() == []
    texts = await asyncio.gather(*(pool.read(b"file %d" % number) for number in range(9)))
    assert [text.pages[0].text for text in texts] == [f"file {number}" for number in range(9)]
    assert len(readers()) == 2
    for reader in readers():
        assert "secret" not in reader.environ().values()
        assert reader.nice() > os.nice(0) or reader.nice() == 19


def test_a_photo_is_read_under_uvloop_in_another_thread():
    async def read():
        pool = ReaderPool(default_size())
        try:
            await pool.read(b" " * 5_000_000)
            return await pool.read(PHOTO)
        finally:
            await pool.close()

    with ThreadPoolExecutor() as threads:
        text = threads.submit(uvloop.run, read()).result()
    assert text.pages[0].text == "Delivery Note\nSigned by the driver"


def test_reading_a_photo_without_a_reader_process_leaves_floats_as_they_are():
    assert read_file(PHOTO).readable
    assert sys.float_info.min / 2 > 0


async def test_an_idle_reader_ends(make_pool, monkeypatch):
    monkeypatch.setattr(pool_module, "IDLE_SECONDS", 0.05)
    await make_pool().read(b"one")
    await until(lambda: not readers())


async def test_the_time_limit_is_transient(make_pool):
    text = await make_pool(seconds=0.05).read(PHOTO)
    assert text.transient
    assert "0.05 seconds" in text.problems[0]


async def test_the_memory_limit_is_the_files_fault_and_the_pool_goes_on(make_pool):
    pool = make_pool(memory_mb=90)
    text = await pool.read(PHOTO)
    assert "90 MB" in text.problems[0]
    assert not text.transient
    assert (await pool.read(b"next")).readable


@pytest.mark.parametrize("kills", [1, 2])
async def test_a_killed_reader_is_replaced_once(make_pool, kills):
    reading = asyncio.create_task(make_pool().read(b"words"))
    killed = []
    for _ in range(kills):
        (reader,) = await until(lambda: [one for one in readers() if one not in killed])
        reader.kill()
        killed.append(reader)
    text = await reading
    assert (text.readable, text.transient) == (kills == 1, kills == 2)


async def test_cancelling_ends_the_reader_and_frees_its_place(make_pool):
    pool = make_pool()
    reading = asyncio.create_task(pool.read(PHOTO))
    await until(readers)
    reading.cancel()
    await until(lambda: not readers())
    assert (await pool.read(b"next")).pages[0].text == "next"


async def test_closing_answers_reads_that_are_running_or_waiting(make_pool):
    pool = make_pool()
    reads = asyncio.gather(pool.read(PHOTO), pool.read(PHOTO))
    await until(readers)
    await pool.close()
    assert [text.transient for text in await reads] == [True, True]


PARENT = """
import asyncio, contextlib, sys
from casewright_intake.documents.pool import ReaderPool
async def main():
    pool, content = ReaderPool(1), sys.stdin.buffer.read()
    await pool.read(b"warm")
    print(*{"numpy", "PIL", "pypdfium2", "rapidocr"} & set(sys.modules), flush=True)
    while True:
        await pool.read(content)
with contextlib.suppress(KeyboardInterrupt):
    asyncio.run(main())
"""


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_a_busy_reader_ends_quietly_with_its_parent(ending):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", PARENT], **pipes) as parent:
        try:
            parent.stdin.write(PHOTO)
            parent.stdin.close()
            assert parent.stdout.readline() == b"\n", "the parent loaded a heavy library"
            (reader,) = readers(parent.pid)
            time.sleep(0.1)
            parent.send_signal(ending)
            parent.wait(10)
        finally:
            parent.kill()
        assert parent.stderr.read() == b""

    def is_gone():
        try:
            return reader.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    asyncio.run(until(is_gone))
