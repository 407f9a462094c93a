"""Giving out one page of one of the case's own files."""

from casewright_claims.filing.listing import file_evidence
from casewright_claims.reads import PageArguments, PageText
from casewright_contracts.tools import FILE, CaseFile, Reading, Scope


async def read_page(scope: Scope, wanted: PageArguments) -> Reading[PageText]:
    """A wrong file or page gets an answer that says so, which a planner can act on."""
    records = await scope.find(FILE, scope.case_id)
    named = [each for each in records if each.body["sha256"] == wanted.file] or [
        each for each in records if each.body["name"] == wanted.file
    ]
    if len(named) != 1:
        fault = "Several files have this name" if named else "The case has no such file"
        problem = f"{fault}. Give a sha256 from list_documents."
        return Reading(PageText(sha256=None, page=wanted.page, text=None, problem=problem))

    file = CaseFile.model_validate(named[0].body)
    text = await scope.text(file.sha256)
    pages = text.pages if text else ()
    words = next((page.text for page in pages if page.number == wanted.page), None)
    lack = f"There is no such page. Pages read: {len(pages)}." if words is None else None
    return Reading(
        PageText(sha256=file.sha256, page=wanted.page, text=words, problem=lack),
        [file_evidence(named[0])],
    )
