"""A case's files: listing them within the room that an observation has, and giving out pages."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from casewright_claims.logic.checklist import report_files
from casewright_claims.logic.policy_choice import choose_version
from casewright_claims.tools.applied_rulings import claim_of, versions_of
from casewright_claims.tools.corrections import confirmed_by, corrected, corrections_of, lessons_of
from casewright_claims.tools.documents import ReadDocument, Recogniser
from casewright_claims.tools.judged import Overlay
from casewright_claims.tools.misfiling import MisfilingCheck
from casewright_claims.tools.restrictions import Restriction, restriction
from casewright_claims.types import records
from casewright_claims.types.claim import Claim
from casewright_claims.types.files import Attachments, ListedFile
from casewright_claims.types.policy import PolicyVersion
from casewright_claims.types.reads import (
    JudgedInFile,
    ListArguments,
    PageArguments,
    PageText,
    PageView,
)
from casewright_contracts.case_files import Correction, DocumentType, Sighting
from casewright_contracts.documents import FileText, Part
from casewright_contracts.judgements import JudgedDocument, Judgement, page_with
from casewright_contracts.observations import OBSERVATION_BYTES_MAX, Evidence
from casewright_contracts.tools import (
    FILE,
    CaseFile,
    Opinion,
    Reading,
    Record,
    Scope,
)
from casewright_contracts.values import canonical
from casewright_documents.model import BUILT_IN, OTHER

FILES_LISTED_MAX = 200
LISTING_BYTES_MAX = OBSERVATION_BYTES_MAX * 5 // 8
"""The rest is for the look-ups and, in the result, for the checklist and the letter."""

OBJECTIONS_MAX = 6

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
        self,
        file: CaseFile,
        text: FileText,
        misfiling: MisfilingCheck,
        judged: Sequence[JudgedDocument] = (),
    ) -> tuple[ListedFile, Restriction]:
        """What it holds, and the clearances needed to see it."""
        record, by = self.corrections.get(file.sha256), ""
        correction = Correction.model_validate(record.body) if record else None
        if correction:
            judged, by = correction.documents, confirmed_by(correction)
        overlay = await self._overlay(file, text)
        restricted = await self._restriction(file, text, overlay.read, judged)
        documents = await asyncio.to_thread(overlay.documents, judged, by)
        if correction is None or correction.documents:
            documents = [await misfiling.applied(each, text) for each in documents]
        listed = ListedFile(
            name=file.name,
            sha256=file.sha256,
            page_count=len(text.pages),
            problems=tuple(text.problems),
            documents=tuple(documents),
        )
        return corrected(listed, record, restricted=bool(restricted.labels)), restricted

    async def checked(
        self, file: CaseFile, said: Sequence[JudgedDocument]
    ) -> tuple[list[Judgement], list[str]]:
        """Those of a model's judgements on one file that change something, or why they fail."""
        if file.sha256 in self.corrections:
            return [], [f"A handler has settled what {file.name} holds. Leave it out."]
        overlay = await self._overlay(file, await self.scope.text(file.sha256) or _UNREAD)
        if faults := [fault for each in said for fault in overlay.objections(each)]:
            return [], [f"{file.name}: {fault}" for fault in faults]
        return [
            Judgement(
                **{**each.model_dump(), "file": file.name, "type": code},
                sha256=file.sha256,
                page=page_with(each.quote, each.own(overlay.words)) or 1,
                counts=each.state == "filled" and code != OTHER,
            )
            for each in await asyncio.to_thread(overlay.changing, list(dict.fromkeys(said)))
            for code in [overlay.code_of(each.type)]
        ], []

    async def _overlay(self, file: CaseFile, text: FileText) -> Overlay:
        read = await self.recogniser.documents(file.sha256, text)
        return Overlay(text, read, self.claim, self.recogniser)

    async def _restriction(
        self,
        file: CaseFile,
        text: FileText,
        read: Sequence[ReadDocument],
        judged: Sequence[JudgedDocument] = (),
    ) -> Restriction:
        correction = self.corrections.get(file.sha256)
        named = [*(correction.body["types"] if correction else ()), *(j.type for j in judged)]
        found, types = [each.found for each in read], self.recogniser.types
        return await asyncio.to_thread(restriction, file.name, text, found, types, named)


async def list_files(scope: Scope, wanted: ListArguments) -> Reading[Attachments]:
    stored = await scope.find(FILE, scope.case_id)
    if not stored:
        none = ("The case has no files to judge.",) * bool(wanted.judged)
        return Reading(Attachments(files=(), not_listed=0, objections=none))
    examiner, misfiling = await asyncio.gather(Examiner.of(scope), MisfilingCheck.of(scope))
    judgements, objections = await _judgements(examiner, wanted.judged)
    files: list[ListedFile] = []
    cited: list[Evidence] = []
    room = LISTING_BYTES_MAX
    for record in sorted(stored, key=lambda each: each.body["name"])[:FILES_LISTED_MAX]:
        file = CaseFile.model_validate(record.body)
        text = await scope.text(file.sha256) or _UNREAD
        judged = [each for each in judgements if each.sha256 == file.sha256]
        listed, (restricted, _unreadable) = await examiner.examine(file, text, misfiling, judged)
        evidence = [file_evidence(record, restricted)]
        if correction := examiner.corrections.get(file.sha256):
            evidence.append(correction.evidence.model_copy(update={"restricted": restricted}))
        size = len("".join(map(canonical, [listed, *evidence])).encode())
        if size <= room:
            room -= size
            files.append(listed)
            cited += evidence
    hashes = {file.sha256 for file in files}
    attached = Attachments(
        files=tuple(files),
        not_listed=len(stored) - len(files),
        judgements=tuple(each for each in judgements if each.sha256 in hashes),
        objections=tuple(objections[:OBJECTIONS_MAX]),
    )
    return Reading(attached, cited)


async def _judgements(
    examiner: Examiner, judged: Sequence[JudgedInFile]
) -> tuple[list[Judgement], list[str]]:
    by_file: dict[CaseFile, list[JudgedDocument]] = {}
    judgements, objections = list[Judgement](), list[str]()
    for each in judged:
        record = await _own_file(examiner.scope, each.file)
        if isinstance(record, str):
            objections.append(f"'{each.file[:100]}': {record}")
        else:
            by_file.setdefault(CaseFile.model_validate(record.body), []).append(each)
    for file, said in by_file.items():
        held, faults = await examiner.checked(file, said)
        judgements += held
        objections += faults
    return [] if objections else judgements, objections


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
        return "Several files have this name. Give a sha256."
    return "The case has no such file. Give a listed file's name or sha256."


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
