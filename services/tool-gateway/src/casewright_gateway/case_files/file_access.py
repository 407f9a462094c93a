"""A case's files as one caller may see them. A file is reached only through its case."""

from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass

from casewright_contracts.case_files import (
    RESTRICTED_NAME,
    WITHHELD,
    Correction,
    DocumentType,
    FileFacts,
)
from casewright_contracts.feedback import Feedback
from casewright_contracts.tools import CASE, CORRECTION, FILE, CaseFile, Filing, Opinion, Tools
from casewright_gateway.documents.pictures import PageRenderer
from casewright_gateway.documents.texts import Texts
from casewright_gateway.effects.mail.senders import Senders
from casewright_gateway.reads.derived_cache import DerivedCache
from casewright_gateway.reads.scope import CaseScope, RecordFinder
from casewright_gateway.records.revisions import file_id
from casewright_runtime.access import Caller
from casewright_runtime.database import Database
from casewright_runtime.http.problems import HttpProblem, not_found


@dataclass(frozen=True)
class CaseFolder:
    """One case's files."""

    scope: CaseScope
    pack: str
    tools: Tools

    @property
    def filing(self) -> Filing | None:
        return self.tools.filing

    async def types(self) -> tuple[DocumentType, ...]:
        return tuple(await self.filing.types(self.scope)) if self.filing else ()

    async def feedback(self, senders: Senders) -> Feedback:
        """A desk with no name of its own goes by the one that its letters come from."""
        ask = self.filing.feedback if self.filing else None
        told = await ask(self.scope) if ask else Feedback()
        head = senders.letterhead(self.scope.tenant_id, await self.scope.letterhead(self.pack))
        name = told.desk or head.name or (head.sender.name if head.sender else None)
        return told.model_copy(update={"desk": name or None})

    async def files(self) -> list[CaseFile]:
        found = await self.scope.find(FILE, self.scope.case_id)
        files = [CaseFile.model_validate(each.body) for each in found]
        return sorted(files, key=lambda file: file.name)

    async def file(self, sha256: str) -> CaseFile:
        record = await self.scope.get(FILE, file_id(self.scope.case_id, sha256))
        if record is None:
            raise no_such_file(self.scope.case_id, sha256)
        return CaseFile.model_validate(record.body)

    async def facts(self, file: CaseFile) -> FileFacts:
        text = await self.scope.text(file.sha256)
        if self.filing is None:
            opinion = Opinion()
        elif text is None:
            opinion = Opinion(restricted=self.filing.until_read)
        else:
            opinion = await self.filing.describe(self.scope, file, text)
        corrected = await self.scope.get(CORRECTION, file_id(self.scope.case_id, file.sha256))
        return FileFacts(
            **dict(file),
            pages=len(text.pages) if text else None,
            restricted=opinion.restricted,
            taken_for=opinion.taken_for,
            unreadable=opinion.unreadable,
            problem=" ".join(text.problems if text else ()) or None,
            correction=Correction.model_validate(corrected.body) if corrected else None,
        )

    async def cleared(self, caller: Caller, file: CaseFile) -> CaseFile:
        if caller.clearance is not None:
            require_clearance(caller, [await self.facts(file)])
        return file


class CaseFolders:
    def __init__(
        self,
        database: Database,
        texts: Texts,
        pictures: PageRenderer,
        derived: DerivedCache,
        packs: Mapping[str, Tools],
    ) -> None:
        self._database = database
        self._sources = texts, pictures, derived
        self._packs = packs

    @asynccontextmanager
    async def case_folder(self, tenant_id: str, case_id: str) -> AsyncIterator[CaseFolder]:
        finder = RecordFinder(self._database)
        try:
            scope = CaseScope(finder, *self._sources, tenant_id, case_id)
            found = await scope.look_up(CASE, "id", case_id)
            if not found:
                raise not_found("case", case_id)
            # Only the pack knows which files are restricted.
            if (pack := found[0].pack) not in self._packs:
                detail = f"The case's pack, '{pack}', is not installed in the gateway. Install it."
                raise HttpProblem(409, "pack_not_installed", detail)
            yield CaseFolder(scope, pack, self._packs[pack])
        finally:
            await finder.close()


def no_such_file(case_id: str, sha256: str) -> HttpProblem:
    detail = f"The case '{case_id}' has no file with the SHA-256 {sha256}. List its files."
    return HttpProblem(404, "file_not_found", detail)


def require_clearance(caller: Caller, files: Sequence[FileFacts]) -> None:
    for file in files:
        if not caller.may_see(file.restricted):
            state = "has not been read yet, so it" if file.pages is None else "is restricted, and"
            raise HttpProblem(
                403,
                "clearance_required",
                f"A file of this case {state} needs the clearance "
                f"'{', '.join(file.restricted)}'. Ask someone who has it.",
            )


def as_shown_to(caller: Caller, file: FileFacts) -> FileFacts:
    """Its name may tell what it is about. Every reason may quote the file, a handler's too."""
    if caller.may_see(file.restricted):
        return file
    withheld = {"reason": WITHHELD}
    return file.model_copy(
        update={
            "name": RESTRICTED_NAME,
            "taken_for": tuple(each.model_copy(update=withheld) for each in file.taken_for),
            "problem": file.problem and "Not all of it can be read.",
            "correction": file.correction
            and file.correction.model_copy(update={**withheld, "documents": ()}),
        }
    )
