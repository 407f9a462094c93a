"""Planners for teams. Every pattern is a planner that delegates."""

from casewright_planning.teams.blackboard import Blackboard
from casewright_planning.teams.critic import Critic, Rubric
from casewright_planning.teams.modelled import Modelled
from casewright_planning.teams.pipeline import Pipeline
from casewright_planning.teams.relay import Relay
from casewright_planning.teams.routing import choose_agents
from casewright_planning.teams.supervisor import ModelSupervisor, Supervisor
from casewright_planning.teams.tasks import Findings, Task
from casewright_planning.teams.work import Either, Member, Roster, Work, answer

__all__ = [
    "Blackboard",
    "Critic",
    "Either",
    "Findings",
    "Member",
    "ModelSupervisor",
    "Modelled",
    "Pipeline",
    "Relay",
    "Roster",
    "Rubric",
    "Supervisor",
    "Task",
    "Work",
    "answer",
    "choose_agents",
]
