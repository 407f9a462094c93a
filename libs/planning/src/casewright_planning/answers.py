"""What a model has answered so far in a run, and who takes over when none does."""

from casewright_contracts.messages import RequestPlan
from casewright_contracts.models import ASK_MODEL, ModelAnswer
from casewright_contracts.observations import Fault
from casewright_contracts.planners import Planner
from casewright_contracts.proposals import Escalate, Proposal

AGENT = "agent"
"""The `by` of a proposal that a model made."""


def slot_of(turn: int) -> str:
    return f"turn-{turn}"


def earlier_answers(request: RequestPlan) -> dict[int, ModelAnswer]:
    """By turn, oldest first."""
    outputs = {
        each.call.arguments.get("slot"): each.output
        for each in request.observations
        if each.call.tool == ASK_MODEL and each.output is not None
    }
    return {
        turn: ModelAnswer.model_validate(outputs[slot_of(turn)])
        for turn in range(request.turn)
        if slot_of(turn) in outputs
    }


def standing_call(request: RequestPlan, name: str) -> ModelAnswer | None:
    """The latest answer, if it is that ending and nothing has refused it: code had more to read."""
    answers = earlier_answers(request)
    if not answers:
        return None
    turn = max(answers)
    refused = any(each.turn >= turn for each in request.refusals)
    ends = [call.tool for call in answers[turn].calls] == [name]
    return answers[turn] if ends and not refused else None


def model_failure(request: RequestPlan) -> Fault | None:
    """Once no model has answered, the run asks none again."""
    faults = (each.error for each in request.observations if each.call.tool == ASK_MODEL)
    return next(filter(None, faults), None)


def without_model(request: RequestPlan, fault: Fault, workflow: Planner | None) -> Proposal:
    if workflow and request.contract.termination.on_model_failure == "workflow":
        return workflow(request)
    return Escalate(reason=f"No model answered. {fault.message}", reason_code="model_unavailable")
