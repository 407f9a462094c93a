"""Following a case between its runs: when the next one starts by itself, and as what. Pure."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from casewright_contracts.effects import MAIL
from casewright_contracts.messages import CaseChanged
from casewright_contracts.observations import changed_since
from casewright_contracts.runs import InvestigationRequest, Occasion, Status
from casewright_contracts.schedules import Schedule
from casewright_contracts.values import digest
from casewright_orchestrator.core.chasing import Chase
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.core.state_parts import EffectState

QUIET_PERIODS_MAX = 10
"""A steady trickle of changes puts a new investigation off for no longer than this."""

LOOK_AGAIN = timedelta(minutes=1)
"""While a letter waits, no reminder is made. Its end wakes the case, so this is only a net."""

_ENDS = ("delivered", "rejected", "expired", "failed", "unknown")


@dataclass(frozen=True)
class Cancellation:
    run_id: str


@dataclass(frozen=True)
class DraftSubmitted:
    """A person has put a draft forward."""


@dataclass(frozen=True)
class WentStale:
    """A record that the latest conclusion rests on has changed."""

    fingerprints: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class LetterEnded:
    delivered: bool
    reminder: int
    schedule: Schedule | None


@dataclass(frozen=True)
class Bounced:
    """Nobody is reminded at an address that takes no mail."""


@dataclass(frozen=True)
class MailDealtWith:
    """None waits any more, so what was held back is due."""


News = (
    CaseChanged | Cancellation | DraftSubmitted | WentStale | LetterEnded | Bounced | MailDealtWith
)


@dataclass(frozen=True)
class FollowUpStart:
    request: InvestigationRequest
    occasion: Occasion
    reminder: int
    unanswered: bool


def news_of(before: RunState, after: RunState) -> list[News]:
    """What one decision means for the run's case."""
    news: list[News] = []
    if after.unplanned:
        return news
    if after.status is Status.CANCELLED and before.status is not Status.CANCELLED:
        return [Cancellation(after.run_id)]
    if after.ending.put_forward_by and not before.ending.put_forward_by:
        news.append(DraftSubmitted())
    for old, new in zip(before.effects, after.effects, strict=False):
        if new.status == old.status:
            continue
        if (
            new.status == "stale"
            and old.status == "approved"
            and not (old.held or after.ending.cancelled_by)
        ):
            news.append(WentStale())
        elif new.bounced:
            news.append(Bounced())
        elif new.status in _ENDS and after.ending.follow_up and _is_mail(new):
            news.append(
                LetterEnded(
                    new.status == "delivered",
                    after.origin.reminder,
                    after.ending.follow_up.schedule,
                )
            )
    return news


def hear(chase: Chase, news: News, last_run_id: str, now: datetime, quiet: timedelta) -> Chase:
    match news:
        case CaseChanged() if news.version <= chase.version:
            return chase
        case CaseChanged():
            chase = chase.but(version=news.version, gone=news.gone)
            if news.ruling:
                must_send = chase.must_send or news.ruling == "ask_again"
                chase = chase.but(ended_with="", must_send=must_send)
            ended = news.gone or last_run_id <= chase.ended_with
            if ended:
                return _at_rest(chase)
            return _check_soon(chase, now, timedelta() if news.ruling else quiet)
        case WentStale():
            ended = chase.gone or last_run_id <= chase.ended_with
            is_known = news.fingerprints and (chase.stale_until or not chase.stale)
            until = {**chase.stale_until, **news.fingerprints} if is_known else {}
            stale = chase.but(stale=True, stale_until=until)
            if ended:
                return chase
            return stale if chase.check_at else _check_soon(stale, now, quiet)
        case Cancellation():
            return _at_rest(chase).but(ended_with=max(news.run_id, last_run_id))
        case DraftSubmitted():
            return chase.but(ended_with="")
        case LetterEnded():
            return _after_letter(chase, news, now)
        case Bounced():
            return chase.but(remind_at=None)
        case MailDealtWith():
            return hear(chase.but(wait_anew=True), WentStale(), last_run_id, now, timedelta())


def looked_at(
    chase: Chase, run: RunState, rests_on: Mapping[str, str], now: datetime, quiet: timedelta
) -> Chase:
    """A run has concluded. A change that came before the case's first conclusion set no timer."""
    if run.origin.reminder and _holds_reminders(run):
        chase = chase.but(reminders_made=run.origin.reminder - 1, remind_at=now)
    if chase.wait_anew and not run.opening.mail_waits:
        later = chase.remind_at and schedule_of(run).next_step(now, chase.reminders_made)
        chase = chase.but(wait_anew=False, remind_at=later)
    until = chase.stale_until
    if until and not changed_since(until, rests_on):
        chase = chase.but(stale=False, stale_until={})
    behind = (run.case_version or 0) < chase.version and not chase.gone
    return _check_soon(chase, now, quiet) if behind and not chase.check_at else chase


def fire(
    chase: Chase, last: RunState, now: datetime, quiet: timedelta, *, at_work: bool, waiting: bool
) -> tuple[Chase, datetime | None, FollowUpStart | None]:
    """The case's timer has come. Gives its next state, its next timer, and the run to start.

    `last` is the latest run with a conclusion. The flags say whether any run of the case is at
    work, or has an effect under way.
    """
    if at_work:
        return chase, now + quiet, None
    start = None
    if chase.check_at and chase.check_at <= now:
        if chase.will_check(last.case_version or 0):
            withdrawn = any(effect.status == "stale" for effect in last.effects)
            is_current = (last.case_version or 0) >= chase.version
            occasion: Occasion = "effect_stale" if withdrawn and is_current else "case_changed"
            reminder = last.origin.reminder if withdrawn and not chase.must_send else 0
            start = _start(chase, last, occasion, reminder)
        chase = _without_check(chase)
    elif chase.remind_at and chase.remind_at <= now:
        if waiting:
            return chase, now + LOOK_AGAIN, None
        if _holds_reminders(last):
            # It keeps its date, and the case's next run wakes it.
            return chase, None, None
        chase, start = _remind(chase, last, now)
    chase = chase.but(runs_started=chase.runs_started + bool(start))
    return chase, chase.wake_at, start


def schedule_of(run: RunState) -> Schedule:
    return (run.ending.follow_up and run.ending.follow_up.schedule) or Schedule()


def _holds_reminders(last: RunState) -> bool:
    """No reminder is made or used up while a finding or a mail waits for a person.

    Nor is one while another letter waits, or the customer must not be contacted.
    """
    if last.finishes_case:
        return last.opening.closed
    return (
        last.opening.no_contact
        or last.opening.mail_waits
        or last.ending.concluded_as is not Status.SUCCEEDED
    )


def _remind(chase: Chase, last: RunState, now: datetime) -> tuple[Chase, FollowUpStart | None]:
    """Each reminder is a new run. Its subject begins with `Reminder:`, in the letter's language.

    When they are used up, a last run stops as `ESCALATED` with the reason `reminders_unanswered`.
    """
    schedule, made = schedule_of(last), chase.reminders_made
    if last.finishes_case or not (schedule.remind_after or schedule.escalate_after):
        return chase.but(remind_at=None), None
    if made >= len(schedule.remind_after):
        return chase.but(remind_at=None), _start(chase, last, "escalation", 0)
    # Set at once, so that the schedule goes on whatever becomes of this reminder.
    chase = chase.but(reminders_made=made + 1, remind_at=schedule.next_step(now, made + 1))
    return chase, _start(chase, last, "reminder", made + 1)


def _after_letter(chase: Chase, letter: LetterEnded, now: datetime) -> Chase:
    """The delivery of a new letter starts the reminders over.

    After a reminder that was rejected or has expired, the schedule goes on to the next. One that a
    change withdrew is made again.
    """
    if letter.delivered and not letter.reminder:
        chase = chase.but(reminders_made=0, reminders_sent=0, ended_with="")
    elif letter.reminder:
        chase = chase.but(reminders_sent=chase.reminders_sent + letter.delivered)
        if chase.remind_at is None:
            return chase
    else:
        return chase
    schedule = letter.schedule or Schedule()
    return chase.but(remind_at=schedule.next_step(now, chase.reminders_made))


def _start(chase: Chase, last: RunState, occasion: Occasion, reminder: int) -> FollowUpStart:
    """An automatic run repeats the request of the last run that reached a conclusion.

    It has the same mode, model, contract, `notification_action` and requester. If someone submitted
    the last draft for approval, the next one is submitted too. Its field `automatic` is
    `case_changed`, `effect_stale`, `reminder` or `escalation`.
    """
    changes = {"request_id": f"auto-{digest([last.run_id, chase.runs_started])[:32]}"}
    if reminder or last.ending.put_forward_by or chase.must_send:
        changes["notification_action"] = "send_after_approval"
    unanswered = occasion == "escalation" or (
        last.stop_reason == "reminders_unanswered" and last.attention
    )
    return FollowUpStart(
        last.request.model_copy(update=changes), occasion, reminder, bool(unanswered)
    )


def _check_soon(chase: Chase, now: datetime, quiet: timedelta) -> Chase:
    """A changed case is investigated once it has stayed unchanged for `CASEWRIGHT_QUIET_SECONDS`.

    If it keeps changing, the run starts after ten such periods. After a ruling it starts at once.
    """
    first = chase.changed_at or now
    return chase.but(changed_at=first, check_at=min(now + quiet, first + QUIET_PERIODS_MAX * quiet))


def _at_rest(chase: Chase) -> Chase:
    return _without_check(chase).but(remind_at=None)


def _without_check(chase: Chase) -> Chase:
    return chase.but(changed_at=None, check_at=None, stale=False, stale_until={}, must_send=False)


def _is_mail(effect: EffectState) -> bool:
    return effect.action.open().channel == MAIL
