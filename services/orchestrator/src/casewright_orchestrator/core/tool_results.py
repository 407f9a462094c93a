"""What becomes of a tool's answer, from the opening of the case onwards."""

from collections.abc import Sequence
from datetime import timedelta

from pydantic import ValidationError

from casewright_contracts.errors import describe
from casewright_contracts.messages import ROOT_AGENT, ToolObserved
from casewright_contracts.models import ASK_MODEL
from casewright_contracts.observations import (
    FILES_UNREAD,
    OPEN_CASE,
    Fault,
    Observation,
    OpenedCase,
    ToolCall,
)
from casewright_contracts.observed import Observed
from casewright_contracts.rulings import of_kind
from casewright_contracts.runs import Status
from casewright_contracts.values import digest
from casewright_orchestrator.core import injected_faults, steps, unplanned
from casewright_orchestrator.core.run_contract import bind_contract, check_pack
from casewright_orchestrator.core.state import Phase
from casewright_orchestrator.core.state_parts import PendingStep
from casewright_orchestrator.core.teams import members
from casewright_orchestrator.core.toolbox import SchemaMismatch, Toolbox
from casewright_orchestrator.core.turn import Ignored, Stop, Turn, Verdict

FILES_FIRST_LOOK = timedelta(seconds=30)
FILES_DOUBLINGS_MAX = 5

# The gateway checks again what the gate has checked, so these mean that the gate was wrong.
_OVERTURNED = ("unknown_tool", "invalid_arguments", "tool_denied")


def open_case(turn: Turn) -> Stop | None:
    """Begin, or begin again: what is still under way is dropped."""
    turn.run.work.steps = ()
    turn.cancel_children(turn.run.work.agents)
    return steps.begin_read(turn, ROOT_AGENT, ToolCall(tool=OPEN_CASE))


def observed(turn: Turn, step: PendingStep, event: ToolObserved) -> Verdict:
    run, observation = turn.run, event.observation
    if run.request.trial:
        observation = injected_faults.in_read(run, step, event.attempt, observation)
    if step.call != observation.call:
        return Ignored("another_call")
    fault = observation.error
    if fault and step.opens_case and fault.code == FILES_UNREAD:
        _await_files(turn, fault)
        return None
    if fault and fault.retryable:
        verdict = steps.postpone(turn, step, event.attempt, fault)
        # A model may find another way, and is shown the error. A workflow cannot.
        has_no_other_way = step.opens_case or run.unplanned or run.work.planner == "workflow"
        if has_no_other_way or not isinstance(verdict, Stop):
            return verdict
    if not step.opens_case:
        _read(turn, step, observation)
    elif stop := _opened(turn, step, observation):
        return stop
    if run.is_busy(step.agent):
        return None
    return unplanned.go_on(turn) if run.unplanned else plan_again(turn, step.agent)


def plan_again(turn: Turn, name: str) -> Stop | None:
    agent = turn.run.work.agents[name]
    if (idle := agent.plans_without_progress) >= agent.contract.termination.no_progress_steps:
        detail = f"{idle} plans in a row brought nothing new."
        return Stop(Status.ESCALATED, "no_progress", detail, "loop")
    return members.out_of_steps(turn, name) or steps.begin_plan(turn, name)


def model_answered(turn: Turn, step: PendingStep, answers: Sequence[Observation]) -> Ignored | None:
    """Keep what a model said. It comes from the worker, so it can never be evidence."""
    run = turn.run
    for number, answer in enumerate(answers):
        if answer.call.tool != ASK_MODEL or answer.evidence or answer.basis or answer.image:
            return Ignored("not_a_models_answer")
        keep(turn, step.agent, f"{step.id}.{number}", answer, blames_tool=False)
        failures = run.work.agents[step.agent].model_failures
        if answer.error and answer.error.code == "model_unavailable":
            _fall_back(turn, answer.error.message)
        elif step.grant and not answer.error:
            model = step.grant.model
            others = tuple(failure for failure in failures if failure.model != model)
            if model not in run.work.models:
                run.work.models = (*run.work.models, model)
                if others:
                    _fall_back(turn, f"{others[-1].model} failed, so {model} took over.")
            turn.update_agent(step.agent, model_failures=others)
            members.note_exposure(turn, step.agent, model)
    return None


def _fall_back(turn: Turn, reason: str) -> None:
    turn.run.work.fallback = reason
    turn.record("fell_back", reason=reason, fault_class="model")


def files_read(turn: Turn) -> Verdict:
    if turn.run.opening.files_awaited_until:
        turn.run.opening.files_awaited_until = None
        return None
    if any(step.opens_case for step in turn.run.work.steps):
        # This may have overtaken an answer that says that the files are unread.
        return open_case(turn)
    return Ignored("not_waiting_for_files")


def _await_files(turn: Turn, fault: Fault) -> None:
    """Give up the place and stop the clock. The timer is only for a `FilesRead` that is lost."""
    run = turn.run
    turn.record("awaiting_files", detail=fault.message)
    turn.enter(Phase.QUEUED, Status.RUNNING)
    patience = FILES_FIRST_LOOK * 2 ** min(run.opening.files_awaited_times, FILES_DOUBLINGS_MAX)
    run.opening.files_awaited_until = turn.world.now + patience
    run.opening.files_awaited_times += 1


def _read(turn: Turn, step: PendingStep, observation: Observation) -> None:
    earlier, tool = turn.run.seen_by(step.agent), observation.call.tool
    tools = Toolbox(turn.rules, Observed(turn.run.seen_by(ROOT_AGENT)))
    fault = (
        members.withhold(turn, step, observation)
        or observation.error
        or _misfit(tools, observation)
    )
    if fault:
        nothing = {"output": None, "evidence": (), "image": None}
        observation = observation.model_copy(update={"error": fault, **nothing})
        if fault.code in _OVERTURNED:
            detail = f"The gate allowed {tool}, but: {fault.message}"
            turn.record("verdict_wrong", step_id=step.id, detail=detail, fault_class="boundary")
    elif not any(_same(o.output, observation.output) for o in earlier if o.call.tool == tool):
        # Other words that bring the same answer are a cycle too.
        turn.update_agent(step.agent, plans_without_progress=0)
    keep(turn, step.agent, step.id, observation)


def _same(one: object, other: object) -> bool:
    """To Python, 1 equals True."""
    return one == other and digest(one) == digest(other)


def _misfit(tools: Toolbox, observation: Observation) -> Fault | None:
    """A "success" without its fields is an error."""
    if observation.call.tool not in tools:
        return Fault(code="unknown_tool", message="An upgrade has removed this tool.")
    try:
        tools.check_output(observation.call.tool, observation.output)
    except SchemaMismatch as misfit:
        message = f"The answer does not fit the tool's schema: {misfit}"
        return Fault(code="invalid_output", message=message)
    return None


def keep(
    turn: Turn, agent: str, step_id: str, observation: Observation, *, blames_tool: bool = True
) -> None:
    run = turn.run
    blame = {"fault_class": "tool"} if observation.error and blames_tool else {}
    turn.record("observed", step_id=step_id, agent=agent, observation=observation, **blame)
    run.work.observed_bytes += len(turn.entries[-1].json)
    run.work.observations = {**run.work.observations, step_id: observation}
    turn.update_agent(agent, observed=(*run.work.agents[agent].observed, step_id))


def _opened(turn: Turn, step: PendingStep, observation: Observation) -> Stop | None:
    run, case = turn.run, _case_in(observation)
    if isinstance(case, Stop):
        return case
    if case.version == run.case_version:
        return check_pack(turn)  # Resumed, and the work so far still holds.
    first_time = run.pack_version is None
    run.pack = case.pack
    if stop := check_pack(turn) or (bind_contract(turn, case) if first_time else None):
        return stop
    try:
        turn.rules.case.model_validate(case.body)
    except ValidationError as error:
        detail = f"The stored case does not fit its pack ({describe(error)}). Import it again."
        return Stop(Status.INVALID_INPUT, "invalid_case", detail)
    if members.withhold(turn, step, observation):
        detail = "The case is restricted beyond the clearance of the team's supervisor."
        return Stop(Status.PERMISSION_DENIED, "clearance_required", detail, "boundary")
    run.case_version, run.work.workspace = case.version, ()
    again = of_kind(case.rulings, "ask_again")
    run.opening.closed = of_kind(case.rulings, "close") is not None
    run.opening.no_contact = of_kind(case.rulings, "do_not_contact") is not None
    run.opening.mail_waits = case.mail_waits
    run.opening.asked_again = again.number if again else 0
    turn.update_agent(ROOT_AGENT, observed=(), plans_without_progress=0, model_saw=())
    turn.update_agent(ROOT_AGENT, first_turn=run.work.agents[ROOT_AGENT].turn)
    keep(turn, step.agent, step.id, observation)
    return None


def _case_in(observation: Observation) -> OpenedCase | Stop:
    if fault := observation.error:
        if fault.code == "case_not_found":
            detail = "This tenant has no such case. Check both ids, or import the case first."
            return Stop(Status.INVALID_INPUT, fault.code, detail)
        return Stop(Status.RETRYABLE_ERROR, fault.code, fault.message, "tool")
    try:
        return OpenedCase.model_validate(observation.output)
    except ValidationError as error:
        return Stop(Status.RETRYABLE_ERROR, "invalid_output", describe(error), "tool")
