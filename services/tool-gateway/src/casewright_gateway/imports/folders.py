"""Has a pack read a folder whose files are stored, and makes entries of what it finds."""

import asyncio
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.tools import CaseFile, Desk, NewRecord, Tools
from casewright_contracts.values import clean_text
from casewright_gateway.records.contract_file import contract_record, is_contract_file
from casewright_gateway.records.files import FileStore
from casewright_gateway.records.letterheads import letterhead_records
from casewright_gateway.records.revisions import (
    SHARED,
    Address,
    RecordEntry,
    file_entry,
    record_entry,
)
from casewright_gateway.records.stored_records import SETTINGS, StoredRecords, wait_for
from casewright_runtime.http.problems import HttpProblem

VERSION_MAX = 2**53


@dataclass(frozen=True)
class Folder:
    desk: Desk
    entries: dict[Address, RecordEntry]
    """In the importer's order."""
    files: list[tuple[str, str]] = field(default_factory=list)
    """The case and the hash of each file that belongs to a case."""
    settings_changed: Sequence[str] = ()


class Listing(Mapping[str, bytes]):
    """Only a look-up fetches content: a desk's scans would not fit in memory together."""

    def __init__(
        self,
        hashes: Mapping[str, str | None],
        sizes: Mapping[str, int],
        texts: Mapping[str, str],
        fetch: Callable[[str], bytes],
    ) -> None:
        self._hashes = hashes
        self._sizes = sizes
        self._texts = texts
        self._fetch = fetch

    @classmethod
    async def of(
        cls,
        files: FileStore,
        tenant_id: str,
        tools: Tools,
        listed: Mapping[str, str | None],
        texts: Mapping[str, str],
    ) -> "Listing":
        """`texts` take the place of the folder's files of those names, whatever their suffixes."""
        stems = {PurePosixPath(name).stem for name in texts}

        def is_shown(path: str) -> bool:
            is_replaced = path.casefold().rpartition(".")[0] in stems
            return not is_replaced and (bool(tools.setup) or is_wanted(path))

        def is_wanted(path: str) -> bool:
            return tools.wants(path) or is_contract_file(path)

        paths = await asyncio.to_thread(lambda: list(filter(is_shown, sorted(listed))))
        hashes = {path: listed[path] for path in paths}
        sizes = await files.sizes(tenant_id, {each for each in hashes.values() if each})
        loop = asyncio.get_running_loop()
        listing = cls(hashes, sizes, texts, lambda h: wait_for(files.get(tenant_id, h), loop))
        await asyncio.to_thread(lambda: listing.stored(list(filter(is_wanted, paths))))
        return listing

    def without(self, is_left_out: Callable[[str], bool]) -> "Listing":
        hashes = {path: each for path, each in self._hashes.items() if not is_left_out(path)}
        texts = {path: each for path, each in self._texts.items() if not is_left_out(path)}
        return Listing(hashes, self._sizes, texts, self._fetch)

    def stored(self, paths: Collection[str]) -> dict[str, tuple[str, int]]:
        """The hash and the size of each."""
        hashes = {path: self._hashes.get(path) or "" for path in paths}
        if missing := [path for path, each in hashes.items() if each not in self._sizes]:
            raise HttpProblem(
                422,
                "files_missing",
                f"{len(missing)} of the files are not uploaded, such as '{missing[0]}'. Nothing "
                "was stored. Send each with PUT /v1/files/{sha256}, then import again.",
                paths=missing,
            )
        return {path: (each, self._sizes[each]) for path, each in hashes.items()}

    def __getitem__(self, path: str) -> bytes:
        if path in self._texts:
            return clean_text(self._texts[path]).encode()
        if path not in self._hashes:
            raise KeyError(path)
        return self._fetch(self.stored([path])[path][0])

    def __contains__(self, path: object) -> bool:
        return path in self._hashes or path in self._texts

    def __iter__(self) -> Iterator[str]:
        return iter([*self._texts, *self._hashes])

    def __len__(self) -> int:
        return len(self._hashes) + len(self._texts)


def choose_pack(packs: Mapping[str, Tools], named: str | None, paths: list[str]) -> str:
    if named is not None:
        if named not in packs:
            detail = (
                f"No such pack is installed. Nothing was stored. Name one of: {', '.join(packs)}."
                " If you have just installed it, restart the services."
            )
            raise HttpProblem(422, "unknown_pack", detail)
        return named
    fitting = [name for name, tools in packs.items() if tools.recognises(paths)]
    fitting = fitting or [
        n for n, tools in packs.items() if tools.setup and tools.setup.takes(paths)
    ]
    if len(fitting) > 1:
        detail = (
            f"The folder fits several packs. Nothing was stored. Name one: {', '.join(fitting)}."
        )
        raise HttpProblem(422, "ambiguous_folder", detail)
    if not fitting:
        expected = [f"'{name}' expects {each.expects.rstrip('.')}." for name, each in packs.items()]
        detail = " ".join(["No pack recognises this folder. Nothing was stored.", *expected])
        raise HttpProblem(422, "unrecognised_folder", detail)
    return fitting[0]


def read_folder(
    listing: Listing,
    stored: StoredRecords,
    tenant_id: str,
    pack: str,
    tools: Tools,
    declared: Collection[str],
    *,
    replace: bool,
    by: str,
    may_send_from: Callable[[str], bool],
) -> Folder:
    """In a thread. No transaction is open while the pack works."""
    known = [*(tool.spec.name for tool in tools.tools), *declared]
    contracts = contract_record(listing, tenant_id, pack, known)
    for_pack = listing.without(is_contract_file)
    if tools.import_changes and not replace:
        desk = tools.import_changes(for_pack, stored)
    else:
        desk = tools.import_desk(for_pack)
    entries = entries_of(desk, pack)
    settings, changed = _settings_record(desk, stored, pack, by)
    given = desk.stationery
    letterhead = letterhead_records(given, stored, pack, may_send_from) if given else ()
    for record in filter(None, (contracts, settings, *letterhead)):
        entries[record.kind, record.id] = record_entry(record, pack)
    attached = [*((SHARED, path) for path in desk.shared_files), *desk.files]
    contents = listing.stored([path for _, path in attached])
    for case_id, path in attached:
        content_hash, size = contents[path]
        file = CaseFile(name=name_in_case(case_id, path), sha256=content_hash, size=size)
        entry = file_entry(clean_text(case_id), file, pack)
        entries.setdefault(entry.address, entry)
    to_read = [(clean_text(case_id), contents[path][0]) for case_id, path in desk.files]
    return Folder(desk, entries, to_read, changed)


def _settings_record(
    desk: Desk, stored: StoredRecords, pack: str, by: str
) -> tuple[NewRecord | None, list[str]]:
    """And the names of the files that change."""
    if desk.settings is None:
        return None, []
    body, files = stored.settings_record(), dict(desk.settings)
    changed = changed_files(body.get("files", {}), files)
    if changed or not body:
        body = {"files": files, "by": by}
    return NewRecord(kind=SETTINGS, id=pack, body=body), changed


def changed_files(before: Mapping[str, str], after: Mapping[str, str]) -> list[str]:
    return sorted(name for name in {*before, *after} if before.get(name) != after.get(name))


def entries_of(desk: Desk, pack: str) -> dict[Address, RecordEntry]:
    entries: dict[Address, RecordEntry] = {}
    for record in desk.records:
        if (record.kind, record.id) in entries:
            raise _bad(f"The {record.kind} '{record.id}' appears twice. Keep one.")
        if not 0 <= record.version <= VERSION_MAX:
            raise _bad(f"The {record.kind} '{record.id}' needs a version from 0 to {VERSION_MAX}.")
        entries[record.kind, record.id] = record_entry(record, pack)
    return entries


def _bad(message: str) -> BadInput:
    return BadInput(Problem(file="the folder", message=message))


def name_in_case(case_id: str, path: str) -> str:
    """The path below the folder that is named after the case, or else its last part."""
    if case_id == SHARED:
        return clean_text(path)
    start = f"/{path}".lower().find(f"/{case_id.lower()}/")
    return clean_text(path[start + len(case_id) + 1 :] if start >= 0 else path.rpartition("/")[2])
