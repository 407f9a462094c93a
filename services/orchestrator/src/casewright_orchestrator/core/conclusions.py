"""What becomes of a conclusion that the gate has allowed."""

from collections.abc import Sequence

from casewright_contracts.effects import MAIL, RISKS, Effect, Risk
from casewright_contracts.messages import MESSAGE_BYTES_MAX, ROOT_AGENT, Remember
from casewright_contracts.observed import Observed
from casewright_contracts.proposals import Conclude
from casewright_contracts.rules import CannotAct, PackResult
from casewright_contracts.runs import Result, Status
from casewright_contracts.values import Frozen
from casewright_orchestrator.core import duplicate_effects, effects, gate, rollout_policy, writes
from casewright_orchestrator.core.events import PutForward
from casewright_orchestrator.core.state import Phase, RunState
from casewright_orchestrator.core.teams import reporting
from casewright_orchestrator.core.teams.combined_reads import CombinedReads
from casewright_orchestrator.core.turn import NotNow, Stop, Turn

PART_BYTES_MAX = MESSAGE_BYTES_MAX // 2

_WITHHELD = "withheld_by_rollout"
_UPGRADED = "changed_by_upgrade"
_NO_CONTACT = "A ruling says not to contact this customer, so nothing was put forward."
_MAIL_WAITS = "The customer has written, so it is for a person to say what goes out."
_WITH_A_DRAFT = (
    "concluded",
    "unresolved_conflict",
    "already_queued",
    "rejected_before",
    "mail_waiting",
    _WITHHELD,
    _UPGRADED,
)


def conclude(turn: Turn, conclusion: Conclude, bounds: gate.Bounds) -> Stop | None:
    run, rules, seen = turn.run, bounds.rules, bounds.record
    result = rules.result.model_validate({**conclusion.result, "team": None})
    result = _with_restrictions(result, seen)
    if bounds.place:
        turn.update_agent(ROOT_AGENT, status="success")
        result = result.model_copy(update={"team": reporting.report(run, conclusion.supervision)})
        if stop := _too_large(result, "The result with the team's report"):
            return stop
    run.result = Result.model_validate(result.model_dump(mode="json"))
    divided = reporting.is_divided(result.team)
    run.ending.proposed_risk = "high" if divided else conclusion.risk
    if result.decision.code == Status.INSUFFICIENT_EVIDENCE:
        run.ending.concluded_as = Status.INSUFFICIENT_EVIDENCE
    elif result.decision.code in rules.escalating:
        run.ending.concluded_as = Status.ESCALATED
    else:
        run.ending.concluded_as = Status.SUCCEEDED
    run.ending.handed_on = result.decision.code in rules.handed_on
    if run.writes_in_mid_run:
        writes.end(turn)
        return None
    try:
        acting = run.request.notification_action == "send_after_approval" and not run.request.trial
        # First, so that a case whose letter cannot be addressed still has its deadline.
        run.ending.follow_up = rules.follow_up(result, seen)
        acts = acting and run.origin.automatic != "escalation" and not run.opening.closed
        wanted = rules.effects(result, seen) if acts else ()
        memories = (*rules.remember(result, seen), *reporting.memories(run))
    except Exception as error:
        return turn.pack_failed(error)
    if memories and not run.leaves_no_trace:
        ids = {"tenant_id": run.request.tenant_id, "case_id": run.request.case_id}
        message = Remember(
            **ids, run_id=run.run_id, pack=run.pack or "", at=turn.world.now, memories=memories
        )
        if stop := _too_large(message, "What the pack would remember"):
            return stop
        turn.send(message)
    if (
        acting
        and run.ending.concluded_as is Status.SUCCEEDED
        and (how := duplicate_effects.changed_by_upgrade(turn))
    ):
        turn.enter(Phase.STOPPED, Status.ESCALATED, _UPGRADED, how)
        return None
    if _is_forbidden(run, wanted):
        turn.enter(Phase.STOPPED, run.ending.concluded_as, "do_not_contact", _NO_CONTACT)
        return None
    if run.opening.mail_waits and effects.any_is_new(turn, wanted, seen):
        turn.enter(Phase.STOPPED, run.ending.concluded_as, "mail_waiting", _MAIL_WAITS)
        return None
    withheld = rollout_policy.withholding(turn) if wanted else None
    if wanted and not withheld:
        _put_forward(turn, wanted, run.result, seen)
    if not run.effects:
        turn.enter(
            Phase.STOPPED, *_end_without_effects(run, run.ending.concluded_as, divided, withheld)
        )
    return None


def _is_forbidden(run: RunState, wanted: Sequence[Effect]) -> bool:
    """All or none, since a letter may tell of the refund beside it."""
    return run.opening.no_contact and any(each.channel == MAIL for each in wanted)


def _end_without_effects(
    run: RunState, status: Status, divided: bool, withheld: str | None
) -> tuple[Status, str, str | None]:
    if run.origin.unanswered and not run.finishes_case:
        detail = "The reminders are used up, and the case is not complete. Follow it up in person."
        return Status.ESCALATED, "reminders_unanswered", detail
    if any(repeat.status == "rejected" for repeat in run.ending.repeats):
        return Status.ESCALATED, "rejected_before", duplicate_effects.in_words(run.ending.repeats)
    if run.ending.repeats:
        return status, "already_queued", duplicate_effects.in_words(run.ending.repeats)
    if divided and status is Status.SUCCEEDED:
        detail = "The team's specialists disagree. The result's `team` shows how."
        return Status.ESCALATED, "unresolved_conflict", detail
    if withheld and run.origin.automatic:
        # Nobody waits for this answer, so a reminder would be lost without a word.
        return Status.ESCALATED, _WITHHELD, withheld
    return status, "concluded", withheld


def put_draft_forward(turn: Turn, event: PutForward) -> None:
    """The gateway checks the evidence again before it sends, however old the draft is."""
    run, rules = turn.run, turn.world.packs.get(turn.run.pack or "")
    if run.request.trial:
        raise NotNow("trial_run", "This run is only a trial. Investigate the case to act on it.")
    if run.effects:
        raise NotNow("already_put_forward", "This run's draft has been put forward already.")
    if run.unplanned or run.stop_reason not in _WITH_A_DRAFT or not (run.result and rules):
        raise NotNow("no_draft", "This run has not finished with a draft.")
    if withheld := rollout_policy.withholding(turn):
        raise NotNow(_WITHHELD, withheld)
    seen = CombinedReads(run)
    try:
        result = rules.result.model_validate(run.result.model_dump())
        wanted, run.ending.follow_up = rules.effects(result, seen), rules.follow_up(result, seen)
    except CannotAct as error:
        raise NotNow("cannot_act", str(error)) from None
    if not wanted or run.opening.closed:
        raise NotNow("no_draft", "This run's conclusion has nothing to send.")
    if _is_forbidden(run, wanted):
        raise NotNow("cannot_act", _NO_CONTACT)
    run.ending.put_forward_by, run.ending.settlement, run.ending.repeats = event.by, None, ()
    turn.record("put_forward", by=event.by)
    _put_forward(turn, wanted, run.result, seen)
    if not run.effects:
        raise NotNow("already_queued", duplicate_effects.in_words(run.ending.repeats))


def _put_forward(turn: Turn, wanted: Sequence[Effect], result: Result, seen: Observed) -> None:
    risk = turn.run.ending.proposed_risk
    wanted = [each.model_copy(update={"risk": _higher(each.risk, risk)}) for each in wanted]
    effects.put_forward(turn, wanted, result, seen)


def _too_large(part: Frozen, what: str) -> Stop | None:
    if len(part.model_dump_json().encode()) > PART_BYTES_MAX:
        detail = f"{what} is larger than {PART_BYTES_MAX:,} bytes. Have the pack keep less."
        return Stop(Status.ESCALATED, "result_too_large", detail, "context")
    return None


def _with_restrictions(result: PackResult, seen: Observed) -> PackResult:
    """A citation keeps the labels that its tool gave it, whatever the planner has made of them."""
    labels = {e.ref: e.restricted for each in seen.all for e in each.evidence if e.restricted}
    if not labels:
        return result
    marked = (e.model_copy(update={"restricted": labels.get(e.ref, ())}) for e in result.evidence)
    return result.model_copy(update={"evidence": tuple(marked)})


def _higher(assigned: Risk, proposed: Risk) -> Risk:
    return max(assigned, proposed, key=RISKS.index)
