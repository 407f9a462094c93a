"""Each decision in words: what is wrong, and what a handler should do about it."""

from collections.abc import Sequence, Set

from casewright_claims.types.files import Attachments, ListedFile
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import Duplicates
from casewright_claims.types.result import ChecklistItem, Code, FileReport, Finding
from casewright_claims.types.text import bare, listing, sentence

_FILES_EXPLAINED_MAX = 3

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


def doubts(attached: Attachments) -> list[str]:
    told = _first([_doubt(file) for file in attached.files if file.doubts])
    if attached.not_listed:
        told.append(f"The case has too many files to read: {attached.not_listed} were left out.")
    return told


def doubtful_files(items: Sequence[ChecklistItem], doubts: Sequence[str]) -> Finding:
    return Finding(
        Code.INSUFFICIENT_EVIDENCE,
        f"Not found: {_names(items)}. {' '.join(doubts)}"
        " Settle this before asking the claimant for any document.",
    )


def missing(
    policy: PolicyVersion,
    checklist: Sequence[ChecklistItem],
    unknown: Sequence[str],
    files: Sequence[FileReport],
) -> Finding:
    items = [item for item in checklist if item.state == "missing"]
    used = {item.file for item in checklist if item.state == "present"}
    parts = [f"Still missing under {policy}: {_names(items)}."]
    wanted = {bare(item.code) for item in items}
    parts += _first([note for f in files if (note := _no_help(f, wanted, used=f.name in used))])
    if unknown:
        names = listing(f'"{name}"' for name in unknown)
        parts.append(f"The case also lists {names}, which this version does not name.")
    return Finding(Code.MISSING_REQUIRED_DOCUMENTS, " ".join([*parts, "Review the draft letter."]))


def complete(policy: PolicyVersion, checklist: Sequence[ChecklistItem]) -> Finding:
    names: dict[str, list[ChecklistItem]] = {}
    for item in checklist:
        if item.file and item.state == "present":
            names.setdefault(item.file, []).append(item)
    found = _first([f"Found in {file}: {_names(items)}." for file, items in names.items()])
    present = f"Every document that {policy} requires is present."
    return Finding(
        Code.DOCUMENTS_COMPLETE, " ".join([present, *found, "The claim can be assessed."])
    )


def _no_help(file: FileReport, wanted: Set[str], *, used: bool) -> str | None:
    """Why a file does not hold what is wanted, unless it plainly serves for something else."""
    if near := next((each for each in file.documents if bare(each.type) in wanted), None):
        several = file.documents[1:] and near.pages
        place = f"Page {near.pages[0]} of {file.name}" if several else file.name
        return f"{place} does not count. {near.reason}"
    # In a mail, the last document is an attachment, which says more than the covering words.
    reason = file.documents[-1].reason if file.documents else file.reason
    return None if used else f"{file.name} does not help. {reason}"


def _doubt(file: ListedFile) -> str:
    if not file.problems:
        state = "is too doubtful to call"
    else:
        state = "can be read only in part" if file.page_count else "cannot be read"
    return f"{file.name} {state}. {sentence(file.doubts[0])}"


def _first(about_files: list[str]) -> list[str]:
    more = len(about_files) - _FILES_EXPLAINED_MAX
    rest = [f"The result's files explain {more} more."] if more > 0 else []
    return [*about_files[:_FILES_EXPLAINED_MAX], *rest]


def _names(items: Sequence[ChecklistItem]) -> str:
    return listing(item.name for item in items)


def _some(names: Sequence[str], total: int) -> str:
    shown = names[:5]
    return listing([*shown, f"{total - len(shown)} more"] if total > len(shown) else shown)
