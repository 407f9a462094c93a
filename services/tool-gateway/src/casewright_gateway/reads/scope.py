"""What a tool can reach, and how a batch's look-ups become a few queries."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Literal

from casewright_contracts.contract_changes import DeskContract
from casewright_contracts.documents import FileText
from casewright_contracts.effects import Done
from casewright_contracts.letterheads import Letterhead
from casewright_contracts.mail import MAIL_HOLD
from casewright_contracts.memory import Recalled
from casewright_contracts.observations import Basis, Image
from casewright_contracts.rulings import RULINGS
from casewright_contracts.tools import FILE, CaseFile, Record
from casewright_contracts.values import clean_text
from casewright_gateway.documents.pictures import PageRenderer
from casewright_gateway.documents.texts import Texts
from casewright_gateway.reads.derived_cache import DerivedCache
from casewright_gateway.records import once_keys
from casewright_gateway.records.contract_file import CONTRACTS
from casewright_gateway.records.letterheads import LETTERHEAD
from casewright_gateway.records.lookups import FoundRecord, Lookup, find_by_key, recent
from casewright_gateway.records.revisions import SHARED
from casewright_runtime.database import Database

_Query = asyncio.Task[dict[Lookup, list[FoundRecord]]]


class RecordFinder:
    """Serves one batch. The look-ups that its tools ask for in one turn share a query."""

    def __init__(self, database: Database) -> None:
        self.database = database
        self._queries: dict[Lookup, _Query] = {}
        self._recent: dict[tuple[str, str, int, str | None], list[FoundRecord]] = {}
        self._gathered: list[Lookup] = []
        self._latest: _Query | None = None
        self._one_at_a_time = asyncio.Lock()
        self.failure: Exception | None = None

    @property
    def busy(self) -> bool:
        return self._latest is not None and not self._latest.done()

    async def find(self, lookup: Lookup) -> list[FoundRecord]:
        if lookup not in self._queries:
            if self._latest is None or not self._gathered:
                self._latest = asyncio.create_task(self._query())
            self._gathered.append(lookup)
            self._queries[lookup] = self._latest
        # A tool that runs out of time must not cancel the query that others wait for.
        return (await asyncio.shield(self._queries[lookup]))[lookup]

    async def recent(
        self, tenant_id: str, kind: str, limit: int, key: str | None
    ) -> list[FoundRecord]:
        wanted = tenant_id, kind, limit, key
        async with self._one_at_a_time:
            if wanted not in self._recent:
                try:
                    self._recent[wanted] = await recent(self.database, *wanted)
                except Exception as error:
                    self.failure = error
                    raise
        return self._recent[wanted]

    async def holder(self, key: once_keys.OnceKey) -> once_keys.Holder | None:
        async with self._one_at_a_time:
            try:
                return await once_keys.holder(self.database, key)
            except Exception as error:
                self.failure = error
                raise

    async def close(self) -> None:
        queries = set(self._queries.values())
        for query in queries:
            query.cancel()
        await asyncio.gather(*queries, return_exceptions=True)

    async def _query(self) -> dict[Lookup, list[FoundRecord]]:
        async with self._one_at_a_time:
            lookups, self._gathered = self._gathered, []
            try:
                async with self.database.transaction(by_key=True) as transaction:
                    return await find_by_key(transaction, lookups)
            except Exception as error:
                self.failure = error
                raise


class CaseScope:
    """One call's view: one tenant's records. It notes what each look-up found, even nothing."""

    def __init__(
        self,
        finder: RecordFinder,
        texts: Texts,
        pictures: PageRenderer,
        derived: DerivedCache,
        tenant_id: str,
        case_id: str,
        recall: Callable[[str, int], Awaitable[Sequence[Recalled]]] | None = None,
    ) -> None:
        self._recall = recall
        self._derived = derived
        self._pictures = pictures
        self._finder = finder
        self._texts = texts
        self._tenant_id = tenant_id
        self._case_id = case_id
        self._basis: dict[Basis, None] = {}

    @property
    def case_id(self) -> str:
        return self._case_id

    @property
    def tenant_id(self) -> str:
        return self._tenant_id

    @property
    def basis(self) -> tuple[Basis, ...]:
        return tuple(self._basis)

    async def get(self, kind: str, record_id: str) -> Record | None:
        return next((each.record() for each in await self.look_up(kind, "id", record_id)), None)

    async def find(self, kind: str, key: str, limit: int | None = None) -> Sequence[Record]:
        return [each.record() for each in await self.look_up(kind, "key", key, limit)]

    async def recent(self, kind: str, limit: int, key: str | None = None) -> Sequence[Record]:
        """No part of the basis: one case's correction must not make all approvals stale."""
        found = await self._finder.recent(self._tenant_id, kind, limit, key)
        return [each.record() for each in found]

    async def done(self, effect_type: str, once: str) -> Done | None:
        key = once_keys.OnceKey(self._tenant_id, clean_text(effect_type), clean_text(once))
        holder = await self._finder.holder(key)
        self._basis[key.basis(holder)] = None
        return holder.done if holder else None

    async def text(self, sha256: str) -> FileText | None:
        return await self._texts.get(self._tenant_id, clean_text(sha256))

    async def derived(self, key: str) -> bytes | None:
        """No part of the basis: the record that holds the key is."""
        try:
            return await self._derived.get(self._tenant_id, key)
        except Exception as error:
            self._finder.failure = error
            raise

    async def recall(self, key: str, limit: int) -> Sequence[Recalled]:
        if self._recall is None:
            raise TypeError("A tool that recalls must say so in its ToolSpec's `recalls`.")
        try:
            return await self._recall(key, limit)
        except Exception as error:
            self._finder.failure = error
            raise

    async def image(self, sha256: str, page: int) -> Image | None:
        return await self._pictures.get(self._tenant_id, clean_text(sha256), page)

    async def contracts(self, pack: str) -> list[DeskContract]:
        """No part of the basis: a new budget must not make approved actions stale."""
        found = await self._finder.find(Lookup(self._tenant_id, CONTRACTS, "id", pack))
        stored = [each for record in found for each in record.record().body["contracts"]]
        return [DeskContract.model_validate(each) for each in stored]

    async def letterhead(self, pack: str) -> Letterhead:
        """Part of the basis, so that a corrected address or logo withdraws the waiting letters."""
        found = await self.get(LETTERHEAD, pack)
        return Letterhead.model_validate(found.body if found else {})

    async def rulings(self) -> Record | None:
        """No part of the basis: each ruling raises the version of the case, which is."""
        found = await self._finder.find(Lookup.of(self._tenant_id, RULINGS, "id", self._case_id))
        return next((each.record() for each in found), None)

    async def mail_waits(self) -> bool:
        """No part of the basis: a hold raises the case's version, and its end spoils nothing."""
        lookup = Lookup.of(self._tenant_id, MAIL_HOLD, "id", self._case_id)
        return bool(await self._finder.find(lookup))

    async def unread_files(self) -> int:
        """How many of the files that the case needs are unread. They are queued if they are not."""
        own = await self._finder.find(Lookup.of(self._tenant_id, FILE, "key", self._case_id))
        if not own:
            return 0
        shared = await self._finder.find(Lookup.of(self._tenant_id, FILE, "key", SHARED))
        hashes = {CaseFile.model_validate_json(file.body).sha256 for file in (*own, *shared)}
        return await self._texts.want(self._tenant_id, [(self._case_id, each) for each in hashes])

    async def look_up(
        self, kind: str, by: Literal["id", "key"], value: str, limit: int | None = None
    ) -> list[FoundRecord]:
        lookup = Lookup.of(self._tenant_id, kind, by, value)._replace(limit=limit)
        found = await self._finder.find(lookup)
        self._basis[lookup.basis(found)] = None
        return found
