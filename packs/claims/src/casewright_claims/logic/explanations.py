"""Each decision in words: what is wrong, and what a handler should do about it."""

from collections.abc import Sequence, Set

from casewright_claims.logic.checklist import NOT_ASKED_FOR
from casewright_claims.logic.wording import REVIEW_THE_DRAFT
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import Attachments, ListedFile
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import DUPLICATES_COUNTED_MAX, Duplicates
from casewright_claims.types.result import ChecklistItem, ClaimFinding, Code, FileReport
from casewright_claims.types.text import bare, listing, sentence

_FILES_EXPLAINED_MAX = 3

CLOSED = ClaimFinding(Code.CASE_CLOSED, "The case is closed, so there is nothing to ask for.")


def no_date(claim: Claim) -> ClaimFinding:
    return ClaimFinding(
        Code.INSUFFICIENT_EVIDENCE,
        f"The case has no {claim.date_name}, which decides the policy version. Fill in the date.",
    )


def duplicate(claim: Claim, others: Duplicates) -> ClaimFinding:
    cases = _some(others.case_ids, others.total)
    return ClaimFinding(
        Code.POSSIBLE_DUPLICATE,
        f"This case has the same {claim.reference_name} and {claim.date_name} as {cases}."
        " Compare the cases, and close any that is a repeat.",
    )


def blank_fields(policy: PolicyVersion, fields: Sequence[str]) -> ClaimFinding:
    return ClaimFinding(
        Code.INSUFFICIENT_EVIDENCE,
        f"The case has no value for {listing(fields)}, which {policy} needs to tell what"
        f" documents are required. Fill {'it' if len(fields) == 1 else 'them'} in.",
    )


def conflict(items: Sequence[ChecklistItem]) -> ClaimFinding:
    disputes = " ".join(f"{item.name}: {item.reason}" for item in items)
    other = "mailroom" if all(", but the mailroom" in item.reason for item in items) else "files"
    return ClaimFinding(
        Code.CONFLICTING_EVIDENCE,
        f"The case and the {other} disagree. {disputes} Find out which is right, and correct"
        " the other.",
    )


def doubts(attached: Attachments) -> list[str]:
    told = _first([_doubt(file) for file in attached.files if file.doubts])
    if attached.not_listed:
        told.append(f"The case has too many files to read: {attached.not_listed} were left out.")
    return told


def doubtful_files(
    claim: Claim, items: Sequence[ChecklistItem], doubts: Sequence[str]
) -> ClaimFinding:
    unseen = [item for item in items if not item.checks]
    parts = [f"Not found: {_names(unseen)}."] if unseen else []
    parts += [*_first([f"{item.name}: {item.reason}" for item in items if item.checks]), *doubts]
    who = "claimant" if claim.is_claim else "customer"
    parts.append(f"Settle this before asking the {who} for any document.")
    return ClaimFinding(Code.INSUFFICIENT_EVIDENCE, " ".join(parts))


def unconfirmed(policy: PolicyVersion) -> ClaimFinding:
    return ClaimFinding(
        Code.INSUFFICIENT_EVIDENCE,
        f"If that holds, every document that {policy} requires is present. Confirm it beside the"
        " page, or correct the file.",
    )


def missing(
    policy: PolicyVersion,
    checklist: Sequence[ChecklistItem],
    unknown: Sequence[str],
    files: Sequence[FileReport],
) -> ClaimFinding:
    items = [item for item in checklist if item.state == "missing"]
    explained = {check.sha256 for item in items for check in item.checks}
    parts = [f"Still missing under {policy}: {_names(items)}."]
    wanted = {bare(item.code) for item in items}
    parts += _first([f"{item.name}: {item.reason}" for item in items if item.checks])
    parts += _first([n for f in files if f.sha256 not in explained and (n := _no_help(f, wanted))])
    if unknown:
        names = listing(f'"{name}"' for name in unknown)
        parts.append(f"The case also lists {names}, which this version does not name.")
    return ClaimFinding(Code.MISSING_REQUIRED_DOCUMENTS, " ".join([*parts, REVIEW_THE_DRAFT]))


def complete(
    claim: Claim, policy: PolicyVersion, checklist: Sequence[ChecklistItem]
) -> ClaimFinding:
    names: dict[str, list[ChecklistItem]] = {}
    for item in checklist:
        if item.file and item.state == "present":
            names.setdefault(item.file, []).append(item)
    found = _first([f"Found in {file}: {_names(items)}." for file, items in names.items()])
    present = f"Every document that {policy} requires is present."
    return ClaimFinding(
        Code.DOCUMENTS_COMPLETE,
        " ".join(
            [present, *found, *_differences(checklist), f"The {claim.case_noun} can be assessed."]
        ),
    )


def _differences(checklist: Sequence[ChecklistItem]) -> list[str]:
    """Those that decide nothing. The values stay in the checklist, which hides restricted ones."""
    checks = (check for item in checklist if item.state == "present" for check in item.checks)
    told = (
        f"Look at the {check.label.lower()} in {check.file}: it is not the case's."
        for check in checks
        if check.outcome == "unchecked" and check.file and check.document_says and check.case_says
    )
    return _first(list(dict.fromkeys(told)))


def _no_help(file: FileReport, wanted: Set[str]) -> str | None:
    """Why a file does not hold what is wanted, unless it plainly serves for something else."""
    if near := next((each for each in file.documents if bare(each.type) in wanted), None):
        several = file.documents[1:] and near.pages
        place = f"Page {near.pages[0]} of {file.name}" if several else file.name
        return f"{place} does not count. {near.reason}"
    if any(each.counts and NOT_ASKED_FOR not in each.reason for each in file.documents):
        return None
    # In a mail, the last document is an attachment, which says more than the covering words.
    reason = file.documents[-1].reason if file.documents else file.reason
    reason = (reason or "").replace(NOT_ASKED_FOR, "This policy does not ask for it.")
    return f"{file.name} does not help. {reason}"


def _doubt(file: ListedFile) -> str:
    if not file.problems:
        state = "is too doubtful to call"
    else:
        state = "can be read only in part" if file.page_count else "cannot be read"
    doubtful = (each for each in file.documents if each.verdict == "doubtful")
    strange = any("people" in d.fields and d.matches and not d.matches.name for d in doubtful)
    whose = " The name in it is not the case's." * strange
    return f"{file.name} {state}. {sentence(file.doubts[0])}{whose}"


def _first(about_files: list[str]) -> list[str]:
    more = len(about_files) - _FILES_EXPLAINED_MAX
    rest = [f"See the list of files for {more} more."] if more > 0 else []
    return [*about_files[:_FILES_EXPLAINED_MAX], *rest]


def _names(items: Sequence[ChecklistItem]) -> str:
    return listing(item.name for item in items)


def _some(names: Sequence[str], total: int) -> str:
    shown = names[:5]
    more = f"{'at least ' * (total >= DUPLICATES_COUNTED_MAX)}{total - len(shown)} more"
    return listing([*shown, more] if total > len(shown) else shown)
