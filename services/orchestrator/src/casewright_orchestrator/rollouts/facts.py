"""What a run says about its planner. Pure."""

from casewright_contracts.rollouts import Measure
from casewright_contracts.runs import Status
from casewright_contracts.values import sha256
from casewright_orchestrator.core.state import Phase, RunState

_NOT_ITS_DOING = ("cancelled", "emergency_stop", "tenant_revoked", "invalid_case", "case_not_found")
_HANDED_TO_A_PERSON = ("planner_escalated", "clarification_needed")


def is_done(run: RunState) -> bool:
    """Its planner has concluded, given up or failed."""
    if run.removed or run.phase not in (Phase.ACTING, Phase.STOPPED):
        return False
    return bool(run.result) or run.stop_reason not in _NOT_ITS_DOING


def has_answered(run: RunState) -> bool:
    return is_done(run) and (bool(run.result) or run.stop_reason in _HANDED_TO_A_PERSON)


def outcome(run: RunState) -> str:
    """What two planners must share to agree. It holds codes, and none of the case's words."""
    if run.result:
        return f"{run.result.decision.code}, {run.result.recommended_action.type}"
    return f"{Status(run.status).value}, {run.stop_reason}"


def faults_of(run: RunState) -> dict[Measure, bool]:
    """Only the measures that it has come far enough for."""
    if not is_done(run):
        return {}
    faults: dict[Measure, bool] = {
        "failures": not has_answered(run) or bool(run.work.fallback),
        "refusals": any(agent.refusals for agent in run.work.agents.values()),
    }
    corrected = any(effect.corrected for effect in run.effects)
    if corrected or any(effect.proof and not effect.standing for effect in run.effects):
        faults["corrections"] = corrected
    return faults


def is_drawn(approval_id: str, share: float) -> bool:
    """An approval's id is random, and neither a requester nor a planner chooses it."""
    return int(sha256(approval_id)[:8], 16) < share * 16**8
