"""Planners for teams. Every pattern is a planner that delegates."""

from casewright_planning.teams.routing import choose_agents
from casewright_planning.teams.work import Either, Member, Roster, Work, answer

__all__ = ["Either", "Member", "Roster", "Work", "answer", "choose_agents"]
