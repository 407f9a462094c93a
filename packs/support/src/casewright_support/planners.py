"""The pack's part in the worker."""

from casewright_contracts.planners import Planners, Workflow
from casewright_planning import Auto, Brief, Conclusion, PlanExecute
from casewright_support.agent.instructions import CONCLUDE, INSTRUCTIONS
from casewright_support.agent.statement import Statement, conclude
from casewright_support.reads import READS
from casewright_support.workflow import resolve

BRIEF = Brief(
    instructions=INSTRUCTIONS,
    tools=READS,
    conclusion=Conclusion(CONCLUDE, Statement, conclude),
    workflow=Workflow(resolve),
)

PLANNERS: Planners = {
    "workflow": Workflow(resolve),
    "agent": PlanExecute(BRIEF),
    "auto": Auto(BRIEF),
}
