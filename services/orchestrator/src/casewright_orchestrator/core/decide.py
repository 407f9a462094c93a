"""A planner proposes; `decide` disposes. Nothing else changes a run."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import assert_never

from casewright_contracts import messages as m
from casewright_contracts.contract import Authority, Goal, workflow_contract
from casewright_contracts.runs import InvestigationRequest
from casewright_orchestrator.core import (
    concluding,
    edits,
    effects,
    events,
    lifecycle,
    observing,
    planning,
    spending,
    steps,
    writes,
)
from casewright_orchestrator.core.state import Agent, Phase, RunState
from casewright_orchestrator.core.teams import children
from casewright_orchestrator.core.turn import Entry, Ignored, NotNow, Stop, Turn, World

# Holds until the case is open and has named its pack. It allows no tool.
_OPENING = workflow_contract(Goal(type="open_case", success="the case is found"), Authority())


@dataclass(slots=True)
class Decision:
    """The next state, whose `wake_at` is its timer, with what to record and what to send."""

    run: RunState
    entries: Sequence[Entry] = ()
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
        requested_by=by,
        roles=tuple(sorted(roles)),
        traceparent=traceparent,
        created_at=now,
        updated_at=now,
        agents={m.ROOT_AGENT: Agent(contract=_OPENING)},
    )


def decide(run: RunState, event: events.Event, world: World) -> Decision:
    """Pure. Raises `NotNow` for a person's request that the run's state does not allow."""
    if isinstance(event, m.Message) and event.tenant_id != run.request.tenant_id:
        return Decision(run, ignored="another_tenant")
    if run.removed:
        if isinstance(event, events.PersonsRequest):
            raise NotNow(f"run_{run.removed}", run.stop_detail or "")
        return Decision(run, ignored=run.removed)
    turn = Turn(run, world)
    if isinstance(event, m.PlanAnswer):
        spending.settle(turn, event)
    charges = list(turn.entries)
    charged = turn.run.model_copy() if charges else run
    try:
        if isinstance(event, events.StepAnswer):
            lifecycle.require_time_left(turn)
            with children.isolated(turn, run.agent_at(event.step_id)):
                _take_answer(turn, event)
        else:
            _apply(turn, event)
            writes.follow(turn, event)
    except Ignored as why:
        if not charges:
            return Decision(run, ignored=str(why))
        # A late answer changes nothing but the cost.
        turn.run, turn.entries, turn.messages = charged, charges, []
    except Stop as stop:
        turn.messages.clear()
        turn.enter(Phase.STOPPED, stop.status, stop.reason, stop.detail, stop.fault_class)
    turn.run.revision += 1
    turn.run.updated_at = world.now
    return Decision(turn.run, turn.entries, turn.messages)


def _take_answer(turn: Turn, event: events.StepAnswer) -> None:
    match event:
        case m.ToolObserved():
            observing.observed(turn, event)
        case m.PlanProposed():
            planning.proposed(turn, event)
        case m.PlanFailed():
            planning.failed(turn, event)
        case _:
            assert_never(event)


def _apply(turn: Turn, event: events.RunEvent) -> None:
    match event:
        case events.Requested():
            lifecycle.requested(turn)
        case events.Admitted():
            lifecycle.admitted(turn)
        case events.TimerFired():
            lifecycle.timer_fired(turn)
        case m.PlanForgotten():
            steps.send_again(turn, event)
        case m.CaseChanged():
            lifecycle.case_changed(turn, event)
        case m.RecordsChanged():
            effects.records_changed(turn, event)
        case m.FilesRead():
            observing.files_read(turn)
        case m.ApprovalDecided():
            effects.decided(turn, event)
        case m.EffectFinished():
            effects.finished(turn, event)
        case m.LetterBounced():
            effects.bounced(turn, event)
        case m.EffectDelayed():
            effects.delayed(turn, event)
        case _:
            _obey(turn, event)


def _obey(turn: Turn, event: events.PersonsRequest) -> None:
    match event:
        case events.Cancelled():
            lifecycle.cancelled(turn, event)
        case events.Resumed():
            lifecycle.resumed(turn, event)
        case events.Settled():
            effects.settled(turn, event)
        case events.Edited():
            edits.edited(turn, event)
        case events.PutForward():
            concluding.put_draft_forward(turn, event)
        case events.DealtWith():
            lifecycle.dealt_with(turn, event)
        case _:
            assert_never(event)
