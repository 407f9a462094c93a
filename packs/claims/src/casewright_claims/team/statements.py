"""What a model may state as each specialist. Code makes the answer, so none can decide a case."""

from collections.abc import Callable

from pydantic import Field

from casewright_claims.agent import citing
from casewright_claims.agent.statement import Citation
from casewright_claims.team import specialists
from casewright_claims.team.contracts import EvidenceQuestion
from casewright_claims.team.evidence import evidence
from casewright_claims.team.notes import note
from casewright_claims.verifier import FAULTS_TOLD_MAX, citation_faults
from casewright_contracts.handoffs import Answer
from casewright_contracts.values import Frozen
from casewright_planning import CannotConclude
from casewright_planning.teams import Work


class Opinion(Frozen, extra="forbid", coerce_numbers_to_str=True):
    summary: str = Field(min_length=1, description="One or two sentences for a claims handler.")
    concerns: tuple[str, ...] = Field(
        default=(), max_length=3, description="What a person must look at. Usually empty."
    )


class PolicyOpinion(Opinion):
    version: str | None = Field(
        default=None, description="The version that governs. Leave out if no single one does."
    )


class EvidenceOpinion(Opinion):
    citations: tuple[Citation, ...] = Field(
        default=(), max_length=40, description="Pages of doubtful documents that you judge."
    )


def beside(code: Callable[[Work], Answer]) -> Callable[[Opinion, Work], Answer]:
    """The code's answer, with the model's words in the workspace beside it."""

    def finish(stated: Opinion, work: Work) -> Answer:
        return _with_opinion(code(work), stated, work)

    return finish


def on_policy(stated: PolicyOpinion, work: Work) -> Answer:
    policy, named = specialists.terms_for(work).policy, (stated.version or "").strip()
    if not (policy.is_version(named) if policy else not named):
        right = f"Version '{policy.version}' governs" if policy else "No single version governs"
        raise CannotConclude(f"{right} this case. Check the dates and regions again.")
    return _with_opinion(specialists.policy(work), stated, work)


def on_evidence(stated: EvidenceOpinion, work: Work) -> Answer:
    policy = work.given(EvidenceQuestion).policy
    citations = stated.citations if policy else ()
    judgements = citing.judgements(citations, work, policy)
    quotations = list(citing.quotations(citations, work))
    if faults := list(citation_faults(quotations, judgements, work)):
        raise CannotConclude(" ".join(faults[:FAULTS_TOLD_MAX]))
    return _with_opinion(evidence(work, judgements, quotations), stated, work)


def _with_opinion(answer: Answer, stated: Opinion, work: Work) -> Answer:
    """Nothing has verified a model's words, so they are never a finding."""
    note(
        work,
        f"A model says: {stated.summary}",
        entry_type="assumption",
        restricted=answer.restricted,
    )
    for concern in filter(str.strip, stated.concerns):
        note(work, f"A model warns: {concern}", entry_type="risk", restricted=answer.restricted)
    return answer
