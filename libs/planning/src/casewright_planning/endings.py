"""A model ends a run with `conclude`, `ask_for_clarification(question)` or `escalate(reason)`.

A reply with no call, two endings, or an ending beside other calls is refused with the reason.
"""

from pydantic import Field, ValidationError

from casewright_contracts.errors import describe
from casewright_contracts.observed import NotAsked, NotObserved, Observed, ToolFailed
from casewright_contracts.proposals import Clarify, Conclude, Escalate, Read, Unusable
from casewright_contracts.values import Frozen, Json
from casewright_planning.brief import Brief, CannotConclude
from casewright_planning.offers import Offer
from casewright_planning.untrusted import short_line

CONCLUDE, CLARIFY, ESCALATE = ENDINGS = ("conclude", "ask_for_clarification", "escalate")
WORDS_LENGTH_MAX = 600

Ending = Conclude | Clarify | Escalate | Read | Unusable


class _Question(Frozen, str_strip_whitespace=True):
    question: str = Field(min_length=1, description="One question that the desk can answer.")


class _Handover(Frozen, str_strip_whitespace=True):
    reason: str = Field(min_length=1, description="What you found, and what a person must decide.")


_CLARIFY = Offer.of(
    CLARIFY, "End the run with a question for the desk, about a fact that no tool has.", _Question
)
_ESCALATE = Offer.of(
    ESCALATE, "End the run and hand the case to a person, when you cannot decide safely.", _Handover
)


def ending_offers(brief: Brief) -> dict[str, Offer]:
    conclude = Offer.of(CONCLUDE, brief.conclusion.description, brief.conclusion.arguments)
    return {each.name: each for each in (conclude, _CLARIFY, _ESCALATE)}


def ending(name: str, arguments: Json, brief: Brief, seen: Observed) -> Ending:
    given = {key: value for key, value in arguments.items() if value is not None}
    try:
        if name == CLARIFY:
            question = _Question.model_validate(given).question
            return Clarify(question=short_line(question, WORDS_LENGTH_MAX))
        if name == ESCALATE:
            reason = _Handover.model_validate(given).reason
            return Escalate(reason=short_line(reason, WORDS_LENGTH_MAX))
        return _concluded(given, brief, seen)
    except ValidationError as error:
        return Unusable(reason=f"The arguments of {name} are wrong: {describe(error)}")


def _concluded(arguments: Json, brief: Brief, seen: Observed) -> Conclude | Read | Unusable:
    try:
        result = brief.conclusion.build(brief.conclusion.arguments.model_validate(arguments), seen)
        return Conclude(result=result.model_dump(mode="json"))
    except CannotConclude as objection:
        return Unusable(reason=str(objection))
    except NotObserved as wanted:
        if brief.conclusion.reads:
            return Read(calls=wanted.calls)
        return Unusable(reason=f"Before this conclusion, call: {wanted}.")
    except ToolFailed as failure:
        return Unusable(reason=f"Escalate: this conclusion needs a read that failed. {failure}")
    except (NotAsked, ValidationError):
        raise
    except Exception as error:
        # A pack's code meets whatever a model dreams up. That costs a replan, not the run.
        return Unusable(reason=f"These arguments make no result ({type(error).__name__}).")
