"""A case's one state and its open items, from all that its runs have come to.

A case needs a person if:

- it may be a duplicate, its evidence conflicts, or a value or address is missing. Only a ruling or
  a change makes it go on;
- the customer has written, until someone says that they have dealt with the mail;
- a letter was rejected, expired, failed or came back;
- an approved action is still refused. It is retried, and the item closes when it goes out;
- an action may or may not have arrived, until someone says which;
- the reminders are used up;
- a draft was never submitted, or the customer is not to be contacted; or
- an investigation failed or was cancelled, and the case has changed.

After a note, a claim waits for the customer, and gets reminders only if a letter has gone out. A
case whose pack has no follow-up, such as a ticket, becomes complete.
"""

from datetime import datetime
from typing import Literal

from casewright_contracts.effects import MAIL
from casewright_contracts.follow_ups import Request, State, Triage
from casewright_contracts.mail import Urgency
from casewright_contracts.messages import MailChanged
from casewright_contracts.runs import Status
from casewright_contracts.values import Frozen
from casewright_orchestrator.core.chasing import Chase
from casewright_orchestrator.core.state import Phase, RunState
from casewright_orchestrator.core.state_parts import EffectState

DELAYED_AFTER_ATTEMPTS = 3
"""An action needs a person after so many refused attempts. That is about half a minute, so a mail
server's hiccup calls nobody."""

_BAD_ENDS = ("rejected", "expired", "failed", "unknown")
_ENDED_BY_SENDING = ("reminders_unanswered", "withheld_by_rollout", "changed_by_upgrade")
_TOLD_BY_OTHER_ITEMS = ("rejected_before", "effect_")


class Item(Frozen):
    kind: Literal["conclusion", "failure", "action", "persons_own"]
    """What closes it, besides a person: a conclusion on other evidence; any conclusion; a later
    action like it, or the end of the case; nothing."""
    reason: str
    run_id: str
    """Empty if it is about a mail."""
    since: datetime
    mail_id: str | None = None
    action: str | None = None
    approval_id: str | None = None
    detail: str | None = None
    urgency: Urgency | None = None


class Conclusion(Frozen):
    run_id: str
    at: datetime
    version: int
    decision: str
    finished: bool = False
    closed: bool = False
    followed: bool = False
    """Its pack says when the case is finished. Otherwise a person's settlement finishes it."""
    unsent: str | None = None
    """What it has left undone, such as a draft that has not gone out, and why."""
    request: Request | None = None
    left_to: tuple[str, ...] = ()
    """The earlier runs whose actions it did not repeat."""

    @property
    def evidence(self) -> tuple[int, str]:
        return self.version, self.decision


class Progress(Frozen):
    """Stored as JSON, so a new field needs a default."""

    at_work: tuple[str, ...] = ()
    waiting: tuple[str, ...] = ()
    """The runs that wait for a reviewer."""
    sending: tuple[str, ...] = ()
    """Those of the runs at work that only wait for an approved action to end."""
    conclusion: Conclusion | None = None
    asked: Request | None = None
    """What the customer was last asked for, by a letter or by a person."""
    items: tuple[Item, ...] = ()
    mail: tuple[Item, ...] = ()
    """What waits for a person, as the gateway told it at `mail_at`."""
    mail_at: datetime | None = None
    settled: tuple[str, ...] = ()
    """The reasons that a person has dealt with, while the evidence or the request stays."""
    closed: bool = False
    listed_version: int = 0

    @property
    def is_looked_at(self) -> bool:
        return bool(set(self.at_work) - set(self.sending))

    def but(self, **changes: object) -> "Progress":
        return self.model_copy(update=changes)


def standing(progress: Progress, chase: Chase) -> tuple[State, tuple[Item, ...]]:
    """Whose move it is. `needs_person` always comes with an item that says why."""
    last, items = progress.conclusion, (*progress.mail, *progress.items)
    if _is_closed(progress) or chase.gone:
        # What may or may not have left the building is still to be found out.
        items = tuple(each for each in items if each.kind == "persons_own")
        ended: State = "waiting_for_approval" if progress.waiting else "closed"
        return ("needs_person" if items else ended), items
    if progress.at_work or (last and chase.will_check(last.version)):
        held = any(each.kind == "persons_own" for each in items)
        return ("needs_person" if held else "investigating"), items
    if items:
        return "needs_person", items
    if progress.waiting:
        return "waiting_for_approval", ()
    if last is None:
        return "new", ()
    if last.version < chase.version or chase.stale:
        reason = "not_checked"
    elif last.finished:
        return "complete", ()
    elif last.request and progress.asked and last.request.repeats(progress.asked):
        return "waiting_for_customer", ()
    else:
        reason = last.unsent or "undecided"
    item = Item(kind="conclusion", reason=reason, run_id=last.run_id, since=last.at)
    return "needs_person", (item,)


def _is_closed(progress: Progress) -> bool:
    """The gateway's list and a run's conclusion each tell, in either order."""
    last = progress.conclusion
    if last is None or last.version < progress.listed_version:
        return progress.closed
    return last.closed or (progress.closed and last.version == progress.listed_version)


def after_mail(progress: Progress, changed: MailChanged) -> Progress:
    if progress.mail_at and progress.mail_at >= changed.at:
        return progress
    items = (Item(kind="persons_own", run_id="", **dict(each)) for each in changed.waiting)
    return progress.but(mail=tuple(items), mail_at=changed.at)


def with_urgent_mail(triage: Triage | None, progress: Progress) -> Triage | None:
    urgencies = [each.urgency for each in progress.mail if each.urgency]
    if not urgencies:
        return triage
    triage = triage or Triage(team="")
    reasons = dict.fromkeys([*triage.urgent, *(why for each in urgencies for why in each.reasons)])
    due = min(filter(None, [triage.due, *(each.due for each in urgencies)]), default=None)
    return triage.model_copy(update={"urgent": tuple(reasons), "due": due})


def is_news(before: RunState, after: RunState) -> bool:
    """Most steps of a run mean nothing for its case."""
    return not before.revision or _seen_from_its_case(before) != _seen_from_its_case(after)


def after_run(progress: Progress, run: RunState, case_version: int) -> Progress:
    """Takes in a run as it stands now. `case_version` is the highest that the case has had."""
    waits = run.status is Status.WAITING_APPROVAL
    works = run.status is Status.RUNNING
    progress = progress.but(
        at_work=_with(progress.at_work, run.run_id, if_so=works),
        sending=_with(progress.sending, run.run_id, if_so=works and run.phase is Phase.ACTING),
        waiting=_with(progress.waiting, run.run_id, if_so=waits),
    )
    if run.leaves_no_trace and not run.effects:
        return progress
    own = [each for each in progress.items if each.run_id == run.run_id]
    progress = progress.but(items=tuple(each for each in progress.items if each not in own))
    last = progress.conclusion
    if run.result and not run.unplanned and (last is None or last.run_id <= run.run_id):
        progress = _concluded(progress, run)
    elif run.result and not run.unplanned and last:
        progress = _ended_late(progress, last, run)
    if run.ending.settlement:
        progress = _settled(progress, run, own)
    since = {(each.reason, each.approval_id): each.since for each in own}
    raised = [
        each.model_copy(update={"since": since.get((each.reason, each.approval_id), each.since)})
        for each in _raised_by(run, progress, case_version)
    ]
    replaced = {(each.reason, each.action) for each in raised if each.kind != "persons_own"}
    kept = (
        each
        for each in progress.items
        if each.run_id > run.run_id or (each.reason, each.action) not in replaced
    )
    return progress.but(items=(*kept, *raised))


def _concluded(progress: Progress, run: RunState) -> Progress:
    assert run.result
    follow_up, last = run.ending.follow_up, progress.conclusion
    request = run.asks_for
    evidence = run.case_version or 0, run.result.decision.code
    same = last is not None and last.evidence == evidence
    new = Conclusion(
        run_id=run.run_id,
        at=last.at if last and same else run.updated_at,
        version=evidence[0],
        decision=evidence[1],
        # A draft does not take back the answer that has gone out.
        finished=run.finishes_case or bool(last and same and last.finished and not follow_up),
        closed=run.opening.closed or bool(follow_up and follow_up.closed),
        followed=follow_up is not None,
        unsent=_left_undone(run),
        request=request,
        left_to=tuple(each.run_id for each in run.ending.repeats),
    )
    acts = {effect.type for effect in run.effects}

    def stays(item: Item) -> bool:
        if item.kind == "action":
            sent = item.action in acts if item.action else bool(acts)
            return not (sent or (new.followed and (run.completes_case or _is_moot(new, progress))))
        return item.kind == "persons_own" or (item.kind == "conclusion" and same)

    told = any(_has_told(effect) for effect in run.effects)
    told = told or any(each.status == "delivered" for each in run.ending.repeats)
    # A run that was stored without a `request` asked by the documents' names.
    told = told or bool(
        request and follow_up and progress.asked == Request(wanted=follow_up.awaited)
    )
    return progress.but(
        conclusion=new,
        items=tuple(filter(stays, progress.items)),
        asked=request if told else None if run.completes_case else progress.asked,
        settled=progress.settled if same or (request and last and last.request == request) else (),
    )


def _left_undone(run: RunState) -> str | None:
    if run.ending.handed_on:
        return "handed_on"
    if run.result and run.result.draft_notification:
        return (
            "do_not_contact"
            if run.opening.no_contact
            else "withdrawn"
            if run.effects
            else "not_sent"
        )
    return "writes_declined" if run.ending.declined else None


def _ended_late(progress: Progress, last: Conclusion, run: RunState) -> Progress:
    """An action of an earlier run may be just what the latest conclusion wants."""
    if any(map(_has_told, run.effects)):
        progress = progress.but(asked=run.asks_for)
    stands_in = run.run_id in last.left_to or run.case_version == last.version
    if stands_in and run.effects and run.finishes_case and not last.followed:
        progress = progress.but(conclusion=last.model_copy(update={"finished": True}))
    return progress


def _is_moot(new: Conclusion, progress: Progress) -> bool:
    """A letter that did not go out is no longer wanted, and the rest has been asked for."""
    last, asked = progress.conclusion, progress.asked
    changed = last is not None and last.request != new.request
    return bool(changed and new.request and asked and new.request.repeats(asked))


def _settled(progress: Progress, run: RunState, its_items: list[Item]) -> Progress:
    """A person has done what the run could not, such as asking by telephone."""
    last = progress.conclusion
    if last is None or not run.result or run.unplanned:
        return progress
    if last.run_id != run.run_id and not its_items:
        return progress
    reasons = {*progress.settled, *(each.reason for each in its_items)}
    current = run.case_version == last.version
    return progress.but(
        conclusion=last.model_copy(update={"finished": last.finished or not last.followed})
        if current
        else last,
        asked=run.asks_for or progress.asked,
        settled=tuple(sorted(reasons)) if current else progress.settled,
    )


def _raised_by(run: RunState, progress: Progress, case_version: int) -> list[Item]:
    if run.status is Status.CANCELLED and not run.effects:
        return []
    items = [item for effect in run.effects if (item := _about(effect, run))]
    reason, last = run.stop_reason or "", progress.conclusion
    if (
        run.ending.settlement
        or run.phase is not Phase.STOPPED
        or reason.startswith(_TOLD_BY_OTHER_ITEMS)
    ):
        return items
    if run.unplanned:
        # Nobody waits for the answer of a run that follows an effect.
        halted = run.origin.follows and run.status is Status.PERMISSION_DENIED
        undone = (run.attention or halted) and not run.effects
        return [_item("persons_own", reason, run)] if undone else items
    if run.result is None:
        # A look that nobody needed may fail without a consequence.
        needed = run.origin.automatic or last is None or last.version < case_version
        failed = (run.attention or run.origin.automatic) and run.status is not Status.CANCELLED
        outdated = last is not None and last.run_id > run.run_id
        return (
            [*items, _item("failure", reason, run)] if needed and failed and not outdated else items
        )
    handed_on = run.status is Status.SUCCEEDED and run.ending.handed_on
    needs_nobody = run.status in (Status.SUCCEEDED, Status.CANCELLED) and not handed_on
    if needs_nobody or not last or last.run_id > run.run_id:
        return items
    if handed_on:
        reason = "handed_on"
    elif reason in ("concluded", "already_queued", "effects_delivered"):
        reason = "concluded"
    if reason in progress.settled:
        return items
    return [*items, _item("action" if reason in _ENDED_BY_SENDING else "conclusion", reason, run)]


def _about(effect: EffectState, run: RunState) -> Item | None:
    status: str = effect.status
    if status == "approved" and effect.detail and effect.attempt >= DELAYED_AFTER_ATTEMPTS:
        status = "delayed"
    elif (status != "unknown" and _needs_nobody(effect, run)) or (
        status not in _BAD_ENDS and not (status == "stale" and _is_left_undone(run))
    ):
        return None
    lasting = run.unplanned or status in ("unknown", "delayed")
    item = _item("persons_own" if lasting else "action", f"effect_{status}", run)
    about = {"action": effect.type, "approval_id": effect.approval_id, "detail": effect.detail}
    return item.model_copy(update=about)


def _needs_nobody(effect: EffectState, run: RunState) -> bool:
    """An agent has heard how its write ended, and may yet find another way."""
    return bool(run.ending.settlement or (effect.slot and effect not in run.writes_undone))


def _is_left_undone(run: RunState) -> bool:
    """A planner's stale action is made again by the next run. A person's own is not."""
    return bool(run.origin.letter or run.origin.action) and run.status is not Status.CANCELLED


def _item(
    kind: Literal["conclusion", "failure", "action", "persons_own"], reason: str, run: RunState
) -> Item:
    return Item(kind=kind, reason=reason, run_id=run.run_id, since=run.updated_at)


def _has_told(effect: EffectState) -> bool:
    return effect.status == "delivered" and effect.action.open().channel == MAIL


def _with(run_ids: tuple[str, ...], run_id: str, *, if_so: bool) -> tuple[str, ...]:
    others = tuple(each for each in run_ids if each != run_id)
    return (*others, run_id) if if_so else others


def _seen_from_its_case(run: RunState) -> object:
    effects = [
        (each.approval_id, each.status, each.detail, each.attempt >= DELAYED_AFTER_ATTEMPTS)
        for each in run.effects
    ]
    return run.status, run.stop_reason, run.result is None, run.ending.settlement, effects
