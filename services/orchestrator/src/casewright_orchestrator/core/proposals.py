"""What becomes of a planner's proposal."""

from typing import assert_never

from casewright_contracts.messages import PlanFailed, PlanProposed
from casewright_contracts.observations import Fault, ToolCall
from casewright_contracts.observed import Observed
from casewright_contracts.proposals import (
    AskModel,
    Clarify,
    Conclude,
    Delegate,
    Escalate,
    Proposal,
    Read,
    Refusal,
    Report,
    Unusable,
    Write,
)
from casewright_contracts.runs import Status
from casewright_orchestrator.core import (
    conclusions,
    gate,
    injected_faults,
    rollout_policy,
    spending,
    steps,
    tool_results,
    writes,
)
from casewright_orchestrator.core.state_parts import PendingStep
from casewright_orchestrator.core.teams import children, handoff_checks, workspace
from casewright_orchestrator.core.teams.combined_reads import CombinedReads
from casewright_orchestrator.core.teams.tree import place_of
from casewright_orchestrator.core.turn import Stop, StopWholeRun, Turn, Verdict

DETAIL_LENGTH_MAX = 2000


def proposed(turn: Turn, step: PendingStep, event: PlanProposed) -> Verdict:
    run, proposal = turn.run, event.proposal
    if halt := turn.halt:
        return halt
    if step.grant and (fault := injected_faults.in_model_call(run, step)):
        return steps.model_failed(turn, step, step.grant.model, fault)
    if run.opening.staged:
        rollout_policy.note_fingerprint(turn, step.agent, event)
    if ignored := tool_results.model_answered(turn, step, event.answers):
        return ignored
    bounds = _bounds(turn, step, step.grant.model if step.grant and event.answers else None)
    try:
        refusal = gate.judge(proposal, bounds)
    except Exception as error:
        return turn.pack_failed(error)
    if refusal:
        return _refuse(turn, step, proposal, refusal, bounds)
    if isinstance(proposal, AskModel):
        return steps.begin_plan(turn, step.agent, proposal.grant)
    assert not isinstance(proposal, Unusable)
    return _allow(turn, step, proposal, bounds)


def failed(turn: Turn, step: PendingStep, event: PlanFailed) -> Verdict:
    fault = event.fault
    if fault.code == "model_not_configured":
        # Once an agent has written, its run must be able to go on.
        status = Status.RETRYABLE_ERROR if turn.run.effects else Status.INVALID_INPUT
        return StopWholeRun(status, fault.code, fault.message)
    if step.grant and event.answers:
        # The answer is paid for, so the next plan starts from it.
        turn.record(
            "step_failed", step_id=step.id, step="The plan", attempt=event.attempt, fault=fault
        )
        ignored = tool_results.model_answered(turn, step, event.answers)
        return ignored or steps.begin_plan(turn, step.agent)
    if step.grant:
        return steps.model_failed(turn, step, step.grant.model, fault)
    if fault.code == "model_unavailable":
        detail = f"{fault.message} Resume to try again."
        return StopWholeRun(Status.RETRYABLE_ERROR, fault.code, detail, "model")
    if not fault.retryable:
        return Stop(Status.ESCALATED, fault.code, fault.message, "loop")
    return steps.postpone(turn, step, event.attempt, fault)


def _bounds(turn: Turn, step: PendingStep, model: str | None) -> gate.Bounds:
    run, place = turn.run, place_of(turn, step.agent)
    authority, observed = (
        run.work.agents[step.agent].contract.authority,
        Observed(run.seen_by(step.agent)),
    )
    if place:
        authority = authority.model_copy(update={"allowed_tools": place.tools})
    return gate.Bounds(
        rules=turn.rules,
        authority=authority,
        observed=observed,
        record=CombinedReads(run) if place else observed,
        place=place,
        tool_calls_left=spending.tool_calls_left(run, step.agent),
        revoked_tools=turn.revoked("tool"),
        revoked_models=turn.revoked("model"),
        model=model,
    )


def _allow(
    turn: Turn,
    step: PendingStep,
    proposal: Read | Write | Conclude | Clarify | Escalate | Delegate | Report,
    bounds: gate.Bounds,
) -> Stop | None:
    turn.record("allowed", step_id=step.id, agent=step.agent, proposal=proposal)
    _next_turn(turn, step, proposal)
    if bounds.place:
        workspace.write(turn, bounds.place, proposal)
    match proposal:
        case Read():
            for call in bounds.new_among(proposal.calls):
                if stop := steps.begin_read(
                    turn, step.agent, call, bounds.tools.seconds(call.tool)
                ):
                    return stop
            return None
        case Write():
            return writes.begin(turn, proposal.call, bounds)
        case Conclude():
            return conclusions.conclude(turn, proposal, bounds)
        case Delegate():
            return children.start(turn, step.agent, proposal.assignments)
        case Report():
            return children.end(turn, step.agent, proposal.answer)
        case Clarify():
            question = proposal.question[:DETAIL_LENGTH_MAX]
            return Stop(Status.INSUFFICIENT_EVIDENCE, "clarification_needed", question)
        case Escalate():
            return Stop(Status.ESCALATED, "planner_escalated", proposal.reason[:DETAIL_LENGTH_MAX])
        case _:
            assert_never(proposal)


def _refuse(
    turn: Turn, step: PendingStep, proposal: Proposal, refusal: Refusal, bounds: gate.Bounds
) -> Stop | None:
    """Send a refusal back to the planner with its reason, while the contract allows."""
    agent, fault_class = turn.run.work.agents[step.agent], gate.fault_class(refusal, proposal)
    refusal = refusal.model_copy(update={"turn": agent.turn})
    turn.record(
        "refused",
        step_id=step.id,
        agent=step.agent,
        proposal=proposal,
        by=refusal,
        fault_class=fault_class,
    )
    # The turn stays open, so that a run resumed with more makes the same proposal at no cost.
    if refusal.check == gate.budget.__name__ and isinstance(proposal, Read) and not proposal.then:
        wanted = len(bounds.new_among(proposal.calls))
        if stop := spending.require(turn.run, step.agent, "tool_calls", wanted):
            return stop
    if refusal.check == handoff_checks.handoff_limit.__name__:
        return StopWholeRun(Status.ESCALATED, refusal.check, refusal.reason, fault_class)
    refusals = (*agent.refusals, refusal)
    turn.update_agent(step.agent, refusals=refusals)
    _next_turn(turn, step, proposal)
    if call := _call_with_slot(proposal, bounds):
        # A replay must meet the same answer, also once a revocation has been lifted.
        writes.answer(turn, call, Fault(code="refused", message=refusal.reason))
    replans = sum(each.check != gate.progress.__name__ for each in refusals)
    if replans > agent.contract.termination.max_replans:
        if fault_class == "boundary":
            return Stop(Status.PERMISSION_DENIED, "outside_authority", refusal.reason, fault_class)
        return Stop(Status.ESCALATED, "proposals_refused", refusal.reason, fault_class)
    return tool_results.plan_again(turn, step.agent)


def _call_with_slot(proposal: Proposal, bounds: gate.Bounds) -> ToolCall | None:
    if isinstance(proposal, Read | Write):
        calls = proposal.calls if isinstance(proposal, Read) else (proposal.call,)
        return next((call for call in bounds.observed.unanswered(calls) if call.slot), None)
    return None


def _next_turn(turn: Turn, step: PendingStep, proposal: Proposal) -> None:
    """A turn counts as idle until an observation brings something new."""
    agent = turn.run.work.agents[step.agent]
    idle = agent.plans_without_progress + 1
    turn.update_agent(step.agent, turn=agent.turn + 1, plans_without_progress=idle)
    turn.run.work.planner = "team" if agent.name else proposal.by
