"""What code makes of the observations. The workflow, the agent and the verifier all use this."""

from dataclasses import dataclass, replace

from casewright_contracts.observations import Evidence
from casewright_support.types.order import Order
from casewright_support.types.reads import Passage
from casewright_support.types.result import Code, OrderChange, Refund


@dataclass(frozen=True)
class Finding:
    code: Code
    explanation: str
    evidence: tuple[Evidence, ...] = ()
    order: Order | None = None
    passage: str | None = None
    refund: Refund | None = None
    order_change: OrderChange | None = None
    cautions: tuple[str, ...] = ()


def routed(route: str) -> Finding:
    return Finding(Code.ROUTED, f"The ticket is for a person of the {route} team to answer.")


def for_person(reason: str) -> Finding:
    return Finding(Code.NEEDS_PERSON, reason)


def undecided(reason: str) -> Finding:
    return Finding(Code.INSUFFICIENT_EVIDENCE, reason)


def answered_by(passage: Passage) -> Finding:
    explanation = f"The article {passage.article} answers the question."
    finding = Finding(Code.ANSWERED, explanation, (passage.evidence,), passage=passage.text)
    doubt = "An agent chose it, and the search was unsure: read it."
    return finding if passage.answers else replace(finding, cautions=(doubt,))
