"""Which model is asked for, at what price, and what a planner hears when there is none."""

from decimal import Decimal
from itertools import count
from types import SimpleNamespace

import pytest
from pydantic import ValidationError

from casewright_cli.stack import processes
from casewright_cli.wiring import SERVICES
from casewright_contracts.contract import Budgets
from casewright_contracts.observed import NotAsked
from casewright_worker.models.endpoints import Endpoint
from casewright_worker.models.prices import price_of
from casewright_worker.models.questions import most_tokens
from casewright_worker.models.replies import Tokens
from tests.support.model_servers import ANTHROPIC, KEY, LOCAL, OPENAI
from tests.worker.rig import CONTRACT, PROMPT, asking, failure, request


@pytest.mark.parametrize(
    ("codes", "chosen"),
    [
        ([], ANTHROPIC),
        (["server_error"], ANTHROPIC),
        (["server_error", "connection"], OPENAI),
        (["timeout"], OPENAI),
        (["no_answer"], OPENAI),
        (["quota"], OPENAI),
        (["rate_limited"] * 20, ANTHROPIC),
        (["tools_unsupported", "server_error"], ANTHROPIC),
    ],
)
async def test_the_fallback_follows_failures(start, codes, chosen):
    failures = [failure(ANTHROPIC, code, retryable=code != "quota") for code in codes]
    answer = await start(ANTHROPIC, fallback_model=OPENAI).answer(request(model_failures=failures))
    assert (answer.proposal.grant.model, answer.spent) == (chosen, None)


async def test_a_request_names_its_model(start, server):
    await start(ANTHROPIC).ask(model=LOCAL)
    assert server.requests[0].model == "local-model"


async def test_the_planner_hears_why_no_model_is_left(start):
    asked = request(revoked_models=(OPENAI,), model_failures=(failure(ANTHROPIC, "timeout"),))

    answer = await start(ANTHROPIC, fallback_model=OPENAI).answer(asked)

    (observation,) = answer.answers
    assert (answer.proposal.reason, observation.call) == ("model_unavailable", PROMPT.call)
    assert observation.error.message == f"{ANTHROPIC} failed: It was timeout. {OPENAI} is revoked."


async def test_a_workflow_hears_that_there_is_no_model(start):
    no_calls = CONTRACT.model_copy(update={"budgets": Budgets(model_calls=0)})
    unset = await start().answer(request(mode="workflow"))
    forbidden = await start(ANTHROPIC).answer(request(mode="workflow", contract=no_calls))
    assert unset.proposal.reason == forbidden.proposal.reason == "no_model"


@pytest.mark.parametrize("mode", ["agent", "auto"])
@pytest.mark.parametrize(
    ("name", "unset", "to_set"),
    [
        (None, [], "CASEWRIGHT_MODEL"),
        (ANTHROPIC, ["ANTHROPIC_API_KEY"], "ANTHROPIC_API_KEY"),
        (OPENAI, ["OPENAI_API_KEY", "OPENAI_BASE_URL"], "OPENAI_BASE_URL"),
    ],
)
async def test_without_a_model_an_agent_says_what_to_set(
    start, monkeypatch, mode, name, unset, to_set
):
    for variable in unset:
        monkeypatch.delenv(variable)
    fault = (await start(name, planner=pytest.fail).answer(request(mode=mode))).fault
    assert fault.code == "model_not_configured"
    assert to_set in fault.message


async def test_a_planner_that_never_stops_asking_is_stopped(start):
    slots = count()

    def planner(request):
        raise NotAsked(PROMPT.model_copy(update={"slot": str(next(slots))}))

    answer = await start(planner=planner).answer(request(mode="workflow"))
    assert answer.fault.code == "planner_error"


async def test_prices_come_from_settings_and_grow_with_the_prompt(start, monkeypatch):
    monkeypatch.setenv("CASEWRIGHT_MODEL_PRICE", "1,2")
    monkeypatch.setenv("CASEWRIGHT_MODEL_OPTIONS", f'{{"{OPENAI}": {{"price": [10, 20]}}}}')
    long = PROMPT.model_copy(update={"content": "請求" * 5000})
    worker = start(LOCAL, asking(long))

    assert (await worker.ask()).spent.cost_usd == Decimal("0.0003")
    assert worker.grant.cost_usd > Decimal(2 * 10_000 + 2 * 4096) / 10**6
    assert (await worker.ask(model=OPENAI)).spent.cost_usd == Decimal("0.003")


def test_an_unknown_model_on_the_providers_own_host_is_never_free():
    own = Endpoint("openai", "https://api.openai.com/v1", None)
    assert price_of(own, "unheard-of", None, None)(Tokens(10**6, 10**6)) == 60


def test_a_long_prompt_is_priced_at_its_tier():
    own = Endpoint("anthropic", "https://api.anthropic.com", None)
    price = price_of(own, "claude-sonnet-4-5", None, None)
    assert price(Tokens(300_000, 0)) > 3 * price(Tokens(100_000, 0))


def test_digits_and_other_scripts_count_in_full():
    assert most_tokens("2026-03-14") == 10
    assert most_tokens("請求書") == 9


@pytest.mark.parametrize(
    "bad",
    [
        {"model": "gpt-4.1"},
        {"model_price": "3"},
        {"model_price": "-1,2"},
        {"model_options": "{"},
        {"model_options": '{"openai:x": {"prise": [1, 2]}}'},
        {"openai_base_url": "127.0.0.1:11434"},
    ],
)
async def test_a_bad_setting_is_refused_at_start(start, bad):
    with pytest.raises(ValidationError):
        start(**bad)


@pytest.mark.usefixtures("server")
def test_of_a_stacks_processes_only_the_worker_is_given_the_providers_keys(tmp_path, monkeypatch):
    monkeypatch.setenv("CASEWRIGHT_OPENAI_API_KEY", KEY)
    monkeypatch.setattr(processes, "Child", lambda name, argv, state_dir, env: env)
    members = {name: SimpleNamespace(wiring=each, settings={}) for name, each in SERVICES.items()}

    holders = [n for n in SERVICES if KEY in processes._child(n, members[n], tmp_path).values()]

    assert holders == ["agent-worker"]
