"""One turn of a model: ask it, and make a proposal of whatever comes back."""

from collections.abc import Callable, Container, Mapping, Sequence

from casewright_contracts.messages import RequestPlan
from casewright_contracts.models import ModelAnswer
from casewright_contracts.observations import ToolCall
from casewright_contracts.observed import NotObserved, Observed, ToolFailed
from casewright_contracts.proposals import Escalate, Proposal, Read, Unusable
from casewright_contracts.values import clean_text
from casewright_planning.answers import AGENT, model_failure, slot_of, standing_call, without_model
from casewright_planning.brief import Brief
from casewright_planning.context import NoRoom, Notes, build_context
from casewright_planning.endings import CONCLUDE, ENDINGS, ending, ending_offers
from casewright_planning.offers import UNKNOWN, Offer, merged


def ask(
    request: RequestPlan,
    brief: Brief,
    offers: Mapping[str, Offer],
    propose: Callable[[Sequence[ToolCall]], Proposal],
    notes: Notes = (),
) -> Proposal:
    """Offers these and the endings. `propose` gets the calls of a reply that has no ending."""
    if fault := model_failure(request):
        return without_model(request, fault, brief.workflow)
    offers = {**offers, **ending_offers(brief)}
    seen, cut = Observed(request.observations), False
    answer = standing_call(request, CONCLUDE) if brief.conclusion.reads else None
    if answer is None:
        briefing = brief.briefing
        try:
            prompt, cut = build_context(
                request,
                slot_of(request.turn),
                brief.instructions,
                [each.function for each in offers.values()],
                brief.renderings,
                [*notes, *(briefing.notes(request, seen) if briefing else ())],
                briefing.covers if briefing else (),
            )
        except NotObserved as wanted:
            return Read(calls=wanted.calls)
        except ToolFailed as failure:
            return Escalate(reason=str(failure))
        except NoRoom as lack:
            return Escalate(reason=str(lack), reason_code="context_too_small", by=AGENT)
        answer = seen.ask(prompt)

    said = [(call, offers.get(call.tool, UNKNOWN)) for call in answer.calls]
    calls = [
        ToolCall(tool=clean_text(call.tool), arguments=offer.arguments(call.arguments))
        for call, offer in said
    ]
    proposal: Proposal
    if flaw := flaw_in(answer, ENDINGS):
        proposal = Unusable(reason=flaw)
    elif calls[0].tool in ENDINGS:
        proposal = ending(calls[0].tool, calls[0].arguments, brief, seen)
    else:
        proposal = propose(calls)
    remarks = merged([offer.remarks(call.arguments) for call, offer in said])
    return proposal.model_copy(update={**remarks, "by": AGENT, "context_cut": cut})


def flaw_in(answer: ModelAnswer, ending_names: Container[str]) -> str | None:
    endings = [call.tool for call in answer.calls if call.tool in ending_names]
    if answer.flaw:
        return answer.flaw
    if not answer.calls:
        return "The reply called no function. Call one of those offered."
    if len(endings) > 1:
        return f"The reply ends the run {len(endings)} times. Call just one ending, once."
    if endings and len(answer.calls) > 1:
        return f"The reply mixes {endings[0]} with other calls. Read first, then call it alone."
    return None
