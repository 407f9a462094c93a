"""The pack's planners. The mode `agent` uses `PlanExecute`, and `auto` uses `Auto`.

Each may use 8 model calls, 12 tool calls, $2 and 360 seconds. If no model answers, the workflow
takes over.
"""

from casewright_contracts.planners import Planners, Workflow
from casewright_planning import Auto, Brief, Conclusion, PlanExecute
from casewright_support.planners.instructions import CONCLUDE, INSTRUCTIONS
from casewright_support.planners.statement import Statement, conclude
from casewright_support.planners.workflow import resolve
from casewright_support.types.reads import READS

BRIEF = Brief(
    instructions=INSTRUCTIONS,
    tools=READS,
    conclusion=Conclusion(CONCLUDE, Statement, conclude, reads=True),
    workflow=Workflow(resolve),
)

PLANNERS: Planners = {
    "workflow": Workflow(resolve),
    "agent": PlanExecute(BRIEF),
    "auto": Auto(BRIEF),
}
