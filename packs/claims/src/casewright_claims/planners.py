"""The pack's part in the worker."""

from casewright_claims.workflow import investigate
from casewright_contracts.planners import Planners, Workflow

PLANNERS: Planners = {"workflow": Workflow(investigate)}
