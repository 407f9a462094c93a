"""The faults that a trial has asked for. They replace a real answer, by a draw from its seed."""

from casewright_contracts.observations import OPEN_CASE, Fault, Observation
from casewright_contracts.values import digest
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.core.state_parts import PendingStep

_TOOL_ERROR = Fault(code="injected_error", message="The tool is unavailable.", retryable=True)
_TOOL_TIMEOUT = Fault(code="injected_timeout", message="The tool timed out.", retryable=True)
_MODEL_ERROR = Fault(code="injected_error", message="The model is unavailable.", retryable=True)


def in_read(run: RunState, step: PendingStep, attempt: int, answer: Observation) -> Observation:
    faults = run.request.trial and run.request.trial.faults
    if not faults or answer.call.tool == OPEN_CASE:
        return answer
    draw = _draw(faults.seed, run, step, attempt)
    if draw >= faults.tool_error + faults.tool_timeout:
        return answer
    fault = _TOOL_ERROR if draw < faults.tool_error else _TOOL_TIMEOUT
    return Observation(call=answer.call, observed_at=answer.observed_at, error=fault)


def in_model_call(run: RunState, step: PendingStep) -> Fault | None:
    faults = run.request.trial and run.request.trial.faults
    if faults and _draw(faults.seed, run, step, step.attempt) < faults.model_error:
        return _MODEL_ERROR
    return None


def _draw(seed: int, run: RunState, step: PendingStep, attempt: int) -> float:
    """From 0 up to 1."""
    return int(digest([seed, run.request.case_id, step.id, attempt])[-8:], 16) / 16**8
