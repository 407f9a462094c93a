"""What becomes of a planner's proposal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import assert_never

from casewright_contracts.effects import RISKS, Risk
from casewright_contracts.messages import PlanAnswer, PlanFailed, PlanProposed
from casewright_contracts.observed import Observed
from casewright_contracts.proposals import (
    AskModel,
    Clarify,
    Conclude,
    Escalate,
    Proposal,
    Read,
    Refusal,
    Unusable,
)
from casewright_contracts.rules import CannotAct
from casewright_contracts.runs import Result, Status
from casewright_orchestrator.core import effects, gate, observing, spending, steps
from casewright_orchestrator.core.state import Phase, Step
from casewright_orchestrator.core.turn import Ignored, Stop, Turn

DETAIL_LENGTH_MAX = 2000


def proposed(turn: Turn, event: PlanProposed) -> None:
    run, proposal = turn.run, event.proposal
    step = _settle_plan(turn, event)
    if halt := turn.halt:
        raise halt
    observing.model_answered(turn, step, event.answers)
    bounds = gate.Bounds(
        rules=turn.rules,
        authority=run.agents[step.agent].contract.authority,
        observed=Observed(run.seen_by(step.agent)),
        tool_calls_left=run.contract.budgets.tool_calls - run.usage.tool_calls,
        revoked_tools=turn.revoked("tool"),
        revoked_models=turn.revoked("model"),
        model=step.grant.model if step.grant and event.answers else None,
    )
    with _our_code(turn):
        refusal = gate.judge(proposal, bounds)
    if refusal:
        _refuse(turn, step, proposal, refusal)
    elif isinstance(proposal, AskModel):
        steps.begin_plan(turn, step.agent, proposal.grant)
    elif not isinstance(proposal, Unusable):
        _allow(turn, step, proposal, bounds)


def failed(turn: Turn, event: PlanFailed) -> None:
    step, fault = _settle_plan(turn, event), event.fault
    if fault.code == "model_not_configured":
        raise Stop(Status.INVALID_INPUT, fault.code, fault.message)
    if step.grant:
        steps.model_failed(turn, step, step.grant.model, fault)
    elif not fault.retryable:
        raise Stop(Status.ESCALATED, fault.code, fault.message, "loop")
    elif not steps.postpone(turn, step, event.attempt, fault):
        raise steps.given_up(step, fault)


def _settle_plan(turn: Turn, event: PlanAnswer) -> Step:
    step = steps.settle(turn, event)
    if step.call is not None:
        raise Ignored("not_a_plan")
    return step


def _allow(
    turn: Turn, step: Step, proposal: Read | Conclude | Clarify | Escalate, bounds: gate.Bounds
) -> None:
    turn.record("allowed", step_id=step.id, agent=step.agent, proposal=proposal)
    _next_turn(turn, step, proposal)
    match proposal:
        case Read():
            for call in bounds.new_among(proposal.calls):
                steps.begin_read(turn, step.agent, call, bounds.tools.seconds(call.tool))
        case Conclude():
            _conclude(turn, proposal, bounds)
        case Clarify():
            question = proposal.question[:DETAIL_LENGTH_MAX]
            raise Stop(Status.INSUFFICIENT_EVIDENCE, "clarification_needed", question)
        case Escalate():
            raise Stop(Status.ESCALATED, "planner_escalated", proposal.reason[:DETAIL_LENGTH_MAX])
        case _:
            assert_never(proposal)


def _refuse(turn: Turn, step: Step, proposal: Proposal, refusal: Refusal) -> None:
    """Send a refusal back to the planner with its reason, while the contract allows."""
    agent, fault_class = turn.run.agents[step.agent], gate.fault_class(refusal, proposal)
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
    if refusal.check == gate.budget.__name__ and not (isinstance(proposal, Read) and proposal.then):
        raise spending.budget_spent("tool_calls")
    refusals = (*agent.refusals, refusal)
    turn.update_agent(step.agent, refusals=refusals)
    _next_turn(turn, step, proposal)
    replans = sum(each.check != gate.progress.__name__ for each in refusals)
    if replans > agent.contract.termination.max_replans:
        if fault_class == "boundary":
            raise Stop(Status.PERMISSION_DENIED, "outside_authority", refusal.reason, fault_class)
        raise Stop(Status.ESCALATED, "proposals_refused", refusal.reason, fault_class)
    observing.plan_again(turn, step.agent)


def _next_turn(turn: Turn, step: Step, proposal: Proposal) -> None:
    """A turn counts as idle until an observation brings something new."""
    agent = turn.run.agents[step.agent]
    idle = agent.plans_without_progress + 1
    turn.update_agent(step.agent, turn=agent.turn + 1, plans_without_progress=idle)
    turn.run.planner = proposal.by


def _conclude(turn: Turn, conclusion: Conclude, bounds: gate.Bounds) -> None:
    run, rules = turn.run, bounds.rules
    result = rules.result.model_validate(conclusion.result)
    run.result = Result.model_validate(result.model_dump(mode="json"))
    if result.decision.code == Status.INSUFFICIENT_EVIDENCE:
        run.concluded_as = Status.INSUFFICIENT_EVIDENCE
    elif result.decision.code in rules.escalating:
        run.concluded_as = Status.ESCALATED
    else:
        run.concluded_as = Status.SUCCEEDED
    with _our_code(turn):
        acting = run.request.notification_action == "send_after_approval"
        wanted = rules.effects(result, bounds.observed) if acting else ()
    if not wanted:
        turn.enter(Phase.STOPPED, run.concluded_as, "concluded")
        return
    wanted = [e.model_copy(update={"risk": _higher(e.risk, conclusion.risk)}) for e in wanted]
    effects.put_forward(turn, wanted, run.result, bounds.observed)


def _higher(assigned: Risk, proposed: Risk) -> Risk:
    return max(assigned, proposed, key=RISKS.index)


@contextmanager
def _our_code(turn: Turn) -> Iterator[None]:
    """A fault in the gate or a pack ends the run with a reason, and is not laid on the planner."""
    try:
        yield
    except CannotAct as error:
        raise Stop(Status.ESCALATED, "cannot_act", str(error)) from None
    except Exception as error:
        detail = f"The rules of the {turn.run.pack} pack raised {type(error).__name__}."
        turn.record("verdict_wrong", detail=detail, fault_class="boundary")
        raise Stop(Status.ESCALATED, "pack_error", detail, "boundary") from None
