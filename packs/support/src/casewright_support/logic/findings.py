"""What code makes of the observations. The workflow, the agent and the verifier all use this."""

from dataclasses import dataclass, replace

from casewright_contracts.observations import Evidence
from casewright_support.types.order import Order
from casewright_support.types.reads import Passage
from casewright_support.types.result import Code, OrderChange, Refund


@dataclass(frozen=True)
class TicketFinding:
    code: Code
    explanation: str
    evidence: tuple[Evidence, ...] = ()
    order: Order | None = None
    passage: str | None = None
    refund: Refund | None = None
    order_change: OrderChange | None = None
    cautions: tuple[str, ...] = ()


def routed(route: str) -> TicketFinding:
    return TicketFinding(Code.ROUTED, f"The ticket is for a person of the {route} team to answer.")


def for_person(reason: str) -> TicketFinding:
    return TicketFinding(Code.NEEDS_PERSON, reason)


def undecided(reason: str) -> TicketFinding:
    return TicketFinding(Code.INSUFFICIENT_EVIDENCE, reason)


def answered_by(passage: Passage) -> TicketFinding:
    explanation = f"The article {passage.article} answers the question."
    finding = TicketFinding(Code.ANSWERED, explanation, (passage.evidence,), passage=passage.text)
    doubt = "An agent chose it, and the search was unsure: read it."
    return finding if passage.answers else replace(finding, cautions=(doubt,))
