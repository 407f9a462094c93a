"""Each model is asked in the way that it needs."""

from decimal import Decimal

import pytest

from casewright_contracts.contract import Budgets
from tests.support.model_servers import ANTHROPIC, KEY, LOCAL, Reply, calls, in_turn
from tests.worker.rig import CONTRACT, PROMPT, SECRET, asking, failure, request, said

SEVEN = ("look_up", {"id": "7"})


@pytest.mark.parametrize(
    ("name", "api"),
    [
        ("openai:gpt-6-astra", "responses"),
        ("openai:gpt-5.6-sol", "responses"),
        ("openai-responses:local-model", "responses"),
        ("openai-chat:gpt-5.6-sol", "openai"),
        ("openai:gpt-4.1", "openai"),
    ],
)
async def test_a_model_gets_the_api_on_which_it_can_reason_and_call(start, server, name, api):
    assert said(await start(name).ask()).calls

    (asked,) = server.requests
    assert asked.provider == api
    if api == "responses":
        assert asked.body["store"] is False
        assert asked.body.get("reasoning", {}).get("effort") != "none"


@pytest.mark.parametrize(
    ("name", "refusal", "field"),
    [
        ("openai:gpt-5.6-sol", Reply(status=404), "reasoning_effort"),
        (LOCAL, Reply(status=400, text="Use 'max_completion_tokens'."), "max_completion_tokens"),
    ],
)
async def test_what_a_server_lacks_is_learned_from_one_refusal(start, server, name, refusal, field):
    server.script = in_turn(refusal, calls(SEVEN))

    fault = (await start(name).ask()).fault
    elsewhere = await start(name).ask(model_failures=(failure(name, fault.code),))

    assert fault.retryable and said(elsewhere).calls
    assert [field in asked.body for asked in server.requests] == [False, True]


async def test_an_azure_deployment_with_a_name_of_its_own(start, server, monkeypatch):
    monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
    monkeypatch.setenv("AZURE_OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_VERSION", "2026-01-01")
    server.script = in_turn(calls(SEVEN), Reply(status=500))
    worker = start("azure:claims-desk")

    answer, failed = await worker.ask(), await worker.ask()

    assert said(answer).calls and answer.spent.cost_usd > 0
    assert server.requests[0].has_key and "max_completion_tokens" in server.requests[0].body
    assert (failed.fault.code, len(server.requests)) == ("server_error", 2)


@pytest.mark.parametrize(
    ("name", "fix"),
    [("azure:x", "AZURE_OPENAI_ENDPOINT"), ("groq:x", "groq"), ("opnai:x", "Unknown model")],
)
async def test_a_provider_that_is_not_set_up_says_what_it_lacks(start, monkeypatch, name, fix):
    monkeypatch.delenv("AZURE_OPENAI_ENDPOINT", raising=False)
    monkeypatch.delenv("GROQ_API_KEY", raising=False)
    fault = (await start(name).answer(request())).fault
    assert fault.code == "model_not_configured"
    assert fix.lower() in fault.message.removeprefix(name).lower()


async def test_the_providers_reason_is_kept_without_what_it_quotes(start, model, server, caplog):
    server.script = Reply(status=400, text=f"Unknown parameter 'seed', near: {SECRET}")

    fault = (await start(model).ask()).fault

    assert fault.message.endswith("The provider says: Unknown parameter 'seed', near: …")
    assert "seed" not in caplog.text


async def test_a_model_that_reasons_gets_as_much_room_as_the_budget_allows(start, server):
    options = '{"openai:gpt-6-astra": {"price": [10, 50]}}'
    worker = start("openai:gpt-6-astra", model_options=options)
    tight = CONTRACT.model_copy(update={"budgets": Budgets(cost_usd=Decimal("0.35"))})

    await worker.ask()
    assert worker.grant.cost_usd < CONTRACT.budgets.cost_usd / 2
    await worker.ask(contract=tight)

    assert [asked.max_tokens for asked in server.requests] == [16_000, 4096]


async def test_effort_is_a_setting_and_the_fixed_prefix_is_cached(start, server):
    await start(ANTHROPIC, model_effort="low").ask()
    await start("openai:gpt-6-astra", model_effort="high").ask()

    anthropic, openai = (asked.body for asked in server.requests)
    assert (anthropic["output_config"]["effort"], openai["reasoning"]["effort"]) == ("low", "high")
    assert "cache_control" in anthropic["system"][-1]
    assert "cache_control" not in str(anthropic["messages"])


@pytest.mark.parametrize(
    ("read", "is_cut"), [(4096, True), (2050, True), (6100, False), (200, False)]
)
async def test_a_prompt_that_the_server_has_cut_is_noticed(start, server, read, is_cut):
    server.script = calls(SEVEN, usage=(read, 20))
    long = PROMPT.model_copy(update={"content": "The boat struck the quay. " * 1000})

    answer = await start(LOCAL, asking(long)).ask()

    assert (answer.type == "plan_failed") == is_cut
    assert not is_cut or "OLLAMA_CONTEXT_LENGTH" in answer.fault.message
