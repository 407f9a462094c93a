"""Steps: dispatched under a lease, tried again with back-off, settled by their first answer."""

from casewright_contracts.messages import CallTool, RequestPlan, StepMessage
from casewright_contracts.observations import OPEN_CASE, Fault, ToolCall
from casewright_contracts.runs import Status
from casewright_orchestrator.core.state import Step
from casewright_orchestrator.core.turn import Ignored, Stop, Turn

FAULTS_MAX = 5
"""Errors in a row, after which a step is given up even if its contract has attempts left."""


def begin(turn: Turn, agent: str, call: ToolCall | None) -> None:
    """Ask for a read or, with no call, for a plan."""
    turn.run.steps_made += 1
    step_id = f"s{turn.run.steps_made}"
    _dispatch(turn, Step(id=step_id, agent=agent, call=call, attempt=0, due=turn.world.now))


def settle(turn: Turn, answer: StepMessage) -> Step:
    """Take the step that this answers off the run. Any attempt's answer will do."""
    step = next((step for step in turn.run.steps if step.id == answer.step_id), None)
    if step is None:
        raise Ignored("step_settled")
    turn.run.steps = tuple(other for other in turn.run.steps if other is not step)
    return step


def postpone(turn: Turn, step: Step, attempt: int, fault: Fault) -> None:
    """Put back a step whose attempt has failed for now."""
    if attempt != step.attempt or attempt in step.failed_attempts:
        raise Ignored("attempt_superseded")
    turn.record("step_failed", step_id=step.id, attempt=attempt, fault=fault)
    failed = (*step.failed_attempts, attempt)
    if len(failed) >= FAULTS_MAX or _out_of_attempts(turn, step):
        detail = f"{_name(step)} failed {len(failed)} times: {fault.message} Resume to try again."
        raise Stop(Status.RETRYABLE_ERROR, fault.code, detail)
    later = step.model_copy(
        update={"failed_attempts": failed, "due": turn.back_off(1, len(failed))}
    )
    turn.run.steps = (*turn.run.steps, later)


def retry_overdue(turn: Turn) -> None:
    for step in [step for step in turn.run.steps if step.due <= turn.world.now]:
        if _out_of_attempts(turn, step):
            service = "tool-gateway" if step.call else "agent-worker"
            detail = (
                f"{_name(step)} got no answer in {step.attempt} attempts. "
                f"Check the {service}, then resume."
            )
            raise Stop(Status.RETRYABLE_ERROR, "no_answer", detail)
        _dispatch(turn, step)
        turn.record("retried", step_id=step.id, step=_name(step), attempt=step.attempt + 1)


def budget_spent(budget: str) -> Stop:
    detail = f"The budget `{budget}` is spent. The work so far is kept: resume with more."
    return Stop(Status.ESCALATED, "budget_spent", detail)


def _dispatch(turn: Turn, step: Step) -> None:
    run, attempt = turn.run, step.attempt + 1
    agent = run.agents[step.agent]
    if step.call and step.call.tool != OPEN_CASE:
        _reserve_tool_call(turn)
    due = turn.back_off(agent.contract.termination.step_seconds, attempt)
    others = (other for other in run.steps if other.id != step.id)
    run.steps = (*others, step.model_copy(update={"attempt": attempt, "due": due}))
    command = {
        "tenant_id": run.request.tenant_id,
        "run_id": run.run_id,
        "case_id": run.request.case_id,
        "agent": step.agent,
        "step_id": step.id,
        "attempt": attempt,
        "not_after": due,
        "pack": run.pack,
    }
    if step.call:
        turn.send(CallTool.model_validate({**command, "call": step.call}))
        return
    context = {
        "mode": run.request.mode,
        "contract": agent.contract,
        "usage": run.usage,
        "observations": run.seen_by(step.agent),
        "refusals": agent.refusals,
    }
    turn.send(RequestPlan.model_validate({**command, **context}))


def _reserve_tool_call(turn: Turn) -> None:
    """Counted before dispatch, so an attempt that is never answered is still paid for."""
    usage = turn.run.usage
    if usage.tool_calls >= turn.run.contract.budgets.tool_calls:
        raise budget_spent("tool_calls")
    turn.run.usage = usage.model_copy(update={"tool_calls": usage.tool_calls + 1})


def _out_of_attempts(turn: Turn, step: Step) -> bool:
    return step.attempt >= turn.run.agents[step.agent].contract.termination.step_attempts


def _name(step: Step) -> str:
    return step.call.tool if step.call else "The plan"
