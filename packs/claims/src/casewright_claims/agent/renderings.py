"""The tools' outputs, in fewer tokens than their JSON."""

from collections import Counter
from collections.abc import Iterator

from casewright_claims import reads
from casewright_claims.case_files import Attachments, FoundDocument
from casewright_claims.policy import Requirement
from casewright_claims.spelling import one_line
from casewright_contracts.values import Json, canonical


def _policy(output: Json) -> str:
    lines = []
    for each in reads.PolicyReading.model_validate(output).versions:
        lines.append(
            f"Version {canonical(each.version)} of {each.id}: from {each.effective_from}"
            f" to {each.effective_to or 'no end'},"
            f" {f'regions {canonical(each.regions)}' if each.regions else 'general'}. Requires:"
        )
        lines += map(_requirement, each.required_documents)
    return "\n".join(lines) or "The desk has no such policy."


def _requirement(each: Requirement) -> str:
    parts = [f"- {each.code}: {each.name}"]
    if each.aliases:
        parts.append(f"aliases {canonical(each.aliases)}")
    if each.when:
        parts.append(f"only when {' and '.join(map(str, each.when))}")
    return one_line("; ".join(filter(None, [*parts, each.description])))


def _receipts(output: Json) -> str:
    entries = sorted(reads.Receipts.model_validate(output).entries, key=lambda e: e.precedence)
    lines = [f"{canonical(e.document)}: {e.status}, {e.at or 'undated'}" for e in reversed(entries)]
    return "\n".join(["Latest first:", *lines]) if lines else "The mailroom has logged nothing."


def _files(output: Json) -> str:
    return "\n".join(_file_lines(Attachments.model_validate(output))) or "The case has no files."


def _file_lines(attached: Attachments) -> Iterator[str]:
    if attached.not_listed:
        yield f"UNREADABLE: {attached.not_listed} more files."
    names = Counter(file.name for file in attached.files)
    for file in attached.files:
        handle = file.name if names[file.name] == 1 else file.sha256
        yield f"File {canonical(handle)}, pages: {file.page_count}"
        if file.correction:
            yield "- A handler has settled what it holds. It needs no citation or judgement."
        else:
            yield from (f"- UNREADABLE: {one_line(problem)}" for problem in file.problems)
        yield from map(_document, file.documents)


def _document(found: FoundDocument) -> str:
    verdict = "doubtful, for a person only" if found.owner_unclear else found.verdict
    words = f" See page {found.page}." if found.page and found.pages[1:] else ""
    return one_line(f"- {found.type}, pages {list(found.pages)}: {verdict}. {found.reason}{words}")


def _page(output: Json) -> str:
    page = reads.PageText.model_validate(output)
    return page.text if page.text is not None else f"No text: {page.problem}"


def _view(output: Json) -> str:
    view = reads.PageView.model_validate(output)
    return f"No picture: {view.problem}" if view.problem else f"A picture of page {view.page}."


RENDERINGS = {
    reads.READ_POLICY.name: _policy,
    reads.READ_RECEIPTS.name: _receipts,
    reads.LIST_DOCUMENTS.name: _files,
    reads.READ_PAGE.name: _page,
    reads.VIEW_PAGE.name: _view,
}
