"""The pack's part in the worker."""

from dataclasses import replace
from functools import partial

from casewright_claims.planners import agent
from casewright_claims.planners.doubts import is_unsure
from casewright_claims.planners.prompts import CONCLUDE, INSTRUCTIONS, RENDERINGS
from casewright_claims.planners.roster import ROSTER
from casewright_claims.planners.workflow import investigate
from casewright_claims.types.reads import READ_PAGE, VIEW_PAGE
from casewright_contracts.messages import RequestPlan
from casewright_contracts.planners import Planners, Workflow
from casewright_contracts.proposals import Proposal
from casewright_planning import Auto, Brief, Conclusion, Loop

__all__ = ["BRIEF", "PLANNERS", "investigate"]


def _frugal_workflow(request: RequestPlan) -> Proposal:
    """An agent's budget must not all go on quoting files that decide nothing."""
    pages_max = request.contract.budgets.tool_calls // 4
    return Workflow(partial(investigate, pages_max=pages_max))(request)


BRIEF = Brief(
    instructions=INSTRUCTIONS,
    tools=(READ_PAGE, VIEW_PAGE),
    conclusion=Conclusion(CONCLUDE, agent.Statement, agent.conclude, reads=True),
    workflow=_frugal_workflow,
    renderings=RENDERINGS,
    briefing=agent.briefing(every_page=True),
    unsure=is_unsure,
)

PLANNERS: Planners = {
    "workflow": Workflow(investigate),
    "agent": Loop(BRIEF),
    "auto": Auto(replace(BRIEF, briefing=agent.briefing(every_page=False))),
    "team": ROSTER,
}
