"""What became of each of a case's files, for the result."""

from collections.abc import Set

from casewright_claims.case_files import Attachments, FoundDocument, ListedFile
from casewright_claims.claim import Claim
from casewright_claims.policy import PolicyVersion
from casewright_claims.result import DocumentReport, FileReport
from casewright_claims.spelling import bare, sentence


def report_files(
    attached: Attachments, claim: Claim, policy: PolicyVersion | None
) -> tuple[FileReport, ...]:
    asked = None if policy is None else _asked(claim, policy)
    return tuple(report_file(file, asked) for file in attached.files)


def report_file(file: ListedFile, asked: Set[str] | None = None) -> FileReport:
    """`asked` holds the spellings of the documents that the case needs, if those are known."""
    nothing_found = None if file.documents else "No document was found in it."
    return FileReport(
        name=file.name,
        sha256=file.sha256,
        readable=not file.problems,
        reason=" ".join(map(sentence, file.problems)) or nothing_found,
        documents=tuple(_report(each, asked) for each in file.documents),
    )


def _asked(claim: Claim, policy: PolicyVersion) -> set[str]:
    needed = [
        document
        for document in policy.documents.values()
        if any(each.applies(claim) is not False for each in document)
    ]
    return {spelling for document in needed for each in document for spelling in each.spellings}


def _report(document: FoundDocument, asked: Set[str] | None) -> DocumentReport:
    reason = sentence(document.reason)
    if document.counts and asked is not None and bare(document.type) not in asked:
        reason += " It counts, but this policy does not ask for it."
    return DocumentReport(
        type=document.type, pages=document.pages, counts=document.counts, reason=reason
    )
