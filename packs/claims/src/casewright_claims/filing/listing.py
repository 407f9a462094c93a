"""Listing a case's files with their documents, within the room that an observation has."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from casewright_claims.case_files import Attachments, ListedFile
from casewright_claims.document_types import DeskType
from casewright_claims.filing.contents import Recogniser
from casewright_claims.filing.correcting import corrected, corrections_of
from casewright_claims.filing.misfiling import MisfilingCheck
from casewright_claims.filing.restricting import restrictions
from casewright_contracts.documents import FileText, Part
from casewright_contracts.observations import OBSERVATION_BYTES_MAX, Evidence
from casewright_contracts.tools import CaseFile, Reading, Record, Scope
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
