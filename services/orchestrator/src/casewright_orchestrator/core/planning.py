"""What becomes of a planner's proposal."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import assert_never

from casewright_contracts.messages import PlanFailed, PlanProposed
from casewright_contracts.observed import Observed
from casewright_contracts.proposals import Conclude, Escalate, Read, Refusal
from casewright_contracts.rules import CannotAct
from casewright_contracts.runs import Result, Status
from casewright_orchestrator.core import effects, gate, steps
from casewright_orchestrator.core.state import Phase, Step
from casewright_orchestrator.core.turn import Ignored, Stop, Turn


def proposed(turn: Turn, event: PlanProposed) -> None:
    run, proposal = turn.run, event.proposal
    step = _settle_plan(turn, event)
    bounds = gate.Bounds(
        rules=turn.rules,
        authority=run.agents[step.agent].contract.authority,
        observed=Observed(run.seen_by(step.agent)),
        tool_calls_left=run.contract.budgets.tool_calls - run.usage.tool_calls,
    )
    with _pack_code(turn):
        refusal = gate.judge(proposal, bounds)
    if refusal:
        turn.record("refused", step_id=step.id, agent=step.agent, proposal=proposal, by=refusal)
        _replan(turn, step, refusal)
        return
    turn.record("allowed", step_id=step.id, agent=step.agent, proposal=proposal)
    match proposal:
        case Read():
            turn.update_agent(step.agent, plans_without_progress=0)
            for call in bounds.observed.unanswered(proposal.calls):
                steps.begin(turn, step.agent, call)
        case Conclude():
            _conclude(turn, proposal, bounds)
        case Escalate():
            raise Stop(Status.ESCALATED, "planner_escalated", proposal.reason[:2000])
        case _:
            assert_never(proposal)


def failed(turn: Turn, event: PlanFailed) -> None:
    step = _settle_plan(turn, event)
    if not event.fault.retryable:
        raise Stop(Status.ESCALATED, event.fault.code, event.fault.message)
    steps.postpone(turn, step, event.attempt, event.fault)


def _settle_plan(turn: Turn, event: PlanProposed | PlanFailed) -> Step:
    step = steps.settle(turn, event)
    if step.call is not None:
        raise Ignored("not_a_plan")
    return step


def _replan(turn: Turn, step: Step, refusal: Refusal) -> None:
    """Send a refusal back to the planner with its reason, while the contract allows."""
    agent = turn.run.agents[step.agent]
    limits = agent.contract.termination
    if refusal.check == gate.budget.__name__:
        raise steps.budget_spent("tool_calls")
    idle = agent.plans_without_progress + 1
    refusals = (*agent.refusals, refusal)
    turn.update_agent(step.agent, refusals=refusals, plans_without_progress=idle)
    if sum(each.check != gate.progress.__name__ for each in refusals) > limits.max_replans:
        if refusal.check == gate.authority.__name__:
            raise Stop(Status.PERMISSION_DENIED, "outside_authority", refusal.reason)
        raise Stop(Status.ESCALATED, "proposals_refused", refusal.reason)
    if idle >= limits.no_progress_steps:
        raise Stop(Status.ESCALATED, "no_progress", f"{idle} plans in a row brought nothing new.")
    steps.begin(turn, step.agent, None)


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
    with _pack_code(turn):
        acting = run.request.notification_action == "send_after_approval"
        wanted = rules.effects(result, bounds.observed) if acting else ()
    if wanted:
        effects.put_forward(turn, wanted, run.result, bounds.observed)
    else:
        turn.enter(Phase.STOPPED, run.concluded_as, "concluded")


@contextmanager
def _pack_code(turn: Turn) -> Iterator[None]:
    """A fault in a pack ends its run with a reason, rather than leaving it to time out."""
    try:
        yield
    except CannotAct as error:
        raise Stop(Status.ESCALATED, "cannot_act", str(error)) from None
    except Exception as error:
        detail = f"The rules of the {turn.run.pack} pack raised {type(error).__name__}."
        raise Stop(Status.ESCALATED, "pack_error", detail) from None
