"""What callers do with cases: add a document to one, look at one."""

import asyncio
import json
from collections.abc import Mapping

from casewright_contracts.case_files import Case, Uploaded
from casewright_contracts.tools import CASE, FILE, CaseFile, Tools
from casewright_contracts.values import clean_text, sha256
from casewright_gateway.documents.texts import Texts
from casewright_gateway.records.files import FileStore, require_still_stored
from casewright_gateway.records.locks import WriteLocks
from casewright_gateway.records.lookups import Lookup, find
from casewright_gateway.records.revisions import file_entry, file_id, revise
from casewright_gateway.records.store import RecordStore
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.problems import not_found

NAME_LENGTH_MAX = 255


async def add_files(
    transaction: Transaction, tenant_id: str, case_id: str, files: list[CaseFile], by: str | None
) -> tuple[int, set[str]]:
    """Under the tenant's lock. Gives the case's version before, and the new files' hashes."""
    store = RecordStore(transaction, tenant_id, by)
    wanted = {(FILE, file_id(case_id, file.sha256)): file for file in reversed(files)}
    stored = await store.load((CASE, case_id), *wanted)
    case = stored.get((CASE, case_id))
    if case is None or not case.exists:
        raise not_found("case", case_id)
    await require_still_stored(transaction, tenant_id, [file.sha256 for file in wanted.values()])
    new = {}
    for address, file in wanted.items():
        if address in stored and stored[address].exists:
            # Acknowledged as an upload, it must outlast a folder that no longer has it.
            await store.mark_uploaded(stored[address])
        else:
            new[address] = file_entry(case_id, file, case.pack, uploaded=True)
    await store.write(revise(stored, new), now())
    return case.version, {wanted[address].sha256 for address in new}


class Cases:
    def __init__(
        self,
        database: Database,
        files: FileStore,
        texts: Texts,
        packs: Mapping[str, Tools],
    ) -> None:
        self._database = database
        self._files = files
        self._texts = texts
        self._packs = packs
        self.writers = WriteLocks(database)

    async def add_document(
        self, tenant_id: str, case_id: str, name: str, content: bytes, by: str | None = None
    ) -> Uploaded:
        content_hash = await asyncio.to_thread(sha256, content)
        await self._files.put(tenant_id, content_hash, content)
        name = clean_text(name)[-NAME_LENGTH_MAX:]
        file = CaseFile(name=name, sha256=content_hash, size=len(content))
        async with self.writers.changing(tenant_id) as transaction:
            version, added = await add_files(transaction, tenant_id, case_id, [file], by)
        if added:
            await self._texts.want(tenant_id, [(case_id, content_hash)])
        return Uploaded(case_id=case_id, version=version + len(added), sha256=content_hash)

    async def get(self, tenant_id: str, case_id: str) -> Case:
        itself = Lookup.of(tenant_id, CASE, "id", case_id)
        its_files = Lookup.of(tenant_id, FILE, "key", case_id)
        async with self._database.transaction() as transaction:
            found = await find(transaction, [itself, its_files])
        if not found[itself]:
            raise not_found("case", case_id)
        (case,) = found[itself]
        files = [CaseFile.model_validate_json(each.body) for each in found[its_files]]
        body, tools = json.loads(case.body), self._packs.get(case.pack)
        return Case(
            case_id=case.id,
            pack=case.pack,
            version=case.version,
            sha256=case.sha256,
            body=body,
            shown=tools.shown(body) if tools else body,
            text=tools.text(body) if tools else None,
            files=sorted(files, key=lambda file: file.name),
        )
