"""The state of each document that a policy names, and why."""

from collections.abc import Mapping, Sequence

from casewright_claims.case_files import Attachments, Sighting
from casewright_claims.claim import Claim, Receipt
from casewright_claims.holdings import Holding
from casewright_claims.policy import PolicyVersion, Requirement
from casewright_claims.result import ChecklistItem, State
from casewright_claims.spelling import bare, in_words, listing, sentence

_SET_ASIDE_SHOWN_MAX = 2


def holdings_of(
    claim: Claim, policy: PolicyVersion, receipts: Sequence[Receipt], attached: Attachments
) -> dict[str, Holding]:
    return {
        code: Holding.of(document, claim, receipts, attached)
        for code, document in policy.documents.items()
    }


def build_checklist(
    claim: Claim, policy: PolicyVersion, holdings: Mapping[str, Holding], *, in_doubt: bool
) -> tuple[ChecklistItem, ...]:
    """`in_doubt` says that a file may hold a document that was not found."""
    return tuple(
        _item(claim, document, holdings[code], in_doubt)
        for code, document in policy.documents.items()
    )


def unknown_listings(claim: Claim, policy: PolicyVersion) -> list[str]:
    """What the case lists as received that the policy has no word for: often a typing slip."""
    known = {spelling for each in policy.required_documents for spelling in each.spellings}
    return [name for name in claim.received_documents if bare(name) not in known]


def _item(
    claim: Claim, document: Sequence[Requirement], holding: Holding, in_doubt: bool
) -> ChecklistItem:
    applying = next((each for each in document if each.applies(claim)), None)
    if applying is None:
        state, reason = _exemption(claim, document)
    else:
        state, reason = _standing(holding, in_doubt)
        if applying.when:
            reason = f"Required because {_conditions(applying)}. {reason}"
    named = applying or document[0]
    found = holding.found
    return ChecklistItem(
        code=named.code,
        name=named.name,
        state=state,
        reason=reason,
        file=found.file.name if found else None,
        page=found.document.page if found else None,
    )


def _exemption(claim: Claim, document: Sequence[Requirement]) -> tuple[State, str]:
    rule = f"Required only when {', or when '.join(map(_conditions, document))}"
    if any(each.applies(claim) is None for each in document):
        return "undetermined", f"{rule}, which the case does not say."
    return "not_required", f"{rule}."


def _standing(holding: Holding, in_doubt: bool) -> tuple[State, str]:
    logged = _logged(holding.receipt) if holding.receipt else None
    shown = f"Found in {holding.found.place}" if holding.found else "Listed as received"
    if holding.found and holding.found.document.judged:
        shown += ", in a model's judgement"
    if holding.found and holding.found.file.correction:
        shown += ", by a handler's correction"
    if holding.is_present:
        return "present", f"The {logged}." if logged and not holding.found else f"{shown}."
    if holding.is_disputed:
        return "conflicting", f"{shown}, but the {logged}."
    reasons = [f"The {logged}." if logged else "Neither listed nor logged as received."]
    reasons += map(_set_aside, holding.sightings[:_SET_ASIDE_SHOWN_MAX])
    if in_doubt:
        return "undetermined", " ".join([*reasons, "It may be in an unreadable or doubtful file."])
    return "missing", " ".join(reasons)


def _set_aside(sighting: Sighting) -> str:
    return f"Not counted: {sighting.place}. {sentence(sighting.document.reason)}"


def _logged(receipt: Receipt) -> str:
    when = f"on {in_words(receipt.at.date())}" if receipt.at else "with no date"
    return f"mailroom logged it as {receipt.status.replace('_', ' ')} {when}"


def _conditions(requirement: Requirement) -> str:
    return listing(map(str, requirement.when))
