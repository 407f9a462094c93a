"""The stored texts of files, and the queue of files that have none yet."""

from collections.abc import Callable, Collection
from datetime import datetime, timedelta
from typing import NamedTuple

from casewright_contracts.documents import FileText
from casewright_contracts.messages import FilesRead
from casewright_intake.documents.pool import READER_VERSION
from casewright_runtime.clock import now
from casewright_runtime.database import Database

RETRY_AFTER = timedelta(minutes=15)
"""How long a failure of the reader itself stands, before the next run has the file read again."""

_CURRENT = "reader_version >= :version AND (expires_at IS NULL OR expires_at > :now)"

_GET = "SELECT content FROM texts WHERE tenant_id = :tenant AND sha256 = :sha256"

_IS_READ = f"SELECT 1 FROM texts WHERE tenant_id = :tenant AND sha256 = :sha256 AND {_CURRENT}"

# A row for each case that waits for a file, so that each can be told. OFFSET 0 keeps the check a
# probe of the index, whatever the statistics say.
_ENQUEUE = f"""
    WITH missing AS (
        SELECT * FROM unnest(CAST(:cases AS text[]), CAST(:hashes AS text[])) AS f (case_id, hash)
        WHERE NOT EXISTS (
            SELECT FROM texts WHERE tenant_id = :tenant AND sha256 = f.hash AND {_CURRENT} OFFSET 0)
        AND EXISTS (SELECT FROM files WHERE tenant_id = :tenant AND sha256 = f.hash OFFSET 0)
    ), queued AS (
        INSERT INTO unread (tenant_id, case_id, sha256)
        SELECT :tenant, case_id, hash FROM missing ORDER BY case_id, hash ON CONFLICT DO NOTHING
    )
    SELECT count(*) FROM missing
"""

# The next tenant after the one served last, so that one's large import does not hold up another's
# upload. A file that another case's row has under lease is being read already.
_CLAIM = """
    WITH next AS (
        SELECT tenant_id, sha256 FROM unread AS u
        WHERE tenant_id > :after AND NOT EXISTS (
            SELECT FROM unread WHERE tenant_id = u.tenant_id AND sha256 = u.sha256
                AND leased_until > :now OFFSET 0)
            AND leased_until <= :now
        ORDER BY tenant_id, position LIMIT 1 FOR UPDATE SKIP LOCKED
    )
    UPDATE unread SET leased_until = :until FROM next
    WHERE (unread.tenant_id, unread.sha256) = (next.tenant_id, next.sha256)
    RETURNING unread.tenant_id, unread.sha256
"""

_RENEW = """
    UPDATE unread SET leased_until = :until
    WHERE tenant_id = :tenant AND sha256 = :sha256 RETURNING 1
"""

# Otherwise the last two files of a case could end together, each seeing the other still unread.
TAKE_TURN = "SELECT pg_advisory_xact_lock(hashtext('casewright texts'), hashtext(:tenant))"

# Not for a file that was erased while it was being read.
_PUT = """
    INSERT INTO texts (tenant_id, sha256, reader_version, expires_at, content)
    SELECT tenant_id, sha256, :version, :expires_at, :content FROM files
    WHERE tenant_id = :tenant AND sha256 = :sha256
    ON CONFLICT (tenant_id, sha256) DO UPDATE SET reader_version = excluded.reader_version,
        expires_at = excluded.expires_at, content = excluded.content
"""

_DEQUEUE = """
    WITH done AS (
        DELETE FROM unread WHERE tenant_id = :tenant AND sha256 = :sha256 RETURNING case_id)
    SELECT case_id FROM done WHERE NOT EXISTS (
        SELECT FROM unread
        WHERE tenant_id = :tenant AND case_id = done.case_id AND sha256 <> :sha256 OFFSET 0)
"""


class Unread(NamedTuple):
    tenant_id: str
    sha256: str


class Texts:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.on_enqueued: Callable[[], None] = lambda: None

    async def get(self, tenant_id: str, sha256: str) -> FileText | None:
        rows = await self._database.rows(_GET, tenant=tenant_id, sha256=sha256)
        return FileText.model_validate_json(rows[0].content) if rows else None

    async def want(self, tenant_id: str, files: Collection[tuple[str, str]]) -> int:
        """Queue those that are unread, given by case and hash, and say how many they are."""
        if not files:
            return 0
        cases, hashes = zip(*files, strict=True)
        rows = await self._database.rows(
            _ENQUEUE,
            tenant=tenant_id,
            cases=cases,
            hashes=hashes,
            version=READER_VERSION,
            now=now(),
        )
        if unread := int(rows[0][0]):
            self.on_enqueued()
        return unread

    async def claim(self, after_tenant: str, until: datetime) -> Unread | None:
        for after in dict.fromkeys((after_tenant, "")):
            if rows := await self._database.rows(_CLAIM, after=after, now=now(), until=until):
                return Unread(rows[0].tenant_id, rows[0].sha256)
        return None

    async def renew(self, file: Unread, until: datetime) -> None:
        await self._database.rows(_RENEW, tenant=file.tenant_id, sha256=file.sha256, until=until)

    async def is_read(self, file: Unread) -> bool:
        return bool(
            await self._database.rows(
                _IS_READ,
                tenant=file.tenant_id,
                sha256=file.sha256,
                version=READER_VERSION,
                now=now(),
            )
        )

    async def finish(self, file: Unread, text: FileText | None) -> None:
        """Store the text, if it is new, and announce the cases whose last file this was."""
        ids = {"tenant": file.tenant_id, "sha256": file.sha256}
        async with self._database.transaction() as transaction:
            await transaction.execute(TAKE_TURN, tenant=file.tenant_id)
            if text:
                await transaction.execute(
                    _PUT,
                    **ids,
                    version=READER_VERSION,
                    expires_at=now() + RETRY_AFTER if text.transient else None,
                    content=text.model_dump_json(),
                )
            for row in await transaction.rows(_DEQUEUE, **ids):
                transaction.send(FilesRead(tenant_id=file.tenant_id, case_id=row.case_id), None)
