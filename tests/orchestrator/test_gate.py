import pytest

from casewright_contracts.observations import Evidence, ToolCall
from casewright_contracts.proposals import Conclude, Escalate
from tests.support.toy_pack import (
    LOOK,
    PRY,
    Play,
    answer,
    case_evidence,
    conclusion,
    read,
    with_budgets,
)

pytestmark = pytest.mark.quick

REFUSED = {
    "no such tool": (read(ToolCall(tool="fly")), "known_action"),
    "no reads": (read(), "known_action"),
    "too many reads": (read(*(LOOK(number=n) for n in range(17))), "known_action"),
    "a tool not allowed": (read(LOOK(number=1), PRY()), "authority"),
    "a forbidden effect": (read(ToolCall(tool="burn_book")), "authority"),
    "a wrong type": (read(ToolCall(tool=LOOK.name, arguments={"number": "x"})), "argument_schema"),
    "a smuggled tenant": (
        read(ToolCall(tool=LOOK.name, arguments={"number": 1, "tenant_id": "other"})),
        "argument_schema",
    ),
    "a malformed result": (Conclude(result={"decision": "yes"}), "result_schema"),
    "a huge result": (
        Conclude(result={**conclusion().result, "x": "y" * 300_000}),
        "result_schema",
    ),
    "an invented citation": (conclusion(evidence=case_evidence(2)), "citations"),
    "a wrong hash": (conclusion(evidence=Evidence(ref="case://L-1@1", sha256="0")), "citations"),
    "a claim with no read behind it": (conclusion("FOUND"), "verifier"),
}


@pytest.mark.parametrize(("proposal", "check"), REFUSED.values(), ids=REFUSED)
def test_a_refusal_goes_back_to_the_planner_and_nothing_else_happens(proposal, check):
    play = Play().open()
    play.propose(proposal)

    (request,) = play.sent
    assert [refusal.check for refusal in request.refusals] == [check]
    assert request.refusals[0].reason
    assert (play.run.usage.tool_calls, play.run.result) == (0, None)
    assert play.kinds[-1] == "refused"


@pytest.mark.parametrize(
    ("proposal", "outcome"),
    [
        (read(PRY()), ("PERMISSION_DENIED", "outside_authority")),
        (conclusion("FOUND"), ("ESCALATED", "proposals_refused")),
    ],
)
def test_a_planner_that_insists_is_stopped(proposal, outcome):
    play = Play().open()
    for _ in range(3):
        assert play.run.status == "RUNNING"
        play.propose(proposal)
    assert (play.outcome, play.sent) == (outcome, [])


def test_asking_the_same_again_is_no_progress():
    play = Play().open()
    play.propose(read(LOOK(number=1), LOOK(number=1)))
    (call,) = play.sent
    play.apply(answer(call, output={"titles": []}))
    for _ in range(3):
        play.propose(read(LOOK(number=1)))
    assert play.outcome == ("ESCALATED", "no_progress")
    assert play.run.usage.tool_calls == 1


def test_reads_past_the_budget_are_not_begun():
    play = Play(with_budgets(tool_calls=1)).open()
    play.propose(read(LOOK(number=1), LOOK(number=2)))
    assert (play.outcome, play.sent) == (("ESCALATED", "budget_spent"), [])
    assert play.run.usage.tool_calls == 0


@pytest.mark.parametrize(
    ("proposal", "outcome"),
    [
        (conclusion(), ("SUCCEEDED", "concluded")),
        (conclusion("INSUFFICIENT_EVIDENCE"), ("INSUFFICIENT_EVIDENCE", "concluded")),
        (conclusion("DISPUTED"), ("ESCALATED", "concluded")),
        (conclusion("CRASH"), ("ESCALATED", "pack_error")),
        (Escalate(reason="I cannot tell."), ("ESCALATED", "planner_escalated")),
    ],
)
def test_the_decision_gives_the_status_and_a_draft_sends_nothing(proposal, outcome):
    play = Play().open()
    play.propose(proposal)
    assert (play.outcome, play.sent, play.run.wake_at) == (outcome, [], None)
