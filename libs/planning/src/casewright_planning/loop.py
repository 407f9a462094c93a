"""The interleaved loop: the model chooses each read after seeing the last."""

from dataclasses import dataclass

from casewright_contracts.messages import RequestPlan
from casewright_contracts.observed import Observed
from casewright_contracts.proposals import Conclude, Proposal, Read
from casewright_contracts.runs import Result
from casewright_planning.brief import Brief
from casewright_planning.context import Notes
from casewright_planning.model_turn import ask
from casewright_planning.offers import tool_offers

_HANDED_OVER = "The workflow is unsure of this conclusion. Settle this if you can; else say so"


@dataclass(frozen=True)
class Loop:
    """`Loop(brief)` lets the model call any allowed tools, several at once, until it ends the
    run."""

    brief: Brief

    def __call__(self, request: RequestPlan, notes: Notes = ()) -> Proposal:
        # A call to a tool that was not offered goes on too, so that the gate records its refusal.
        offers = tool_offers(request, self.brief.tools)
        return ask(request, self.brief, offers, lambda calls: Read(calls=tuple(calls)), notes)


@dataclass(frozen=True)
class Auto:
    """`Auto(brief)` runs the brief's workflow, and then a `Loop` if the brief is `unsure`."""

    brief: Brief

    def __call__(self, request: RequestPlan) -> Proposal:
        if self.brief.workflow is None:
            raise TypeError("Auto needs a brief with a workflow.")
        proposal = self.brief.workflow(request)
        if not isinstance(proposal, Conclude):
            return proposal
        result = Result.model_validate(proposal.result)
        if not self.brief.unsure(result, Observed(request.observations)):
            return proposal
        told = [(_HANDED_OVER, f"{result.decision.code}: {result.decision.explanation}")]
        return Loop(self.brief)(request, () if self.brief.briefing else told)
