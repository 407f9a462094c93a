"""Each way in which a call fails: one request, a plain reason, and the right charge."""

import asyncio
import socket

import pytest

from casewright_runtime.clock import now
from tests.support.model_servers import ANTHROPIC, KEY, LOCAL, OPENAI, Reply, calls, in_turn
from tests.worker.rig import SECRET, failure, granted, request, said

SEVEN = ("look_up", {"id": "7"})
QUOTING = f"{SECRET} {KEY}"

# The reply; the code; whether to try again; whether the grant's whole cost is charged.
BOTH = [
    (Reply(status=500, text=QUOTING), "server_error", True, False),
    (Reply(status=529, text=QUOTING), "server_error", True, False),
    (Reply(status=502, raw=b"<html>Bad gateway</html>"), "server_error", True, False),
    (Reply(status=429, text=QUOTING), "rate_limited", True, False),
    (Reply(status=401, text=QUOTING), "authentication", False, False),
    (Reply(status=403, text=QUOTING), "authentication", False, False),
    (Reply(status=404, text=QUOTING), "unknown_model", False, False),
    (Reply(status=413, text=QUOTING), "context_window", False, False),
    (Reply(status=400, text=QUOTING), "request_rejected", False, False),
    (Reply(raw=QUOTING.encode()), "invalid_response", True, True),
    (Reply(raw=b"{}"), "invalid_response", True, True),
    (Reply(raw=b"[]"), "invalid_response", True, True),
    (Reply(raw=b"\xff\xfe\x00"), "invalid_response", True, True),
    (Reply(raw=b"[" * 100_000), "invalid_response", True, True),
    (Reply(raw=b"<html>", headers={"content-type": "text/html"}), "invalid_response", True, True),
    (Reply(hang_up=True), "connection", True, True),
]
TOO_LONG = "prompt is too long: 210000 tokens > 200000 maximum"
NO_CREDIT = "Your credit balance is too low to access the Anthropic API."
OWN = {
    ANTHROPIC: [
        (Reply(status=400, text=TOO_LONG), "context_window", False, False),
        (Reply(status=400, text=NO_CREDIT), "quota", False, False),
        (Reply(status=402), "quota", False, False),
    ],
    OPENAI: [
        (Reply(status=400, error_code="context_length_exceeded"), "context_window", False, False),
        (Reply(status=429, error_code="insufficient_quota"), "quota", False, False),
        (Reply(status=400, error_code="content_filter"), "refused", False, False),
    ],
}


async def test_each_failure_has_its_code_and_charge_and_quotes_nothing(
    start, model, server, caplog
):
    worker = start(model, model_breaker_failures=100)
    for reply, code, retryable, charged in BOTH + OWN[model]:
        server.script = reply

        answer = await worker.ask()

        assert (answer.fault.code, answer.fault.retryable) == (code, retryable), reply
        assert answer.spent.calls == (code != "rate_limited")
        assert answer.spent.cost_usd == (worker.grant.cost_usd if charged else 0), reply
        assert not any(w in answer.fault.message + caplog.text for w in (SECRET, KEY, "PROVIDER"))


async def test_a_redirect_is_not_followed(start, model, server):
    server.script = Reply(status=307, raw=b"", headers={"location": f"{server.url}/v1/messages"})
    assert (await start(model).ask()).type == "plan_failed"
    assert len(server.requests) == 1


async def test_a_library_cannot_mend_a_request_and_send_it_again(start, server):
    stale = (
        "Invalid `signature` in `thinking` block. The block is bound to a different conversation"
    )
    server.script = Reply(status=400, text=stale)

    answer = await start("anthropic:claude-opus-5-5").ask()

    assert answer.fault.code == "request_rejected"
    assert len(server.requests) == 1


async def test_one_rate_limit_holds_back_the_calls_of_every_run(start, model, server):
    server.script = Reply(status=429, headers={"retry-after": "60"})
    worker = start(model)

    refused, held = await worker.ask(), await worker.ask(run_id="run-2")

    assert (refused.fault.retry_after_seconds, refused.fault.retryable) == (60, True)
    assert (held.fault.code, len(server.requests)) == ("rate_limited", 1)
    assert 50 < held.fault.retry_after_seconds <= 60
    assert refused.spent.calls == held.spent.calls == 0


async def test_calls_slow_down_to_what_the_provider_takes(start, server):
    def three_at_once(asked):
        full = Reply(status=429, headers={"retry-after": "0.1"})
        return full if server.held >= 3 else calls(SEVEN, delay=0.2)

    server.script, worker = three_at_once, start(LOCAL)
    await asyncio.gather(*(worker.answer(granted(LOCAL)) for _ in range(12)))
    refused = server.limited

    later = await asyncio.gather(*(worker.answer(granted(LOCAL)) for _ in range(9)))

    assert refused and server.limited == refused
    assert all(said(each).calls for each in later)
    assert max(each.spent.waited_seconds for each in later) > 0


async def test_a_refusal_is_charged_by_its_usage(start, model, server):
    server.script = calls(SEVEN, finish="refusal")
    answer = await start(model).ask()
    assert (answer.fault.code, answer.fault.retryable) == ("refused", False)
    assert answer.spent.input_tokens == 200


async def test_a_time_out_is_reported_before_the_deadline_at_the_granted_cost(start, model, server):
    worker = start(model, model_breaker_failures=1)
    await worker.ask()
    server.script = calls(SEVEN, delay=30)
    asked = granted(model, seconds=1)

    answer = await worker.answer(asked)

    assert now() < asked.not_after
    assert (answer.fault.code, answer.spent.cost_usd) == ("timeout", asked.grant.cost_usd)
    # One run's short contract has not shut the others out.
    assert (await worker.answer(request())).proposal.action == "ask_model"


async def test_a_server_that_is_down_costs_nothing(start, model):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{closed.getsockname()[1]}"
        answer = await start(model, anthropic_base_url=url, openai_base_url=url).ask()

    assert (answer.fault.code, answer.fault.retryable) == ("connection", True)
    assert (answer.spent.calls, answer.spent.cost_usd) == (0, 0)


@pytest.mark.parametrize(
    "refusal",
    [
        Reply(status=400, text="library/gemma:2b does not support tools"),
        Reply(status=400, text='tool_choice="required" requires --tool-call-parser to be set'),
        Reply(status=500, text="tools param requires --jinja flag"),
    ],
)
async def test_a_server_without_tool_calls_is_asked_for_json_from_then_on(start, server, refusal):
    server.script = in_turn(refusal, calls(SEVEN))
    worker = start(LOCAL)

    fault = (await worker.ask()).fault
    later = await worker.ask()
    elsewhere = await start(LOCAL).ask(model_failures=(failure(LOCAL, fault.code),))

    assert fault.retryable
    assert said(later).calls == said(elsewhere).calls != ()
    assert [asked.as_json for asked in server.requests] == [False, True, True]


async def test_only_the_services_failures_open_the_breaker(start, server):
    worker = start(ANTHROPIC, fallback_model=OPENAI, model_breaker_failures=2)
    for status in (400, 400, 429, 429, 401, 401, 500, 500):
        server.script = Reply(status=status)
        await worker.ask()
        assert worker.grant.model == ANTHROPIC

    overtaken = await worker.answer(granted(ANTHROPIC))

    assert (overtaken.spent.calls, overtaken.proposal.grant.model) == (0, OPENAI)
    assert worker.metric("breaker_open", model=ANTHROPIC) == 1
