"""No effect is submitted twice for one case, nor because its pack has been upgraded.

A request for documents is a repeat if it asks for nothing new since the last one to that address,
however it is worded. It is new if one document has arrived and others are missing, if one that was
sent is not good enough, if the case was complete in between, or if a handler rules to ask again.
Any other effect is a repeat if it has the same type and arguments as an earlier one, leaving aside
links, edits and a reminder's wording.

A run lists what it drops in `repeats`. If no effect is left, it stops with `already_queued`.
"""

from collections.abc import Iterator, Sequence

from casewright_contracts.effects import MAIL, Effect
from casewright_contracts.observations import Basis, changed_since, fingerprints
from casewright_contracts.runs import Repeat
from casewright_contracts.values import digest
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.core.state_parts import EffectState
from casewright_orchestrator.core.turn import Turn

_GONE_OUT = ("approved", "delivered", "unknown")
_WORDS = {
    "pending": "already waits for approval",
    "approved": "is already approved",
    "delivered": "has already been delivered",
    "unknown": "may already have been delivered",
    "rejected": "was rejected, and only a person's own request queues it again",
}


def identity(effect: Effect) -> str:
    """Of an effect as its pack made it: before a reminder's wording, a link or an edit."""
    return digest([effect.type, effect.arguments])


def repeated_by(turn: Turn, effect: Effect, basis: Sequence[Basis]) -> Repeat | None:
    """The earlier effect that stands in this one's way. A rejection counts last."""
    if turn.run.origin.follows:
        return None  # Two equal refunds have a confirmation each.
    return min(_in_the_way(turn, effect, basis), key=lambda r: r.status == "rejected", default=None)


def changed_by_upgrade(turn: Turn) -> str | None:
    """A run stops if the case is as it was, and only a new version of its pack decides otherwise.

    It also stops if only the wording differs from a letter that was submitted, unless it is a
    reminder. Later runs stop in the same way until a person submits the draft or settles the run,
    or the case changes.
    """
    run = turn.run
    for earlier in turn.world.runs_of_case:
        if earlier.leaves_no_trace or earlier.unplanned or not (earlier.result and run.result):
            continue
        if earlier.case_version != run.case_version:
            return None
        if earlier.pack_version == run.pack_version:
            if earlier.effects or earlier.ending.settlement:
                return None  # A person has taken the new decision up.
            continue
        was, now = earlier.result, run.result
        awaited = [
            each.ending.follow_up and each.ending.follow_up.awaited for each in (earlier, run)
        ]
        # Other words would pass for another letter. A reminder is meant to repeat one.
        reworded = earlier.effects and was.draft_notification != now.draft_notification
        same = was.decision.code == now.decision.code and awaited[0] == awaited[1]
        if same and (run.origin.reminder or not reworded):
            return None
        return (
            f"The case has not changed, but since an upgrade its result differs from that of"
            f" {earlier.run_id} ({was.decision.code}). Nothing was sent. Check the new result."
        )
    return None


def in_words(repeats: Sequence[Repeat]) -> str:
    return " ".join(f"The same {r.type} {_WORDS[r.status]}: {r.approval_id}." for r in repeats)


def _in_the_way(turn: Turn, effect: Effect, basis: Sequence[Basis]) -> Iterator[Repeat]:
    """A request is measured against the last one that went out. All else goes by its bytes."""
    same, is_request = identity(effect), effect.channel == MAIL and turn.run.asks_for is not None
    superseded = False
    for run in turn.world.runs_of_case:
        if effect.channel == MAIL and run.opening.asked_again < turn.run.opening.asked_again:
            superseded = True
        superseded |= is_request and run.completes_case
        for earlier in run.effects:
            alike = (earlier.identity or identity(earlier.action.open())) == same
            if earlier.status in _GONE_OUT and is_request and not run.unplanned:
                alike = not superseded and (alike or _asks_the_same(turn.run, effect, run, earlier))
                superseded = True
            elif earlier.status != "pending":
                alike = alike and not superseded
            if alike and _stands(turn, earlier, basis):
                yield Repeat(run_id=run.run_id, **dict(earlier.view()))


def edit_to_keep(turn: Turn, effect: Effect) -> tuple[RunState, EffectState] | None:
    """A reviewer's edit of a withdrawn letter is kept, if the new run drafts the same letter."""
    same = identity(effect)
    for run in turn.world.runs_of_case:
        for earlier in run.effects:
            if earlier.identity == same and run.origin.reminder == turn.run.origin.reminder:
                withdrawn = earlier.status == "stale" and run.stop_reason == "effect_stale"
                return (run, earlier) if withdrawn and earlier.edited_by else None
    return None


def _asks_the_same(run: RunState, mail: Effect, then: RunState, sent: EffectState) -> bool:
    if not (run.ending.follow_up and run.asks_for and then.ending.follow_up and then.asks_for):
        return False
    if str(sent.action.open().arguments.get("to")).casefold() != mail.arguments["to"].casefold():
        return False
    if then.ending.follow_up.request is None:
        return then.ending.follow_up.awaited == run.ending.follow_up.awaited
    return run.asks_for.repeats(then.asks_for)


def _stands(turn: Turn, earlier: EffectState, basis: Sequence[Basis]) -> bool:
    """Whether an earlier effect holds its repeat back.

    - One that is approved, delivered or `unknown` does.
    - A pending one does, unless a record that both runs read has changed in between.
    - A rejected one stops only an automatic run, as `ESCALATED` with `rejected_before`.
    - An expired, failed or stale one does not.
    """
    if earlier.status == "pending":
        return not changed_since(fingerprints(earlier.action.open().basis), fingerprints(basis))
    if turn.run.origin.reminder:
        # A reminder is meant to repeat a letter. The schedule makes each only once.
        return earlier.status == "approved"
    if turn.run.origin.action:
        # A person may want again what has been done. Its pack says whether they can have it.
        return earlier.status in ("approved", "unknown")
    if earlier.status == "rejected":
        return bool(turn.run.origin.automatic) and not turn.run.ending.put_forward_by
    return earlier.status in _GONE_OUT
