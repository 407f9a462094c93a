"""The `approval.requested` web hook, against a receiver on loopback."""

import asyncio
import json
import logging
import time
from dataclasses import dataclass

import pytest
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter
from standardwebhooks.webhooks import Webhook

from casewright_approval import service
from casewright_approval.webhooks import outgoing
from casewright_runtime import webhooks
from casewright_runtime.wire import pack
from tests.approval.support import (
    a_request,
    answers,
    decide,
    event,
    pending,
    post_webhook,
    shown,
    signed,
    withdrawal,
)
from tests.support.bench import TENANT, WIRE, Bench, eventually


@dataclass
class Call:
    headers: dict
    body: bytes
    at: float

    @property
    def approval_id(self):
        return json.loads(self.body)["data"]["approval_id"]


class Receiver:
    """Answers each call with the status that `answer` gives."""

    def __init__(self):
        self.calls = []

    async def answer(self, call):
        return 204

    async def serve(self, reader, writer):
        try:
            head = (await reader.readuntil(b"\r\n\r\n")).decode().splitlines()[1:-1]
            headers = {k.lower(): v for k, v in (line.split(": ", 1) for line in head)}
            body = await reader.readexactly(int(headers["content-length"]))
            self.calls.append(call := Call(headers, body, time.monotonic()))
            status = await self.answer(call)
            writer.write(
                f"HTTP/1.1 {status} X\r\nlocation: /b\r\nconnection: close\r\n\r\n".encode()
            )
        finally:
            writer.close()

    async def called(self, times):
        await eventually(lambda: len(self.calls) >= times)
        return self.calls


@pytest.fixture
async def receiver():
    receiver = Receiver()
    server = await asyncio.start_server(receiver.serve, "127.0.0.1", 0)
    receiver.url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/a"
    yield receiver
    server.close()


@pytest.fixture
def stopped(admin_url, receiver):
    return Bench(service, admin_url, approval_webhook_url=receiver.url)


@pytest.fixture
async def bench(stopped):
    async with stopped.running():
        yield stopped


async def test_it_is_signed_anew_and_sent_until_it_is_taken(bench, receiver, secret):
    async def redirect_once(call):
        return 307 if len(receiver.calls) == 1 else 200

    receiver.answer = redirect_once
    request = await pending(bench)
    first, second = await receiver.called(2)
    assert second.at - first.at >= 1
    assert first.headers["webhook-id"] == second.headers["webhook-id"]
    assert first.headers["webhook-signature"] != second.headers["webhook-signature"]
    for call in (first, second):
        announced = Webhook(secret).verify(call.body, call.headers)
        assert announced["type"] == "approval.requested"
        assert announced["data"] == await shown(bench, request)
    await eventually(lambda: bench.admin.rows("SELECT 1 FROM approvals WHERE announce_at IS NULL"))


async def test_a_receiver_may_decide_before_it_answers(bench, receiver, secret):
    request, statuses = a_request(), []

    async def approve(call):
        response = await post_webhook(bench, event(request), signed(secret, event(request)))
        statuses.append(response.status_code)
        return 204

    receiver.answer = approve
    await bench.send(request)
    assert await eventually(lambda: statuses) == [200]
    assert [answer.outcome for answer in await answers(bench)] == ["approved"]


async def test_only_what_is_pending_is_announced(bench, receiver):
    async def fail(call):
        return 500

    receiver.answer = fail
    overtaken, overdue, decided = a_request(), a_request(seconds=-1), a_request()
    await bench.send(withdrawal(overtaken, "cancelled"))
    await bench.send(overtaken, overdue, decided)
    await receiver.called(1)
    await decide(bench, decided)
    waiting = await pending(bench)
    calls = await receiver.called(3)
    assert [call.approval_id for call in calls] == [decided.approval_id, *[waiting.approval_id] * 2]


async def test_silent_calls_are_bounded_and_timed_out(bench, receiver, monkeypatch):
    monkeypatch.setattr(outgoing, "IN_FLIGHT_MAX", 2)
    monkeypatch.setattr(webhooks, "CALL_SECONDS_MAX", 0.6)
    receiver.answer = lambda call: asyncio.sleep(60)
    await bench.send(*(a_request() for _ in range(3)))
    first, second, third = (await receiver.called(3))[:3]
    assert second.at - first.at < 0.3 < third.at - first.at


async def test_a_call_that_a_stop_cut_off_is_made_again(stopped, receiver, monkeypatch):
    monkeypatch.setattr(webhooks, "LEASE_SECONDS", 1)
    receiver.answer = lambda call: asyncio.sleep(60)
    async with stopped.running():
        await pending(stopped)
        await receiver.called(1)
    receiver.calls.clear()
    async with stopped.running():
        await receiver.called(1)


async def test_two_replicas_announce_each_approval_once(bench, admin_url, receiver):
    replica = Bench(service, admin_url, approval_webhook_url=receiver.url)
    requests = [a_request() for _ in range(60)]
    async with replica.running():
        await asyncio.gather(bench.send(*requests), replica.send(*reversed(requests)))
        await receiver.called(60)
    assert sorted(c.approval_id for c in receiver.calls) == [r.approval_id for r in requests]


def test_the_back_off_doubles_from_a_second_to_a_minute():
    waits = [webhooks.back_off(attempt).total_seconds() for attempt in (1, 2, 3, 7, 100_000)]
    assert waits == [1, 2, 4, 60, 60]


async def test_one_trace_crosses_the_wait_with_no_contents(stopped, receiver, monkeypatch, caplog):
    exporter, trace = InMemorySpanExporter(), "ab" * 16
    monkeypatch.setattr("casewright_runtime.service.exporter_for", lambda settings: exporter)
    caplog.set_level(logging.DEBUG, "casewright")
    request = a_request()
    async with stopped.running() as bench:
        await bench.bus.publish([WIRE.sign(pack(request, f"00-{trace}-{'cd' * 8}-01"))])
        await eventually(lambda: len(exporter.get_finished_spans()) == 2)
        await decide(bench, request, reason="Looks right")
        await bench.send(withdrawal(request, "cancelled"))
    spans = {span.name: span for span in exporter.get_finished_spans()}
    assert {f"{span.context.trace_id:032x}" for span in spans.values()} == {trace}
    assert receiver.calls[0].headers["traceparent"][3:35] == trace
    for name in ("approval.announce", "approval.decide", "approval.withdraw"):
        assert spans[name].parent.span_id == spans["approval.request"].context.span_id
    told = caplog.text + str([dict(span.attributes) for span in spans.values()])
    assert not any(private in told for private in ("Ada", "Looks right", "Zoë", TENANT))


async def test_an_escalation_is_announced_after_the_request(bench, receiver):
    await pending(bench)
    await receiver.called(1)
    rules = {"rules": [{"name": "slow", "escalate_after": "1s"}]}
    await bench.http.put("/v1/approval-rules", json=rules)
    first, second = await receiver.called(2)
    news = json.loads(second.body)
    assert (news["type"], news["data"]["escalated"]) == ("approval.escalated", True)
    assert first.headers["webhook-id"] != second.headers["webhook-id"]
    await eventually(lambda: bench.admin.rows("SELECT 1 FROM approvals WHERE announce_at IS NULL"))
