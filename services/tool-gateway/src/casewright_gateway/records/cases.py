"""What callers do with cases: import a folder of them, add a document to one, look at one."""

import asyncio
import json
from collections.abc import Callable, Collection, Mapping, Sequence

from pydantic import Field

from casewright_contracts.tools import CASE, FILE, CaseFile, Tools
from casewright_contracts.values import Frozen, Json, clean_text, sha256
from casewright_gateway.documents.texts import Texts
from casewright_gateway.records.audited import record_import
from casewright_gateway.records.contract_file import CONTRACTS
from casewright_gateway.records.derived import keep_only_needed, make_missing
from casewright_gateway.records.files import FileStore, require_still_stored
from casewright_gateway.records.folders import Folder, choose_pack, read_folder
from casewright_gateway.records.locks import Writers
from casewright_gateway.records.lookups import Lookup, find
from casewright_gateway.records.revisions import (
    Address,
    Entries,
    Revision,
    absent,
    file_entry,
    file_id,
    held_by_others,
    revise,
)
from casewright_gateway.records.store import CHUNK, RecordStore
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.problems import HttpProblem, not_found

NAME_LENGTH_MAX = 255


class Imported(Frozen):
    pack: str
    case_ids: list[str] = Field(description="The folder's cases, in the importer's order.")
    created: int = Field(description="Cases that are new.")
    changed: int = Field(description="Cases that have a higher version.")
    unchanged: int = Field(description="Cases of the folder that are as they were.")
    removed: int = Field(description="Cases that are gone, with `replace`.")
    shared_records_changed: int = Field(
        description="Records of no single case that are new, changed or gone."
    )
    warnings: list[str]


class Uploaded(Frozen):
    case_id: str
    version: int = Field(description="The case's version, with this document.")
    sha256: str


class Case(Frozen):
    case_id: str
    pack: str
    version: int
    sha256: str
    body: Json
    shown: Json = Field(description="The same, with the names that the desk uses.")
    files: list[CaseFile]


class Cases:
    def __init__(
        self,
        database: Database,
        files: FileStore,
        texts: Texts,
        packs: Mapping[str, Tools],
        declared: Callable[[str, str], Collection[str]],
    ) -> None:
        """`declared` names the tools that the settings give a tenant and a pack."""
        self._declared = declared
        self._database = database
        self._files = files
        self._texts = texts
        self._packs = packs
        self.writers = Writers(database)

    async def import_folder(
        self,
        tenant_id: str,
        pack: str | None,
        hashes: Mapping[str, str],
        *,
        replace: bool,
        as_admin: bool,
        by: str,
    ) -> Imported:
        pack = await asyncio.to_thread(choose_pack, self._packs, pack, list(hashes))
        tools, declared = self._packs[pack], self._declared(tenant_id, pack)
        folder = await read_folder(self._files, tenant_id, pack, tools, hashes, declared)
        await make_missing(self._database, tenant_id, pack, folder.derived)
        async with self.writers.changing(tenant_id) as transaction:
            store = RecordStore(transaction, tenant_id)
            stored = await store.load_all()
            incoming = await asyncio.to_thread(_beside_other_packs, stored, folder.entries)
            if replace:
                removed = await asyncio.to_thread(absent, stored, incoming, pack)
            else:
                removed = await _overwritten(transaction, tenant_id, stored, incoming, pack)
            revisions = await asyncio.to_thread(revise, stored, incoming, removed)
            if not as_admin:
                _refuse_contract_changes(revisions)
            filed = [new.id[-64:] for _, new in revisions if new.kind == FILE and new.exists]
            await require_still_stored(transaction, tenant_id, filed)
            await store.write(revisions, now())
            await keep_only_needed(transaction, tenant_id, pack, folder.derived)
            await record_import(transaction, tenant_id, revisions, by)
        # Only a head start: opening a case queues whatever a crash here leaves out.
        await self._texts.want(tenant_id, folder.files)
        return _summary(pack, folder, revisions)

    async def add_document(
        self, tenant_id: str, case_id: str, name: str, content: bytes
    ) -> Uploaded:
        content_hash = await asyncio.to_thread(sha256, content)
        await self._files.put(tenant_id, content_hash, content)
        name = clean_text(name)[-NAME_LENGTH_MAX:]
        file = CaseFile(name=name, sha256=content_hash, size=len(content))
        async with self.writers.changing(tenant_id) as transaction:
            store = RecordStore(transaction, tenant_id)
            stored = await store.load((CASE, case_id), (FILE, file_id(case_id, content_hash)))
            case = stored.get((CASE, case_id))
            if case is None or not case.exists:
                raise not_found("case", case_id)
            await require_still_stored(transaction, tenant_id, [content_hash])
            entry = file_entry(case_id, file, case.pack, uploaded=True)
            if entry.address in stored and stored[entry.address].exists:
                # Acknowledged as an upload, it must outlast a folder that no longer has it.
                await store.mark_uploaded(entry)
                return Uploaded(case_id=case_id, version=case.version, sha256=content_hash)
            await store.write(revise(stored, {entry.address: entry}), now())
        await self._texts.want(tenant_id, [(case_id, content_hash)])
        return Uploaded(case_id=case_id, version=case.version + 1, sha256=content_hash)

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
            files=sorted(files, key=lambda file: file.name),
        )


def _beside_other_packs(stored: Entries, incoming: Entries) -> Entries:
    """Taken over, another pack's record would reach tools that cannot read it."""
    held = held_by_others(stored, incoming)
    # A shared file's id is its content, so both packs mean the same by it.
    if clashes := [each for each in held if each.kind != FILE or each.case_id]:
        first = min(clashes, key=lambda each: each.kind != CASE)
        raise HttpProblem(
            409,
            "held_by_another_pack",
            f"This tenant already has a {first.kind} '{first.id}' of the pack '{first.pack}'. "
            "Nothing was stored. Give yours another id, or import into another tenant.",
        )
    theirs = {each.address for each in held}
    return {address: entry for address, entry in incoming.items() if address not in theirs}


def _refuse_contract_changes(revisions: Sequence[Revision]) -> None:
    """Removing a contract can raise spending as much as editing it can."""
    for _, after in revisions:
        if after.kind == CONTRACTS:
            raise HttpProblem(
                403,
                "role_required",
                f"This import would {'change' if after.exists else 'remove'} the desk's "
                "contract.yaml, which needs the role 'admin'. Nothing was stored. Use a key that "
                "has it: casewright keys create --role import --role admin",
            )


async def _overwritten(
    transaction: Transaction, tenant_id: str, stored: Entries, incoming: Entries, pack: str
) -> list[Address]:
    """The imported files whose name now stands for other bytes. Even a merge removes these."""
    left_out = [
        Lookup(tenant_id, FILE, "id", entry.id)
        for address, entry in stored.items()
        if entry.kind == FILE
        and entry.pack == pack
        and entry.exists
        and not entry.uploaded
        and address not in incoming
    ]
    if not left_out:
        return []
    names = {
        (entry.case_id, json.loads(entry.body)["name"])
        for entry in incoming.values()
        if entry.kind == FILE and entry.body
    }
    overwritten = []
    for start in range(0, len(left_out) if names else 0, CHUNK):
        for (file,) in (await find(transaction, left_out[start : start + CHUNK])).values():
            if (stored[FILE, file.id].case_id, json.loads(file.body)["name"]) in names:
                overwritten.append((FILE, file.id))
    return overwritten


def _summary(pack: str, folder: Folder, revisions: Sequence[Revision]) -> Imported:
    case_ids = [record_id for kind, record_id in folder.entries if kind == CASE]
    cases = [each for each in revisions if each.after.kind == CASE]
    return Imported(
        pack=pack,
        case_ids=case_ids,
        created=sum(before is None for before, _ in cases),
        changed=sum(before is not None and after.exists for before, after in cases),
        unchanged=len(set(case_ids) - {after.id for _, after in cases}),
        removed=sum(not after.exists for _, after in cases),
        shared_records_changed=sum(
            after.kind != CASE and after.case_id is None for _, after in revisions
        ),
        warnings=folder.warnings,
    )
