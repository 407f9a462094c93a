"""What a pack derives at import, and two packs in one tenant."""

import asyncio
import json
import time
from dataclasses import replace

import pytest

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.tools import Derived, Reading, Tool, ToolSpec
from casewright_contracts.values import sha256
from tests.gateway.gateway import Gateway
from tests.gateway.library_pack import TOOLS, Answer, Query, fees, import_desk, loan

LARGE = bytes(range(256)) * 120_000


@pytest.fixture
def made():
    return []


@pytest.fixture
async def gateway(admin_url, tmp_path, made):
    def make(key):
        made.append(key)
        time.sleep(0.3)
        if key == "too-few":
            raise ValueError("Give two examples at least.")
        if key == "misshapen":
            raise BadInput(Problem(file="loans.json", message="No label."))
        return LARGE if key == "large" else key.encode()

    def deriving(files):
        desk = import_desk(files)
        keys = [record.body["index"] for record in desk.records if "index" in record.body]
        return replace(desk, derived=[Derived(key, lambda key=key: make(key)) for key in keys])

    async def derived(scope, query):
        content = await scope.derived(query.value)
        return Reading(Answer(text=sha256(content) if content else ""))

    tool = Tool(ToolSpec("derived", "A digest.", Query, Answer), derived)
    packs = {"library": replace(TOOLS, import_desk=deriving, tools=[tool]), "archive": TOOLS}
    async with Gateway(admin_url, tmp_path, packs).running() as running:
        yield running


async def digest(gateway, key, **options):
    return (await gateway.read("derived", kind="", value=key, **options)).output["text"]


def folder(*records):
    return {"loans.json": json.dumps(records).encode()}


async def test_it_is_made_once_for_concurrent_imports_and_kept_for_its_tenant(gateway, made):
    desk = loan("L-1"), fees("f", index="large")
    await asyncio.gather(*(gateway.load(*desk, pack="library") for _ in range(3)))
    await gateway.load(*desk, pack="library")

    assert made == ["large"]
    assert await digest(gateway, "large") == sha256(LARGE)
    assert await digest(gateway, "large", tenant="other") == ""
    assert await digest(gateway, "none") == ""


@pytest.mark.parametrize(("key", "said"), [("too-few", "two examples"), ("misshapen", "No label")])
async def test_what_cannot_be_made_stores_nothing_and_holds_up_no_retry(gateway, made, key, said):
    for _ in range(2):
        answer = await gateway.post_folder(folder(loan("L-1", index=key)), pack="library")
        assert (answer.status_code, said in answer.text) == (422, True)
    assert (made, (await gateway.case())["code"]) == ([key, key], "case_not_found")


async def test_the_lease_of_a_maker_that_died_is_taken_over(gateway, made):
    await gateway.load(fees("f", index="one"), pack="library")
    await gateway.admin.rows(
        "UPDATE derived SET content = NULL, leased_until = now() - interval '1 s' RETURNING 1"
    )
    await gateway.load(fees("f", index="one"), pack="library")
    assert made == ["one", "one"]


async def test_only_what_no_record_names_is_removed_and_not_at_once(gateway):
    async def kept():
        return {key for (key,) in await gateway.admin.rows("SELECT key_in_json FROM derived")}

    await gateway.load(fees("f", index="one"), fees("g", index="two"), pack="library")
    await gateway.load(fees("f", index="three"), pack="library")
    assert await kept() == {"one", "two", "three"}

    await gateway.admin.rows("UPDATE derived SET named_at = now() - interval '2 h' RETURNING 1")
    await gateway.load(loan("L-1"), pack="library")
    assert await kept() == {"two", "three"}


async def test_a_pack_neither_removes_nor_takes_over_the_records_of_another(gateway):
    await gateway.load(loan("L-1"), fees("f"), scans={"L-1/a": b"a"}, pack="library")
    replaced = await gateway.load(loan("A-1"), pack="archive", replace=True)
    assert (replaced["removed"], replaced["shared_records_changed"]) == (0, 0)
    assert len((await gateway.case())["files"]) == 1

    refused = await gateway.post_folder(folder(fees("f"), loan("L-1")), pack="archive")
    assert refused.status_code == 409
    assert "case 'L-1' of the pack 'library'" in refused.json()["detail"]

    await gateway.load(pack="library", replace=True)
    assert (await gateway.load(loan("L-1"), pack="archive"))["created"] == 1


async def test_a_desk_is_warmed_up_when_it_is_stored_and_not_when_it_is_only_read(
    admin_url, tmp_path
):
    warmed = []

    def warming(files):
        return replace(import_desk(files), warm_up=lambda: warmed.append(True))

    tools = replace(TOOLS, import_desk=warming, demo=lambda: folder(loan("L-9")))
    async with Gateway(admin_url, tmp_path, {"library": tools}).running() as gateway:
        await gateway.load(loan("L-1"), dry_run=True)
        assert (await gateway.http.get("/v1/samples")).json()["case_ids"] == []
        assert warmed == []
        await gateway.load(loan("L-1"))
        assert warmed == [True]
