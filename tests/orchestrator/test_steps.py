from dataclasses import replace

import pytest

from casewright_contracts import messages as m
from casewright_contracts.observations import Fault
from casewright_orchestrator.core import events
from casewright_orchestrator.core.turn import NotNow
from tests.support.toy_pack import (
    LOOK,
    RULES,
    START,
    Play,
    answer,
    case_evidence,
    conclusion,
    ids,
    opened,
    read,
    with_budgets,
)

pytestmark = pytest.mark.quick

BUSY = Fault(code="tool_timeout", message="Too slow.", retryable=True)


def reading(rules=RULES):
    play = Play(rules).open()
    play.propose(read(LOOK(number=1)))
    return play, play.sent[0]


def test_the_planner_is_asked_again_once_all_reads_are_in_whatever_their_order():
    play = Play().open()
    play.propose(read(LOOK(number=1), LOOK(number=2)))
    first, second = play.sent
    play.apply(answer(second, output={"titles": ["B"]}))
    assert play.sent == []
    play.apply(answer(first, output={"titles": ["A"]}))
    seen = {o.call.arguments.get("number"): o.output for o in play.sent[0].observations}
    assert (seen[1], seen[2]) == ({"titles": ["A"]}, {"titles": ["B"]})


@pytest.mark.parametrize("output", [None, {}, {"titles": 7}])
def test_a_success_without_its_fields_is_an_error(output):
    play, call = reading()
    play.apply(answer(call, output=output, evidence=[case_evidence(9)]))
    seen = play.sent[0].observations[-1]
    assert (seen.error.code, seen.output, seen.evidence) == ("invalid_output", None, ())


def test_silence_is_retried_with_back_off_for_minutes_and_then_stops_with_a_reason():
    play, _ = reading()
    waits = []
    while play.run.wake_at:
        waits.append((play.run.wake_at - play.now).total_seconds())
        play.wait()
    assert waits[:4] == [10, 20, 30, 30]
    assert sum(waits) > 8 * 60
    assert play.outcome == ("RETRYABLE_ERROR", "no_answer")
    assert play.run.usage.tool_calls == len(waits)


def test_a_late_answer_changes_nothing():
    play = Play().open()
    (first,) = play.sent
    play.wait()
    play.propose(read(LOOK(number=1)))
    before = play.run
    decision = play.apply(m.PlanProposed(**ids(first), proposal=conclusion()))
    assert (decision.ignored, play.run, play.sent) == ("step_settled", before, [])


def test_an_answer_from_another_tenant_or_to_another_question_is_ignored():
    play, call = reading()
    good = answer(call, output={"titles": []})
    for bad in (
        good.model_copy(update={"tenant_id": "other"}),
        answer(call.model_copy(update={"call": LOOK(number=2).request}), output={"titles": []}),
        m.PlanProposed(**ids(call), proposal=conclusion()),
    ):
        assert play.apply(bad).ignored
    assert not play.apply(good).ignored


def test_a_retryable_error_waits_and_counts_once_however_often_it_is_delivered():
    play, call = reading()
    play.wait()  # The first attempt is lost.
    (call,) = play.sent
    play.apply(answer(call, error=BUSY))
    assert play.apply(answer(call, error=BUSY)).ignored
    assert (play.run.wake_at - play.now).total_seconds() == 1
    while play.run.wake_at:
        play.wait()
        play.apply(answer(play.sent[0], error=BUSY))
    assert play.outcome == ("RETRYABLE_ERROR", "tool_timeout")
    assert play.kinds.count("step_failed") == 5


def test_time_in_the_queue_is_free_and_time_at_work_is_not():
    play = Play(with_budgets(wall_clock_seconds=5))
    assert play.wait(10_000).ignored
    play.open()
    play.wait()
    assert play.outcome == ("ESCALATED", "budget_spent")
    assert (play.now - START).total_seconds() == 10_005


def test_a_budget_stop_keeps_its_work_and_goes_on_only_with_more():
    play, call = reading(with_budgets(tool_calls=1))
    play.apply(answer(call, output={"titles": ["A"]}))
    play.propose(read(LOOK(number=2)))
    for too_little in ({}, {"tool_calls": 1}):
        with pytest.raises(NotNow):
            play.apply(events.Resumed("boss", too_little))
    play.apply(events.Resumed("boss", {"tool_calls": 2}))
    play.open()
    assert len(play.sent[0].observations) == 2
    play.propose(read(LOOK(number=2)))
    assert play.sent[0].call == LOOK(number=2).request


def test_a_case_that_changes_in_mid_run_is_read_afresh():
    play, call = reading()
    play.apply(m.CaseChanged(tenant_id="library", case_id="L-1", version=2))
    (reopening,) = play.sent
    assert play.apply(answer(call, output={"titles": ["old"]})).ignored
    play.apply(opened(reopening, version=2))
    assert [o.evidence for o in play.sent[0].observations] == [(case_evidence(2),)]
    play.propose(conclusion(evidence=case_evidence(1)))
    assert play.sent[0].refusals[0].check == "citations"


UNREAD = Fault(code="files_unread", message="Still reading.", retryable=True)
FILES_READ = m.FilesRead(tenant_id="library", case_id="L-1")


@pytest.mark.parametrize("told", [True, False])
def test_a_run_waits_for_its_files_without_its_place_or_its_clock(told):
    play = Play(with_budgets(wall_clock_seconds=5))
    for _ in range(30):
        play.apply(events.Admitted())
        play.apply(answer(play.sent[0], error=UNREAD))
        assert (play.run.phase, play.apply(events.Admitted()).ignored) == ("queued", "not_queued")
        play.apply(FILES_READ) if told else play.wait()
    play.open().propose(conclusion())
    assert play.outcome == ("SUCCEEDED", "concluded")


def test_word_that_the_files_are_read_may_overtake_word_that_they_are_not():
    play = Play()
    play.apply(events.Admitted())
    (first,) = play.sent
    play.apply(FILES_READ)
    (second,) = play.sent
    assert play.apply(answer(first, error=UNREAD)).ignored
    play.apply(opened(second))
    assert isinstance(play.sent[0], m.RequestPlan)


def test_after_an_upgrade_the_run_goes_on_and_the_ledger_says_so():
    play, call = reading()
    play.packs = {"toy": replace(RULES, version="2", tools=())}
    play.apply(answer(call, output={"titles": []}))
    assert "pack_upgraded" in play.kinds
    assert play.sent[0].observations[-1].error.code == "unknown_tool"


def test_a_missing_pack_can_be_installed_and_the_run_resumed():
    play = Play()
    play.packs = {}
    assert play.open().outcome == ("RETRYABLE_ERROR", "pack_not_installed")
    play.packs = {"toy": RULES}
    play.apply(events.Resumed("boss", {}))
    play.open().propose(conclusion())
    assert play.outcome == ("SUCCEEDED", "concluded")


def test_requests_that_cannot_run_say_why():
    assert Play(notification_action="send").outcome == ("PERMISSION_DENIED", "approval_required")
    assert Play(mode="team").open().outcome == ("INVALID_INPUT", "mode_not_available")
    assert Play().open(readers=5).outcome == ("INVALID_INPUT", "invalid_case")
    play = Play()
    play.apply(events.Admitted())
    play.apply(answer(play.sent[0], error=Fault(code="case_not_found", message="No.")))
    assert play.outcome == ("INVALID_INPUT", "case_not_found")
