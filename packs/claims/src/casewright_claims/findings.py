"""Each decision in words: what is wrong, and what a claims handler should do about it."""

from collections.abc import Sequence

from casewright_claims.policy import PolicyVersion
from casewright_claims.reads import Attachments, Duplicates
from casewright_claims.result import ChecklistItem, Code, Finding
from casewright_claims.spelling import listing

CLOSED = Finding(Code.CASE_CLOSED, "The case is closed, so there is nothing to ask for.")

NO_INCIDENT_DATE = Finding(
    Code.INSUFFICIENT_EVIDENCE,
    "The case has no incident date, which decides the policy version. Fill in the date.",
)


def duplicate(others: Duplicates) -> Finding:
    cases = _some(others.case_ids, others.total)
    return Finding(
        Code.POSSIBLE_DUPLICATE,
        f"This case has the same insured reference and incident date as {cases}."
        " Compare the cases, and close any that is a repeat.",
    )


def blank_fields(policy: PolicyVersion, fields: Sequence[str]) -> Finding:
    return Finding(
        Code.INSUFFICIENT_EVIDENCE,
        f"The case has no value for {listing(fields)}, which {policy} needs to tell what"
        f" documents are required. Fill {'it' if len(fields) == 1 else 'them'} in.",
    )


def conflict(items: Sequence[ChecklistItem]) -> Finding:
    disputes = " ".join(f"{item.name}: {item.reason}" for item in items)
    return Finding(
        Code.CONFLICTING_EVIDENCE,
        f"The case and the mailroom disagree. {disputes} Find out which is right, and correct"
        " the other.",
    )


def unread_files(items: Sequence[ChecklistItem], attached: Attachments) -> Finding:
    files = _some([file.name for file in attached.files], attached.total)
    return Finding(
        Code.INSUFFICIENT_EVIDENCE,
        f"Not recorded as received: {_names(items)}. The case has files that have not been read."
        f" Open {files}, and record what you find before asking the claimant.",
    )


def missing(
    policy: PolicyVersion, items: Sequence[ChecklistItem], unknown: Sequence[str]
) -> Finding:
    explanation = f"Still missing under {policy}: {_names(items)}."
    if unknown:
        names = listing(f'"{name}"' for name in unknown)
        explanation += f" The case also lists {names}, which this version does not name."
    return Finding(Code.MISSING_REQUIRED_DOCUMENTS, f"{explanation} Review the draft letter.")


def complete(policy: PolicyVersion) -> Finding:
    return Finding(
        Code.DOCUMENTS_COMPLETE,
        f"Every document that {policy} requires is present. The claim can be assessed.",
    )


def _names(items: Sequence[ChecklistItem]) -> str:
    return listing(item.name for item in items)


def _some(names: Sequence[str], total: int) -> str:
    shown = names[:5]
    return listing([*shown, f"{total - len(shown)} more"] if total > len(shown) else shown)
