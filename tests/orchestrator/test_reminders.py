"""The pure parts of following a case: repeats, letters, the quiet period and the schedule."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

import pytest

from casewright_contracts import messages as m
from casewright_contracts.runs import Status
from casewright_contracts.schedules import Period, Schedule
from casewright_orchestrator.core import events, reminders
from casewright_orchestrator.core.chasing import Chase
from casewright_orchestrator.core.reminders import LetterEnded
from casewright_orchestrator.core.turn import NotNow
from tests.support.toy_pack import START, Play, case_evidence, conclusion, followed

pytestmark = pytest.mark.quick

QUIET, DAY = timedelta(seconds=3), timedelta(days=1)
WEEKLY = Schedule(remind_after=[Period(count=7, unit="days"), Period(count=2, unit="days")])
RULES = followed(WEEKLY)


def concluded(*earlier, action="send_after_approval", code="OVERDUE", case=None, **state):
    play = Play(RULES, notification_action=action)
    play.world = {"runs_of_case": earlier, "upload_link": "https://desk.example/{}.sig".format}
    play.run.origin = play.run.origin.model_copy(update=state)
    play.open(**case or {}).propose(conclusion(code, draft=code == "OVERDUE"))
    return play


def ended(status, **changes):
    run = concluded().run
    effects = tuple(e.model_copy(update={"status": status, **changes}) for e in run.effects)
    return run.model_copy(update={"run_id": "run_0", "effects": effects})


def fire(chase, last, now=None, **flags):
    flags = {"at_work": False, "waiting": False, **flags}
    return reminders.fire(chase, last, now or chase.wake_at, QUIET, **flags)


def changed(chase, version, now=START, **more):
    news = m.CaseChanged(tenant_id="library", case_id="L-1", version=version, **more)
    return reminders.hear(chase, news, "run_1", now, QUIET)


def letter(chase, now, reminder=0, delivered=True):
    return reminders.hear(chase, LetterEnded(delivered, reminder, WEEKLY), "run_1", now, QUIET)


@pytest.mark.parametrize(
    ("earlier", "state", "reason"),
    [
        *[(s, {}, "already_queued") for s in ("pending", "approved", "delivered", "unknown")],
        *[(s, {}, "awaiting_approval") for s in ("rejected", "expired", "failed", "stale")],
        ("rejected", {"automatic": "case_changed"}, "rejected_before"),
        ("expired", {"automatic": "case_changed"}, "awaiting_approval"),
        ("delivered", {"automatic": "reminder", "reminder": 1}, "awaiting_approval"),
        ("rejected", {"automatic": "reminder", "reminder": 2}, "awaiting_approval"),
        ("pending", {"automatic": "reminder", "reminder": 1}, "already_queued"),
        ("delivered", {"automatic": "case_changed", "unanswered": True}, "reminders_unanswered"),
    ],
)
def test_what_an_earlier_letter_means_for_the_same_one(earlier, state, reason):
    play = concluded(ended(earlier), **state)

    assert play.run.stop_reason == reason
    assert bool(play.sent) == (reason == "awaiting_approval")
    assert [r.run_id for r in play.run.ending.repeats] == ([] if play.sent else ["run_0"])


def before_upgrade(**more):
    run = concluded(action="draft", code="RETURNED").run
    return run.model_copy(update={"run_id": "run_0", "pack_version": "0", **more})


def test_a_decision_that_only_an_upgrade_has_changed_goes_to_a_person_who_may_send_it():
    play = concluded(before_upgrade())
    assert (play.run.status, play.run.stop_reason) == (Status.ESCALATED, "changed_by_upgrade")
    assert not play.sent

    held = play.run
    again = concluded(held, before_upgrade(), automatic="reminder", reminder=1)
    assert (again.run.stop_reason, again.sent) == ("changed_by_upgrade", [])

    play.apply(events.PutForward(by="kim"))
    assert play.run.stop_reason == "awaiting_approval"
    assert concluded(play.run, before_upgrade()).run.stop_reason == "already_queued"


def test_an_upgrade_holds_neither_a_changed_case_nor_the_same_decision():
    assert concluded(before_upgrade(case_version=0)).run.stop_reason == "awaiting_approval"
    same = ended("delivered").model_copy(update={"pack_version": "0"})
    assert concluded(same, automatic="reminder", reminder=1).run.stop_reason == "awaiting_approval"


def test_only_the_repeated_effect_is_dropped():
    play = concluded(ended("delivered"), case={"readers": ["ada@example.com", "bo@example.com"]})
    assert [each.action.open().arguments["to"] for each in play.sent] == ["bo@example.com"]


def test_a_pending_letter_on_older_records_does_not_stand_in_the_way():
    play = Play(RULES, notification_action="send_after_approval")
    play.world = {"runs_of_case": [ended("pending")]}
    play.open(version=2).propose(conclusion(evidence=case_evidence(2)))
    assert play.run.status is Status.WAITING_APPROVAL


def test_a_letter_that_an_older_release_stored_counts_too():
    old = Play(replace(RULES, follow_up=lambda *_: None), notification_action="send_after_approval")
    old.open().propose(conclusion())
    old.run.effects = tuple(e.model_copy(update={"identity": None}) for e in old.run.effects)
    assert concluded(old.run).run.stop_reason == "already_queued"


def test_the_link_is_sealed_into_the_mail_and_survives_an_edit():
    play = concluded()
    (asked,) = play.sent
    body = asked.action.open().arguments["body"]
    assert body.endswith("until 3 June 2026:\nhttps://desk.example/run_1.sig\n")
    assert asked.result.draft_notification.body == "Bring it back."
    assert asked.upload_until == datetime(2026, 6, 3, 23, 59, 59, tzinfo=UTC)

    def edit(text):
        play.apply(events.Edited("ann", asked.approval_id, asked.action.digest, "Late", text))

    with pytest.raises(NotNow, match="keep the upload link"):
        edit("Bring it back.")
    edit(f"Please. {body}")
    assert play.sent[-1].upload_until == asked.upload_until
    assert concluded(play.run).run.stop_reason == "already_queued"


def test_a_burst_gives_one_run_and_a_trickle_cannot_starve_it():
    chase, last = Chase(), concluded().run
    for second in range(29):
        chase = changed(chase, second + 2, START + timedelta(seconds=second))
    assert chase.wake_at == START + timedelta(seconds=30)
    assert changed(chase, 5, START + DAY) == chase

    assert fire(chase, last, at_work=True) == (chase, chase.wake_at + QUIET, None)
    _, wake_at, start = fire(chase, last)
    assert (wake_at, start.occasion) == (None, "case_changed")
    assert start == fire(chase, last)[2]


def test_no_run_for_a_version_that_was_seen_or_a_case_that_is_gone_or_cancelled():
    assert fire(changed(Chase(), 1), concluded().run)[1:] == (None, None)
    assert changed(letter(Chase(), START), 2, gone=True).wake_at is None
    cancelled = reminders.hear(
        letter(Chase(), START), reminders.Cancellation("run_1"), "run_1", START, QUIET
    )
    assert changed(cancelled, 2).wake_at is None
    assert changed(cancelled.but(ended_with="run_0"), 2).wake_at == START + QUIET


def test_reminders_go_on_after_a_rejection_and_end_in_escalation():
    last, chase = concluded(action="draft").run, letter(Chase(), START)
    assert chase.wake_at == START + 7 * DAY
    assert fire(chase, last, waiting=True)[2] is None

    chase, _, first = fire(chase, last)
    chase = letter(chase, START + 8 * DAY, 1, delivered=False)
    assert chase.wake_at == START + 10 * DAY
    chase, _, second = fire(chase, last)
    chase, wake_at, third = fire(letter(chase, START + 11 * DAY, 2), last)

    starts = [first, second, third]
    assert [(s.occasion, s.reminder) for s in starts] == [
        ("reminder", 1),
        ("reminder", 2),
        ("escalation", 0),
    ]
    assert first.request.notification_action == "send_after_approval"
    assert len({s.request.request_id for s in starts}) == 3
    assert (wake_at, chase.reminders_sent) == (None, 1)


def test_a_finished_case_gets_no_reminder_and_a_withdrawn_reminder_is_made_again():
    assert fire(letter(Chase(), START), concluded(code="RETURNED").run)[1:] == (None, None)
    withdrawn = ended("stale")
    withdrawn.origin.reminder = 2
    assert fire(changed(Chase(), 2), withdrawn)[2].reminder == 2


def test_working_days_skip_weekends_and_holidays():
    friday, two = datetime(2026, 5, 8, 9, tzinfo=UTC), Period(count=2, unit="working days")
    assert Schedule().after(friday, two) == friday + 4 * DAY
    assert Schedule(holidays=[date(2026, 5, 11)]).after(friday, two) == friday + 5 * DAY
    assert Schedule().next_step(friday, 0) is None


@pytest.mark.parametrize(
    ("part", "name", "value"),
    [("ending", "concluded_as", Status.INSUFFICIENT_EVIDENCE), ("opening", "no_contact", True)],
)
def test_no_reminder_is_used_up_while_none_could_be_sent(part, name, value):
    chase, held = letter(Chase(), START), ended("delivered")
    setattr(getattr(held, part), name, value)
    assert fire(chase, held) == (chase, None, None)
    assert fire(chase, ended("delivered"))[2].reminder == 1


def test_a_reminder_that_a_ruling_has_stopped_is_made_once_that_is_undone():
    allowed = ended("delivered")
    used, _, start = fire(letter(Chase(), START), allowed)
    stopped = allowed.model_copy()
    stopped.opening.no_contact, stopped.origin.reminder = True, start.reminder
    given_back = reminders.looked_at(used, stopped, {}, START, QUIET)
    assert fire(given_back, allowed)[2].reminder == start.reminder == 1


def test_a_run_that_has_seen_a_changed_record_is_not_followed_by_another():
    run = concluded().run
    stale = reminders.hear(Chase(), reminders.WentStale({"twins": "new"}), "run_1", START, QUIET)
    assert reminders.looked_at(stale, run, {"twins": "old"}, START, QUIET).will_check(1)
    assert not reminders.looked_at(stale, run, {"twins": "new"}, START, QUIET).will_check(1)
