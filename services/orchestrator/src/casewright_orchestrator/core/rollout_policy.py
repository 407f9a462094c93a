"""What a rollout's stage allows a run. A planner with no rollout is left alone."""

from collections.abc import Sequence

from casewright_contracts.effects import Effect
from casewright_contracts.messages import ROOT_AGENT, PlanProposed
from casewright_contracts.rollouts import Rollout
from casewright_contracts.runs import Status
from casewright_contracts.standing_approvals import StandingApproval
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.core.state_parts import RolloutSnapshot
from casewright_orchestrator.core.turn import Turn, World


def rollout_of(run: RunState, world: World) -> Rollout | None:
    for rollout in world.rollouts.get(run.request.tenant_id, ()):
        if (rollout.pack, rollout.planner) == (run.pack, run.mode):
            return rollout
    return None


def enter(turn: Turn) -> None:
    """Once the case has named its pack."""
    request, rollout = turn.run.request, rollout_of(turn.run, turn.world)
    if rollout and (request.trial is None or request.trial.kind == "shadow"):
        turn.run.opening.staged = RolloutSnapshot(epoch=rollout.epoch, stage=rollout.stage)
        turn.record("staged", rollout=rollout.name, stage=rollout.stage)


def note_fingerprint(turn: Turn, agent: str, answer: PlanProposed) -> None:
    staged = turn.run.opening.staged
    if staged and agent == ROOT_AGENT and answer.fingerprint not in staged.fingerprints:
        fingerprints = (*staged.fingerprints, answer.fingerprint)
        turn.run.opening.staged = staged.model_copy(update={"fingerprints": fingerprints})
        turn.record("fingerprinted", fingerprint=answer.fingerprint)


def speaks_for(run: RunState, rollout: Rollout) -> bool:
    """A run that names another model, or narrows the contract, is bound by the stage too. But it
    does not count as evidence, and gets no standing approval."""
    if not run.opening.staged or run.opening.staged.epoch != rollout.epoch or run.request.contract:
        return False
    return run.request.model == rollout.model or _unchanged(run, rollout)


def withholding(turn: Turn) -> str | None:
    """Why nothing of this run may be put forward now."""
    rollout = rollout_of(turn.run, turn.world)
    if rollout is None or rollout.stage not in ("shadow", "read_only"):
        return None
    return (
        f"The planner {rollout.name} is at the stage {rollout.stage}, so nothing is put forward. "
        "Investigate in another mode, or promote it."
    )


def standing_in_force(turn: Turn) -> StandingApproval | None:
    """It is checked before the approval, and again before the mail goes to the gateway. After a
    demotion, a stop, or a revocation of the model or the action, the mail waits for a person under
    a new approval id. Such a run always passes through `WAITING_APPROVAL`, so its mail can show as
    pending for a moment."""
    run, rollout = turn.run, rollout_of(turn.run, turn.world)
    if not (rollout and rollout.standing and speaks_for(run, rollout) and _unchanged(run, rollout)):
        return None
    models = set(rollout.fingerprint.models if rollout.fingerprint else ())
    if run.work.fallback or not models.issuperset(run.work.models):
        return None
    revoked = {*turn.revoked("model"), *turn.revoked("tool")}
    if turn.halt or not revoked.isdisjoint({*models, *(effect.type for effect in run.effects)}):
        return None
    return rollout.standing


def standing_for(turn: Turn, wanted: Sequence[Effect]) -> StandingApproval | None:
    """It covers all of a run's actions or none, since a reply may promise the refund beside it. The
    run must have succeeded with no fallback, and no reviewer may have rejected or edited an action
    of the case."""
    run, standing = turn.run, standing_in_force(turn)
    if (
        not (standing and run.result)
        or run.ending.put_forward_by
        or run.ending.concluded_as != Status.SUCCEEDED
    ):
        return None
    earlier = (effect for other in turn.world.runs_of_case for effect in other.effects)
    if any(effect.corrected for effect in earlier):
        return None
    return standing if all(standing.covers(effect, run.result) for effect in wanted) else None


def _unchanged(run: RunState, rollout: Rollout) -> bool:
    known = rollout.fingerprint
    return bool(known and run.opening.staged and run.opening.staged.fingerprints == (known,))
