"""Finds and removes the sample cases that come with the packs, as far as they are unchanged."""

import asyncio
from collections.abc import Mapping

from casewright_contracts.imports import SampleCases
from casewright_contracts.tools import CASE, Desk, Tools
from casewright_gateway.imports.change_log import record_import
from casewright_gateway.imports.folders import entries_of
from casewright_gateway.records.locks import WriteLocks
from casewright_gateway.records.revisions import Address, Entries, revise
from casewright_gateway.records.store import RecordStore
from casewright_gateway.records.stored_records import SETTINGS, StoredRecords
from casewright_runtime.access import Caller
from casewright_runtime.clock import now
from casewright_runtime.database import Database


class Samples:
    def __init__(self, database: Database, writers: WriteLocks, packs: Mapping[str, Tools]) -> None:
        self._database = database
        self._writers = writers
        self._packs = packs
        self._desks: dict[str, Desk] | None = None

    async def find(self, tenant_id: str) -> SampleCases:
        samples = await self._entries()
        async with self._database.transaction() as transaction:
            cases = (address for address in samples if address[0] == CASE)
            stored = await RecordStore(transaction, tenant_id).load(*cases)
        found = [stored[address] for address in sorted(_unchanged(stored, samples))]
        packs = {each.pack for each in found if self._packs[each.pack].setup}
        return SampleCases(
            case_ids=[each.id for each in found],
            are_the_desk=bool(packs and packs - await self._own_settings(tenant_id)),
        )

    async def remove(self, caller: Caller) -> SampleCases:
        """Their policies and settings go too, unless other cases of that pack may need them."""
        samples, tenant_id = await self._entries(), caller.tenant_id
        own_settings = await self._own_settings(tenant_id)
        async with self._writers.changing(tenant_id) as transaction:
            store = RecordStore(transaction, tenant_id)
            stored = {a: entry for a, entry in (await store.load_all()).items() if entry.exists}
            unchanged = _unchanged(stored, samples)
            cases = {id_ for kind, id_ in unchanged if kind == CASE}
            in_use = {e.pack for e in stored.values() if e.kind == CASE and e.id not in cases}
            unused = {stored[CASE, each].pack for each in cases} - in_use - own_settings
            removed = [
                address
                for address, entry in stored.items()
                if (entry.id if entry.kind == CASE else entry.case_id) in cases
                or (entry.pack in unused and (address in unchanged or entry.kind == SETTINGS))
            ]
            revisions = revise(stored, {}, removed)
            await store.write(revisions, now())
            await record_import(transaction, tenant_id, revisions, caller.key_id)
        return SampleCases(case_ids=sorted(cases))

    async def _own_settings(self, tenant_id: str) -> set[str]:
        """The packs for which the tenant has saved other settings than the samples'."""
        return {
            pack
            for pack, desk in (self._desks or {}).items()
            if await asyncio.to_thread(StoredRecords(self._database, tenant_id, pack).settings)
            not in ({}, desk.settings)
        }

    async def _entries(self) -> Entries:
        def read() -> dict[str, Desk]:
            return {n: t.import_desk(t.demo()) for n, t in self._packs.items() if t.demo}

        if self._desks is None:
            self._desks = await asyncio.to_thread(read)
        return {a: e for n, desk in self._desks.items() for a, e in entries_of(desk, n).items()}


def _unchanged(stored: Entries, samples: Entries) -> set[Address]:
    return {a for a, e in samples.items() if a in stored and stored[a].sha256 == e.sha256}
