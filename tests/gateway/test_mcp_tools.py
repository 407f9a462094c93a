import logging
import sys
from pathlib import Path

import psutil
import pytest
from starlette.responses import Response

from casewright_contracts.observations import OpenedCase
from casewright_contracts.values import digest
from tests.gateway.catalogue_server import catalogue
from tests.gateway.library_pack import loan
from tests.gateway.own_systems import SECRET, declaring, serving, tool
from tests.support.bench import TENANT, eventually

PROGRAM = {
    "command": sys.executable,
    "args": [str(Path(__file__).with_name("catalogue_server.py"))],
    "env": {"SHELF_KEY": "${SHELF_KEY}"},
}
TOOLS = {
    "book": tool("title", server="shelf", remote_name="find_book", fixed={"branch": "tenant_id"}),
    "count": tool(server="shelf", tenants="*", seconds=30),
    "process": tool(server="shelf", seconds=30),
    "trick": tool("name", server="shelf"),
    "slow": tool("name", server="shelf", remote_name="trick", seconds=0.2),
}


@pytest.fixture(autouse=True)
def secret(monkeypatch):
    monkeypatch.setenv("SHELF_KEY", SECRET)


def at(url):
    return {"shelf": {"url": f"{url}/mcp", "headers": {"Authorization": "Bearer ${SHELF_KEY}"}}}


def is_gone(pid):
    try:
        return psutil.Process(pid).status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


async def check_answers(gateway):
    assert (await gateway.read("count")).output == {"result": 7}
    book = await gateway.read("book", title="Emma")
    assert book.output == {"result": {"title": "Emma", "branch": TENANT}}
    sha256 = digest(book.output)
    assert [(e.ref, e.sha256) for e in book.evidence] == [(f"tool://book@{sha256[:12]}", sha256)]
    assert (await gateway.read("trick", name="json")).output == {"result": {"shelf": 3}}
    cover = await gateway.read("trick", name="cover")
    assert cover.output == {"result": "The cover:\n(image left out)"}
    failed = await gateway.read("trick", name="fail")
    assert (failed.error.code, failed.error.retryable, failed.output) == (
        "tool_failed",
        False,
        None,
    )
    assert "No such shelf. Key: [hidden]" in failed.error.message
    assert (await gateway.read("trick", name="flood")).error.code == "output_too_large"
    assert (await gateway.read("count")).output == {"result": 7}


async def test_a_stdio_server_is_shared_restarted_and_leaves_no_process(admin_url, tmp_path):
    async with declaring(admin_url, tmp_path, TOOLS, {"shelf": PROGRAM}) as gateway:
        first = (await gateway.read("process")).output["result"]
        first["environment"].pop("LC_CTYPE", None)  # Python sets it for itself.
        assert first["environment"] == {"SHELF_KEY": "[hidden]"}
        await check_answers(gateway)
        assert (await gateway.read("process")).output["result"]["pids"][0] == first["pids"][0]

        died = (await gateway.read("trick", name="die")).error
        assert (died.code, died.retryable) == ("tool_unavailable", True)
        second = (await gateway.read("process")).output["result"]
        assert second["pids"][0] != first["pids"][0]
    await eventually(lambda: all(map(is_gone, first["pids"] + second["pids"])), 1)


@pytest.mark.parametrize("era", ["current", "older"])
async def test_a_server_over_http_gets_each_call_once(admin_url, tmp_path, caplog, era):
    caplog.set_level(logging.DEBUG, "casewright")
    calls, keys, statuses = [], set(), []
    app = catalogue(calls).streamable_http_app(json_response=era == "current")

    async def front(scope, receive, send):
        headers, answer = dict(scope.get("headers", ())), app
        if headers:
            keys.add(headers[b"authorization"].decode())
            if era == "older" and headers.get(b"mcp-method") == b"server/discover":
                answer = Response(status_code=500)
            elif statuses and scope["method"] == "POST":
                answer = Response(status_code=statuses.pop(), headers={"location": "/mcp"})
        await answer(scope, receive, send)

    async with serving(front) as url, declaring(admin_url, tmp_path, TOOLS, at(url)) as gateway:
        await check_answers(gateway)
        for status, retryable in [(429, True), (503, True), (307, False), (401, False)]:
            statuses.append(status)
            fault = (await gateway.read("book", title="Dune")).error
            assert (str(status) in fault.message, fault.retryable) == (True, retryable)
        late = (await gateway.read("slow", name="hang")).error
        assert (late.code, late.retryable) == ("tool_timeout", True)
        assert (await gateway.read("count")).output == {"result": 7}
    assert calls == ["Emma", "json", "cover", "fail", "flood", "hang"]
    assert keys == {f"Bearer {SECRET}"}
    assert SECRET not in repr(gateway.heard)
    assert all(SECRET not in r.getMessage() for r in caplog.records if "server" not in r.name)


async def test_only_the_settings_decide_who_may_call_what(admin_url, tmp_path):
    calls = []
    tools = {
        **TOOLS,
        "discard": tool(server="shelf", remote_name="burn", side_effect="destructive"),
        "unused": tool(server="shelf", remote_name="burn", packs=[]),
    }
    async with (
        serving(catalogue(calls).streamable_http_app()) as url,
        declaring(admin_url, tmp_path, tools, at(url)) as gateway,
    ):
        await gateway.load(loan("L-1"))
        await gateway.load(loan("L-1"), headers=await gateway.headers("tenant-b"))
        ours = OpenedCase.model_validate((await gateway.read("open_case")).output)
        assert {each.name for each in ours.tools} == {*TOOLS, "discard"}
        theirs = (await gateway.read("open_case", tenant="tenant-b")).output
        assert [each["name"] for each in theirs["tools"]] == ["count"]
        folder = {"loans.json": b"[]", "contract.yaml": b"authority: {allowed_tools: [book]}"}
        assert (await gateway.post_folder(folder)).status_code == 200
        other = await gateway.headers("tenant-b")
        assert (await gateway.post_folder(folder, other)).status_code == 422

        denied = [await gateway.read(name) for name in ("burn", "discard", "unused")]
        denied.append(await gateway.read("book", tenant="tenant-b", title="Emma"))
        assert {each.error.code for each in denied} == {"tool_denied"}
        for bad in ({}, {"title": 1}, {"title": "a", "branch": "b"}, {"title": "a", "all": True}):
            assert (await gateway.read("book", **bad)).error.code == "invalid_arguments"
    assert calls == []
