"""The walls around a model: reservations, contracts, cycles, risk and revocations."""

from decimal import Decimal

import pytest

from casewright_contracts import messages as m
from casewright_contracts.models import ASK_MODEL, Grant, Spent
from casewright_contracts.observations import Fault, Observation, ToolCall
from casewright_contracts.proposals import AskModel, Clarify, Read, Unusable
from casewright_contracts.revocations import Revocation
from casewright_orchestrator.core import events
from casewright_orchestrator.core.turn import NotNow
from tests.support.toy_pack import (
    LOOK,
    PRY,
    START,
    Play,
    answer,
    case_evidence,
    conclusion,
    ids,
    read,
)

pytestmark = pytest.mark.quick

MODEL = "openai:big"
CATALOGUE = {
    "name": "catalogue",
    "description": "The library's own system.",
    "input_schema": {
        "type": "object",
        "properties": {"isbn": {"type": "string"}},
        "required": ["isbn"],
    },
    "output_schema": {"type": "object", "required": ["title"]},
    "side_effect": "read",
    "seconds": 20,
}
SHREDDER = {**CATALOGUE, "name": "shredder", "side_effect": "destructive"}
LOOK_UP = ToolCall(tool="catalogue", arguments={"isbn": "1"})


def agent(contract=None, action="draft", **case):
    return Play(mode="agent", contract=contract, notification_action=action).open(**case)


def reserve(play, cost="0.10", model=MODEL):
    play.propose(AskModel(grant=Grant(model=model, cost_usd=cost)))
    return play.sent[0] if play.sent else None


def reply(granted, proposal, cost="0.02", **observation):
    said = {"output": {"model": granted.grant.model}, **observation}
    call = ToolCall(tool=ASK_MODEL, arguments={"slot": str(granted.turn)})
    return m.PlanProposed(
        **ids(granted),
        proposal=proposal.model_copy(update={"by": "agent"}),
        answers=[Observation(call=call, observed_at=START, **said)],
        spent=Spent(model=granted.grant.model, calls=1, cost_usd=cost),
    )


def think(play, proposal, **options):
    return play.apply(reply(reserve(play), proposal, **options))


def spent(play):
    return play.run.usage.model_calls, play.run.usage.cost_usd


def classes(play, kind):
    return [entry.payload["fault_class"] for entry in play.ledger if entry.kind == kind]


def test_the_defaults_are_those_of_the_run_contract():
    contract = agent().run.contract
    budgets, ends = contract.budgets, contract.termination
    assert (budgets.wall_clock_seconds, budgets.model_calls, budgets.tool_calls) == (360, 8, 12)
    assert (budgets.cost_usd, ends.max_replans, ends.no_progress_steps) == (Decimal(2), 2, 3)


def test_a_call_is_counted_at_its_greatest_cost_until_its_real_one_is_known():
    play = agent()
    granted = reserve(play)
    assert spent(play) == (1, Decimal("0.1"))
    play.apply(reply(granted, conclusion()))
    assert spent(play) == (1, Decimal("0.02"))
    assert (play.run.status, play.run.work.planner, play.run.work.models) == (
        "SUCCEEDED",
        "agent",
        (MODEL,),
    )


def test_a_lost_call_stays_paid_for_and_its_late_answer_changes_only_the_cost():
    play = agent()
    lost = reserve(play)
    play.wait()
    play.wait()
    assert (play.sent[0].grant, play.sent[0].model_failures[0].code) == (None, "no_answer")
    think(play, Clarify(question="Which book?"))
    assert spent(play) == (2, Decimal("0.12"))

    play.apply(reply(lost, conclusion(), cost="0.03"))
    assert spent(play) == (2, Decimal("0.05"))
    assert (play.outcome, play.run.result) == (
        ("INSUFFICIENT_EVIDENCE", "clarification_needed"),
        None,
    )


@pytest.mark.parametrize("budgets", [{"model_calls": 1}, {"cost_usd": "0.11"}])
def test_a_call_that_could_overrun_a_budget_is_not_made_and_the_work_is_kept(budgets):
    play = agent({"budgets": budgets})
    think(play, read(LOOK(number=1)))
    play.apply(answer(play.sent[0], output={"titles": ["A"]}))
    assert (reserve(play), play.outcome) == (None, ("ESCALATED", "budget_spent"))

    play.apply(events.Resumed("boss", {"model_calls": 2, "cost_usd": Decimal(1)}))
    think(play.open(), conclusion("FOUND"))
    assert (play.run.status, play.run.usage.tool_calls) == ("SUCCEEDED", 1)


def test_a_workflow_may_call_no_model():
    play = Play().open()
    assert (reserve(play, cost="0"), play.outcome) == (None, ("ESCALATED", "budget_spent"))


def test_a_rate_limit_is_waited_out_and_a_fallback_is_recorded():
    play = agent()
    limited = Fault(
        code="rate_limited", message="Slow down.", retryable=True, retry_after_seconds=7
    )
    play.apply(m.PlanFailed(**ids(reserve(play)), fault=limited, spent=Spent(model=MODEL, calls=1)))
    assert (play.sent, (play.run.wake_at - play.now).total_seconds()) == ([], 7)
    play.wait()
    play.apply(reply(reserve(play, model="openai:small"), conclusion()))
    assert spent(play) == (2, Decimal("0.02"))
    assert play.run.work.fallback == "openai:big failed, so openai:small took over."


def test_waiting_for_a_provider_costs_no_budget_until_patience_ends():
    play = agent({"budgets": {"wall_clock_seconds": 30, "model_calls": 1}})
    limited = Fault(code="rate_limited", message="Wait.", retryable=True, retry_after_seconds=60)
    unmade = Spent(model=MODEL, calls=0)
    for _ in range(5):
        play.apply(m.PlanFailed(**ids(reserve(play)), fault=limited, spent=unmade))
        play.wait()
        assert (play.run.deadline - play.now).total_seconds() == 30
        assert all(each.retryable for each in play.sent[0].model_failures)

    play.apply(m.PlanFailed(**ids(reserve(play)), fault=limited, spent=unmade))

    assert not play.sent[0].model_failures[-1].retryable
    assert spent(play) == (0, 0)


def test_the_worker_cannot_pass_off_evidence_as_a_models_answer():
    play = agent()
    think(play, conclusion(evidence=case_evidence(5)), evidence=[case_evidence(5)])
    assert (play.run.result, "allowed" in play.kinds) == (None, False)


def test_other_words_for_the_same_question_or_the_same_answer_are_a_cycle():
    play = agent()
    for number in range(4):
        think(play, read(LOOK(number=number)))
        play.apply(answer(play.sent[0], output={"titles": []}))
    assert (play.outcome, classes(play, "stopped")) == (("ESCALATED", "no_progress"), ["loop"])

    play = agent()
    think(play, read(LOOK(number=1)))
    play.apply(answer(play.sent[0], output={"titles": []}))
    think(play, read(ToolCall(tool=LOOK.name, arguments={"number": "1"})))
    assert play.sent[0].refusals[0].check == "progress"


def test_a_plan_is_refused_whole_if_a_later_step_is_not_allowed():
    play = agent()
    think(play, Read(calls=[LOOK(number=1).request], then=[PRY().request]))
    assert (play.sent[0].refusals[0].check, play.run.usage.tool_calls) == ("authority", 0)


def test_the_ledger_tells_whose_fault_it_was():
    play = agent(contracts=[{"termination": {"max_replans": 9, "no_progress_steps": 9}}])
    think(play, Unusable(reason="Cut off."))
    think(play, conclusion("FOUND").model_copy(update={"context_cut": True}))
    think(play, read(PRY()))
    think(play, read(LOOK(number=1)))
    play.apply(answer(play.sent[0], error=Fault(code="tool_denied", message="Not declared.")))
    think(play, conclusion("CRASH"))
    assert classes(play, "refused") == ["model", "context", "boundary"]
    assert classes(play, "verdict_wrong") == ["boundary", "boundary"]


@pytest.mark.parametrize(("claimed", "risk"), [("read_only", "low"), ("high", "high")])
def test_a_planner_can_raise_the_risk_and_never_lower_it(claimed, risk):
    play = agent(action="send_after_approval")
    think(play, conclusion().model_copy(update={"risk": claimed}))
    assert play.sent[0].action.open().risk == risk


def test_a_desk_sets_the_contract_and_a_request_narrows_it():
    desk = [
        {"budgets": {"model_calls": 20, "tool_calls": 30}},
        {"modes": ["team"], "budgets": {"tool_calls": 1}},
    ]
    play = agent(
        {"budgets": {"model_calls": 10}, "authority": {"allowed_tools": []}}, contracts=desk
    )
    contract = play.sent[0].contract
    assert (contract.budgets.model_calls, contract.budgets.tool_calls) == (10, 30)
    assert contract.authority.model_dump(exclude={"page_images"}) == {
        "allowed_tools": (),
        "forbidden_effects": ("burn_book",),
    }


@pytest.mark.parametrize(
    "wider",
    [
        {"budgets": {"cost_usd": "2.01"}},
        {"budgets": {"wall_clock_seconds": 361}},
        {"termination": {"max_replans": 3}},
        {"authority": {"allowed_tools": [PRY.name]}},
        {"authority": {"page_images": True}},
        {"authority": {"tenant": "other"}},
    ],
)
def test_a_request_cannot_widen_its_contract(wider):
    play = agent(wider)
    assert (play.outcome, play.sent) == (("PERMISSION_DENIED", "contract_widened"), [])


def test_a_tenants_own_tool_is_held_to_its_declared_schemas():
    play = agent(tools=[CATALOGUE, SHREDDER])
    think(play, read(ToolCall(tool="catalogue", arguments={"isbn": 1})))
    assert play.sent[0].refusals[0].check == "argument_schema"
    think(play, read(LOOK_UP))
    assert (play.sent[0].not_after - play.now).total_seconds() == 30
    play.apply(answer(play.sent[0], output={"result": {"ok": True}}))
    assert play.sent[0].observations[-1].error.code == "invalid_output"


def test_a_tool_that_writes_is_refused_even_if_the_desk_allows_it():
    play = agent(tools=[SHREDDER], contracts=[{"authority": {"allowed_tools": ["shredder"]}}])
    think(play, read(ToolCall(tool="shredder", arguments={"isbn": "1"})))
    assert play.sent[0].refusals[0].check == "authority"


def test_a_tool_that_keeps_failing_is_shown_to_the_model_as_an_error():
    play = agent(tools=[CATALOGUE])
    think(play, read(LOOK_UP))
    for _ in range(3):
        if not play.sent:
            play.wait()
        play.apply(
            answer(play.sent[0], error=Fault(code="tool_timeout", message="Slow.", retryable=True))
        )
    assert (play.sent[0].observations[-1].error.code, play.run.usage.tool_calls) == (
        "tool_timeout",
        3,
    )


@pytest.mark.parametrize(
    ("revocation", "check"),
    [
        (Revocation(kind="tool", name=LOOK.name), "authority"),
        (Revocation(kind="model", name=MODEL), "model_revoked"),
    ],
)
def test_a_revocation_catches_a_proposal_that_was_already_being_made(revocation, check):
    play = agent()
    granted = reserve(play)
    play.revocations = [revocation]
    play.apply(reply(granted, read(LOOK(number=1))))
    (request,) = play.sent
    assert request.refusals[0].check == check
    assert revocation.name in request.revoked_models or not request.contract.authority.allowed_tools


def test_a_revoked_tool_is_not_tried_again():
    play = agent()
    think(play, read(LOOK(number=1)))
    play.revocations = [Revocation(kind="tool", name=LOOK.name)]
    play.wait()
    assert [type(message) for message in play.sent] == [m.RequestPlan]


@pytest.mark.parametrize(
    ("revocation", "reason"),
    [
        (Revocation(kind="stop"), "emergency_stop"),
        (Revocation(kind="tenant", name="library"), "tenant_revoked"),
        (Revocation(kind="tenant", name="other"), "concluded"),
        (Revocation(kind="stop", tenant_id="other"), "concluded"),
    ],
)
def test_a_stop_binds_only_those_it_names(revocation, reason):
    play = agent()
    granted = reserve(play)
    play.revocations = [revocation]
    play.apply(reply(granted, conclusion()))
    assert (play.run.stop_reason, spent(play)) == (reason, (1, Decimal("0.02")))
    with pytest.raises(NotNow):
        play.apply(events.Resumed("boss", {}))


@pytest.mark.parametrize(
    "revocation", [Revocation(kind="stop"), Revocation(kind="tool", name="remind")]
)
@pytest.mark.parametrize("then", ["lifted", "cancelled"])
def test_an_approved_effect_is_held_back_until_the_revocation_is_lifted(revocation, then):
    play = agent(action="send_after_approval")
    think(play, conclusion())
    about = play.sent[0].model_dump(include={"tenant_id", "run_id", "approval_id"})
    approved = m.ApprovalDecided(
        **about, outcome="approved", digest=play.sent[0].action.digest, proof="p"
    )
    play.revocations = [revocation]
    assert not play.apply(approved).messages
    assert not play.wait().messages

    play.revocations = []
    if then == "lifted":
        assert [type(message) for message in play.wait().messages] == [m.ExecuteEffect]
    else:
        play.apply(events.Cancelled("me"))
        assert (play.run.status, play.run.effects[0].status, play.run.wake_at) == (
            "CANCELLED",
            "stale",
            None,
        )
