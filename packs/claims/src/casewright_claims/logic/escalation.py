"""Whether a claim meets the criteria for escalation that the desk has written in its policy."""

from casewright_claims.types.claim import Claim
from casewright_claims.types.policy import Criterion, PolicyVersion
from casewright_claims.types.result import ClaimResult, Code, Escalation, EscalationStatus
from casewright_claims.types.text import listing

_AT_ODDS = (Code.CONFLICTING_EVIDENCE, Code.POSSIBLE_DUPLICATE)
_GROUNDS = ("case://", "policy://", "receipts://")


def assess(result: ClaimResult, claim: Claim, policy: PolicyVersion | None) -> Escalation:
    """The first of these that applies gives the escalation's status.

    - A closed case is `not_required`.
    - The decisions `CONFLICTING_EVIDENCE` and `POSSIBLE_DUPLICATE` give `conflicting`.
    - If no version of the policy governs, it is `insufficient_evidence`.
    - If a criterion is met, it is `escalation_required`.
    - If one depends on a blank field, or the decision is `INSUFFICIENT_EVIDENCE`, it is
      `insufficient_evidence`.
    - Otherwise it is `not_required`.
    """
    # `policy` is the version that the decision rests on, if there is one.
    code, criteria = result.decision.code, policy.escalate_when if policy else ()
    met = [each for each in criteria if each.is_met(claim)]
    open_ = [each for each in criteria if each.is_met(claim) is None]
    blank = [c.field for each in open_ for c in each.when if c.holds(claim) is None]
    blank += policy.blank_fields(claim) if policy else []
    lacking = [f"A value for {field}." for field in dict.fromkeys(blank)]
    lacking += [item.lack for item in result.checklist if item.lack]

    status: EscalationStatus
    if code == Code.CASE_CLOSED:
        status, why = "not_required", "The case is closed."
    elif code in _AT_ODDS:
        status, why = "conflicting", f"The records disagree ({code}). {_met(met)}"
    elif policy is None:
        status, why = "insufficient_evidence", "No policy version governs, so no criteria do."
        lacking.append(
            f"The {claim.date_name}." if not claim.incident_date else "A policy version."
        )
    elif met:
        status, why = "escalation_required", _met(met)
    elif open_:
        status, why = (
            "insufficient_evidence",
            f"The case does not say whether it meets {_all(open_)}.",
        )
    elif code == Code.INSUFFICIENT_EVIDENCE:
        status, why = "insufficient_evidence", "No criterion is met, but the case is undecided."
    elif criteria:
        status, why = "not_required", f"The case meets none of the criteria of {policy}."
    else:
        status, why = "not_required", f"{policy} has no criteria for escalation."

    unsure = status in ("conflicting", "insufficient_evidence")
    return Escalation(
        status=status,
        rationale=why.strip(),
        citations=tuple(e.ref for e in result.evidence if e.ref.startswith(_GROUNDS)),
        missing_information=tuple(lacking),
        confidence="low" if unsure else "medium" if lacking or result.judgements else "high",
    )


def _met(met: list[Criterion]) -> str:
    return f"The case meets {_all(met)}." if met else ""


def _all(criteria: list[Criterion]) -> str:
    return listing(map(str, criteria))
