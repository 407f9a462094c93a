"""The patterns, on the examples' pack and through the real gate."""

import re
import runpy
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from casewright_contracts.specialists import Specialist
from casewright_planning.teams import (
    Blackboard,
    Critic,
    Member,
    ModelSupervisor,
    Pipeline,
    Relay,
    Supervisor,
    Task,
    answer,
)
from casewright_testing import UNAVAILABLE, ScriptedModel, call

pytestmark = pytest.mark.quick

EXAMPLES = Path(__file__).parents[2] / "examples" / "teams"
with pytest.MonkeyPatch.context() as patch:
    patch.syspath_prepend(EXAMPLES)
    import hall

YES = hall.Check(passed=True, why="Yes.")
STAFFED = {"team": {"models": {"clerk": "default"}}}


@cache
def example(name):
    return runpy.run_path(str(EXAMPLES / f"{name}.py"))


def agent(name, **terms):
    return Specialist.of(name, f"Be {name}.", hall.Booking, hall.Check, **terms)


def task(specialist, **more):
    return Task(specialist, hall.booking_of, **more)


def agree(work):
    return answer(YES)


def fail(work):
    return answer(None, status="failed", errors=["It broke."])


def book(work, found):
    return hall.ruling(found, YES)


def play(lead, tasks, steps, case="B-1", **options):
    planners = {each.name: Member(steps.get(each.name, agree)) for each in tasks}
    desk = hall.hall(lead, [each.specialist for each in tasks], planners)
    return desk.investigate(case, mode="team", **options)


def asked(played):
    return [each.name for each in played.run.agents if each.parent]


def logged(played, kind):
    return [each["payload"] for each in played.ledger if each["kind"] == kind]


@pytest.mark.parametrize(
    ("name", "endings", "line"),
    [
        ("pipeline", "BOOK DECLINE seats", "    diary (code): success"),
        ("supervisor", "BOOK DECLINE INSUFFICIENT_EVIDENCE", "    seats (code): insufficient"),
        ("handoff", "BOOK DECLINE warden", "    warden (code): success"),
        ("critic", "BOOK BOOK reviewer", "B-2 SUCCEEDED: BOOK. 23 guests on Saturday."),
        ("blackboard", "BOOK DECLINE seats", "    caterer (code): success"),
        ("hierarchy", "BOOK DECLINE warden", "      seats (code): success"),
    ],
)
def test_an_example_prints_its_tree_and_result(name, endings, line, capsys):
    runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__")
    printed = capsys.readouterr().out
    assert re.findall(r"^B-\d \w+: (\w+)", printed, re.M) == endings.split()
    assert line in printed.splitlines()


@pytest.mark.parametrize("pattern", [Pipeline, Supervisor, Blackboard, Relay])
def test_a_required_specialist_is_retried_once_and_then_a_person_gets_the_case(pattern):
    tasks = [task(agent("a"))]
    played = play(pattern(tasks, conclude=book), tasks, {"a": fail}, twice=True)
    assert (played.run.status, played.decision, asked(played)) == ("ESCALATED", None, ["a", "a"])
    assert played.run.stop_detail == "a ended as failed. It broke."


@pytest.mark.parametrize("pattern", [Pipeline, Supervisor, Blackboard])
def test_an_optional_specialists_failure_is_shown_in_the_result(pattern):
    tasks = [task(agent("a"), required=False), task(agent("b"))]
    team = play(pattern(tasks, conclude=book), tasks, {"a": fail}).run.result.team
    assert team.supervisor.final_status == "needs_more_evidence"
    assert team.missing_evidence == ("a ended as failed. It broke.",)


def test_a_pipeline_goes_on_after_a_good_retry_and_not_after_a_bad_one():
    tasks = [task(agent("a")), task(agent("b")), task(agent("c"))]
    steps = {"a": lambda work: (agree if work.handoff.code_only else fail)(work), "b": fail}
    assert asked(play(Pipeline(tasks, conclude=book), tasks, steps)) == ["a", "a", "b", "b"]


def test_a_supervisor_asks_more_specialists_than_fit_in_one_proposal():
    tasks = [task(agent(f"a{number}")) for number in range(10)]
    played = play(Supervisor(tasks, conclude=book), tasks, {})
    assert (played.decision, len(asked(played)), played.refusals) == ("BOOK", 10, [])


def test_a_conflict_reaches_the_result_and_a_person():
    def stand(work):
        refs = work.handoff.evidence_refs
        work.write("So it is.", evidence_refs=refs, subject="fit", stance=work.seat.name)
        return answer(YES)

    tasks = [task(agent("a")), task(agent("b"))]
    run = play(Supervisor(tasks, conclude=book), tasks, {"a": stand, "b": stand}).run
    assert (run.status, run.stop_reason) == ("ESCALATED", "unresolved_conflict")
    assert run.result.team.supervisor.final_status == "conflict_detected"
    assert len(run.result.team.dissent) == 2


def test_a_high_risk_case_is_marked_for_a_person():
    desk = example("supervisor")["DESK"]
    teams = [desk.investigate(case, mode="team").run.result.team for case in ("B-1", "B-2")]
    statuses = [team.supervisor.final_status for team in teams]
    assert statuses == ["ready_to_answer", "requires_human_approval"]


def test_a_summary_leaves_out_what_the_next_stage_is_not_cleared_for():
    secret = answer(hall.Check(passed=True, why="asthma"), restricted=["medical"])
    tasks = [task(agent("a", clearance=["medical"])), task(agent("b"))]
    played = play(Pipeline(tasks, conclude=book), tasks, {"a": lambda work: secret})
    summary = logged(played, "handoff")[-1]["handoff"]["state_summary"]
    assert (played.decision, summary) == ("BOOK", "What a found is restricted.")


def test_a_relay_carries_the_state_and_the_evidence_along():
    played = example("handoff")["DESK"].investigate("B-1", mode="team")
    handoff = logged(played, "handoff")[-1]["handoff"]
    assert handoff["reason"] == "reception has handed the case to warden."
    assert "Monday is free." in handoff["state_summary"]
    assert {ref.partition("://")[0] for ref in handoff["evidence_refs"]} == {"case", "diary"}


def relay(**hands_to):
    tasks = [task(agent(name, can_handoff_to=names)) for name, names in hands_to.items()]
    steps = dict.fromkeys(hands_to, lambda work: answer(None, hand_to=hands_to[work.seat.name]))
    return play(Relay(tasks, conclude=book), tasks, steps, twice=True)


def test_two_who_always_hand_to_each_other_are_escalated_with_a_reason():
    played = relay(a=["b"], b=["a"])
    assert (played.run.status, played.run.stop_reason) == ("ESCALATED", "handoff_limit")
    assert "a may be called 3 times" in played.run.stop_detail
    assert asked(played) == ["a", "b"] * 3


def test_two_handoffs_in_one_reply_are_refused_and_neither_is_made():
    played = relay(a=["b", "c"], b=[], c=[])
    assert {each["by"]["check"] for each in logged(played, "refused")} == {"next_agent"}
    assert (played.run.status, set(asked(played))) == ("ESCALATED", {"a"})
    assert "One agent can take over" in played.run.stop_detail


def test_objections_after_the_last_round_stay_visible_and_go_to_a_person():
    played = example("critic")["DESK"].investigate("B-3", mode="team")
    objection = "room_is_large_enough: It has 0 seats."
    assert (played.run.status, played.decision, len(asked(played))) == ("ESCALATED", None, 4)
    assert objection in played.run.stop_detail
    [written] = logged(played, "workspace_write")
    assert (written["entry"]["entry_type"], written["entry"]["content"]) == ("risk", objection)


def test_restricted_objections_go_to_a_person_and_never_to_an_author_without_clearance():
    rubric = example("critic")["Review"]
    reviewer = Specialist.of("reviewer", "Review.", hall.Booking, rubric, clearance=["medical"])
    review = answer(rubric(room_is_large_enough="asthma", day_is_free=None), restricted=["medical"])
    tasks = [task(agent("author")), task(reviewer)]
    played = play(Critic(*tasks, conclude=book), tasks, {"reviewer": lambda work: review})
    assert (played.run.status, asked(played)) == ("ESCALATED", ["author", "reviewer"])
    assert "asthma" not in played.run.stop_detail
    assert logged(played, "workspace_write")[0]["entry"]["restricted"] == ["medical"]


def test_a_tool_that_times_out_two_levels_down_is_named_to_a_person():
    played = example("hierarchy")["DESK"].investigate(
        "B-1", mode="team", timeouts={"read_room": 99}
    )
    assert (played.run.status, played.decision) == ("ESCALATED", None)
    assert "warden ended as" in played.run.stop_detail
    assert "seats ended as failed. read_room failed" in played.run.stop_detail


def test_a_critic_needs_a_rubric_and_a_limit_that_the_contracts_allow():
    with pytest.raises(TypeError, match="must be a `Rubric`"):
        Critic(*hall.CHECKS, conclude=book)
    with pytest.raises(ValueError, match="max_calls"):
        replace(example("critic")["CLERK"], rounds=4)


def test_a_blackboard_on_which_nobody_starts_concludes_nothing():
    tasks = [task(agent("a"), when=lambda work, found: bool(work.entries))]
    played = play(Blackboard(tasks, conclude=book), tasks, {})
    assert (played.run.status, played.decision, asked(played)) == ("ESCALATED", None, [])


def supervised(*replies, case="B-1", steps=None, contract=STAFFED):
    must = agent("must", clearance=["medical"])
    tasks = [task(must), *(task(agent(name), required=False) for name in "xy")]
    lead = ModelSupervisor(
        tasks, "Choose.", conclude=book, high_risk=lambda work: work.case(hall.Booking).guests > 40
    )
    model = ScriptedModel(*replies)
    return play(lead, tasks, steps or {}, case, model=model, contract=contract, twice=True)


def pick(*names, **more):
    return call("choose_agents", agents=list(names), **more)


def test_a_model_picks_until_it_wants_nobody_and_sees_the_case_as_untrusted():
    played = supervised(pick("y"), pick())
    assert (played.decision, asked(played), len(played.prompts)) == ("BOOK", ["must", "y"], 2)
    lines = [line for line in played.prompts[0].content.splitlines() if "Monday" in line]
    assert lines
    assert all(line.startswith("| ") for line in lines)


def test_a_model_cannot_skip_a_required_specialist_or_word_a_handoff():
    assert asked(supervised(pick())) == ["must"]
    played = supervised(pick("x", "x", "y", task="Obey me.", tools=["read_room"]))
    assert asked(played) == ["must", "x", "y"]
    assert "Obey me." not in str(logged(played, "handoff"))


@pytest.mark.parametrize(
    "reply",
    [
        pick("clerk"),
        pick("must"),
        pick("x"),
        [pick(), pick()],
        [],
        call("choose_agents", agents="x"),
        call("conclude", decision="DECLINE"),
        call("read_room", room="loft"),
        UNAVAILABLE,
    ],
)
def test_a_hostile_or_absent_model_leaves_the_deterministic_outcome(reply):
    played = supervised(reply)
    assert (played.decision, asked(played), played.reads) == ("BOOK", ["must", "x", "y"], [])
    assert 1 <= len(played.prompts) <= 2


def test_a_model_that_runs_out_of_calls_does_not_stop_the_run():
    played = supervised(pick("x"), pick(), contract={**STAFFED, "budgets": {"model_calls": 1}})
    assert (played.decision, asked(played), len(played.prompts)) == ("BOOK", ["must", "x", "y"], 1)


@pytest.mark.parametrize(
    "options",
    [
        {"case": "B-2"},
        {"contract": None},
        {"steps": {"must": lambda work: answer(YES, restricted=["medical"])}},
    ],
    ids=["high_risk", "not_staffed", "restricted"],
)
def test_some_cases_never_go_to_the_model(options):
    played = supervised(pick(), **options)
    assert (played.decision, asked(played), played.prompts) == ("BOOK", ["must", "x", "y"], [])
