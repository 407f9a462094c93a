"""What becomes of a tool's answer, from the opening of the case onwards."""

from datetime import timedelta

from pydantic import BaseModel, ValidationError

from casewright_contracts.errors import describe
from casewright_contracts.messages import ROOT_AGENT, ToolObserved
from casewright_contracts.observations import (
    FILES_UNREAD,
    OPEN_CASE,
    Fault,
    Observation,
    OpenedCase,
    ToolCall,
)
from casewright_contracts.runs import Status
from casewright_orchestrator.core import steps
from casewright_orchestrator.core.state import Phase, Step
from casewright_orchestrator.core.turn import Ignored, Stop, Turn

FILES_FIRST_LOOK = timedelta(seconds=30)
FILES_DOUBLINGS_MAX = 5

_AWAIT_FILES = (OPEN_CASE, FILES_UNREAD)


def open_case(turn: Turn) -> None:
    """Begin, or begin again: what is still under way is dropped."""
    turn.run.steps = ()
    steps.begin(turn, ROOT_AGENT, ToolCall(tool=OPEN_CASE))


def observed(turn: Turn, event: ToolObserved) -> None:
    step, observation = steps.settle(turn, event), event.observation
    if step.call != observation.call:
        raise Ignored("another_call")
    if observation.error and (observation.call.tool, observation.error.code) == _AWAIT_FILES:
        _await_files(turn, observation.error)
        return
    if observation.error and observation.error.retryable:
        steps.postpone(turn, step, event.attempt, observation.error)
        return
    if observation.call.tool == OPEN_CASE:
        _opened(turn, step, _checked(observation, OpenedCase))
    else:
        spec = turn.rules.tool_named.get(observation.call.tool)
        _keep(turn, step, _checked(observation, spec.output if spec else None))
    if not any(other.agent == step.agent for other in turn.run.steps):
        steps.begin(turn, step.agent, None)


def files_read(turn: Turn) -> None:
    if turn.run.files_awaited_until:
        turn.run.files_awaited_until = None
    elif any(step.call and step.call.tool == OPEN_CASE for step in turn.run.steps):
        # This may have overtaken an answer that says that the files are unread.
        open_case(turn)
    else:
        raise Ignored("not_waiting_for_files")


def _await_files(turn: Turn, fault: Fault) -> None:
    """Give up the place and stop the clock. The timer is only for a `FilesRead` that is lost."""
    run = turn.run
    turn.record("awaiting_files", detail=fault.message)
    turn.enter(Phase.QUEUED, Status.RUNNING)
    patience = FILES_FIRST_LOOK * 2 ** min(run.files_awaited_times, FILES_DOUBLINGS_MAX)
    run.files_awaited_until = turn.world.now + patience
    run.files_awaited_times += 1


def _checked(observation: Observation, schema: type[BaseModel] | None) -> Observation:
    """A "success" without its fields is an error, and an error carries no output or evidence."""
    fault = observation.error
    if fault is None and schema is None:
        fault = Fault(code="unknown_tool", message="An upgrade has removed this tool.")
    if fault is None and schema is not None:
        try:
            schema.model_validate(observation.output)
        except ValidationError as error:
            message = f"The answer does not fit the tool's schema: {describe(error)}"
            fault = Fault(code="invalid_output", message=message)
    if fault is None:
        return observation
    return observation.model_copy(update={"error": fault, "output": None, "evidence": ()})


def _keep(turn: Turn, step: Step, observation: Observation) -> None:
    run = turn.run
    turn.record("observed", step_id=step.id, agent=step.agent, observation=observation)
    run.observations = {**run.observations, step.id: observation}
    turn.update_agent(step.agent, observed=(*run.agents[step.agent].observed, step.id))


def _opened(turn: Turn, step: Step, observation: Observation) -> None:
    run = turn.run
    if fault := observation.error:
        if fault.code == "case_not_found":
            detail = "This tenant has no such case. Check both ids, or import the case first."
            raise Stop(Status.INVALID_INPUT, fault.code, detail)
        raise Stop(Status.RETRYABLE_ERROR, fault.code, fault.message)
    case = OpenedCase.model_validate(observation.output)
    if case.version == run.case_version:
        return  # Resumed, and the work so far still holds.
    first_time = run.pack_version is None
    run.pack = case.pack
    rules = turn.rules
    if first_time:
        _bind_contract(turn)
    try:
        rules.case.model_validate(case.body)
    except ValidationError as error:
        detail = f"The stored case does not fit its pack ({describe(error)}). Import it again."
        raise Stop(Status.INVALID_INPUT, "invalid_case", detail) from None
    run.case_version = case.version
    turn.update_agent(ROOT_AGENT, observed=())
    _keep(turn, step, observation)


def _bind_contract(turn: Turn) -> None:
    run, rules = turn.run, turn.rules
    contract = rules.contracts.get(run.request.mode)
    if contract is None:
        detail = (
            f"The {run.pack} pack has no mode '{run.request.mode}'. "
            f"Use one of: {', '.join(rules.contracts)}."
        )
        raise Stop(Status.INVALID_INPUT, "mode_not_available", detail)
    turn.update_agent(ROOT_AGENT, contract=contract)
    turn.record("contract_bound", pack=run.pack, pack_version=rules.version, contract=contract)
