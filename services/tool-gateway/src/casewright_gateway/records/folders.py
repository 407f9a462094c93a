"""Has a pack read a folder whose files are stored, and makes entries of what it finds."""

import asyncio
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.tools import CaseFile, Derived, Desk, Tools
from casewright_contracts.values import clean_text
from casewright_gateway.records.contract_file import contract_record, is_contract_file
from casewright_gateway.records.files import FileStore
from casewright_gateway.records.revisions import SHARED, Address, Entry, file_entry, record_entry
from casewright_runtime.failures import Outage
from casewright_runtime.http.problems import HttpProblem

FETCH_SECONDS_MAX = 120
VERSION_MAX = 2**53


@dataclass(frozen=True)
class Folder:
    entries: dict[Address, Entry]
    """In the importer's order."""
    files: list[tuple[str, str]]
    """The case and the hash of each file that belongs to a case."""
    warnings: list[str]
    derived: Sequence[Derived]


class _LazyFiles(Mapping[str, bytes]):
    """Only a look-up fetches content: a desk's scans would not fit in memory together."""

    def __init__(self, hashes: Mapping[str, str], fetch: Callable[[str], bytes]) -> None:
        self._hashes = hashes
        self._fetch = fetch

    def __getitem__(self, path: str) -> bytes:
        return self._fetch(self._hashes[path])

    def __contains__(self, path: object) -> bool:
        return path in self._hashes

    def __iter__(self) -> Iterator[str]:
        return iter(self._hashes)

    def __len__(self) -> int:
        return len(self._hashes)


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


async def read_folder(
    files: FileStore,
    tenant_id: str,
    pack: str,
    tools: Tools,
    listed: Mapping[str, str],
    declared: Collection[str],
) -> Folder:
    """`listed` gives the hash of each path. No transaction is open while the pack works."""
    hashes = await asyncio.to_thread(
        lambda: {p: listed[p] for p in sorted(listed) if tools.wants(p) or is_contract_file(p)}
    )
    sizes = await files.sizes(tenant_id, set(hashes.values()))
    if missing := [path for path, content_hash in hashes.items() if content_hash not in sizes]:
        raise HttpProblem(
            422,
            "files_missing",
            f"{len(missing)} of the files are not uploaded, such as '{missing[0]}'. Nothing was "
            "stored. Send each with PUT /v1/files/{sha256}, then import again.",
        )
    loop = asyncio.get_running_loop()

    def fetch(content_hash: str) -> bytes:
        fetching = asyncio.run_coroutine_threadsafe(files.get(tenant_id, content_hash), loop)
        try:
            return fetching.result(FETCH_SECONDS_MAX)
        except TimeoutError:
            fetching.cancel()
            raise Outage("A stored file did not arrive in time") from None

    def read() -> Folder:
        known = [*(tool.spec.name for tool in tools.tools), *declared]
        contracts = contract_record(_LazyFiles(hashes, fetch), tenant_id, pack, known)
        for_pack = {path: each for path, each in hashes.items() if not is_contract_file(path)}
        desk = tools.import_desk(_LazyFiles(for_pack, fetch))
        entries = _records(desk, pack)
        if contracts:
            entries[contracts.kind, contracts.id] = record_entry(contracts, pack)
        attached = [*((SHARED, path) for path in desk.shared_files), *desk.files]
        for case_id, path in attached:
            file = CaseFile(
                name=name_in_case(case_id, path), sha256=hashes[path], size=sizes[hashes[path]]
            )
            entry = file_entry(clean_text(case_id), file, pack)
            entries.setdefault(entry.address, entry)
        to_read = [(clean_text(case_id), hashes[path]) for case_id, path in desk.files]
        warnings = [clean_text(warning) for warning in desk.warnings]
        return Folder(entries, to_read, warnings, desk.derived)

    return await asyncio.to_thread(read)


def _records(desk: Desk, pack: str) -> dict[Address, Entry]:
    entries: dict[Address, Entry] = {}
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
