"""What a team's conclusion tells a person, whatever its supervisor chose to say."""

from casewright_contracts.handoffs import SupervisorDecision, TeamReport
from casewright_contracts.memory import WORKSPACE, Memory
from casewright_contracts.workspace import conflicts_in, standing
from casewright_orchestrator.core.state import RunState


def report(run: RunState, decision: SupervisorDecision | None) -> TeamReport:
    conflicts = conflicts_in(run.work.workspace)
    return TeamReport(
        agents=run.agent_views(),
        workspace=run.work.workspace,
        conflicts=conflicts,
        dissent=tuple(entry for conflict in conflicts for entry in conflict.dissent),
        missing_evidence=_missing(run),
        supervisor=decision,
    )


def is_divided(team: TeamReport | None) -> bool:
    return team is not None and any(c.resolution_status != "resolved" for c in team.conflicts)


def memories(run: RunState) -> list[Memory]:
    return [
        Memory(
            key=WORKSPACE, scope=e.scope, body=e.model_dump(mode="json"), restricted=e.restricted
        )
        for e in standing(run.work.workspace)
        if e.scope != "run"
    ]


def _missing(run: RunState) -> tuple[str, ...]:
    """From the last answer to each question: a retry that succeeds makes up for a failure."""
    children = [a for a in run.current_agents.values() if a.parent and a.status != "cancelled"]
    missing: list[str] = []
    for agent in {each.question: each for each in children}.values():
        missing += agent.missing
        if agent.status != "success" and not agent.missing:
            missing.append(
                f"{agent.name} ended as {agent.status}. {' '.join(agent.errors)}".strip()
            )
    return tuple(dict.fromkeys(missing))
