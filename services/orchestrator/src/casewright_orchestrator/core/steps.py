"""Steps: dispatched under a lease, tried again with back-off, settled by their first answer."""

from datetime import datetime, timedelta

from casewright_contracts.messages import PlanForgotten, StepMessage
from casewright_contracts.models import RATE_LIMITED, Grant, ModelFailure
from casewright_contracts.observations import OPEN_CASE, Fault, ToolCall
from casewright_contracts.runs import Status
from casewright_orchestrator.core import commands, spending
from casewright_orchestrator.core.state import Step
from casewright_orchestrator.core.turn import Halt, Ignored, Stop, Turn

FAULTS_MAX = 5
"""Errors in a row, after which a step is given up even if its contract has attempts left."""

STEPS_MAX = 2000
"""A last wall, should a fault in a worker keep a run busy without spending anything."""

PATIENCE = 10
"""A run waits this many times its own time for a provider's rate limit."""

LAST_WORD = timedelta(seconds=4)
"""What a model call leaves of a run's time, so that the workflow can still take over."""


def begin_read(turn: Turn, agent: str, call: ToolCall, tool_seconds: float = 0) -> None:
    _dispatch(turn, _new(turn, agent, call=call, extra_seconds=tool_seconds))


def begin_plan(turn: Turn, agent: str, grant: Grant | None = None) -> None:
    _dispatch(turn, _new(turn, agent, call=None, grant=grant))


def settle(turn: Turn, answer: StepMessage) -> Step:
    """Take the step that this answers off the run. Any attempt's answer will do."""
    step = next((step for step in turn.run.steps if step.id == answer.step_id), None)
    if step is None:
        raise Ignored("step_settled")
    _remove(turn, step)
    return step


def postpone(turn: Turn, step: Step, attempt: int, fault: Fault) -> bool:
    """Put back a step whose attempt has failed for now. False if it has failed too often."""
    if attempt != step.attempt or attempt in step.failed_attempts:
        raise Ignored("attempt_superseded")
    fault_class = "tool" if step.call else "loop"
    turn.record(
        "step_failed",
        step_id=step.id,
        step=_name(step),
        attempt=attempt,
        fault=fault,
        fault_class=fault_class,
    )
    failed = (*step.failed_attempts, attempt)
    if len(failed) >= FAULTS_MAX or _out_of_attempts(turn, step):
        return False
    due = _after(turn, len(failed), fault)
    turn.run.steps = (
        *turn.run.steps,
        step.model_copy(update={"failed_attempts": failed, "due": due}),
    )
    return True


def given_up(step: Step, fault: Fault) -> Stop:
    detail = f"{_name(step)} failed {step.attempt} times: {fault.message} Resume to try again."
    return Stop(Status.RETRYABLE_ERROR, fault.code, detail, "tool" if step.call else "loop")


def model_failed(turn: Turn, step: Step, model: str, fault: Fault) -> None:
    """Plan afresh: the worker then chooses the same model, its fallback, or none."""
    fault_class = "context" if fault.code == "context_window" else "model"
    turn.record("model_failed", step_id=step.id, model=model, fault=fault, fault_class=fault_class)
    run, retryable = turn.run, fault.retryable
    earlier = run.agents[step.agent].model_failures
    due = _after(turn, 1 + sum(each.model == model for each in earlier), fault)
    if retryable and fault.code == RATE_LIMITED:
        waited = run.seconds_waited + (due - turn.world.now).total_seconds()
        if retryable := waited <= PATIENCE * run.contract.budgets.wall_clock_seconds:
            spending.excuse_wait(turn, turn.world.now, due)
    failure = ModelFailure(model=model, code=fault.code, message=fault.message, retryable=retryable)
    turn.update_agent(step.agent, model_failures=(*earlier, failure))
    if retryable:
        later = _new(turn, step.agent, call=None, due=min(due, _last_moment(turn)))
        run.steps = (*run.steps, later)
    else:
        begin_plan(turn, step.agent)


def retry(turn: Turn, step: Step) -> None:
    """Deal with a step whose lease has run out."""
    if step.grant:
        # Nobody can say what the call has cost, so its reservation stands.
        _remove(turn, step)
        fault = Fault(code="no_answer", message="The worker did not answer.", retryable=True)
        model_failed(turn, step, step.grant.model, fault)
    elif _out_of_attempts(turn, step):
        service = "tool-gateway" if step.call else worker_of(turn, step.agent)
        detail = (
            f"{_name(step)} got no answer in {step.attempt} attempts. "
            f"Check the {service}, then resume."
        )
        raise Stop(Status.RETRYABLE_ERROR, "no_answer", detail, "tool" if step.call else "loop")
    elif step.call and step.call.tool in turn.revoked("tool"):
        turn.record("step_dropped", step_id=step.id, step=_name(step), fault_class="boundary")
        if turn.run.unplanned:
            detail = f"This action needs {step.call.tool}, which is revoked."
            raise Stop(Status.PERMISSION_DENIED, "tool_denied", detail, "boundary")
        _remove(turn, step)
        if not any(other.agent == step.agent for other in turn.run.steps):
            begin_plan(turn, step.agent)
    else:
        _dispatch(turn, step)
        if step.attempt:
            turn.record("retried", step_id=step.id, step=_name(step), attempt=step.attempt + 1)


def send_again(turn: Turn, forgotten: PlanForgotten) -> None:
    """Nothing has failed, so it is the same attempt under the same lease."""
    step = next((step for step in turn.run.steps if step.id == forgotten.step_id), None)
    if step is None or step.attempt != forgotten.attempt or step.call or step.grant:
        raise Ignored("step_settled")
    turn.send(commands.command_for(turn, step))


def worker_of(turn: Turn, agent: str) -> str:
    pool = turn.world.pools.get(turn.run.agents[agent].name)
    return f"agent-worker with CASEWRIGHT_POOL={pool}" if pool else "agent-worker"


def _new(turn: Turn, agent: str, **fields: object) -> Step:
    turn.run.steps_made += 1
    if turn.run.steps_made > STEPS_MAX:
        raise Halt(Status.ESCALATED, "no_progress", f"The run took {STEPS_MAX} steps.", "loop")
    ids = {"id": f"s{turn.run.steps_made}", "agent": agent, "attempt": 0, "due": turn.world.now}
    return Step.model_validate(ids | fields)


def _dispatch(turn: Turn, step: Step) -> None:
    if halt := turn.halt:
        raise halt
    limits, attempt = turn.run.agents[step.agent].contract.termination, step.attempt + 1
    if step.grant:
        due = min(turn.world.now + timedelta(seconds=limits.model_seconds), _last_moment(turn))
        if due <= turn.world.now:
            raise spending.budget_spent("wall_clock_seconds")
        spending.reserve_model_call(turn, step.agent, step.id, step.grant)
    else:
        due = turn.back_off(limits.step_seconds, attempt) + timedelta(seconds=step.extra_seconds)
    if step.call and step.call.tool != OPEN_CASE:
        spending.reserve_tool_call(turn, step.agent)
    _remove(turn, step)
    step = step.model_copy(update={"attempt": attempt, "due": due})
    turn.run.steps = (*turn.run.steps, step)
    turn.send(commands.command_for(turn, step))


def _remove(turn: Turn, step: Step) -> None:
    turn.run.steps = tuple(other for other in turn.run.steps if other.id != step.id)


def _after(turn: Turn, failures: int, fault: Fault) -> datetime:
    asked = turn.world.now + timedelta(seconds=fault.retry_after_seconds or 0)
    return max(asked, turn.back_off(1, failures))


def _last_moment(turn: Turn) -> datetime:
    whole = timedelta(seconds=turn.run.contract.budgets.wall_clock_seconds)
    return (turn.run.deadline or turn.world.now) - min(LAST_WORD, whole / 10)


def _out_of_attempts(turn: Turn, step: Step) -> bool:
    return step.attempt >= turn.run.agents[step.agent].contract.termination.step_attempts


def _name(step: Step) -> str:
    return step.call.tool if step.call else "The plan"
