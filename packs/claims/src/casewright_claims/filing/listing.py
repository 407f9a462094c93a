"""Listing a case's files with their documents, within the room that an observation has."""

from collections.abc import Sequence

from casewright_claims.case_files import Attachments, ListedFile
from casewright_claims.document_types import DeskType
from casewright_claims.filing.contents import Recogniser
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
    return file_evidence(record, restrictions(text, documents, types))


async def list_files(
    scope: Scope, records: Sequence[Record], types: Sequence[DeskType]
) -> Reading[Attachments]:
    recogniser = await Recogniser.of(types, scope.text)
    misfiling = await MisfilingCheck.of(scope)
    files: list[ListedFile] = []
    cited: list[Evidence] = []
    room = LISTING_BYTES_MAX
    for record in sorted(records, key=lambda each: each.body["name"])[:FILES_LISTED_MAX]:
        file = CaseFile.model_validate(record.body)
        text = await scope.text(file.sha256) or _UNREAD
        documents = await recogniser.documents(file.sha256, text)
        listed = ListedFile(
            name=file.name,
            sha256=file.sha256,
            page_count=len(text.pages),
            problems=tuple(text.problems),
            documents=tuple([await misfiling.applied(each, text) for each in documents]),
        )
        evidence = file_evidence(record, restrictions(text, documents, types))
        size = len((canonical(listed) + canonical(evidence)).encode())
        if size <= room:
            room -= size
            files.append(listed)
            cited.append(evidence)
    return Reading(Attachments(files=tuple(files), not_listed=len(records) - len(files)), cited)
