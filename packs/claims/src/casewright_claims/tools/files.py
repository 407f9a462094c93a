"""A case's files: listing them within the room that an observation has, and giving out pages."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from casewright_claims.tools.corrections import corrected, corrections_of
from casewright_claims.tools.documents import Recogniser
from casewright_claims.tools.misfiling import MisfilingCheck
from casewright_claims.tools.restricting import restrictions
from casewright_claims.types.files import Attachments, ListedFile
from casewright_claims.types.reads import PageArguments, PageText, PageView
from casewright_claims.types.records import BUILT_IN, DeskType
from casewright_claims.types.text import sentence
from casewright_contracts.case_files import DocumentType, Sighting
from casewright_contracts.documents import FileText, Part
from casewright_contracts.observations import OBSERVATION_BYTES_MAX, Evidence
from casewright_contracts.tools import FILE, CaseFile, Opinion, Reading, Record, Scope
from casewright_contracts.values import canonical

FILES_LISTED_MAX = 200
LISTING_BYTES_MAX = OBSERVATION_BYTES_MAX * 5 // 8
"""The rest is for the look-ups and, in the result, for the checklist and the letter."""

_UNREAD = FileText(
    parts=(Part(kind="unknown", problem="It has only just arrived. Investigate again."),)
)


def file_evidence(record: Record, restricted: tuple[str, ...]) -> Evidence:
    """Bears the hash of the file's own bytes, which anyone who has the file can check."""
    sha256 = CaseFile.model_validate(record.body).sha256
    return Evidence(ref=record.evidence.ref, sha256=sha256, restricted=restricted)


async def cite_file(scope: Scope, record: Record, types: Sequence[DeskType]) -> Evidence:
    """As `list_files` cites it."""
    sha256 = CaseFile.model_validate(record.body).sha256
    text = await scope.text(sha256) or _UNREAD
    documents = await (await Recogniser.of(types, scope.text)).documents(sha256, text)
    correction = (await corrections_of(scope)).get(sha256)
    return file_evidence(record, restrictions(text, documents, types, _named(correction)))


@dataclass(frozen=True)
class Examiner:
    """Says what the files of one case hold."""

    types: Sequence[DeskType]
    recogniser: Recogniser
    misfiling: MisfilingCheck
    corrections: Mapping[str, Record]

    @classmethod
    async def of(cls, scope: Scope, types: Sequence[DeskType]) -> "Examiner":
        recogniser = await Recogniser.of(types, scope.text)
        # Asked for together, they share a query.
        found = await asyncio.gather(MisfilingCheck.of(scope), corrections_of(scope))
        return cls(types, recogniser, *found)

    async def examine(self, file: CaseFile, text: FileText) -> tuple[ListedFile, tuple[str, ...]]:
        """What it holds, and the clearances needed to see it."""
        correction = self.corrections.get(file.sha256)
        documents = await self.recogniser.documents(file.sha256, text)
        restricted = restrictions(text, documents, self.types, _named(correction))
        if correction is None:
            documents = tuple([await self.misfiling.applied(each, text) for each in documents])
        listed = ListedFile(
            name=file.name,
            sha256=file.sha256,
            page_count=len(text.pages),
            problems=tuple(text.problems),
            documents=documents,
        )
        return corrected(listed, correction), restricted


async def list_files(
    scope: Scope, records: Sequence[Record], types: Sequence[DeskType]
) -> Reading[Attachments]:
    examiner = await Examiner.of(scope, types)
    files: list[ListedFile] = []
    cited: list[Evidence] = []
    room = LISTING_BYTES_MAX
    for record in sorted(records, key=lambda each: each.body["name"])[:FILES_LISTED_MAX]:
        file = CaseFile.model_validate(record.body)
        listed, restricted = await examiner.examine(file, await scope.text(file.sha256) or _UNREAD)
        evidence = [file_evidence(record, restricted)]
        if correction := examiner.corrections.get(file.sha256):
            evidence.append(correction.evidence.model_copy(update={"restricted": restricted}))
        size = len("".join(map(canonical, [listed, *evidence])).encode())
        if size <= room:
            room -= size
            files.append(listed)
            cited += evidence
    return Reading(Attachments(files=tuple(files), not_listed=len(records) - len(files)), cited)


def _named(correction: Record | None) -> Sequence[str]:
    return correction.body["types"] if correction else ()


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
