"""A case's files: listing them within the room that an observation has, and giving out pages."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from casewright_claims.logic.checklist import case_facts, holdings_of, report_files
from casewright_claims.logic.policy_choice import choose_version
from casewright_claims.tools.corrections import corrected, corrections_of, lessons_of
from casewright_claims.tools.documents import ReadDocument, Recogniser
from casewright_claims.tools.misfiling import MisfilingCheck
from casewright_claims.tools.restricting import Restriction, restriction
from casewright_claims.tools.ruled import claim_of, versions_of
from casewright_claims.types import records
from casewright_claims.types.claim import Claim, Receipt
from casewright_claims.types.files import Attachments, FoundDocument, ListedFile
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import PageArguments, PageText, PageView
from casewright_contracts.case_files import DocumentType, Sighting
from casewright_contracts.documents import FileText, Part
from casewright_contracts.observations import OBSERVATION_BYTES_MAX, Evidence
from casewright_contracts.tools import (
    FILE,
    CaseFile,
    Opinion,
    Reading,
    Record,
    Scope,
    ToolArguments,
)
from casewright_contracts.values import canonical
from casewright_documents.case_matching import match_case
from casewright_documents.model import BUILT_IN

FILES_LISTED_MAX = 200
LISTING_BYTES_MAX = OBSERVATION_BYTES_MAX * 5 // 8
"""The rest is for the look-ups and, in the result, for the checklist and the letter."""

_TOLD_CHARACTERS_MAX = 300
_UNREAD = FileText(
    parts=(Part(kind="unknown", problem="It has only just arrived. Investigate again."),)
)


def file_evidence(record: Record, restricted: tuple[str, ...]) -> Evidence:
    """Bears the hash of the file's own bytes, which anyone who has the file can check."""
    sha256 = CaseFile.model_validate(record.body).sha256
    return Evidence(ref=record.evidence.ref, sha256=sha256, restricted=restricted)


@dataclass(frozen=True)
class Examiner:
    """Says what the files of one case hold."""

    scope: Scope
    claim: Claim
    policy: PolicyVersion | None
    recogniser: Recogniser
    corrections: Mapping[str, Record]

    @classmethod
    async def of(cls, scope: Scope) -> "Examiner":
        """Looks for the types of the version that governs the case, or of all if none does."""
        # Asked for together, they share a query.
        claim, desk, corrections = await asyncio.gather(
            claim_of(scope), scope.get(records.DESK, records.SETTINGS), corrections_of(scope)
        )
        versions, day = await versions_of(scope, claim), claim.incident_date
        chosen = choose_version(claim, day, versions) if day else None
        policy = chosen if isinstance(chosen, PolicyVersion) else None
        settings = records.DeskSettings.model_validate(desk.body if desk else {})
        required = (e for v in ([policy] if policy else versions) for e in v.required_documents)
        types = records.types_of(required, settings.types)
        codes = {*BUILT_IN, *(each.code for each in types)}
        lessons = await lessons_of(scope, corrections.values(), codes)
        recogniser = Recogniser(types, scope.text, settings.dates, lessons)
        return cls(scope, claim, policy, recogniser, corrections)

    async def cite(self, record: Record) -> Evidence:
        """As `list_files` cites it."""
        file = CaseFile.model_validate(record.body)
        text = await self.scope.text(file.sha256) or _UNREAD
        read = await self.recogniser.documents(file.sha256, text)
        return file_evidence(record, (await self._restriction(file, text, read)).labels)

    async def examine(
        self, file: CaseFile, text: FileText, misfiling: MisfilingCheck
    ) -> tuple[ListedFile, Restriction]:
        """What it holds, and the clearances needed to see it."""
        correction = self.corrections.get(file.sha256)
        read = await self.recogniser.documents(file.sha256, text)
        restricted = await self._restriction(file, text, read)
        documents = await asyncio.to_thread(lambda: [self._matched(each, text) for each in read])
        if correction is None:
            documents = [await misfiling.applied(each, text) for each in documents]
        listed = ListedFile(
            name=file.name,
            sha256=file.sha256,
            page_count=len(text.pages),
            problems=tuple(text.problems),
            documents=tuple(documents),
        )
        return corrected(listed, correction, restricted=bool(restricted.labels)), restricted

    def _matched(self, read: ReadDocument, text: FileText) -> FoundDocument:
        found, case, dates = read.found, case_facts(self.claim), self.recogniser.dates
        if case is None:
            return found
        code, pages = found.kind or found.type, read.pages(text)
        matches = match_case(code, found.fields, pages, case, self.claim.case_id, dates)
        return found.model_copy(update={"matches": matches})

    async def _restriction(
        self, file: CaseFile, text: FileText, read: Sequence[ReadDocument]
    ) -> Restriction:
        correction = self.corrections.get(file.sha256)
        named = correction.body["types"] if correction else ()
        found, types = [each.found for each in read], self.recogniser.types
        return await asyncio.to_thread(restriction, file.name, text, found, types, named)


async def list_files(scope: Scope, _: ToolArguments) -> Reading[Attachments]:
    stored = await scope.find(FILE, scope.case_id)
    if not stored:
        return Reading(Attachments(files=(), not_listed=0))
    examiner, misfiling = await asyncio.gather(Examiner.of(scope), MisfilingCheck.of(scope))
    files: list[ListedFile] = []
    cited: list[Evidence] = []
    room = LISTING_BYTES_MAX
    for record in sorted(stored, key=lambda each: each.body["name"])[:FILES_LISTED_MAX]:
        file = CaseFile.model_validate(record.body)
        text = await scope.text(file.sha256) or _UNREAD
        listed, (restricted, _unreadable) = await examiner.examine(file, text, misfiling)
        evidence = [file_evidence(record, restricted)]
        if correction := examiner.corrections.get(file.sha256):
            evidence.append(correction.evidence.model_copy(update={"restricted": restricted}))
        size = len("".join(map(canonical, [listed, *evidence])).encode())
        if size <= room:
            room -= size
            files.append(listed)
            cited += evidence
    attached = Attachments(files=tuple(files), not_listed=len(stored) - len(files))
    if examiner.policy:
        log = await scope.get(records.RECEIPTS, scope.case_id)
        receipts = records.ReceiptLog.model_validate(log.body).entries if log else ()
        checked = _failing(examiner.claim, examiner.policy, receipts, attached)
        attached = attached.model_copy(update={"checked": checked})
    return Reading(attached, cited)


def _failing(
    claim: Claim, policy: PolicyVersion, receipts: Sequence[Receipt], attached: Attachments
) -> dict[str, str]:
    """A model is told what code has worked out. It is not asked to compare names and dates."""
    return {
        code: f"{each.state}. {'A handler has ruled.' if each.ruling else each.assessment.reason}"[
            :_TOLD_CHARACTERS_MAX
        ]
        for code, each in holdings_of(claim, policy, receipts, attached).items()
        if (each.ruling or (each.faults and not each.found)) and each.requirement.applies(claim)
    }


async def read_page(scope: Scope, wanted: PageArguments) -> Reading[PageText]:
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
        [await (await Examiner.of(scope)).cite(record)],
    )


async def view_page(scope: Scope, wanted: PageArguments) -> Reading[PageView]:
    record = await _own_file(scope, wanted.file)
    if isinstance(record, str):
        return Reading(PageView(sha256=None, page=wanted.page, problem=record))

    file = CaseFile.model_validate(record.body)
    image = await scope.image(file.sha256, wanted.page)
    lack = None if image else "There is no picture of such a page. Try read_page."
    view = PageView(sha256=file.sha256, page=wanted.page, problem=lack)
    return Reading(view, [await (await Examiner.of(scope)).cite(record)], image)


async def _own_file(scope: Scope, hash_or_name: str) -> Record | str:
    """The file's record, or why there is none."""
    files = await scope.find(FILE, scope.case_id)
    named = [each for each in files if each.body["sha256"] == hash_or_name] or [
        each for each in files if each.body["name"] == hash_or_name
    ]
    if len(named) == 1:
        return named[0]
    if named:
        return "Several files have this name. Give a sha256 from list_documents."
    return "The case has no such file. Give a name or a sha256 from list_documents."


async def describe(scope: Scope, file: CaseFile, text: FileText) -> Opinion:
    """What a file was taken for, for a handler."""
    examiner, misfiling = await asyncio.gather(Examiner.of(scope), MisfilingCheck.of(scope))
    listed, restricted = await examiner.examine(file, text, misfiling)
    alone = Attachments(files=(listed,), not_listed=0)
    (report,) = report_files(alone, examiner.claim, examiner.policy)
    taken_for = tuple(
        Sighting(type=each.type, pages=each.pages, counts=each.counts, reason=each.reason)
        for each in report.documents
    )
    return Opinion(restricted.labels, taken_for, restricted.unreadable)


async def choices(scope: Scope) -> list[DocumentType]:
    """What a correction may name: the desk's types, then the built-in ones that it does not."""
    types = (await Examiner.of(scope)).recogniser.types
    names = {each.code: next(iter(each.names), None) for each in types}
    return [
        DocumentType(
            code=code,
            name=names.get(code) or code.replace("_", " ").capitalize(),
            own=code in names,
        )
        for code in dict.fromkeys([*names, *BUILT_IN])
    ]
