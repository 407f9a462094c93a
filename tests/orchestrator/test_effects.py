from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from casewright_contracts import messages as m
from casewright_contracts.observations import Basis
from casewright_orchestrator.core import events, reminders
from casewright_orchestrator.core.turn import NotNow
from tests.support.toy_pack import (
    APPROVAL_SECONDS,
    LOOK,
    RULES,
    START,
    Play,
    answer,
    conclusion,
    read,
)

pytestmark = pytest.mark.quick

CHANGED = m.CaseChanged(tenant_id="library", case_id="L-1", version=2)
TWO = ("ada@example.com", "bo@example.com")


def waiting(**case):
    play = Play(notification_action="send_after_approval").open(**case)
    play.propose(conclusion())
    return play, *play.sent


def about(request):
    return request.model_dump(include={"tenant_id", "run_id", "approval_id"})


def decided(request, outcome="approved", **fields):
    fields = {"digest": request.action.digest, "proof": "proof", **fields}
    return m.ApprovalDecided(**about(request), outcome=outcome, **fields)


def finished(request, outcome):
    return m.EffectFinished(**about(request), outcome=outcome)


def statuses(play):
    return [effect.status for effect in play.run.effects]


def test_the_approved_bytes_are_commanded_until_the_gateway_answers():
    play, request = waiting()
    assert play.outcome == ("WAITING_APPROVAL", "awaiting_approval")
    assert [basis.value for basis in request.action.open().basis] == ["L-1"]

    play.apply(decided(request))
    for _ in range(50):
        assert [(type(c), c.action) for c in play.sent] == [(m.ExecuteEffect, request.action)]
        play.wait()
    play.apply(finished(request, "delivered"))
    assert (play.outcome, play.run.wake_at) == (("SUCCEEDED", "effects_delivered"), None)


@pytest.mark.parametrize("flaw", [{"digest": "0" * 64}, {"digest": None}, {"proof": None}])
def test_an_approval_of_other_bytes_commands_nothing(flaw):
    play, request = waiting()
    play.apply(decided(request, **flaw))
    assert (play.sent, statuses(play)) == ([], ["pending"])


def test_the_digest_does_not_depend_on_which_tool_answered_first():
    def digest(order):
        play = Play(notification_action="send_after_approval").open()
        play.propose(read(LOOK(number=1), LOOK(number=2)))
        for call in play.sent[::order]:
            basis = Basis(kind="shelf", by="id", value=call.step_id, fingerprint="f")
            play.apply(answer(call, output={"titles": []}, basis=[basis]))
        play.propose(conclusion())
        return play.sent[0].action.digest

    assert digest(1) == digest(-1)


def test_with_no_draft_nothing_waits_and_with_no_recipient_a_person_is_told():
    play = Play(notification_action="send_after_approval").open()
    play.propose(conclusion(draft=False))
    assert play.outcome == ("SUCCEEDED", "concluded")
    (play,) = waiting(readers=())
    assert (play.outcome, play.run.stop_detail) == (
        ("ESCALATED", "cannot_act"),
        "Nobody to write to.",
    )
    assert play.run.result.draft_notification


def test_two_effects_are_decided_separately():
    play, first, second = waiting(readers=TWO)
    play.apply(decided(second))
    assert [command.approval_id for command in play.sent] == [second.approval_id]
    assert play.run.status == "WAITING_APPROVAL"
    play.apply(decided(first, "rejected"))
    assert play.sent == []
    play.apply(finished(second, "delivered"))
    assert statuses(play) == ["rejected", "delivered"]
    assert play.outcome == ("ESCALATED", "effect_rejected")
    assert play.run.stop_detail.startswith("remind was delivered.")
    assert "nothing was sent" not in play.run.stop_detail


@pytest.mark.parametrize(
    ("event", "reason", "status"),
    [
        (CHANGED, "evidence_changed", "ESCALATED"),
        (events.Cancelled("me"), "cancelled", "CANCELLED"),
    ],
)
def test_a_change_or_a_cancel_beats_an_approval_that_is_on_its_way(event, reason, status):
    play, request = waiting()
    play.apply(event)
    assert [(type(sent), sent.reason) for sent in play.sent] == [(m.WithdrawApproval, reason)]
    play.apply(decided(request))
    assert (play.sent, statuses(play), play.run.status) == ([], ["stale"], status)


@pytest.mark.parametrize(
    ("outcome", "status"),
    [("stale", "CANCELLED"), ("delivered", "SUCCEEDED"), ("unknown", "ESCALATED")],
)
def test_the_gateway_decides_a_cancel_that_comes_after_the_command(outcome, status):
    play, request = waiting()
    play.apply(decided(request))
    play.apply(events.Cancelled("me"))
    assert ([type(sent) for sent in play.sent], play.run.status) == ([m.ExecuteEffect], "RUNNING")
    before = play.run
    play.apply(finished(request, outcome))
    assert play.run.status == status
    assert reminders.WentStale() not in reminders.news_of(before, play.run)


def test_a_cancel_stops_what_is_left_and_names_what_it_was_too_late_for():
    play, first, _ = waiting(readers=TWO)
    play.apply(decided(first))
    play.apply(finished(first, "delivered"))
    play.apply(events.Cancelled("me"))
    assert (statuses(play), play.run.status) == (["delivered", "stale"], "CANCELLED")
    assert "too late" in play.run.stop_detail


def test_cancel_loses_once_every_effect_has_ended():
    play, request = waiting()
    play.apply(decided(request))
    play.apply(finished(request, "delivered"))
    with pytest.raises(NotNow):
        play.apply(events.Cancelled("me"))


def test_a_run_shows_why_its_effect_waits():
    play, request = waiting()
    play.apply(decided(request))
    play.apply(m.EffectDelayed(**about(request), detail="The server is down."))
    assert play.run.view().effects[0].detail == "The server is down."


def test_at_the_deadline_a_decision_made_in_time_still_stands():
    play, request = waiting()
    play.wait()
    assert (play.now - START).total_seconds() == APPROVAL_SECONDS
    assert [sent.reason for sent in play.sent] == ["expired"]
    play.apply(decided(request))
    assert statuses(play) == ["approved"]


def test_an_approval_expires_even_if_the_approval_service_is_gone():
    play, _ = waiting()
    while play.run.wake_at:
        play.wait()
    assert (play.outcome, statuses(play)) == (("ESCALATED", "effect_expired"), ["expired"])


@pytest.mark.parametrize(("found", "status"), [("delivered", "SUCCEEDED"), ("failed", "ESCALATED")])
def test_a_person_settles_an_unknown_outcome_and_nothing_is_sent_again(found, status):
    play, request = waiting()
    with pytest.raises(NotNow):
        play.apply(events.Settled("me", found, None))
    play.apply(decided(request))
    play.apply(finished(request, "unknown"))
    assert (play.outcome, play.run.wake_at) == (("ESCALATED", "effect_unknown"), None)
    with pytest.raises(NotNow):
        play.apply(events.Resumed("me", {}))
    play.apply(events.Settled("me", found, None))
    play.apply(finished(request, "unknown"))
    assert (play.run.status, statuses(play), play.sent) == (status, [found], [])


@pytest.mark.parametrize(
    ("found", "sent"), [("delivered", [m.SettleEffect]), ("failed", [m.ReleaseEffect])]
)
def test_only_settling_as_failed_releases_an_effect_that_happens_once(found, sent):
    def once(*given):
        return [each.model_copy(update={"once": "key"}) for each in RULES.effects(*given)]

    play = Play(replace(RULES, effects=once), notification_action="send_after_approval").open()
    play.propose(conclusion())
    (request,) = play.sent
    play.apply(decided(request))
    play.apply(finished(request, "unknown"))
    play.apply(events.Settled("me", found, None))
    assert [type(message) for message in play.sent] == sent


@pytest.mark.slow
@given(st.data())
def test_in_any_order_of_events_only_what_was_approved_in_time_is_commanded(data):
    play, *requests = waiting(readers=TWO)
    choices = [CHANGED, events.Cancelled("me"), events.Resumed("me", {}), None]
    for request in requests:
        choices += [decided(request, outcome) for outcome in ("approved", "rejected", "expired")]
        choices += [finished(request, outcome) for outcome in ("delivered", "unknown", "stale")]
    first_word = {}
    for event in data.draw(st.lists(st.sampled_from(choices), max_size=12)):
        with suppress(NotNow):
            play.apply(event) if event else play.wait(None if play.run.wake_at else 1)
        if isinstance(event, m.ApprovalDecided):
            first_word.setdefault(event.approval_id, event.outcome)
        if event is CHANGED or play.run.status == "CANCELLED":
            first_word = {request.approval_id: "withdrawn" for request in requests} | first_word
        for sent in play.sent:
            if isinstance(sent, m.ExecuteEffect):
                assert first_word[sent.approval_id] == "approved"
        # A run that has not stopped always has a timer, so it cannot be forgotten.
        assert (play.run.wake_at is None) == (play.run.phase == "stopped")
