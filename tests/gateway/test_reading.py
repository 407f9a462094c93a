import asyncio
from datetime import timedelta

import pytest

from casewright_contracts.documents import FileText, Part
from casewright_contracts.messages import FilesRead
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.values import sha256
from casewright_gateway.documents import reader_job, texts
from casewright_intake.documents.pool import ReaderPool
from tests.gateway.gateway import Gateway
from tests.gateway.library_pack import loan
from tests.support.bench import eventually

NOTE = b"Returned with a torn cover."


class Readers:
    """Watches the real pool, and can hold it up."""

    def __init__(self):
        self.read = []
        self.may_finish = asyncio.Event()
        self.may_finish.set()
        self.instead = None


@pytest.fixture
def readers(monkeypatch):
    readers, real = Readers(), ReaderPool.read

    async def read(pool, content):
        readers.read.append(content)
        await readers.may_finish.wait()
        return readers.instead or await real(pool, content)

    monkeypatch.setattr(ReaderPool, "read", read)
    monkeypatch.setattr(reader_job, "LEASE", timedelta(seconds=1))
    return readers


async def text_of(gateway, content, **options):
    return (await gateway.read("text", kind="", value=sha256(content), **options)).output["text"]


async def test_the_same_bytes_are_read_once_and_only_for_their_tenant(readers, gateway):
    await gateway.load(loan("L-1"), loan("L-2"), loan("L-3"), scans={"L-1/a": NOTE, "L-2/b": NOTE})
    told = [await gateway.expect(FilesRead), await gateway.expect(FilesRead)]
    await gateway.upload(NOTE, "L-3")

    assert {each.case_id for each in told} == {"L-1", "L-2"}
    assert (await gateway.read(OPEN_CASE, case_id="L-3")).error is None
    assert readers.read == [NOTE]
    assert await text_of(gateway, NOTE) == NOTE.decode()
    assert await text_of(gateway, NOTE, tenant="tenant-b") == ""


async def test_a_slow_file_holds_up_only_its_own_case_and_keeps_its_lease(readers, gateway):
    readers.may_finish.clear()
    await gateway.load(loan("L-1"), loan("L-2"), scans={"L-1/a": NOTE})
    await asyncio.sleep(1.5)

    assert (await gateway.read(OPEN_CASE, case_id="L-1")).error.code == "files_unread"
    assert (await gateway.read(OPEN_CASE, case_id="L-2")).error is None
    readers.may_finish.set()
    await gateway.expect(FilesRead)
    assert (await gateway.read(OPEN_CASE, case_id="L-1")).error is None
    assert readers.read == [NOTE]


async def test_a_file_that_was_being_read_is_read_after_a_restart(readers, admin_url, tmp_path):
    gateway = Gateway(admin_url, tmp_path)
    readers.may_finish.clear()
    async with gateway.running():
        await gateway.load(loan("L-1"), scans={"L-1/a": NOTE})
        await eventually(lambda: readers.read)
    readers.may_finish.set()
    async with gateway.running():
        await gateway.expect(FilesRead)
        assert await text_of(gateway, NOTE) == NOTE.decode()


@pytest.mark.parametrize("why", ["the reader failed", "the reader is newer"])
async def test_a_text_is_made_again_when_it_can_be_better(readers, gateway, monkeypatch, why):
    monkeypatch.setattr(texts, "RETRY_AFTER", timedelta(0))
    failure = Part(kind="unknown", problem="No.")
    readers.instead = FileText(parts=[failure], transient=why == "the reader failed")
    await gateway.load(loan("L-1"), scans={"L-1/a": NOTE})
    await gateway.expect(FilesRead)

    readers.instead = None
    if why == "the reader is newer":
        monkeypatch.setattr(texts, "READER_VERSION", texts.READER_VERSION + 1)
    assert (await gateway.read(OPEN_CASE)).error.code == "files_unread"
    await gateway.expect(FilesRead)
    assert await text_of(gateway, NOTE) == NOTE.decode()
