"""A run as a whole: requested, admitted, woken, overtaken by a change, cancelled, resumed."""

from casewright_contracts.contract import Budgets
from casewright_contracts.messages import ROOT_AGENT, CaseChanged
from casewright_contracts.runs import Settlement, Status
from casewright_orchestrator.core import (
    effects,
    manual_settlements,
    run_contract,
    spending,
    steps,
    tool_results,
)
from casewright_orchestrator.core.events import Cancelled, DealtWith, Resumed
from casewright_orchestrator.core.state import Phase
from casewright_orchestrator.core.teams import children
from casewright_orchestrator.core.turn import Ignored, NotNow, Stop, Turn, Verdict

_RESUMABLE = ("budget_spent", "emergency_stop", "tenant_revoked")


def requested(turn: Turn) -> Stop | None:
    names = ("automatic", "letter", "action", "follows", "case_refusal")
    why = {name: said for name in names if (said := getattr(turn.run.origin, name))}
    turn.record("requested", request=turn.run.request, by=turn.run.origin.requested_by, **why)
    if turn.run.request.notification_action == "send":
        detail = "Nothing is sent without a person's approval. Ask for `send_after_approval`."
        return Stop(Status.PERMISSION_DENIED, "approval_required", detail)
    if refusal := turn.run.origin.case_refusal:
        status = (
            Status.INVALID_INPUT if refusal.code == "invalid_case" else Status.PERMISSION_DENIED
        )
        detail = f"{refusal.message} Mend the request, and publish it with a new request_id."
        return Stop(status, refusal.code, detail)
    return None


def admitted(turn: Turn) -> Verdict:
    if turn.run.phase is not Phase.QUEUED or turn.run.opening.files_awaited_until:
        return Ignored("not_queued")
    turn.record("admitted")
    turn.enter(Phase.WORKING, Status.RUNNING)
    return tool_results.open_case(turn)


def timer_fired(turn: Turn) -> Verdict:
    if turn.run.wake_at is None or turn.run.wake_at > turn.world.now:
        return Ignored("not_due")
    if stop := spending.out_of_time(turn):
        return stop
    run = turn.run
    run.opening.files_awaited_until = None
    is_team_at_work = run.has_team and run.work.steps
    if is_team_at_work and (stop := run_contract.check_pack(turn) or children.end_overdue(turn)):
        return stop
    for step in run.work.steps:
        is_due = step.due <= turn.world.now and step in run.work.steps
        if is_due and (stop := children.contain(turn, step.agent, steps.retry(turn, step))):
            return stop
    effects.handle_overdue(turn)
    return None


def case_changed(turn: Turn, event: CaseChanged) -> Verdict:
    run = turn.run
    if run.phase in (Phase.QUEUED, Phase.STOPPED) or event.version <= (run.case_version or 0):
        return Ignored("not_affected")
    turn.record("case_changed", version=event.version)
    if run.phase is Phase.WORKING:
        return tool_results.open_case(turn)
    effects.evidence_changed(turn)
    return None


def cancelled(turn: Turn, event: Cancelled) -> Ignored | None:
    run = turn.run
    if run.status is Status.CANCELLED:
        return Ignored("already_cancelled")
    if effects.any_commanded(turn):
        return effects.cancel_the_rest(turn, event.by)
    if run.phase is Phase.STOPPED and run.status is not Status.RETRYABLE_ERROR:
        raise NotNow("run_stopped", f"The run has already stopped as {run.status}.")
    effects.withdraw_pending(turn, "cancelled")
    turn.enter(Phase.STOPPED, Status.CANCELLED, "cancelled", f"Cancelled by {event.by}.")
    return None


def dealt_with(turn: Turn, event: DealtWith) -> None:
    run = turn.run
    unsent = run.result and run.result.draft_notification and not run.effects
    unsent = unsent or (run.result and (run.ending.declined or run.ending.handed_on))
    if run.attention != "escalated" and (run.ending.settlement or run.request.trial or not unsent):
        raise NotNow(
            "nothing_to_settle",
            "This run is settled or was never escalated. Settle an unknown effect with `resume`.",
        )
    turn.run.ending.settlement = Settlement(by=event.by, at=turn.world.now, note=event.note)
    turn.record("dealt_with", by=event.by, note=event.note)
    manual_settlements.dealt_with(turn)


def resumed(turn: Turn, event: Resumed) -> None:
    run = turn.run
    if halt := turn.halt:
        raise NotNow(halt.reason, halt.detail)
    before = run.contract.budgets
    after = Budgets.model_validate({**before.model_dump(), **event.budgets})
    raised = any(getattr(after, name) > getattr(before, name) for name in event.budgets)
    if run.stop_reason == "budget_spent" and not raised:
        raise NotNow(
            "budget_needed",
            f"The run's budget is spent. Give a higher one: {spending.HOW_TO_RAISE}",
        )
    if run.stop_reason not in _RESUMABLE and run.status is not Status.RETRYABLE_ERROR:
        raise NotNow(
            "not_resumable",
            f"The run is {run.status}. Only a retryable error, a spent budget or a revocation "
            "can be resumed, and an unknown effect settled with `outcome`.",
        )
    if run.status is Status.RETRYABLE_ERROR:
        # The outage has used up the clock through no fault of the run's.
        run.work.seconds_spent = 0
    contract = run.contract.model_copy(update={"budgets": after})
    turn.update_agent(ROOT_AGENT, contract=contract, plans_without_progress=0, model_failures=())
    turn.update_agent(ROOT_AGENT, first_turn=run.work.agents[ROOT_AGENT].turn)
    run.ending.settlement = None
    turn.record("resumed", by=event.by, budgets=after)
    turn.enter(Phase.QUEUED, Status.RUNNING)
