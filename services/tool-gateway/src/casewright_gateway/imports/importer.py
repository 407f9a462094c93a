"""The one way in: a folder, settings or one case become a change set, to show or to apply."""

import asyncio
from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import partial

from pydantic import BaseModel

from casewright_contracts.imports import ChangeSet, Outline
from casewright_contracts.plain_cases import plain_case
from casewright_contracts.tools import CASE, FILE, Desk, NewRecord, Setup, Stored, Tools
from casewright_contracts.values import Json
from casewright_gateway.documents.texts import Texts
from casewright_gateway.imports.change_log import record_import
from casewright_gateway.imports.change_sets import change_set
from casewright_gateway.imports.folders import Folder, Listing, choose_pack, entries_of, read_folder
from casewright_gateway.records.contract_file import CONTRACTS
from casewright_gateway.records.derived import keep_only_needed, make_missing
from casewright_gateway.records.files import FileStore, require_still_stored
from casewright_gateway.records.locks import WriteLocks
from casewright_gateway.records.revisions import Entries, Revision, absent, held_by_others, revise
from casewright_gateway.records.store import CHUNK, RecordStore
from casewright_gateway.records.stored_records import SETTINGS, StoredRecords
from casewright_runtime.access import Caller
from casewright_runtime.clock import now
from casewright_runtime.database import Database, Transaction
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.roles import Role

ATTEMPTS_MAX = 10


@dataclass(frozen=True)
class ImportOptions:
    replace: bool = False
    dry_run: bool = False
    expect: str | None = None
    """The digest of the change set that the caller has seen."""
    settings_version: int | None = None
    """That of the settings which the caller has edited."""
    also: Callable[[Transaction], Awaitable[None]] | None = None
    """What must be committed with the change."""


@dataclass(frozen=True)
class Imports:
    database: Database
    files: FileStore
    texts: Texts
    writers: WriteLocks
    packs: Mapping[str, Tools]
    declared: Callable[[str, str], Collection[str]]
    """Names the tools that the settings give a tenant and a pack."""
    may_send_from: Callable[[str, str], bool]
    """Of a tenant and an address."""

    async def folder(
        self,
        caller: Caller,
        named: str | None,
        hashes: Mapping[str, str | None],
        settings: Mapping[str, str],
        terms: ImportOptions,
    ) -> ChangeSet:
        tenant_id = caller.tenant_id
        pack = await asyncio.to_thread(choose_pack, self.packs, named, [*hashes, *settings])
        tools, declared = self.packs[pack], self.declared(tenant_id, pack)
        listing = await Listing.of(self.files, tenant_id, tools, hashes, settings)

        async def read(stored: StoredRecords) -> Folder:
            given = listing, stored, tenant_id, pack, tools, declared
            return await asyncio.to_thread(
                read_folder,
                *given,
                replace=terms.replace,
                by=caller.name,
                may_send_from=partial(self.may_send_from, tenant_id),
            )

        return await self._change(caller, pack, read, terms)

    async def case(
        self, caller: Caller, pack: str, case_id: str, fields: Json, terms: ImportOptions
    ) -> ChangeSet:
        tools = self.packs[choose_pack(self.packs, pack, [])]
        import_case = tools.import_case
        if import_case is None and tools.case:
            import_case = partial(_plain_desk, tools.case)
        if import_case is None:
            raise _not_offered(pack, "takes no single case. Import a folder")

        async def read(stored: StoredRecords) -> Folder:
            desk = await asyncio.to_thread(import_case, case_id, fields, stored)
            return Folder(desk, entries_of(desk, pack))

        return await self._change(caller, pack, read, terms)

    async def outline(
        self,
        tenant_id: str,
        named: str | None,
        hashes: Mapping[str, str | None],
        settings: Mapping[str, str],
    ) -> Outline:
        pack = await asyncio.to_thread(choose_pack, self.packs, named, list(hashes))
        pack, setup = self.setup(pack)
        listing = await Listing.of(self.files, tenant_id, self.packs[pack], hashes, settings)
        stored = StoredRecords(self.database, tenant_id, pack)
        return await asyncio.to_thread(setup.outline, listing, stored)

    def setup(self, named: str | None) -> tuple[str, Setup]:
        """Of the pack that is named, or else of the first that has one."""
        packs = self.packs if named is None else [choose_pack(self.packs, named, [])]
        for pack in packs:
            if setup := self.packs[pack].setup:
                return pack, setup
        raise _not_offered(
            named or "that is installed", "is set up only by the files of its folder"
        )

    async def _change(
        self,
        caller: Caller,
        pack: str,
        read: Callable[[StoredRecords], Awaitable[Folder]],
        terms: ImportOptions,
    ) -> ChangeSet:
        tenant_id = caller.tenant_id
        for _ in range(ATTEMPTS_MAX):
            stored = StoredRecords(self.database, tenant_id, pack)
            folder = await read(stored)
            if not terms.dry_run:
                await asyncio.to_thread(folder.desk.warm_up)
                await make_missing(self.database, tenant_id, pack, folder.desk.derived)
            async with self.writers.changing(tenant_id) as transaction:
                entries = await _load(RecordStore(transaction, tenant_id), folder, stored, terms)
                if not stored.is_current(entries):
                    continue
                _check_settings_version(entries, pack, terms.settings_version)
                revisions = await asyncio.to_thread(
                    _revisions, entries, folder, pack, terms.replace
                )
                if Role.ADMIN not in caller.roles:
                    _refuse_contract_changes(revisions)
                changes = await change_set(transaction, tenant_id, pack, folder, revisions)
                if terms.dry_run:
                    return changes.model_copy(update={"dry_run": True})
                if terms.expect not in (None, changes.digest):
                    detail = (
                        "The desk has changed since the preview. Nothing was stored. Look again."
                    )
                    raise HttpProblem(409, "changes_differ", detail)
                if terms.also:
                    await terms.also(transaction)
                await _write(transaction, caller, pack, folder, revisions)
            # Only a head start: opening a case queues whatever a crash here leaves out.
            await self.texts.want(tenant_id, folder.files)
            return changes
        detail = "Other imports kept changing the same records. Nothing was stored. Retry."
        raise HttpProblem(409, "import_overtaken", detail)


def _plain_desk(model: type[BaseModel], case_id: str, fields: Json, stored: Stored) -> Desk:
    body = plain_case(model, case_id, fields, stored.bodies(CASE, [case_id]).get(case_id, {}))
    return Desk([NewRecord(kind=CASE, id=case_id, body=body)])


async def _load(
    store: RecordStore, folder: Folder, stored: StoredRecords, terms: ImportOptions
) -> Entries:
    """A few records are fetched by name, so that one case is quick however large its desk."""
    if terms.replace or len(folder.entries) + len(stored.seen) > CHUNK:
        return await store.load_all()
    entries = await store.load(*{*folder.entries, *stored.seen})
    parts = [*entries.values(), *folder.entries.values()]
    return entries | await store.load(*{(CASE, each.case_id) for each in parts if each.case_id})


def _revisions(stored: Entries, folder: Folder, pack: str, replace: bool) -> list[Revision]:
    incoming = _beside_other_packs(stored, folder.entries)
    if replace:
        return revise(stored, incoming, absent(stored, incoming, pack))
    # A file that comes again under another name or path is no news.
    known = {a for a in incoming if a[0] == FILE and a in stored and stored[a].exists}
    return revise(stored, {a: entry for a, entry in incoming.items() if a not in known})


async def _write(
    transaction: Transaction, caller: Caller, pack: str, folder: Folder, revisions: list[Revision]
) -> None:
    tenant_id = caller.tenant_id
    filed = [new.id[-64:] for _, new in revisions if new.kind == FILE and new.exists]
    await require_still_stored(transaction, tenant_id, filed)
    await RecordStore(transaction, tenant_id, caller.key_id).write(revisions, now())
    await keep_only_needed(transaction, tenant_id, pack, folder.desk.derived)
    await record_import(transaction, tenant_id, revisions, caller.key_id)


def _check_settings_version(entries: Entries, pack: str, edited: int | None) -> None:
    settings = entries.get((SETTINGS, pack))
    if edited not in (None, settings.version if settings and settings.exists else 0):
        detail = "Someone has changed the settings meanwhile. Nothing was stored. Look at theirs."
        raise HttpProblem(409, "settings_changed", detail)


def _not_offered(pack: str, reason: str) -> HttpProblem:
    return HttpProblem(422, "not_offered_by_pack", f"The pack {pack} {reason}. Nothing was stored.")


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
