"""What a conclusion leaves for later runs: its outcome, with nothing personal or medical.

That is its decision, its policy version, and how many documents were listed and missing. A search
looks at the latest 50 outcomes under the case's policy, and keeps the newest of each other case. It
returns the five with the closest number of listed documents. A precedent that differs from the
decision is not a conflict.
"""

from collections.abc import Sequence

from casewright_claims.types.claim import Claim
from casewright_claims.types.reads import Precedent, PriorDecisions
from casewright_claims.types.result import ClaimResult
from casewright_contracts.memory import Memory, Recalled
from casewright_contracts.observed import Observed
from casewright_contracts.tools import Reading
from casewright_contracts.values import Frozen, digest

SEARCHED_MAX = 50
LISTED_MAX = 5


class _Outcome(Frozen):
    decision: str
    policy: str | None
    documents_listed: int
    documents_missing: int
    """Only how many: that a medical report is wanted tells of an injury."""


def key_of(claim: Claim) -> str:
    return f"decision:{digest((claim.policy_id or '').casefold())[:32]}"


def remember(result: ClaimResult, seen: Observed) -> list[Memory]:
    claim = seen.case(Claim)
    versions = (each.ref for each in result.evidence if each.ref.startswith("policy://"))
    outcome = _Outcome(
        decision=result.decision.code,
        policy=next(versions, None) if result.checklist else None,
        documents_listed=len(claim.received_documents),
        documents_missing=len(result.missing_documents),
    )
    return [Memory(key=key_of(claim), scope="tenant", body=outcome.model_dump(mode="json"))]


def most_alike(claim: Claim, recalled: Sequence[Recalled]) -> Reading[PriorDecisions]:
    """Each other case's latest outcome. Those that listed about as many documents come first."""
    latest: dict[str, tuple[Recalled, _Outcome]] = {}
    for each in recalled:
        if each.case_id != claim.case_id:
            latest.setdefault(each.case_id, (each, _Outcome.model_validate(each.body)))
    listed = len(claim.received_documents)
    alike = sorted(latest.values(), key=lambda pair: abs(pair[1].documents_listed - listed))
    precedents = tuple(
        Precedent(
            case_id=memory.case_id,
            decided_on=memory.at.date(),
            **outcome.model_dump(exclude={"documents_listed"}),
        )
        for memory, outcome in alike[:LISTED_MAX]
    )
    cited = [memory.evidence for memory, _ in alike[:LISTED_MAX]]
    return Reading(PriorDecisions(precedents=precedents), cited)
