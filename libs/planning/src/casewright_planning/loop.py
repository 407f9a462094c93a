"""The interleaved loop: the model chooses each read after seeing the last."""

from dataclasses import dataclass

from casewright_contracts.messages import RequestPlan
from casewright_contracts.proposals import Conclude, Proposal, Read
from casewright_contracts.runs import Result, Status
from casewright_planning.asking import Notes, ask
from casewright_planning.brief import Brief
from casewright_planning.offers import tool_offers

_HANDED_OVER = "The workflow ended in INSUFFICIENT_EVIDENCE. Settle this if you can; else say so"


@dataclass(frozen=True)
class Loop:
    brief: Brief

    def __call__(self, request: RequestPlan, notes: Notes = ()) -> Proposal:
        # A call to a tool that was not offered goes on too, so that the gate records its refusal.
        offers = tool_offers(request, self.brief.tools)
        return ask(request, self.brief, offers, lambda calls: Read(calls=tuple(calls)), notes)


@dataclass(frozen=True)
class Auto:
    """The brief's workflow first. The loop takes only its `INSUFFICIENT_EVIDENCE`."""

    brief: Brief

    def __call__(self, request: RequestPlan) -> Proposal:
        if self.brief.workflow is None:
            raise TypeError("Auto needs a brief with a workflow.")
        proposal = self.brief.workflow(request)
        if not isinstance(proposal, Conclude):
            return proposal
        decision = Result.model_validate(proposal.result).decision
        if decision.code != Status.INSUFFICIENT_EVIDENCE:
            return proposal
        return Loop(self.brief)(request, [(_HANDED_OVER, decision.explanation)])
