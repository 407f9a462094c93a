"""The supervisor's merge rules. The first that applies gives the team's status."""

from collections.abc import Sequence

from casewright_claims.result import ClaimResult, Code
from casewright_claims.spelling import listing
from casewright_claims.team.contracts import PRIOR_DECISIONS
from casewright_claims.team.notes import DENIED, note
from casewright_contracts.handoffs import SupervisorDecision
from casewright_contracts.proposals import Conclude
from casewright_planning.teams import Work

_RATIONALE_LENGTH_MAX = 1000


def merge(work: Work, result: ClaimResult, moot: Sequence[str]) -> Conclude:
    """`moot` are the subjects of disputes that the decision does not depend on."""
    unresolved = []
    for conflict in work.seat.conflicts:
        if conflict.subject in moot:
            ruling = "The mailroom's entry stands. The case does not need this document."
            stand = {"subject": conflict.subject, "stance": DENIED}
            note(work, ruling, conflict.evidence_refs, entry_type="decision", **stand)
        else:
            unresolved.append(conflict.conflict_id)
    cited = [each.ref for each in work.case_evidence]
    note(work, f"The desk's rules give {result.decision.code}.", cited, entry_type="decision")

    worried = sorted({each.author_agent for each in work.entries if each.entry_type == "risk"})
    status, rationale = _status(result, unresolved, worried)
    decision = SupervisorDecision.model_validate(
        {
            "final_status": status,
            "selected_findings": [
                each.entry_id
                for each in work.entries
                if each.entry_type in ("finding", "evidence")
                and each.author_agent != PRIOR_DECISIONS.name
            ],
            "conflicts": unresolved,
            "rationale": rationale[:_RATIONALE_LENGTH_MAX],
        }
    )
    return Conclude(
        result=result.model_dump(mode="json"),
        supervision=decision,
        risk="high" if worried else "read_only",
    )


def _status(
    result: ClaimResult, unresolved: Sequence[str], worried: Sequence[str]
) -> tuple[str, str]:
    code, escalation = result.decision.code, result.escalation
    assert escalation
    if unresolved or escalation.status == "conflicting":
        return "conflict_detected", "The records disagree, and a person must say which is right."
    if result.must_escalate:
        return "requires_human_approval", f"Escalation is required. {escalation.rationale}"
    if worried:
        return "requires_human_approval", f"A concern was raised by {listing(worried)}."
    if escalation.status == "insufficient_evidence":
        return "needs_more_evidence", escalation.rationale
    if code == Code.MISSING_REQUIRED_DOCUMENTS:
        return "needs_more_evidence", "Documents are missing, and the letter asks for them."
    return "ready_to_answer", "Nothing is missing, disputed or to be escalated."
