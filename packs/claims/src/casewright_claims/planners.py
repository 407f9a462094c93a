"""The pack's part in the worker."""

from functools import partial

from casewright_claims.agent.concluding import conclude
from casewright_claims.agent.instructions import CONCLUDE, INSTRUCTIONS
from casewright_claims.agent.renderings import RENDERINGS
from casewright_claims.agent.statement import Statement
from casewright_claims.reads import READS
from casewright_claims.team.roster import ROSTER
from casewright_claims.workflow import investigate
from casewright_contracts.messages import RequestPlan
from casewright_contracts.planners import Planners, Workflow
from casewright_contracts.proposals import Proposal
from casewright_planning import Auto, Brief, Conclusion, Loop

_TOOL_CALLS_KEPT = 7
"""Four for the reads that every case needs, and three for the agent."""


def _frugal_workflow(request: RequestPlan) -> Proposal:
    """An agent's budget is small, and must not go on quoting files that decide nothing."""
    pages_max = request.contract.budgets.tool_calls - _TOOL_CALLS_KEPT
    return Workflow(partial(investigate, pages_max=pages_max))(request)


BRIEF = Brief(
    instructions=INSTRUCTIONS,
    tools=READS,
    conclusion=Conclusion(CONCLUDE, Statement, conclude),
    workflow=_frugal_workflow,
    renderings=RENDERINGS,
)

PLANNERS: Planners = {
    "workflow": Workflow(investigate),
    "agent": Loop(BRIEF),
    "auto": Auto(BRIEF),
    "team": ROSTER,
}
