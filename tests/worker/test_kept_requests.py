import pytest

from casewright_contracts.messages import ContinuePlan, PlanForgotten
from casewright_contracts.observations import Observation, ToolCall
from casewright_contracts.proposals import Read
from casewright_runtime.clock import now
from tests.worker.rig import Worker, request


def seen(tool):
    return (Observation(call=ToolCall(tool=tool), observed_at=now(), output={}),)


def echo(asked):
    return Read(calls=[each.call for each in asked.observations])


def following(kept_as, tool):
    whole = request(mode="workflow", observations=seen(tool))
    return ContinuePlan(**whole.model_dump(exclude={"type"}), kept_as=kept_as)


@pytest.fixture
async def worker():
    return Worker(echo)


async def test_a_planner_sees_the_kept_observations_and_then_the_new(worker):
    answer = await worker.answer(request(mode="workflow", observations=seen("a")))
    for tool in "bc":
        answer = await worker.answer(following(answer.kept_as, tool))

    assert [call.tool for call in answer.proposal.calls] == ["a", "b", "c"]


async def test_nothing_is_planned_on_a_request_other_than_the_one_named(worker):
    first = await worker.answer(request(mode="workflow", observations=seen("a")))
    await worker.answer(request(mode="workflow", observations=seen("x")))

    for replica in (worker, Worker(echo)):
        assert isinstance(await replica.answer(following(first.kept_as, "b")), PlanForgotten)
