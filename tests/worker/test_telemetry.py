import pytest

from tests.support.model_servers import OPENAI, Reply, calls
from tests.worker.rig import SECRET, granted, request

pytestmark = pytest.mark.quick


async def test_a_call_is_a_child_of_its_agents_span(start, model, server):
    provider, _, name = model.partition(":")
    server.script = calls(("look_up", {"id": SECRET}), (SECRET, {}), text=SECRET)
    worker = start(model)

    answer = await worker.answer(granted(model))

    chat, agent = worker.spans()
    assert (agent.name, chat.name) == ("invoke_agent root", f"chat {name}")
    assert chat.parent.span_id == agent.context.span_id
    assert dict(chat.attributes) == {
        "gen_ai.operation.name": "chat",
        "gen_ai.provider.name": provider,
        "gen_ai.agent.name": "root",
        "gen_ai.request.model": name,
        "gen_ai.request.max_tokens": 4096,
        "gen_ai.response.model": name,
        "gen_ai.response.finish_reasons": ("tool_call",),
        "gen_ai.usage.input_tokens": 200,
        "gen_ai.usage.output_tokens": 50,
        "casewright.cost_usd": pytest.approx(float(answer.spent.cost_usd)),
        "casewright.estimated": False,
        "casewright.functions": ("look_up", "unknown"),
    }
    assert worker.metric("calls_total", model=model, outcome="answered") == 1
    assert worker.metric("tokens_total", model=model, direction="input") == 200


async def test_prompts_and_replies_are_traced_when_switched_on_but_reasoning_never(start, server):
    server.script = calls(("look_up", {"id": "seven"}), thinking="Private.")
    worker = start(OPENAI, trace_prompts="true")

    await worker.answer(granted(OPENAI))

    attributes = worker.spans()[0].attributes
    assert SECRET in attributes["gen_ai.input.messages"]
    assert "seven" in attributes["gen_ai.output.messages"]
    assert "Private" not in str(dict(attributes))


async def test_a_failed_call_marks_its_span_and_a_workflow_keeps_its_name(start, server):
    server.script = Reply(status=500)
    worker = start(OPENAI)

    await worker.answer(granted(OPENAI))
    await worker.answer(request(mode="workflow"))

    chat, _, workflow = worker.spans()
    assert (chat.attributes["error.type"], workflow.name) == ("server_error", "plan workflow")
