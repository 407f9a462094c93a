"""The state of each document that a policy names, and why."""

from collections.abc import Sequence

from casewright_claims.claim import Claim, Receipt
from casewright_claims.holdings import Holding
from casewright_claims.policy import PolicyVersion, Requirement
from casewright_claims.result import ChecklistItem, State
from casewright_claims.spelling import bare, in_words, listing


def build_checklist(
    claim: Claim, policy: PolicyVersion, receipts: Sequence[Receipt], *, has_unread_files: bool
) -> tuple[ChecklistItem, ...]:
    return tuple(
        _item(claim, document, Holding.of(document, claim, receipts), has_unread_files)
        for document in policy.documents.values()
    )


def unknown_listings(claim: Claim, policy: PolicyVersion) -> list[str]:
    """What the case lists as received that the policy has no word for: often a typing slip."""
    known = {spelling for each in policy.required_documents for spelling in each.spellings}
    return [name for name in claim.received_documents if bare(name) not in known]


def _item(
    claim: Claim, document: Sequence[Requirement], holding: Holding, has_unread_files: bool
) -> ChecklistItem:
    applying = next((each for each in document if each.applies(claim)), None)
    if applying is None:
        state, reason = _exemption(claim, document)
    else:
        state, reason = _standing(holding, has_unread_files)
        if applying.when:
            reason = f"Required because {_conditions(applying)}. {reason}"
    named = applying or document[0]
    return ChecklistItem(code=named.code, name=named.name, state=state, reason=reason)


def _exemption(claim: Claim, document: Sequence[Requirement]) -> tuple[State, str]:
    rule = f"Required only when {', or when '.join(map(_conditions, document))}"
    if any(each.applies(claim) is None for each in document):
        return "undetermined", f"{rule}, which the case does not say."
    return "not_required", f"{rule}."


def _standing(holding: Holding, has_unread_files: bool) -> tuple[State, str]:
    logged = _logged(holding.receipt) if holding.receipt else None
    if holding.is_present:
        return "present", f"The {logged}." if logged else "Listed as received."
    if holding.listed:
        return "conflicting", f"Listed as received, but the {logged}."
    reason = f"The {logged}." if logged else "Neither listed nor logged as received."
    if has_unread_files:
        return "undetermined", f"{reason} It may be in a file that has not been read."
    return "missing", reason


def _logged(receipt: Receipt) -> str:
    when = f"on {in_words(receipt.at.date())}" if receipt.at else "with no date"
    return f"mailroom logged it as {receipt.status.replace('_', ' ')} {when}"


def _conditions(requirement: Requirement) -> str:
    return listing(map(str, requirement.when))
