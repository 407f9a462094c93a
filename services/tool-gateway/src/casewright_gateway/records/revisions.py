"""Works out what new data changes, and the version that each record gets. Pure."""

from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from casewright_contracts.tools import CASE, FILE, CaseFile, NewRecord
from casewright_contracts.values import canonical, clean, sha256
from casewright_gateway.records.lookups import key_hash

Address = tuple[str, str]
"""A record's kind and id."""


class RecordEntry(NamedTuple):
    """One version of a record. A removed one has no `sha256`."""

    kind: str
    id: str
    version: int
    sha256: str | None
    key_hashes: bytes
    """Sorted and joined."""
    case_id: str | None
    pack: str
    uploaded: bool = False
    body: str | None = None
    """Not loaded for a stored record: written without it, the record keeps its body."""

    @property
    def address(self) -> Address:
        return self.kind, self.id

    @property
    def exists(self) -> bool:
        return self.sha256 is not None

    @property
    def content(self) -> tuple[object, ...]:
        return self.sha256, self.key_hashes, self.case_id, self.pack


class Revision(NamedTuple):
    before: RecordEntry | None
    """Null if the record is new, or returns after it was removed."""
    after: RecordEntry


Entries = Mapping[Address, RecordEntry]


def record_entry(record: NewRecord, pack: str) -> RecordEntry:
    body = canonical(clean(record.body))
    keys = b"".join(sorted({key_hash(key) for key in record.keys}))
    owner = None if record.kind == CASE else record.case_id
    return RecordEntry(
        record.kind, record.id, record.version, sha256(body), keys, owner, pack, body=body
    )


SHARED = ""
"""Stands in for the case of a file that belongs to the desk as a whole."""


def file_id(case_id: str, content_hash: str) -> str:
    """By content, so that the same bytes count once in a case."""
    return f"{case_id}/{content_hash}"


def file_entry(case_id: str, file: CaseFile, pack: str, *, uploaded: bool = False) -> RecordEntry:
    body = canonical(file)
    record_id = file_id(case_id, file.sha256)
    owner = None if case_id == SHARED else case_id
    return RecordEntry(
        FILE, record_id, 1, sha256(body), key_hash(case_id), owner, pack, uploaded, body
    )


def held_by_others(stored: Entries, incoming: Entries) -> list[RecordEntry]:
    """The records of other packs whose places these would take."""
    return [
        old
        for address, new in incoming.items()
        if (old := stored.get(address)) and old.exists and old.pack != new.pack
    ]


def absent(stored: Entries, incoming: Entries, pack: str) -> list[Address]:
    """What must go for a pack's records to mirror a folder. An upload goes only with its case,
    and a case that came by mail stays."""
    staying = {*incoming, *(a for a, entry in stored.items() if a[0] == CASE and entry.uploaded)}
    return [
        address
        for address, entry in stored.items()
        if entry.exists
        and entry.pack == pack
        and address not in staying
        and not (entry.uploaded and (CASE, entry.case_id) in staying)
    ]


def removal(old: RecordEntry) -> RecordEntry:
    return old._replace(version=old.version + 1, sha256=None, key_hashes=b"", uploaded=False)


def revise(stored: Entries, incoming: Entries, removed: Iterable[Address] = ()) -> list[Revision]:
    """`stored` must hold the cases of all parts that change."""
    revisions = {each.after.address: each for each in _arrivals(stored, incoming)}
    for address in removed:
        revisions[address] = Revision(stored[address], removal(stored[address]))
    for case_id in _owners(revisions.values()):
        case = stored.get((CASE, case_id))
        if case and case.exists and case.address not in revisions:
            revisions[case.address] = Revision(case, case._replace(version=case.version + 1))
    return list(revisions.values())


def _arrivals(stored: Entries, incoming: Entries) -> Iterator[Revision]:
    for address, new in incoming.items():
        old = stored.get(address)
        if old is None:
            yield Revision(None, new)
        elif old.uploaded and old.kind != CASE:
            continue  # The folder has the bytes of an upload, perhaps under another name.
        elif old.content != new.content or new.version > old.version:
            version = max(new.version, old.version + 1)
            yield Revision(
                old if old.exists else None,
                new._replace(version=version, uploaded=new.uploaded or old.uploaded),
            )


def _owners(revisions: Iterable[Revision]) -> set[str]:
    """A part that moves changes both the case it leaves and the case it joins."""
    return {
        entry.case_id for revision in revisions for entry in revision if entry and entry.case_id
    }
