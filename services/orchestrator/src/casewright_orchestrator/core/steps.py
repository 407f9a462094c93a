"""Steps: dispatched under a lease, tried again with back-off, settled by their first answer."""

from datetime import datetime, timedelta

from casewright_contracts.messages import PlanForgotten, StepMessage
from casewright_contracts.models import RATE_LIMITED, Grant, ModelFailure
from casewright_contracts.observations import Fault, ToolCall
from casewright_contracts.runs import Status
from casewright_orchestrator.core import commands, spending
from casewright_orchestrator.core.state_parts import PendingStep
from casewright_orchestrator.core.turn import Ignored, Stop, StopWholeRun, Turn, Verdict

FAULTS_MAX = 5
"""Errors in a row, after which a step is given up even if its contract has attempts left."""

STEPS_MAX = 2000
"""A last wall, should a fault in a worker keep a run busy without spending anything."""

PATIENCE = 10
"""A run waits this many times its own time for a provider's rate limit."""

LAST_WORD = timedelta(seconds=4)
"""What a model call leaves of a run's time, so that the workflow can still take over."""


def begin_read(turn: Turn, agent: str, call: ToolCall, tool_seconds: float = 0) -> Stop | None:
    return _dispatch(turn, _new(turn, agent, call=call, extra_seconds=tool_seconds))


def begin_plan(turn: Turn, agent: str, grant: Grant | None = None) -> Stop | None:
    return _dispatch(turn, _new(turn, agent, call=None, grant=grant))


def settle(turn: Turn, answer: StepMessage) -> PendingStep | None:
    """Take the step that this answers off the run, if it is open. Any attempt's answer will do."""
    if step := turn.run.step(answer.step_id):
        _remove(turn, step)
    return step


def postpone(turn: Turn, step: PendingStep, attempt: int, fault: Fault) -> Verdict:
    """Put back a step whose attempt has failed for now, unless it has failed too often."""
    if attempt != step.attempt or attempt in step.failed_attempts:
        return Ignored("attempt_superseded")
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
        return _given_up(step, fault)
    due = _after(turn, len(failed), fault)
    turn.run.work.steps = (
        *turn.run.work.steps,
        step.model_copy(update={"failed_attempts": failed, "due": due}),
    )
    return None


def _given_up(step: PendingStep, fault: Fault) -> Stop:
    detail = f"{_name(step)} failed {step.attempt} times: {fault.message} Resume to try again."
    return Stop(Status.RETRYABLE_ERROR, fault.code, detail, "tool" if step.call else "loop")


def model_failed(turn: Turn, step: PendingStep, model: str, fault: Fault) -> Stop | None:
    """Plan afresh: the worker then chooses the same model, its fallback, or none."""
    fault_class = "context" if fault.code == "context_window" else "model"
    turn.record("model_failed", step_id=step.id, model=model, fault=fault, fault_class=fault_class)
    run, retryable = turn.run, fault.retryable
    earlier = run.work.agents[step.agent].model_failures
    due = _after(turn, 1 + sum(each.model == model for each in earlier), fault)
    if retryable and fault.code == RATE_LIMITED:
        waited = run.work.seconds_waited + (due - turn.world.now).total_seconds()
        if retryable := waited <= PATIENCE * run.contract.budgets.wall_clock_seconds:
            spending.excuse_wait(turn, turn.world.now, due)
    failure = ModelFailure(model=model, code=fault.code, message=fault.message, retryable=retryable)
    turn.update_agent(step.agent, model_failures=(*earlier, failure))
    if not retryable:
        return begin_plan(turn, step.agent)
    later = _new(turn, step.agent, call=None, due=min(due, _last_moment(turn)))
    run.work.steps = (*run.work.steps, later)
    return _too_many(turn)


def retry(turn: Turn, step: PendingStep) -> Stop | None:
    """Deal with a step whose lease has run out."""
    if step.grant:
        # Nobody can say what the call has cost, so its reservation stands.
        _remove(turn, step)
        fault = Fault(code="no_answer", message="The worker did not answer.", retryable=True)
        return model_failed(turn, step, step.grant.model, fault)
    if _out_of_attempts(turn, step):
        service = "tool-gateway" if step.call else worker_of(turn, step.agent)
        detail = (
            f"{_name(step)} got no answer in {step.attempt} attempts. "
            f"Check the {service}, then resume."
        )
        return Stop(Status.RETRYABLE_ERROR, "no_answer", detail, "tool" if step.call else "loop")
    if step.call and step.call.tool in turn.revoked("tool"):
        turn.record("step_dropped", step_id=step.id, step=_name(step), fault_class="boundary")
        if turn.run.unplanned:
            detail = f"This action needs {step.call.tool}, which is revoked."
            return Stop(Status.PERMISSION_DENIED, "tool_denied", detail, "boundary")
        _remove(turn, step)
        return None if turn.run.is_busy(step.agent) else begin_plan(turn, step.agent)
    if stop := _dispatch(turn, step):
        return stop
    if step.attempt:
        turn.record("retried", step_id=step.id, step=_name(step), attempt=step.attempt + 1)
    return None


def send_again(turn: Turn, forgotten: PlanForgotten) -> Verdict:
    """Nothing has failed, so it is the same attempt under the same lease."""
    step = turn.run.step(forgotten.step_id)
    if step is None or step.attempt != forgotten.attempt:
        return Ignored("step_settled")
    if step.call or step.grant or turn.run.has_team:
        return Ignored("sent_in_full")
    return _send(turn, step)


def worker_of(turn: Turn, agent: str) -> str:
    pool = turn.world.pools.get(turn.run.work.agents[agent].name)
    return f"agent-worker with CASEWRIGHT_POOL={pool}" if pool else "agent-worker"


def _new(turn: Turn, agent: str, **fields: object) -> PendingStep:
    turn.run.work.steps_made += 1
    ids = {
        "id": f"s{turn.run.work.steps_made}",
        "agent": agent,
        "attempt": 0,
        "due": turn.world.now,
    }
    return PendingStep.model_validate(ids | fields)


def _too_many(turn: Turn) -> StopWholeRun | None:
    if turn.run.work.steps_made > STEPS_MAX:
        return StopWholeRun(
            Status.ESCALATED, "no_progress", f"The run took {STEPS_MAX} steps.", "loop"
        )
    return None


def _dispatch(turn: Turn, step: PendingStep) -> Stop | None:
    if stop := _too_many(turn) or turn.halt:
        return stop
    limits, attempt = turn.run.work.agents[step.agent].contract.termination, step.attempt + 1
    if step.grant:
        due = min(turn.world.now + timedelta(seconds=limits.model_seconds), _last_moment(turn))
        if due <= turn.world.now:
            return spending.budget_spent("wall_clock_seconds")
        stop = spending.reserve_model_call(turn, step.agent, step.id, step.grant)
    else:
        due = turn.back_off(limits.step_seconds, attempt) + timedelta(seconds=step.extra_seconds)
        if step.call and not step.opens_case:
            stop = spending.reserve_tool_call(turn, step.agent)
    if stop:
        return stop
    _remove(turn, step)
    step = step.model_copy(update={"attempt": attempt, "due": due})
    turn.run.work.steps = (*turn.run.work.steps, step)
    return _send(turn, step)


def _send(turn: Turn, step: PendingStep) -> Stop | None:
    command = commands.command_for(turn, step)
    if isinstance(command, Stop):
        return command
    turn.send(command)
    return None


def _remove(turn: Turn, step: PendingStep) -> None:
    turn.run.work.steps = tuple(other for other in turn.run.work.steps if other.id != step.id)


def _after(turn: Turn, failures: int, fault: Fault) -> datetime:
    asked = turn.world.now + timedelta(seconds=fault.retry_after_seconds or 0)
    return max(asked, turn.back_off(1, failures))


def _last_moment(turn: Turn) -> datetime:
    whole = timedelta(seconds=turn.run.contract.budgets.wall_clock_seconds)
    return (turn.run.deadline or turn.world.now) - min(LAST_WORD, whole / 10)


def _out_of_attempts(turn: Turn, step: PendingStep) -> bool:
    return step.attempt >= turn.run.work.agents[step.agent].contract.termination.step_attempts


def _name(step: PendingStep) -> str:
    return step.call.tool if step.call else "The plan"
