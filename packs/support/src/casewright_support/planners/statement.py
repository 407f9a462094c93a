"""The little that the agent states, and the result that code makes of it."""

from dataclasses import replace

from pydantic import Field

from casewright_contracts.observed import Observed
from casewright_contracts.values import Frozen
from casewright_planning import CannotConclude
from casewright_planning.untrusted import short_line
from casewright_support.logic.concluding import result_of
from casewright_support.logic.findings import Finding, answered_by, routed, undecided
from casewright_support.logic.orders import about_order
from casewright_support.logic.wording import answer_fault
from casewright_support.types.reads import DRAFT_REPLY, ROUTE_TICKET, SEARCH_KNOWLEDGE, answered
from casewright_support.types.result import Code, TicketResult, Wording
from casewright_support.types.routes import ORDER, OTHER, QUESTION, spelling

EXPLANATION_LENGTH_MAX = 500


class Statement(Frozen, str_strip_whitespace=True):
    route: str = Field(max_length=200)
    decision: Code
    explanation: str = Field(default="", description="For INSUFFICIENT_EVIDENCE: what is lacking.")
    article: str = Field(default="", description="For ANSWERED: the article's name.")
    answer: str = Field(default="", description="For ANSWERED: close to the passage's words.")


def conclude(stated: Statement, seen: Observed) -> TicketResult:
    route = _route(stated.route, seen)
    finding = _finding(stated, route, seen)
    wording = _wording(stated, finding, seen)
    # A wrong decision is carried over, so that the verifier refuses it and says why.
    result = result_of(seen, route, finding, wording)
    decision = result.decision.model_copy(update={"code": stated.decision})
    return result.model_copy(update={"decision": decision})


def _route(stated: str, seen: Observed) -> str:
    if stated.casefold() == OTHER:
        return OTHER
    listed = [each for call in answered(seen, ROUTE_TICKET) for each in seen.read(call).routes]
    return spelling(stated, [*listed, ORDER, QUESTION]) or stated


def _finding(stated: Statement, route: str, seen: Observed) -> Finding:
    if route.casefold() == ORDER:
        return about_order(seen)
    if route.casefold() == QUESTION and stated.decision == Code.ANSWERED:
        return _answer(stated, seen)
    if route.casefold() in (QUESTION, OTHER):
        reason = short_line(stated.explanation, EXPLANATION_LENGTH_MAX)
        return undecided(reason or "The agent found nothing that settles the ticket.")
    return routed(route)


def _answer(stated: Statement, seen: Observed) -> Finding:
    passages = [
        each
        for call in answered(seen, SEARCH_KNOWLEDGE)
        for each in seen.read(call).passages
        if stated.article in (each.article, each.evidence.ref)
    ]
    if not passages:
        raise CannotConclude("Set `article` to one that search_knowledge has returned.")
    grounding = (each for each in passages if not answer_fault(stated.answer, each.text))
    passage = next(grounding, passages[0])
    finding = answered_by(passage)
    if passage.answers:
        return finding
    doubt = f"The agent judges that the article {passage.article} answers; the search was unsure."
    return replace(finding, explanation=doubt)


def _wording(stated: Statement, finding: Finding, seen: Observed) -> Wording | None:
    """What the checks accept of it. The template supplies the rest."""
    if finding.code == Code.IDENTITY_UNCLEAR:
        return None
    accepted = (call for call in answered(seen, DRAFT_REPLY) if seen.read(call).accepted)
    parts = next((call.request.arguments for call in accepted), {})
    if finding.passage and not answer_fault(stated.answer, finding.passage):
        parts = {**parts, "answer": stated.answer}
    return Wording.model_validate(parts) if parts else None
