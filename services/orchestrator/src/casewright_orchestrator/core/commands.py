"""The message that dispatches a step."""

from collections.abc import Sequence

from pydantic_core import to_json

from casewright_contracts.contract import RunContract
from casewright_contracts.messages import MESSAGE_BYTES_MAX, CallTool, RequestPlan, Seat
from casewright_contracts.observations import Observation
from casewright_contracts.runs import Status
from casewright_orchestrator.core.state_parts import PendingStep
from casewright_orchestrator.core.teams.tree import place_of
from casewright_orchestrator.core.turn import Stop, Turn

IMAGES_MAX = 2
OBSERVED_BYTES_MAX = MESSAGE_BYTES_MAX - 128 * 1024


def command_for(turn: Turn, step: PendingStep) -> CallTool | RequestPlan | Stop:
    run = turn.run
    command = {
        "tenant_id": run.request.tenant_id,
        "run_id": run.run_id,
        "case_id": run.request.case_id,
        "agent": step.agent,
        "step_id": step.id,
        "attempt": step.attempt,
        "not_after": step.due,
        "pack": run.pack,
    }
    if step.call:
        return CallTool.model_validate({**command, "call": step.call})
    agent = run.work.agents[step.agent]
    place = place_of(turn, step.agent)
    tools = place.tools if place else agent.contract.authority.allowed_tools
    seat = place.seat() if place else None
    observations = _with_few_images(run.seen_by(step.agent))
    if (seat or run.work.observed_bytes > OBSERVED_BYTES_MAX) and _is_too_large(observations, seat):
        detail = f"The run has observed more than {OBSERVED_BYTES_MAX:,} bytes."
        return Stop(Status.ESCALATED, "context_too_large", detail, "context")
    context = {
        "mode": run.mode,
        "contract": _offering(agent.contract, tools, turn.revoked("tool")),
        "usage": run.usage_of(step.agent),
        "seat": seat,
        "observations": observations,
        "refusals": agent.refusals,
        "turn": agent.turn,
        "model": run.request.model if agent.model in (None, "default") else agent.model,
        "revoked_models": turn.revoked("model"),
        "model_failures": agent.model_failures,
        "grant": step.grant,
        "wants_fingerprint": run.opening.staged is not None and agent.parent is None,
    }
    return RequestPlan.model_validate({**command, **context})


def _offering(contract: RunContract, usable: Sequence[str], revoked: Sequence[str]) -> RunContract:
    """So that a model is not offered what the gate would refuse."""
    tools = tuple(name for name in usable if name not in revoked)
    if tools == contract.authority.allowed_tools:
        return contract
    authority = contract.authority.model_copy(update={"allowed_tools": tools})
    return contract.model_copy(update={"authority": authority})


def _with_few_images(observations: Sequence[Observation]) -> list[Observation]:
    kept = list(observations)
    for index in [i for i, each in enumerate(kept) if each.image][:-IMAGES_MAX]:
        kept[index] = kept[index].model_copy(update={"image": None})
    return kept


def _is_too_large(observations: Sequence[Observation], seat: Seat | None) -> bool:
    return len(to_json([*observations, seat] if seat else observations)) > OBSERVED_BYTES_MAX
