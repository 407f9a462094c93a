"""An exported ledger entry can be checked without any key.

Its `digest` is the SHA-256 of the bytes of its hexadecimal `salt`, followed by its `payload` in
UTF-8. Checking the chain between entries needs the ledger key.
"""

import json
from collections.abc import AsyncIterator
from dataclasses import dataclass, field

from casewright_approval.export.archive import Archive
from casewright_approval.service_clients import ServiceClient, segment
from casewright_contracts.case_files import ReliedOn
from casewright_contracts.proofs import ExactEntry
from casewright_contracts.values import Json
from casewright_runtime.access import Caller
from casewright_runtime.http.pages import Page
from casewright_runtime.http.problems import HttpProblem

ENTRIES_AT_ONCE = 50

# These hold users' own data, whose keys mean nothing to us.
_FOREIGN = ("output", "arguments")


@dataclass
class Ledgers:
    orchestrator: ServiceClient
    caller: Caller
    archive: Archive
    actions: dict[str, str] = field(default_factory=dict)
    """The exact text that each approval was asked for."""
    _refs: set[str] = field(default_factory=set)
    _lookups: set[tuple[str, str, str]] = field(default_factory=set)

    @property
    def relied_on(self) -> ReliedOn:
        return ReliedOn(refs=tuple(self._refs), lookups=tuple(self._lookups))

    async def copy(self, run_id: str, name: str) -> Json:
        """Gives the verifier's verdict, which covers exactly the entries that were copied."""
        path = f"/v1/runs/{segment(run_id)}/ledger"
        verdict: Json = (await self.orchestrator.call(self.caller, "GET", f"{path}/verdict")).json()
        await self.archive.add_parts(name, self._lines(f"{path}/exact", verdict["entries"]))
        return verdict

    async def _lines(self, path: str, count: int) -> AsyncIterator[bytes]:
        cursor: str | None = "0"
        while cursor and count:
            page = await self.orchestrator.get(
                self.caller, path, Page[ExactEntry], cursor=cursor, limit=ENTRIES_AT_ONCE
            )
            entries = page.items[:count]
            for entry in entries:
                self._note(_parsed(entry.payload))
            yield "".join(f"{entry.model_dump_json()}\n" for entry in entries).encode()
            cursor, count = page.next, count - len(entries)

    def _note(self, value: object) -> None:
        match value:
            case {"restricted": [*labels]} if not self.caller.may_see(map(str, labels)):
                raise HttpProblem(
                    403,
                    "clearance_required",
                    "A run of this case holds restricted evidence, which needs the clearance "
                    f"'{', '.join(map(str, labels))}'. Ask someone who has it for the export.",
                )
            case {"ref": str(ref)}:
                self._refs.add(ref)
            case {"by": "id", "kind": str(kind), "value": str(name), "fingerprint": str(found)}:
                self._lookups.add((kind, name, found))
            case {"approval_id": str(approval_id), "action": str(text)}:
                self.actions[approval_id] = text
            case dict():
                self._note([item for key, item in value.items() if key not in _FOREIGN])
            case list():
                for item in value:
                    self._note(item)


def _parsed(payload: str | None) -> object:
    """A payload that was tampered with must still reach the examiner."""
    try:
        return json.loads(payload or "null")
    except ValueError:
        return None
