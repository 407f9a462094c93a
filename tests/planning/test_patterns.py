"""The three patterns and `Auto`, against the real gate."""

from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from casewright_contracts.models import ModelAnswer
from casewright_contracts.observations import ToolCall
from casewright_planning import Auto, Loop, PlanExecute, Route, Router
from tests.planning.library import BRIEF, BROKEN_SHELF, DONE, deciding, look, play
from tests.planning.scripted import NO_MODEL, call

pytestmark = pytest.mark.quick

LOOP, PLANNER = Loop(BRIEF), PlanExecute(BRIEF)
ROUTER = Router("Route it.", {"late": Route("Overdue.", deciding("LATE"))}, deciding("UNSURE"))
CONCLUDED = ("SUCCEEDED", "concluded")


def step(key, number, *after, **changes):
    shelf = {"id": key, "tool": "look_at_shelf", "arguments": {"number": number}, "after": after}
    return shelf | changes


def plan(*steps):
    return call("submit_plan", steps=list(steps))


def test_reads_in_one_reply_are_one_proposal_and_remarks_stay_out_of_them():
    remarks = {"reason_code": "Look Around!", "rationale": "Why\nnot " * 99, "risk": 7}
    run = play(LOOP, [look(1, **remarks), look(2, risk="HIGH")], DONE)
    first = run.proposals[0]
    assert first.calls == (look(1), look(2))
    assert (first.by, first.reason_code, first.risk) == ("agent", "look_around", "high")
    assert first.rationale.startswith("Why not Why")
    assert run.outcome == CONCLUDED


def test_only_allowed_reads_are_offered_and_a_tool_keeps_its_own_argument_names():
    run = play(LOOP, call("catalogue", risk=3, proposal_risk="low"), DONE)
    offered = {each.name: each.parameters for each in run.prompts[0].functions}
    endings = {"conclude", "ask_for_clarification", "escalate"}
    assert set(offered) == {"look_at_shelf", "catalogue", *endings}
    assert offered["catalogue"]["properties"]["risk"] == {"type": "integer"}
    assert (run.reads[1], run.proposals[0].risk) == (call("catalogue", risk=3), "low")


@pytest.mark.parametrize(
    ("reply", "check", "says"),
    [
        ([look(1), DONE], "usable_reply", "mixes conclude"),
        ([DONE, call("escalate", reason="x")], "usable_reply", "2 times"),
        ([], "usable_reply", "called no function"),
        (ModelAnswer(model="m", flaw="It was cut off."), "usable_reply", "cut off"),
        (call("conclude", code=[]), "usable_reply", "code: Input should"),
        (call("escalate", reason=" "), "usable_reply", "reason: String"),
        (call("teleport"), "known_action", "no tool 'teleport'"),
        (call("burn_book"), "authority", "outside"),
        (call("shred"), "authority", "outside"),
        (look("top"), "argument_schema", "number"),
    ],
)
def test_a_bad_reply_is_refused_and_the_model_hears_why(reply, check, says):
    run = play(LOOP, reply, DONE)
    assert [each.check for each in run.refusals] == [check]
    assert says in run.prompts[1].content.partition("REFUSED")[2]
    assert (run.outcome, run.reads[1:]) == (CONCLUDED, [])


def test_the_model_may_ask_the_desk_or_hand_over():
    asking = play(LOOP, call("ask_for_clarification", question="Which\nbook?"))
    assert asking.outcome == ("INSUFFICIENT_EVIDENCE", "clarification_needed")
    assert asking.proposals[0].question == "Which book?"
    assert play(LOOP, call("escalate", reason="Odd.")).outcome[1] == "planner_escalated"


@pytest.mark.parametrize("planner", [LOOP, PLANNER, ROUTER])
def test_without_a_model_the_contract_says_who_takes_over(planner):
    run = play(planner, NO_MODEL)
    assert (run.outcome, run.run.work.planner) == (CONCLUDED, "workflow")
    assert play(planner, NO_MODEL, on_model_failure="escalate").outcome[1] == "planner_escalated"


def test_a_bound_too_small_for_the_instructions_says_what_to_raise():
    run = play(Loop(replace(BRIEF, instructions="word " * 1000)), DONE, context_tokens=1000)
    assert "budgets.context_tokens" in run.proposals[0].reason


def test_auto_asks_a_model_only_about_insufficient_evidence():
    assert play(Auto(BRIEF), DONE).prompts == []
    unsure = Auto(replace(BRIEF, workflow=deciding("INSUFFICIENT_EVIDENCE")))
    run = play(unsure, look(1), DONE)
    assert "| INSUFFICIENT_EVIDENCE: So it is." in run.prompts[0].content
    assert (run.outcome, run.run.work.planner) == (CONCLUDED, "agent")
    assert play(unsure, NO_MODEL).outcome == ("INSUFFICIENT_EVIDENCE", "concluded")


@pytest.mark.parametrize(
    ("route", "confidence", "decision", "reason_code"),
    [
        ("late", 0.9, "LATE", "routed"),
        ("late", 0.2, "UNSURE", "route_unsure"),
        ("lost", 0.9, "UNSURE", "route_invalid"),
        ("late", 90, "UNSURE", "route_invalid"),
    ],
)
def test_a_route_needs_a_known_label_and_confidence(route, confidence, decision, reason_code):
    run = play(ROUTER, call("choose_route", route=route, confidence=confidence))
    assert (run.run.result.decision.code, run.proposals[0].reason_code) == (decision, reason_code)


def test_a_route_is_chosen_once():
    router = replace(ROUTER, routes={"odd": Route("Unusual.", LOOP)})
    run = play(router, call("choose_route", route="odd", confidence=1), look(1), DONE)
    assert [each.slot for each in run.prompts] == ["route", "turn-0", "turn-1"]


def test_a_plan_runs_in_order_with_no_model_between_its_steps():
    run = play(PLANNER, plan(step("c", "3", "a", "b"), step("a", 1), step("b", 2)), DONE)
    assert [(p.calls, p.then) for p in run.proposals[:2]] == [
        ((look(1), look(2)), (look(3),)),
        ((look(3),), ()),
    ]
    assert (run.outcome, len(run.prompts)) == (CONCLUDED, 2)


@pytest.mark.parametrize(
    ("steps", "says"),
    [
        ([step("a", 1, "b"), step("b", 2, "a")], "cycle"),
        ([step("a", 1, "z")], "not in the plan"),
        ([step("a", 1), step("a", 2)], "id of its own"),
        ([step("a", 1, expects=["price"])], "only these fields: titles"),
        ([step("a", 1), step("b", 2, "a", tool="read_diary")], "outside this run's authority"),
        ([step(str(n), n) for n in range(20, 32)] + [step("z", 1, "20")], "Only 12 tool calls"),
        ([], "malformed"),
    ],
)
def test_no_step_of_a_bad_plan_is_taken(steps, says):
    run = play(PLANNER, plan(*steps), plan(step("a", 7)), DONE)
    assert says in run.refusals[0].reason
    assert (run.outcome, run.reads[1:]) == (CONCLUDED, [look(7)])


@pytest.mark.parametrize(
    "first",
    [step("a", BROKEN_SHELF), {"id": "a", "tool": "catalogue", "expects": ["result"]}],
)
def test_a_failed_step_stops_the_plan(first):
    run = play(PLANNER, plan(first, step("b", 2, "a")), plan(step("a", 7)), DONE)
    assert "Your plan has stopped" in run.prompts[1].content
    assert (run.outcome, run.reads[2:]) == (CONCLUDED, [look(7)])


def test_replans_are_bounded():
    run = play(PLANNER, *(plan(step("a", n)) for n in range(9)), max_replans=1)
    assert (run.outcome[1], len(run.reads[1:])) == ("planner_escalated", 2)


NAMES = ["conclude", "escalate", "submit_plan", "choose_route", "look_at_shelf", "catalogue", ""]
KEYS = ["code", "reason", "steps", "route", "confidence", "number", "risk", "id", "tool", "after"]
VALUES = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5) | st.sampled_from(NAMES),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS), inner),
    max_leaves=6,
)
CALLS = st.builds(
    ToolCall,
    tool=st.sampled_from(NAMES),
    arguments=st.dictionaries(st.sampled_from([*KEYS, "rationale"]), VALUES, max_size=3),
)


@pytest.mark.slow
@settings(max_examples=50, deadline=None)
@given(
    st.sampled_from([LOOP, PLANNER, ROUTER]),
    st.lists(st.lists(CALLS, max_size=2), min_size=1, max_size=3),
)
def test_any_replies_end_in_a_reason(planner, replies):
    assert play(planner, *replies).run.stop_reason not in (None, "pack_error")
