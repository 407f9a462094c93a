"""The hash chain over a run's entries.

A link is a keyed hash over the link before it and a salted digest of the payload, so whoever can
write to the database still cannot rewrite history, and a payload can be erased with its salt while
the chain verifies. The seal, kept with the run, fixes where the chain ends.
"""

import json
import os
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import lru_cache

from casewright_contracts.values import sha256
from casewright_orchestrator.core.turn import NewLedgerEntry
from casewright_runtime.signing import KeyRing

REMOVALS = ("erased", "retired")
"""The kinds of entry that account for what is missing before them."""


@lru_cache(maxsize=8)
def _in_utc(at: datetime) -> str:
    """All of a batch's entries have one time."""
    return at.astimezone(UTC).isoformat()


@dataclass(slots=True)
class ChainLink:
    run_id: str
    seq: int
    at: datetime
    kind: str
    digest: str
    hash: str
    salt: bytes | None
    payload: str | None


@dataclass
class Chain:
    """Where one run's ledger ends."""

    run_id: str
    length: int = 0
    head: str = ""

    def append(self, entry: NewLedgerEntry, at: datetime, key: KeyRing) -> ChainLink:
        payload, salt = entry.json, os.urandom(16)
        digest = sha256(salt + payload)
        self.head = key.sign(self._next_link(at, entry.kind, digest))
        self.length += 1
        return ChainLink(
            self.run_id, self.length, at, entry.kind, digest, self.head, salt, payload.decode()
        )

    @property
    def end(self) -> bytes:
        """What the seal signs."""
        return f"end|{self.run_id}|{self.length}|{self.head}".encode()

    def _next_link(self, at: datetime, kind: str, digest: str) -> bytes:
        when = _in_utc(at)
        return f"link|{self.run_id}|{self.length + 1}|{self.head}|{when}|{kind}|{digest}".encode()

    def fault_in(self, links: Sequence[ChainLink], seal: str, key: KeyRing) -> str | None:
        """A ledger is faulty if an entry was edited, removed or moved, or its end was cut off.

        It is also faulty if an entry's contents were removed without a signed erasure.
        """
        if links and links[0].kind == "retired":
            self.length, self.head = links[0].seq - 1, _head_before(links[0])
        erased_at = max((link.seq for link in links if link.kind == "erased"), default=0)
        for link in links:
            if link.seq != self.length + 1:
                return f"entry {self.length + 1} is missing"
            if not key.verifies(self._next_link(link.at, link.kind, link.digest), link.hash):
                return f"entry {link.seq} was changed or moved, or its key is not configured"
            if link.payload is None or link.salt is None:
                blank = link.payload is None and link.salt is None
                if not blank or link.seq > erased_at or link.kind in REMOVALS:
                    return f"the payload of entry {link.seq} was removed"
            elif sha256(link.salt + link.payload.encode()) != link.digest:
                return f"the payload of entry {link.seq} was changed"
            self.length, self.head = link.seq, link.hash
        if not key.verifies(self.end, seal):
            return f"the ledger is cut off after entry {self.length}"
        return None


def _head_before(retirement: ChainLink) -> str:
    try:
        return str(json.loads(retirement.payload or "")["after"])
    except (ValueError, LookupError, TypeError):
        return ""
