import asyncio
import gzip
import logging
from collections import Counter

import pytest
from fastapi import FastAPI, Request, Response
from fastapi.responses import StreamingResponse

from casewright_cli.servers.process import free_port
from casewright_contracts.messages import ToolObserved
from tests.gateway.gateway import Gateway, call
from tests.gateway.library_pack import loan
from tests.gateway.own_systems import SECRET, declaring, serving, tool
from tests.support.bench import eventually

JSON = "application/json"


class Shelf:
    def __init__(self):
        self.app, self.seen, self.release = FastAPI(), [], asyncio.Event()
        self.app.api_route("/{name:path}", methods=["GET", "POST"])(self.answer)

    async def answer(self, name: str, request: Request):
        self.seen.append(request)
        if name.isdecimal():
            headers = {"location": "/moved", "retry-after": "7", "set-cookie": "who=ada"}
            return Response(f"Not for {SECRET}", int(name), headers, "text/plain")
        match name:
            case "hang":
                await self.release.wait()
            case "flood":
                return StreamingResponse(b"x" * 65_536 for _ in range(10_000))
            case "packed":
                return Response(gzip.compress(b"x" * 10**6), headers={"content-encoding": "gzip"})
            case "dirt":
                return Response(rb'{"a\u0000": [NaN, "\ud800"]}', media_type=JSON)
            case "deep":
                return Response(b"[" * 300 + b"]" * 300, media_type=JSON)
            case "broken":
                return Response(b"{", media_type=JSON)
        return {"url": str(request.url), "body": (await request.body()).decode()}


@pytest.fixture
async def shelf(monkeypatch):
    monkeypatch.setenv("SHELF_KEY", SECRET)
    shelf = Shelf()
    async with serving(shelf.app) as shelf.url:
        yield shelf
        shelf.release.set()


def fetching(url, **entry):
    return tool(
        "name", optional=["q"], http={"url": url + "/{name}?q={q}&key=${SHELF_KEY}"}, **entry
    )


async def test_arguments_fill_only_their_places(admin_url, tmp_path, shelf, caplog):
    caplog.set_level(logging.DEBUG)
    posting = {"method": "POST", "url": shelf.url + "/cases/{id}"}
    tools = {
        "fetch": fetching(shelf.url),
        "search": tool("words", http=posting, fixed={"id": "case_id", "desk": "tenant_id"}),
    }
    async with declaring(admin_url, tmp_path, tools) as gateway:
        found = await gateway.read("fetch", name="//a/b?c#d@e", q="x&key=y")
        sent = shelf.seen[0].scope
        assert sent["raw_path"] == b"/%2F%2Fa%2Fb%3Fc%23d%40e"
        assert shelf.seen[0].query_params.multi_items() == [("q", "x&key=y"), ("key", SECRET)]
        assert found.output["result"]["url"].endswith("key=[hidden]")
        await gateway.read("fetch", name="emma")
        assert list(shelf.seen[1].query_params) == ["key"]

        for name in ("..", ".", "", "../admin", "a\\..\\b"):
            assert (await gateway.read("fetch", name=name)).error.code == "unsafe_argument"
        assert len(shelf.seen) == 2

        assert (await gateway.read("search", words="Emma")).output["result"] == {
            "url": f"{shelf.url}/cases/L-1",
            "body": '{"words":"Emma","desk":"tenant-a"}',
        }
    assert "s3cr3t" not in caplog.text + repr(gateway.heard)


async def test_each_failure_is_named_and_tried_once(admin_url, tmp_path, shelf):
    expected = {
        "404": ("tool_failed", False),
        "302": ("tool_failed", False),
        "403": ("tool_unauthorised", False),
        "429": ("tool_rate_limited", True),
        "500": ("tool_unavailable", True),
        "flood": ("output_too_large", False),
        "packed": ("invalid_output", False),
        "deep": ("invalid_output", False),
        "broken": ("invalid_output", False),
    }
    tools = {"fetch": fetching(shelf.url), "away": fetching(f"http://127.0.0.1:{free_port()}")}
    async with declaring(admin_url, tmp_path, tools) as gateway:
        faults = {name: (await gateway.read("fetch", name=name)).error for name in expected}
        away = (await gateway.read("away", name="a")).error
        dirt = await gateway.read("fetch", name="dirt")
    assert {name: (each.code, each.retryable) for name, each in faults.items()} == expected
    assert (away.code, away.retryable) == ("tool_unavailable", True)
    assert faults["429"].retry_after_seconds == 7
    assert faults["404"].message.endswith("Not for [hidden]")
    assert dirt.output == {"result": {"a\ufffd": [None, "\ufffd"]}}
    assert [each.path_params["name"] for each in shelf.seen] == [*expected, "dirt"]
    assert not any(each.cookies for each in shelf.seen)


async def test_a_failing_tool_is_left_alone_and_then_tried_again(admin_url, tmp_path, shelf):
    tools = {"fetch": fetching(shelf.url), "other": fetching(shelf.url)}
    breaker = {"tool_breaker_failures": 2, "tool_breaker_seconds": 1}
    async with declaring(admin_url, tmp_path, tools, **breaker) as gateway:
        for name in ("404", "404", "500", "500"):
            await gateway.read("fetch", name=name)
        fault = (await gateway.read("fetch", name="emma")).error
        assert (fault.code, fault.retryable, len(shelf.seen)) == ("circuit_open", True, 4)
        assert (await gateway.read("other", name="emma")).output
        await asyncio.sleep(1)
        assert (await gateway.read("fetch", name="emma")).output


async def test_a_hung_system_holds_up_no_other_read(admin_url, tmp_path, shelf):
    tools = {"hung": fetching(shelf.url, at_once=2), "fetch": fetching(shelf.url)}
    async with declaring(admin_url, tmp_path, tools, slow_reads_max=15) as gateway:
        await gateway.send(*(call("hung", name="hang") for _ in range(20)))
        for _ in range(15):
            assert (await gateway.expect(ToolObserved)).observation.error.code == "tool_busy"
        assert (await gateway.read("fetch", name="emma")).output
        assert (await gateway.read("get", kind="case", value="L-1")).output
        await eventually(lambda: len(shelf.seen) == 3)
        assert Counter(each.path_params["name"] for each in shelf.seen) == {"hang": 2, "emma": 1}
        shelf.release.set()
        for _ in range(5):
            assert (await gateway.expect(ToolObserved)).observation.output


async def test_stragglers_answer_by_themselves_and_pause_it_when_full(admin_url, tmp_path):
    async with Gateway(
        admin_url, tmp_path, tool_seconds=1.5, slow_reads_max=4
    ).running() as gateway:
        await gateway.load(loan("L-1"))
        await gateway.send(call("misbehave", name="hang"))
        await gateway.send(call("get", kind="case", value="L-1"))
        assert [each.observation.call.tool for each in gateway.heard] == ["get"]

        await gateway.send(*(call("misbehave", name="hang") for _ in range(3)))
        await gateway.send(call("find", kind="case", value="ada"))
        assert gateway.heard[1].observation.error.code == "tool_timeout"
