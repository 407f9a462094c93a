"""What a team adds to a run's plain path: its supervisor, and each agent's limits and clearance."""

from casewright_contracts.contract import Staffing
from casewright_contracts.messages import ROOT_AGENT
from casewright_contracts.observations import Fault, Observation
from casewright_contracts.runs import Status
from casewright_contracts.teams import Team
from casewright_orchestrator.core.state_parts import PendingStep
from casewright_orchestrator.core.teams.tree import labels_of, place_of
from casewright_orchestrator.core.turn import Stop, StopWholeRun, Turn


def seat_supervisor(turn: Turn, team: Team) -> Stop | None:
    contract = turn.run.contract
    lead, models = team.supervisor, dict(contract.team.models)
    if "all" not in team.named and (for_all := models.pop("all", None)):
        models = dict.fromkeys(team.named, for_all) | models
    if unknown := sorted(models.keys() - team.named.keys()):
        detail = f"The team has no agent '{unknown[0]}'. It has: {', '.join(team.named)}."
        return Stop(Status.INVALID_INPUT, "unknown_agent", detail)
    if lacking := sorted(set(lead.required_roles) - set(turn.run.origin.roles)):
        detail = f"This team works only for a requester with the role '{lacking[0]}'."
        return Stop(Status.PERMISSION_DENIED, "role_required", detail, "boundary")
    staffed = contract.model_copy(update={"team": Staffing(models=models)})
    turn.update_agent(ROOT_AGENT, contract=staffed, name=lead.name, model=models.get(lead.name))
    return None


def check_team(turn: Turn) -> StopWholeRun | None:
    team, agents = turn.rules.team, turn.run.work.agents.values()
    at_work = (each.name for each in agents if each.status == "running" or not each.parent)
    if team is None or not all(name in team.named for name in at_work):
        detail = "An upgrade has removed one of this run's agents. Investigate the case again."
        return StopWholeRun(Status.ESCALATED, "team_changed", detail)
    return None


def out_of_steps(turn: Turn, name: str) -> Stop | None:
    place, agent = place_of(turn, name), turn.run.work.agents[name]
    if place and agent.turn - agent.first_turn >= place.terms.max_steps:
        detail = f"{agent.name} has taken its {place.terms.max_steps} steps without finishing."
        return Stop(Status.ESCALATED, "step_limit", detail, "loop")
    return None


def note_exposure(turn: Turn, name: str, model: str) -> None:
    if place := place_of(turn, name):
        turn.update_agent(
            name,
            models=tuple(dict.fromkeys((*place.agent.models, model))),
            model_saw=tuple(sorted({*place.agent.model_saw, *place.labels_seen})),
        )


def withhold(turn: Turn, step: PendingStep, observation: Observation) -> Fault | None:
    place = place_of(turn, step.agent)
    if place is None or place.is_cleared_for(sorted(labels_of(observation))):
        return None
    turn.record("withheld", step_id=step.id, agent=step.agent, fault_class="boundary")
    return Fault(
        code="restricted", message="The answer is restricted beyond this agent's clearance."
    )
