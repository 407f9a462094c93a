"""The little that the agent states, and the result that code makes of it."""

from pydantic import Field

from casewright_contracts.observed import Observed
from casewright_contracts.values import Frozen
from casewright_planning import CannotConclude
from casewright_planning.untrusted import short_line
from casewright_support.logic.findings import TicketFinding, answered_by
from casewright_support.logic.matters import finding_on, judgement_fault, understood
from casewright_support.logic.results import result_of
from casewright_support.types.reads import DRAFT_REPLY, ROUTE_TICKET, SEARCH_KNOWLEDGE, answered
from casewright_support.types.result import Code, Judged, TicketResult, Wording
from casewright_support.types.routes import NONE, ORDER, OTHER, QUESTION, spelling

EXPLANATION_LENGTH_MAX = 500

_LEFT_TO_A_PERSON = (Code.NEEDS_PERSON, Code.INSUFFICIENT_EVIDENCE)


class Statement(Frozen, str_strip_whitespace=True):
    route: str = Field(max_length=200)
    decision: Code
    judged: Judged | None = Field(default=None, description="If the classifier is not sure.")
    explanation: str = Field(default="", description="Why it is left to a person, if it is.")
    article: str = Field(default="", description="For ANSWERED: the article's name.")
    answer: str = Field(default="", description="For ANSWERED: exact words of the passage to send.")


def conclude(stated: Statement, seen: Observed) -> TicketResult:
    """The agent ends with `conclude(route, decision, judged?, explanation?, article?, answer?)`.

    Code adds the evidence, the reply and any refund, and the verifier recomputes them all from what
    was read. The agent may name the matter of an unsure ticket, choose the passage that answers a
    question, and hand any ticket to a person.
    """
    routes = (*seen.read(ROUTE_TICKET()).routes, ORDER, QUESTION, OTHER, NONE)
    route = spelling(stated.route, routes) or stated.route
    judged = None if understood(seen, None).sure else stated.judged
    if judged and (fault := judgement_fault(judged, seen)):
        raise CannotConclude(fault)
    finding = _finding(stated, route, judged, seen)
    result = result_of(seen, route, finding, judged, _wording(finding, seen))
    # A wrong decision is carried over, so that the verifier refuses it and says why.
    decision = result.decision.model_copy(update={"code": stated.decision})
    return result.model_copy(update={"decision": decision})


def _finding(stated: Statement, route: str, judged: Judged | None, seen: Observed) -> TicketFinding:
    if route.casefold() == QUESTION and stated.decision == Code.ANSWERED:
        return _answer(stated, seen)
    finding = finding_on(route, seen, understood(seen, judged))
    if stated.decision not in _LEFT_TO_A_PERSON or stated.decision == finding.code:
        return finding
    reason = short_line(stated.explanation, EXPLANATION_LENGTH_MAX)
    return TicketFinding(stated.decision, reason or "The agent leaves the ticket to a person.")


def _answer(stated: Statement, seen: Observed) -> TicketFinding:
    passages = [
        each
        for call in answered(seen, SEARCH_KNOWLEDGE)
        for each in seen.read(call).passages
        if stated.article in (each.article, each.evidence.ref)
    ]
    if not passages:
        raise CannotConclude("Set `article` to one that search_knowledge has returned.")
    words = stated.answer.split()
    meant = (each for each in passages if " ".join(words) in " ".join(each.text.split()))
    return answered_by(next(meant, passages[0]))


def _wording(finding: TicketFinding, seen: Observed) -> Wording | None:
    """The latest that the checks accept."""
    if finding.code == Code.IDENTITY_UNCLEAR:
        return None
    accepted = (call for call in answered(seen, DRAFT_REPLY) if seen.read(call).accepted)
    return next((Wording.model_validate(call.request.arguments) for call in accepted), None)
