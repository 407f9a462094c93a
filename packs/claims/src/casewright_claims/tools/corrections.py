"""A handler's word on a file, which stands in place of what recognition found."""

from collections.abc import Sequence

from casewright_claims.recognition.results import OTHER
from casewright_claims.types.files import FoundDocument, ListedFile
from casewright_claims.types.text import bare, in_words, listing
from casewright_contracts.case_files import Correction
from casewright_contracts.tools import CORRECTION, Record, Scope


async def corrections_of(scope: Scope) -> dict[str, Record]:
    """By the hash of the file."""
    return {each.body["sha256"]: each for each in await scope.find(CORRECTION, scope.case_id)}


def corrected(file: ListedFile, record: Record | None) -> ListedFile:
    """The handler's reason stays in the record: it may tell what a restricted file says."""
    if record is None:
        return file
    correction = Correction.model_validate(record.body)
    whose = f"A handler's correction ({correction.by}, {in_words(correction.at.date())})"
    named = {bare(code) for code in correction.types}
    every_page = tuple(range(1, file.page_count + 1))
    holds = f"holds only {listing(correction.types)}" if named else "holds nothing that counts"

    confirmed = [
        _found(code, _pages(code, file.documents) or every_page, f"{whose} says so.", counts=True)
        for code in correction.types
    ]
    overruled = [
        _found(each.type, each.pages, f"{whose} says that the file {holds}.", counts=False)
        for each in file.documents
        if bare(each.type) not in named and not (named and each.type == OTHER)
    ]
    nothing = _found(OTHER, every_page, f"{whose} says that the file {holds}.", counts=False)
    documents = (*confirmed, *overruled) or (nothing,)
    return file.model_copy(update={"documents": documents, "correction": record.evidence.ref})


def _pages(code: str, documents: Sequence[FoundDocument]) -> tuple[int, ...]:
    return tuple(sorted({n for d in documents if bare(d.type) == bare(code) for n in d.pages}))


def _found(code: str, pages: tuple[int, ...], reason: str, *, counts: bool) -> FoundDocument:
    return FoundDocument(
        type=code,
        pages=pages,
        verdict="counts" if counts else "unrelated",
        reason=reason,
        page=pages[0] if pages else None,
        quote=None,
    )
