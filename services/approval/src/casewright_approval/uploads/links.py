"""The link in a letter lets its holder see how one case's files stand, and add more.

It opens `/upload/…` on the approval service. Before the letter's approval and after its expiry, it
gives the same 404 as a made-up link.
"""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple

from pydantic_core import from_json

from casewright_approval.console.views.people import UPLOAD_LINK
from casewright_approval.rate_limits import StoredRateLimit
from casewright_approval.service_clients import ServiceClients, segment
from casewright_approval.uploads.phrases import FULL, TOO_OFTEN
from casewright_contracts.feedback import Feedback
from casewright_contracts.follow_ups import Standing
from casewright_contracts.languages import ENGLISH, Language, language_named
from casewright_contracts.values import clean_text
from casewright_runtime import upload_links
from casewright_runtime.access import Caller, Role
from casewright_runtime.clock import now
from casewright_runtime.database import Database
from casewright_runtime.signing import KeyRing

MEGABYTE = 1024 * 1024
FILE_BYTES_MAX = 25 * MEGABYTE
"""One file: 25 MiB."""
BYTES_AT_ONCE_MAX = 50 * MEGABYTE
"""The files of one sending together: 50 MiB."""
FILES_AT_ONCE_MAX = 10
"""The files of one sending."""
SECONDS_TO_STORE = 60

_LATER, _FULL = TOO_OFTEN.en, FULL.en
_A_WHILE, _FOR_GOOD = timedelta(minutes=10), timedelta(days=3660)

REQUESTS_FROM_AN_ADDRESS = StoredRateLimit("upload pages of an address", 1500, _A_WHILE, _LATER)
"""1,500 requests from one network address in ten minutes."""
REQUESTS = StoredRateLimit("upload pages of a link", 500, _A_WHILE, _LATER)
"""500 requests for one link in ten minutes."""
SENDINGS = StoredRateLimit("sendings of a link", 20, _A_WHILE, _LATER)
"""20 sendings through one link in ten minutes."""
FILES = StoredRateLimit("files of a link", 40, _FOR_GOOD, _FULL)
"""40 files through one link in all."""

_LIVE = """
    SELECT approval_id, tenant_id, case_id, action, (
        SELECT action FROM approvals WHERE (tenant_id, case_id) = (this.tenant_id, this.case_id)
            AND channel = 'mail' ORDER BY approval_id DESC LIMIT 1) AS latest
    FROM approvals this
    WHERE run_id = :run AND status = 'approved' AND upload_until > :now
    ORDER BY approval_id DESC LIMIT 1
"""

_NOTE = """
    INSERT INTO uploads VALUES (:approval_id, :sha256, :name, :recipient, :now)
    ON CONFLICT (approval_id, sha256) DO UPDATE SET (name, sent_at) = (:name, :now) RETURNING 1
"""

# By recipient: whoever got a letter at a wrong address must not see what the customer sends later.
_SENT = """
    SELECT * FROM (
        SELECT DISTINCT ON (sha256) sha256, name, sent_at
        FROM approvals JOIN uploads USING (approval_id)
        WHERE (tenant_id, case_id, recipient) = (:tenant, :case, :recipient)
        ORDER BY sha256, sent_at DESC
    ) latest ORDER BY sent_at DESC
"""


class SentFile(NamedTuple):
    sha256: str
    name: str
    """The sender's own. The case may hold the same bytes under another."""
    sent_at: datetime


@dataclass(frozen=True)
class UploadLink:
    run_id: str
    tenant_id: str
    case_id: str
    approval_id: str
    recipient: str
    language: Language
    """Its letter's."""

    async def standing(self, clients: ServiceClients) -> Standing:
        path = f"/v1/follow-ups/{segment(self.case_id)}"
        return await clients.orchestrator.get(self._caller(Role.READ), path, Standing)

    async def feedback(self, clients: ServiceClients) -> Feedback:
        path, reader = "/v1/case-files/feedback", self._caller(Role.READ)
        return await clients.gateway.get(reader, path, Feedback, case_id=self.case_id)

    async def sent(self, database: Database) -> list[SentFile]:
        """Through any of the case's links to the same address, newest first."""
        whose = {"tenant": self.tenant_id, "case": self.case_id, "recipient": self.recipient}
        return [SentFile(*row) for row in await database.rows(_SENT, **whose)]

    async def add(
        self, database: Database, clients: ServiceClients, name: str, content: bytes
    ) -> None:
        stored = await clients.gateway.call(
            self._caller(Role.IMPORT),
            "POST",
            f"/v1/cases/{segment(self.case_id)}/documents",
            files={"file": (name, content, "application/octet-stream")},
            timeout=SECONDS_TO_STORE,
        )
        await database.rows(
            _NOTE,
            approval_id=self.approval_id,
            sha256=stored.json()["sha256"],
            name=clean_text(name),
            recipient=self.recipient,
            now=now(),
        )

    def _caller(self, role: Role) -> Caller:
        key_id = UPLOAD_LINK + self.run_id
        return Caller(key_id, "an upload link", self.tenant_id, frozenset({role}), frozenset())


async def live_link(database: Database, token: str, key: KeyRing) -> UploadLink | None:
    """A link lives only once its letter is approved, and until the time that the letter names.

    A letter to another address ends it, since the first address may be a stranger's.
    """
    run_id = upload_links.run_of(token, key)
    if run_id is None:
        return None
    for row in await database.rows(_LIVE, run=run_id, now=now()):
        if (recipient := _recipient(row.action)) == _recipient(row.latest or row.action):
            named = str(from_json(row.action)["arguments"].get("language"))
            language = language_named(named) or ENGLISH
            return UploadLink(
                run_id, row.tenant_id, row.case_id, row.approval_id, recipient, language
            )
    return None


def _recipient(action: str) -> str:
    return str(from_json(action)["arguments"].get("to", "")).casefold()
