"""Planners that a model drives, for any pack. All of it is pure."""

from casewright_planning.brief import Brief, Briefing, CannotConclude, Conclusion
from casewright_planning.loop import Auto, Loop
from casewright_planning.plan_execute import PlanExecute
from casewright_planning.routing import Route, Router

__all__ = [
    "Auto",
    "Brief",
    "Briefing",
    "CannotConclude",
    "Conclusion",
    "Loop",
    "PlanExecute",
    "Route",
    "Router",
]
