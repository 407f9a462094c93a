"""An imported desk in memory, and a tool's view of it."""

import json
from base64 import b64encode
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cache
from typing import Literal

from pydantic import BaseModel

from casewright_contracts.case_files import Correction
from casewright_contracts.contract_changes import DeskContract
from casewright_contracts.documents import FileText
from casewright_contracts.effects import Done
from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.memory import RECALLED_MAX, Recalled
from casewright_contracts.messages import Remember
from casewright_contracts.observations import Image
from casewright_contracts.plain_cases import plain_case
from casewright_contracts.tools import (
    CASE,
    CORRECTION,
    FILE,
    CaseFile,
    Desk,
    NewRecord,
    Record,
    Tools,
)
from casewright_contracts.values import Json, canonical, clean, sha256
from casewright_gateway.imports.folders import name_in_case as name_within_case
from casewright_gateway.records.contract_file import contract_record, is_contract_file
from casewright_gateway.records.revisions import SHARED, file_id
from casewright_intake.documents.page_places import place_of
from casewright_intake.documents.read import read_file

TENANT = "rehearsal"
PACK = "rehearsed"


class MemoryRecords:
    """Files are read, and derived data is made, when a tool first asks."""

    def __init__(self, tools: Tools, folder: Mapping[str, bytes] | None) -> None:
        files = folder or {}
        if folder is not None and not tools.recognises(sorted(files)):
            raise _bad(f"the pack does not recognise it. It expects: {tools.expects}")
        stored = contract_record(files, TENANT, PACK, [tool.spec.name for tool in tools.tools])
        entries = stored.body["contracts"] if stored else ()
        self.contracts = tuple(DeskContract.model_validate(each) for each in entries)
        wanted = {p: files[p] for p in sorted(files) if tools.wants(p) and not is_contract_file(p)}
        desk = Desk([]) if folder is None else tools.import_desk(wanted)

        self.warnings = list(desk.warnings)
        self.case_ids = [record.id for record in desk.records if record.kind == CASE]
        self.makers = {each.key: cache(each.make) for each in desk.derived}
        self.contents: dict[str, bytes] = {}
        self.text = cache(lambda content_hash: read_file(self.contents[content_hash]))
        self.ids_by_key: dict[tuple[str, str], set[str]] = defaultdict(set)
        self.memories: list[Recalled] = []
        self._stored: dict[tuple[str, str], tuple[int, str]] = {}
        for record in desk.records:
            if (record.kind, record.id) in self._stored:
                raise _bad(f"The {record.kind} '{record.id}' appears twice. Keep one.")
            self._store(record)
        for case_id, path in [*((SHARED, path) for path in desk.shared_files), *desk.files]:
            self.attach(case_id, path, wanted[path])

    def get(self, kind: str, record_id: str) -> Record | None:
        if (kind, record_id) not in self._stored:
            return None
        version, body = self._stored[kind, record_id]
        return Record(
            kind=kind, id=record_id, version=version, body=json.loads(body), sha256=sha256(body)
        )

    def put_case(self, model: type[BaseModel], case_id: str, fields: Json) -> None:
        earlier = self.get(CASE, case_id)
        body = plain_case(model, case_id, fields, earlier.body if earlier else {})
        if earlier is None:
            self.case_ids.append(case_id)
            self._store(NewRecord(kind=CASE, id=case_id, body=body))
        elif body != earlier.body:
            self._stored[CASE, case_id] = earlier.version + 1, canonical(body)

    def newest_first(self, kind: str) -> list[str]:
        return [record_id for its_kind, record_id in reversed(self._stored) if its_kind == kind]

    def keep(self, message: Remember) -> None:
        origin = message.model_dump(include={"case_id", "run_id", "at"})
        new = [Recalled(**dict(memory), **origin) for memory in message.memories]
        replaced = {(each.case_id, each.key, each.scope) for each in new}
        old = [m for m in self.memories if (m.case_id, m.key, m.scope) not in replaced]
        self.memories = [*new, *old]

    def correct(self, case_id: str, name: str, types: Sequence[str], at: datetime) -> None:
        files = [self.get(FILE, each) for each in self.ids_by_key.get((FILE, case_id), ())]
        file = next((each for each in files if each and each.body["name"] == name), None)
        if file is None:
            raise LookupError(f"The case '{case_id}' has no file '{name}'.")
        made = Correction(
            sha256=file.body["sha256"], types=tuple(types), reason="Rehearsed.", by=TENANT, at=at
        )
        version = self._stored.pop((CORRECTION, file.id), (0, ""))[0] + 1
        body = made.model_dump(mode="json")
        self._store(
            NewRecord(kind=CORRECTION, id=file.id, body=body, keys=(case_id,), version=version)
        )

    def _store(self, record: NewRecord) -> None:
        body = canonical(clean(record.body))
        self._stored.setdefault((record.kind, record.id), (record.version, body))
        for key in record.keys:
            self.ids_by_key[record.kind, key].add(record.id)

    def attach(self, case_id: str, path: str, content: bytes) -> None:
        name = name_within_case(case_id, path)
        file = CaseFile(name=name, sha256=sha256(content), size=len(content))
        self.contents[file.sha256] = content
        record_id = file_id(case_id, file.sha256)
        self._store(NewRecord(kind=FILE, id=record_id, body=file.model_dump(), keys=(case_id,)))


@dataclass(frozen=True)
class MemoryScope:
    _records: MemoryRecords
    case_id: str
    _recalls: Literal["case", "tenant"] | None = None

    async def get(self, kind: str, record_id: str) -> Record | None:
        return self._records.get(kind, record_id)

    async def find(self, kind: str, key: str, limit: int | None = None) -> Sequence[Record]:
        ids = sorted(self._records.ids_by_key.get((kind, key), ()))[:limit]
        return [record for each in ids if (record := self._records.get(kind, each))]

    async def recent(self, kind: str, limit: int, key: str | None = None) -> Sequence[Record]:
        keyed = self._records.ids_by_key.get((kind, key or ""), ())
        ids = [i for i in self._records.newest_first(kind) if key is None or i in keyed][:limit]
        return [record for each in ids if (record := self._records.get(kind, each))]

    async def done(self, effect_type: str, once: str) -> Done | None:
        """A rehearsal carries nothing out."""
        return None

    async def text(self, sha256: str) -> FileText | None:
        return self._records.text(sha256) if sha256 in self._records.contents else None

    async def derived(self, key: str) -> bytes | None:
        make = self._records.makers.get(key)
        return make() if make else None

    async def recall(self, key: str, limit: int) -> Sequence[Recalled]:
        if self._recalls is None:
            raise TypeError("A tool that recalls must say so in its ToolSpec's `recalls`.")
        return [
            each
            for each in self._records.memories
            if each.key == key
            and (each.case_id == self.case_id or each.scope == self._recalls == "tenant")
        ][: min(limit, RECALLED_MAX)]

    async def image(self, sha256: str, page: int) -> Image | None:
        from casewright_intake.documents.page_images import page_image

        text = await self.text(sha256)
        place = place_of(text, page) if text else None
        jpeg = page_image(self._records.contents[sha256], place) if place else None
        return Image(media_type="image/jpeg", base64=b64encode(jpeg).decode()) if jpeg else None


def _bad(message: str) -> BadInput:
    return BadInput(Problem(file="the folder", message=message))
