"""Limits and problem documents, through a real server."""

import time
from contextlib import asynccontextmanager

import httpx2
import pytest
from fastapi import APIRouter
from pydantic import BaseModel

from casewright_cli.servers.process import free_port
from casewright_runtime.failures import Outage, SetupError
from casewright_runtime.host import running
from casewright_runtime.http.limits import BODY_BYTES_MAX, RateLimit
from casewright_runtime.memory_bus import MemoryBus
from casewright_runtime.service import Runtime, Service
from casewright_runtime.settings import ServiceSettings

pytestmark = pytest.mark.quick

JSON = {"content-type": "application/json"}

router = APIRouter()


class Note(BaseModel):
    text: str


@router.post("/notes")
async def take_note(note: Note) -> int:
    return len(note.text)


@router.get("/broken")
async def broken() -> None:
    raise ValueError("private\x00\ud800")


@router.get("/away")
async def away() -> None:
    raise Outage("PostgreSQL is unavailable")


@asynccontextmanager
async def serving(port=None, **settings):
    port = port or free_port()
    runtime = Runtime("test", ServiceSettings(port=port, **settings), MemoryBus())
    async with (
        running(runtime, Service(handle=None, routers=[router]), at_work=False),
        httpx2.AsyncClient(base_url=f"http://127.0.0.1:{port}") as http,
    ):
        yield http


@pytest.fixture
async def http():
    async with serving() as http:
        yield http


def problem(response):
    document = response.json()
    assert response.headers["content-type"] == "application/problem+json"
    assert document["status"] == response.status_code
    assert document["type"] and document["title"] and document["detail"]
    return response.status_code, document["code"]


async def test_a_body_past_the_limit_is_refused_declared_or_chunked(http):
    async def chunks(body):
        for start in range(0, len(body), 4096):
            yield body[start : start + 4096]

    fits = b'{"text": "a"}'.ljust(BODY_BYTES_MAX)
    for frame in (bytes, chunks):
        assert (await http.post("/notes", content=frame(fits), headers=JSON)).json() == 1
        refused = await http.post("/notes", content=frame(fits + b" "), headers=JSON)
        assert problem(refused) == (413, "body_too_large")


async def test_a_caller_past_the_rate_is_told_when_to_return():
    async with serving(requests_per_second=0.5) as http:
        *allowed, refused = [await http.get("/metrics") for _ in range(3)]
        assert [response.status_code for response in allowed] == [200, 200]
        assert problem(refused) == (429, "too_many_requests")
        assert 1 <= int(refused.headers["retry-after"]) <= 2
        assert (await http.get("/metrics", headers={"X-API-Key": "another"})).status_code == 200
        assert (await http.get("/healthz")).status_code == 200


def test_the_allowance_returns_with_time_up_to_one_burst():
    limit = RateLimit(per_second=1)
    assert [limit.seconds_to_wait("a", 0) for _ in range(6)] == [0, 0, 0, 0, 1, 1]
    assert [limit.seconds_to_wait("a", 1) for _ in range(2)] == [0, 1]
    assert [limit.seconds_to_wait("a", 999) for _ in range(5)] == [0, 0, 0, 0, 1]


async def test_every_refusal_is_a_problem_document(http):
    assert problem(await http.get("/nowhere")) == (404, "not_found")
    assert problem(await http.get("/notes")) == (405, "method_not_allowed")
    outage = await http.get("/away")
    assert (problem(outage), outage.headers["retry-after"]) == ((503, "unavailable"), "2")
    untyped = await http.post("/notes", data={"text": "a"})
    assert "Content-Type: application/json" in untyped.json()["detail"]
    wrong = await http.post("/notes", json={"text": ["private"]})
    assert problem(wrong) == (422, "invalid_request")
    assert "body.text" in wrong.text and "private" not in wrong.text


async def test_json_that_breaks_parsers_is_the_callers_fault(http):
    for body in (
        b"",
        b"{",
        b"\xff\xfe\xfd",
        b"[" * 60_000,
        b'{"text":' + b"[" * 900 + b"]" * 900 + b"}",
        b'{"text": NaN, "\\ud800": 1}',
        b'{"text": ' + b"9" * 9000 + b"}",
    ):
        status, _ = problem(await http.post("/notes", content=body, headers=JSON))
        assert status in (400, 422)


async def test_a_fault_of_ours_leaks_to_neither_caller_nor_log(http, caplog):
    response = await http.get("/broken")
    assert problem(response) == (500, "internal_error")
    assert "ValueError at test_http.py" in caplog.text
    assert "private" not in response.text + caplog.text
    assert (await http.get("/readyz")).status_code == 200


async def test_a_small_answer_does_not_wait_for_a_delayed_ack(http):
    await http.get("/healthz")
    seconds = []
    for _ in range(10):
        started = time.monotonic()
        await http.get("/healthz")
        seconds.append(time.monotonic() - started)
    assert min(seconds) < 0.035


async def test_a_port_in_use_is_named(http):
    with pytest.raises(SetupError, match=f"{http.base_url.port}.*another port"):
        async with serving(http.base_url.port):
            pass
