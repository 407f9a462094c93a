"""A grant is used at most once, holds nobody up, and is always accounted for."""

import asyncio
import subprocess
import sys
from decimal import Decimal

import pytest

from casewright_contracts.models import Grant
from casewright_contracts.observed import Observed
from casewright_contracts.proposals import Escalate
from casewright_runtime.breaker import Breaker
from casewright_worker.models import caller
from tests.support.model_servers import ANTHROPIC, LOCAL, OPENAI, calls
from tests.worker.rig import PROMPT, asking, failure, granted, request, until

SEVEN = ("look_up", {"id": "7"})


async def test_a_redelivered_grant_calls_nothing(start, server):
    worker, asked = start(OPENAI), granted(OPENAI)

    await worker.take(asked, asked)
    await worker.answer(asked)
    await worker.take(asked)
    await worker.service.drain()

    assert len(server.requests) == len(worker.answers) == 1


async def test_an_answer_that_the_bus_may_have_lost_is_sent_again_as_the_same_message(start):
    worker = start(OPENAI)
    worker.sends_to_doubt = 2
    await worker.take(granted(OPENAI))
    await until(lambda: worker.sends_to_doubt == 0)
    assert len(worker.answers) == 1


async def test_a_grant_that_is_not_used_is_given_back(start):
    worker = start(OPENAI)
    content = start(OPENAI, lambda request: Escalate(reason="No need."))
    too_little = Grant(model=OPENAI, cost_usd=Decimal("0.0001"))

    late = await worker.answer(granted(OPENAI, seconds=-1))
    needless = await content.answer(granted(OPENAI))
    revoked = await worker.answer(granted(OPENAI, revoked_models=(OPENAI,)))
    short = await worker.answer(request(grant=too_little))

    assert all(each.spent.calls == 0 for each in (late, needless, revoked, short))
    assert (late.fault.code, late.fault.retryable) == ("too_late", True)
    assert short.proposal.grant.cost_usd > too_little.cost_usd


async def test_a_second_question_needs_a_second_grant(start):
    worker = start(OPENAI, asking(PROMPT, PROMPT.model_copy(update={"slot": "t1"})))

    answer = await worker.answer(granted(OPENAI, model_failures=(failure(OPENAI, "timeout"),)))

    assert (answer.proposal.grant.model, len(answer.answers), answer.spent.calls) == (OPENAI, 1, 1)


async def test_a_planner_that_breaks_on_the_answer_has_still_spent(start):
    def planner(request):
        raise KeyError(Observed(request.observations).ask(PROMPT))

    answer = await start(OPENAI, planner).ask()
    assert (answer.fault.code, answer.spent.calls) == ("planner_error", 1)


async def test_three_hundred_slow_calls_proceed_together_and_hold_up_no_plan(start, server):
    worker = start(ANTHROPIC)
    server.script = calls(SEVEN, until_held=300, delay=1)

    await worker.take(*(granted(name) for name in (ANTHROPIC, OPENAI) * 150))
    await worker.answer(request())
    assert len(worker.answers) == 1
    await until(lambda: len(worker.answers) == 301)

    assert server.most_held == 300
    assert {answer.type for answer in worker.answers} == {"plan_proposed"}


async def test_a_full_worker_queues_calls_and_goes_on_with_workflows(start, server):
    worker = start(LOCAL, model_calls_at_once=2)
    server.script = calls(SEVEN, delay=0.2)

    await worker.take(*(granted(LOCAL) for _ in range(5)))
    plan = await worker.answer(request())

    assert worker.answers == [plan]
    await until(lambda: len(worker.answers) == 6)
    assert server.most_held == 2


async def test_a_grant_that_finds_no_place_in_time_is_given_back(start, server):
    worker = start(LOCAL, model_calls_at_once=1)
    server.script = calls(SEVEN, delay=5)
    await worker.take(granted(LOCAL))
    await until(lambda: server.requests)

    late = await worker.answer(granted(LOCAL, seconds=0.3))

    assert (late.fault.code, late.spent.calls, len(server.requests)) == ("too_late", 0, 1)
    assert worker.answers == [late]


async def test_a_waiting_planner_does_not_queue_behind_model_calls(start, server):
    async def planner(request):
        return asking(PROMPT)(request) if request.grant else Escalate(reason="No need.")

    worker = start(LOCAL, planner, model_calls_at_once=1)
    server.script = calls(SEVEN, delay=5)
    await worker.take(granted(LOCAL), granted(LOCAL))

    assert [await worker.answer(request())] == worker.answers


async def test_a_stopping_worker_reports_the_calls_that_it_cuts_off(start, server, monkeypatch):
    monkeypatch.setattr(caller, "STOP_SECONDS", 0.1)
    worker = start(OPENAI)
    server.script = calls(SEVEN, delay=30)
    await worker.take(granted(OPENAI))
    await until(lambda: server.held)

    await asyncio.wait_for(worker.service.drain(), 2)
    await worker.answer(granted(OPENAI))

    cut, unbegun = worker.answers
    assert cut.fault.code == unbegun.fault.code == "worker_stopped"
    assert (cut.spent.cost_usd, unbegun.spent.calls) == (Decimal("0.3"), 0)


def test_an_open_breaker_admits_one_trial_and_outlives_one_that_never_reports():
    seconds = 0
    breaker = Breaker(2, 30, clock=lambda: seconds)
    breaker.failed()
    assert breaker.admit()
    breaker.failed()
    assert breaker.is_open()
    for seconds in (31, 62):  # noqa: B007
        assert [breaker.is_open(), breaker.admit(), breaker.admit()] == [False, True, False]
    breaker.succeeded()
    assert [breaker.admit(), breaker.admit()] == [True, True]


@pytest.mark.usefixtures("server")
def test_the_worker_starts_without_importing_the_sdks():
    slow = "{'anthropic', 'openai', 'pydantic_ai', 'genai_prices'}"
    code = f"import sys, casewright_worker.service; assert not {slow} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


async def test_planners_that_wait_do_so_side_by_side_and_no_longer_than_their_lease(start):
    all_in = asyncio.Barrier(20)

    async def planner(request):
        await all_in.wait()
        return Escalate(reason="Waited.")

    worker = start(OPENAI, planner)
    await worker.take(*(request() for _ in range(20)))
    await until(lambda: len(worker.answers) == 20)

    assert {answer.proposal.reason for answer in worker.answers} == {"Waited."}
    assert (await worker.answer(request(0.3))).fault.code == "planner_error"
