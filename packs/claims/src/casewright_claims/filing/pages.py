"""Giving out one page of one of the case's own files."""

from collections.abc import Sequence

from casewright_claims.document_types import DeskType
from casewright_claims.filing.listing import cite_file
from casewright_claims.reads import PageArguments, PageText, PageView
from casewright_contracts.tools import FILE, CaseFile, Reading, Record, Scope


async def read_page(
    scope: Scope, wanted: PageArguments, types: Sequence[DeskType]
) -> Reading[PageText]:
    """A wrong file or page gets an answer that says so, which a planner can act on."""
    record = await _own_file(scope, wanted.file)
    if isinstance(record, str):
        return Reading(PageText(sha256=None, page=wanted.page, text=None, problem=record))

    file = CaseFile.model_validate(record.body)
    text = await scope.text(file.sha256)
    pages = text.pages if text else ()
    words = next((page.text for page in pages if page.number == wanted.page), None)
    lack = f"There is no such page. Pages read: {len(pages)}." if words is None else None
    return Reading(
        PageText(sha256=file.sha256, page=wanted.page, text=words, problem=lack),
        [await cite_file(scope, record, types)],
    )


async def view_page(
    scope: Scope, wanted: PageArguments, types: Sequence[DeskType]
) -> Reading[PageView]:
    record = await _own_file(scope, wanted.file)
    if isinstance(record, str):
        return Reading(PageView(sha256=None, page=wanted.page, problem=record))

    file = CaseFile.model_validate(record.body)
    image = await scope.image(file.sha256, wanted.page)
    lack = None if image else "There is no picture of such a page. Try read_page."
    view = PageView(sha256=file.sha256, page=wanted.page, problem=lack)
    return Reading(view, [await cite_file(scope, record, types)], image)


async def _own_file(scope: Scope, hash_or_name: str) -> Record | str:
    """The file's record, or why there is none."""
    records = await scope.find(FILE, scope.case_id)
    named = [each for each in records if each.body["sha256"] == hash_or_name] or [
        each for each in records if each.body["name"] == hash_or_name
    ]
    if len(named) == 1:
        return named[0]
    if named:
        return "Several files have this name. Give a sha256 from list_documents."
    return "The case has no such file. Give a name or a sha256 from list_documents."
