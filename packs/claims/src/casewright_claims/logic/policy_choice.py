"""Which version of its policy governs a claim.

A case that is bound to a version gets only that one, which must be in force for its date and
region. Otherwise a version for its region beats a general one. A blank region is in no region. A
blank or unknown `policy_id` gives `POLICY_NOT_APPLICABLE`.
"""

from collections.abc import Sequence
from datetime import date

from casewright_claims.types.claim import Claim
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.result import ClaimFinding, Code
from casewright_claims.types.text import listing
from casewright_documents.periods import in_words


def choose_version(
    claim: Claim, day: date, versions: Sequence[PolicyVersion]
) -> PolicyVersion | ClaimFinding:
    """The one version that applies, or the finding that there is no such one."""
    if not versions:
        return _unknown_policy(claim)
    bound = claim.policy_version
    candidates = [each for each in versions if bound is None or each.is_version(bound)]
    if not candidates:
        return _unknown_version(claim, versions)

    in_force = [each for each in candidates if each.covers_day(day)]
    fitting = [each for each in in_force if each.covers_region(claim.region)]
    best = [each for each in fitting if each.regions] or fitting
    if not best:
        return _none_in_force(claim, day, candidates)
    return best[0] if len(best) == 1 else _several_in_force(claim, day, best)


def _unknown_policy(claim: Claim) -> ClaimFinding:
    if claim.policy_id is None:
        explanation = "The case names no policy. Fill in its policy_id."
    else:
        explanation = (
            f"The desk has no policy called {claim.policy_id}."
            " Correct the case's policy_id, or add the policy."
        )
    return ClaimFinding(Code.POLICY_NOT_APPLICABLE, explanation)


def _unknown_version(claim: Claim, versions: Sequence[PolicyVersion]) -> ClaimFinding:
    return ClaimFinding(
        Code.POLICY_NOT_APPLICABLE,
        f"The case is bound to version {claim.policy_version}, but {claim.policy_id} has only"
        f" {listing(each.version for each in versions)}."
        " Correct the case's policy_version, or clear it to choose by date.",
    )


def _none_in_force(claim: Claim, day: date, candidates: Sequence[PolicyVersion]) -> ClaimFinding:
    if claim.policy_version is None:
        fault = f"No version of {claim.policy_id} was in force"
    else:
        fault = f"The case is bound to {candidates[0]}, which was not in force"
    return ClaimFinding(
        Code.POLICY_NOT_APPLICABLE,
        f"{fault} {_occasion(claim, day)}: {_terms(candidates)}."
        f" Check the case's {claim.date_name}, region and policy version.",
    )


def _several_in_force(claim: Claim, day: date, versions: Sequence[PolicyVersion]) -> ClaimFinding:
    return ClaimFinding(
        Code.CONFLICTING_EVIDENCE,
        f"Several versions of {claim.policy_id} were in force {_occasion(claim, day)}:"
        f" {_terms(versions)}. Bind the case to one of them, or correct their dates.",
    )


def _occasion(claim: Claim, day: date) -> str:
    return f"on {in_words(day)}" + (f" in {claim.region}" if claim.region else "")


def _terms(versions: Sequence[PolicyVersion]) -> str:
    return listing(
        f"version {each.version} applies from {in_words(each.effective_from)}"
        + (f" to {in_words(each.effective_to)}" if each.effective_to else "")
        + (f" in {listing(each.regions, 'or')}" if each.regions else "")
        for each in versions
    )
