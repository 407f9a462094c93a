"""What the link in a letter lets its holder do: see what is missing, and add files to one case."""

from dataclasses import dataclass
from datetime import timedelta

from casewright_approval.allowances import Allowance
from casewright_approval.peers import Peers, segment
from casewright_contracts.follow_ups import Standing
from casewright_runtime import upload_links
from casewright_runtime.access import Caller, Role
from casewright_runtime.clock import now
from casewright_runtime.database import Database
from casewright_runtime.signing import KeyRing

MEGABYTE = 1024 * 1024
FILE_BYTES_MAX = 25 * MEGABYTE
BYTES_AT_ONCE_MAX = 50 * MEGABYTE
FILES_AT_ONCE_MAX = 10
SECONDS_TO_STORE = 60

_LATER = "That was too often in a short time. Nothing was sent. Please try again in ten minutes."
_FULL = "This link cannot take that many more files. Please answer our letter instead."
_A_WHILE, _FOR_GOOD = timedelta(minutes=10), timedelta(days=3660)

REQUESTS_FROM_AN_ADDRESS = Allowance("upload pages of an address", 1500, _A_WHILE, _LATER)
REQUESTS = Allowance("upload pages of a link", 500, _A_WHILE, _LATER)
SENDINGS = Allowance("sendings of a link", 20, _A_WHILE, _LATER)
FILES = Allowance("files of a link", 40, _FOR_GOOD, _FULL)

_LIVE = """
    SELECT tenant_id, case_id FROM approvals
    WHERE run_id = :run AND status = 'approved' AND upload_until > :now LIMIT 1
"""


@dataclass(frozen=True)
class Link:
    run_id: str
    tenant_id: str
    case_id: str

    async def standing(self, peers: Peers) -> Standing:
        path = f"/v1/follow-ups/{segment(self.case_id)}"
        return await peers.orchestrator.get(self._caller(Role.READ), path, Standing)

    async def add(self, peers: Peers, name: str, content: bytes) -> None:
        await peers.gateway.call(
            self._caller(Role.IMPORT),
            "POST",
            f"/v1/cases/{segment(self.case_id)}/documents",
            files={"file": (name, content, "application/octet-stream")},
            timeout=SECONDS_TO_STORE,
        )

    def _caller(self, role: Role) -> Caller:
        key_id = f"upload-link:{self.run_id}"
        return Caller(key_id, "an upload link", self.tenant_id, frozenset({role}), frozenset())


async def live_link(database: Database, token: str, key: KeyRing) -> Link | None:
    """A link lives only once its letter is approved, and until the time that the letter names."""
    run_id = upload_links.run_of(token, key)
    if run_id is None:
        return None
    rows = await database.rows(_LIVE, run=run_id, now=now())
    return Link(run_id, rows[0].tenant_id, rows[0].case_id) if rows else None
