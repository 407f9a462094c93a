"""A planner proposes; `decide` disposes. Nothing else changes a run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import assert_never

from casewright_contracts import messages as m
from casewright_contracts.contract import Authority, Goal, workflow_contract
from casewright_contracts.runs import InvestigationRequest
from casewright_orchestrator.core import (
    conclusions,
    edits,
    effects,
    events,
    lifecycle,
    proposals,
    run_contract,
    spending,
    steps,
    tool_results,
    writes,
)
from casewright_orchestrator.core.state import Phase, RunState
from casewright_orchestrator.core.state_parts import Agent, Origin, WorkState
from casewright_orchestrator.core.teams import children
from casewright_orchestrator.core.turn import (
    Ignored,
    NewLedgerEntry,
    NotNow,
    Stop,
    Turn,
    Verdict,
    World,
)

# Holds until the case is open and has named its pack. It allows no tool.
_OPENING = workflow_contract(Goal(type="open_case", success="the case is found"), Authority())


@dataclass(slots=True)
class Transition:
    """The next state, whose `wake_at` is its timer, with what to record and what to send."""

    run: RunState
    entries: Sequence[NewLedgerEntry] = ()
    messages: Sequence[m.Message] = ()
    ignored: str | None = None


def new_run(
    run_id: str,
    request: InvestigationRequest,
    by: str,
    traceparent: str,
    now: datetime,
    roles: Collection[str] = (),
) -> RunState:
    """The state that `Requested` is applied to."""
    return RunState(
        run_id=run_id,
        request=request,
        created_at=now,
        updated_at=now,
        origin=Origin(requested_by=by, roles=tuple(sorted(roles)), traceparent=traceparent),
        work=WorkState(agents={m.ROOT_AGENT: Agent(contract=_OPENING)}),
    )


def decide(run: RunState, event: events.Event, world: World) -> Transition:
    """Pure. Raises `NotNow` for a person's request that the run's state does not allow."""
    if isinstance(event, m.Message) and event.tenant_id != run.request.tenant_id:
        return Transition(run, ignored="another_tenant")
    if run.removed:
        if isinstance(event, events.PersonsRequest):
            raise NotNow(f"run_{run.removed}", run.stop_detail or "")
        return Transition(run, ignored=run.removed)
    turn = Turn(run, world)
    verdict = (
        _take_answer(turn, event) if isinstance(event, events.StepAnswer) else _apply(turn, event)
    )
    if isinstance(verdict, Ignored):
        # A late answer changes nothing but the cost.
        turn = Turn(run, world)
        if not spending.settle(turn, event):
            return Transition(run, ignored=verdict.why)
    elif verdict:
        turn.messages.clear()
        turn.enter(
            Phase.STOPPED, verdict.status, verdict.reason, verdict.detail, verdict.fault_class
        )
    turn.run.revision += 1
    turn.run.updated_at = world.now
    return Transition(turn.run, turn.entries, turn.messages)


def _take_answer(turn: Turn, event: events.StepAnswer) -> Verdict:
    spending.settle(turn, event)
    if stop := spending.out_of_time(turn):
        return stop
    if (step := steps.settle(turn, event)) is None:
        return Ignored("step_settled")
    if not step.opens_case and (halt := run_contract.check_pack(turn)):
        return halt
    match event:
        case m.ToolObserved():
            verdict = tool_results.observed(turn, step, event)
        case _ if step.call:
            return Ignored("not_a_plan")
        case m.PlanProposed():
            verdict = proposals.proposed(turn, step, event)
        case m.PlanFailed():
            verdict = proposals.failed(turn, step, event)
        case _:
            assert_never(event)
    return children.contain(turn, step.agent, verdict) if isinstance(verdict, Stop) else verdict


def _apply(turn: Turn, event: events.RunEvent) -> Verdict:
    if verdict := _handle(turn, event):
        return verdict
    writes.follow(turn, event)
    return None


def _handle(turn: Turn, event: events.RunEvent) -> Verdict:
    match event:
        case events.Requested():
            return lifecycle.requested(turn)
        case events.Admitted():
            return lifecycle.admitted(turn)
        case events.TimerFired():
            return lifecycle.timer_fired(turn)
        case m.PlanForgotten():
            return steps.send_again(turn, event)
        case m.CaseChanged():
            return lifecycle.case_changed(turn, event)
        case m.RecordsChanged():
            return effects.records_changed(turn, event)
        case m.FilesRead():
            return tool_results.files_read(turn)
        case m.ApprovalDecided():
            return effects.decided(turn, event)
        case m.EffectFinished():
            return effects.finished(turn, event)
        case m.LetterBounced():
            return effects.bounced(turn, event)
        case m.EffectDelayed():
            return effects.delayed(turn, event)
        case _:
            return _obey(turn, event)


def _obey(turn: Turn, event: events.PersonsRequest) -> Ignored | None:
    match event:
        case events.Cancelled():
            return lifecycle.cancelled(turn, event)
        case events.Resumed():
            lifecycle.resumed(turn, event)
        case events.Settled():
            effects.settled(turn, event)
        case events.Edited():
            edits.edited(turn, event)
        case events.PutForward():
            conclusions.put_draft_forward(turn, event)
        case events.DealtWith():
            lifecycle.dealt_with(turn, event)
        case _:
            assert_never(event)
    return None
