"""What a file was taken for, and what else it could be, for a handler."""

from collections.abc import Sequence

from casewright_claims.document_types import BUILT_IN, DeskType
from casewright_claims.filing.listing import Examiner
from casewright_claims.spelling import sentence
from casewright_contracts.case_files import DocumentType, Sighting
from casewright_contracts.documents import FileText
from casewright_contracts.tools import CaseFile, Opinion, Scope


async def describe(
    scope: Scope, file: CaseFile, text: FileText, types: Sequence[DeskType]
) -> Opinion:
    listed, restricted = await (await Examiner.of(scope, types)).examine(file, text)
    taken_for = tuple(
        Sighting(type=each.type, pages=each.pages, counts=each.counts, reason=sentence(each.reason))
        for each in listed.documents
    )
    return Opinion(restricted, taken_for)


def choices(types: Sequence[DeskType]) -> list[DocumentType]:
    """The desk's types, then the built-in ones that it does not name."""
    names = {each.code: next(iter(each.names), None) for each in types}
    return [
        DocumentType(code=code, name=names.get(code) or code.replace("_", " ").capitalize())
        for code in dict.fromkeys([*names, *BUILT_IN])
    ]
