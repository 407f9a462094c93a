"""The pack's part in the worker. In the workflow, one planner reads all that the rules need."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from casewright_claims.logic import decision
from casewright_claims.logic.decision import decide
from casewright_claims.logic.letter import Template, write_letter
from casewright_claims.planners.agent import Statement, conclude
from casewright_claims.planners.prompts import CONCLUDE, INSTRUCTIONS, RENDERINGS
from casewright_claims.planners.roster import ROSTER
from casewright_claims.types.claim import Claim
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import (
    FIND_DUPLICATES,
    LIST_DOCUMENTS,
    READ_POLICY,
    READ_RECEIPTS,
    READS,
)
from casewright_claims.types.result import ClaimResult
from casewright_contracts.messages import RequestPlan
from casewright_contracts.observed import Observed
from casewright_contracts.planners import Planners, Workflow
from casewright_contracts.proposals import Proposal
from casewright_contracts.runs import Draft
from casewright_planning import Auto, Brief, Conclusion, Loop


def investigate(seen: Observed, pages_max: int | None = None) -> ClaimResult:
    """Past `pages_max`, only the pages that meet a requirement are read and quoted."""
    claim = seen.case(Claim)
    return decide(claim, seen.case_evidence, _OwnReading(seen, claim, pages_max))


@dataclass(frozen=True)
class _OwnReading:
    seen: Observed
    claim: Claim
    pages_max: int | None

    def repeats(self) -> decision.Repeats:
        self.seen.together(FIND_DUPLICATES(), READ_POLICY(), READ_RECEIPTS(), LIST_DOCUMENTS())
        return decision.find_repeats(self.seen)

    def terms(self) -> decision.Terms:
        return decision.find_terms(self.seen, self.claim)

    def examination(self, policy: PolicyVersion | None) -> decision.Examination:
        return decision.examine(self.seen, self.claim, policy, pages_max=self.pages_max)

    def letter(
        self, template: Template, documents: Sequence[str], requests: Mapping[str, str]
    ) -> Draft:
        return write_letter(template, self.claim, documents, requests)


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
