"""`doctor`'s check of the bucket. It writes one small object, and deletes it."""

import asyncio
from contextlib import closing, suppress

import asyncpg
from pydantic import ValidationError

from casewright_cli.operating.findings import Diagnosis
from casewright_cli.operating.server_checks import SECONDS_MAX
from casewright_contracts.values import sha256
from casewright_gateway.service import SCHEMA
from casewright_gateway.storage.bucket import Bucket
from casewright_gateway.storage.failures import BucketOutage
from casewright_gateway.storage.settings import BucketSettings
from casewright_runtime.connections import Row
from casewright_runtime.database import Database
from casewright_runtime.failures import Outage

_CHECK = "bucket"
_PROBE = b"Written by `casewright doctor`, and safe to delete."
_NO_TENANT = "_doctor"

# The oldest, since files that came after a wrong change of the settings are in the wrong bucket.
_OLDEST = """
    SELECT object_key, sha256, object_size, count(*) FILTER (WHERE damaged) OVER () AS damaged
    FROM files WHERE object_key IS NOT NULL ORDER BY files.damaged, created_at LIMIT 1
"""

_FIXES = {
    "NoSuchBucket": "Create the bucket, or mend CASEWRIGHT_S3_BUCKET.",
    "InvalidAccessKeyId": "Mend CASEWRIGHT_S3_ACCESS_KEY_ID.",
    "SignatureDoesNotMatch": "Mend CASEWRIGHT_S3_SECRET_ACCESS_KEY.",
    "AuthorizationHeaderMalformed": "Mend CASEWRIGHT_S3_REGION.",
    "AccessDenied": "Let the key put, get and delete objects under the prefix, and list them.",
    "RequestTimeTooSkewed": "Run NTP on both machines.",
    "SSLError": "Name the server's certificate authority in CASEWRIGHT_S3_CA_FILE.",
}


async def bucket(database_url: str | None) -> list[Diagnosis]:
    try:
        settings = BucketSettings(s3_timeout_seconds=SECONDS_MAX / 2)
    except ValidationError:
        return []  # The check of the settings says why.
    oldest = await _oldest_object(database_url) if database_url else None
    if not settings.s3_url:
        detail = "Some files are in a bucket, and CASEWRIGHT_S3_URL is not set here."
        fix = "The gateway needs the CASEWRIGHT_S3_* settings. Set them here to check the bucket."
        return [Diagnosis(_CHECK, "warning", detail, fix)] if oldest else []
    with closing(Bucket(settings)) as client:
        try:
            return [*await _inspect(client, oldest), *await _versions(client)]
        except BucketOutage as outage:
            fix = _FIXES.get(outage.cause, "Start the server, or mend CASEWRIGHT_S3_URL.")
            return [Diagnosis(_CHECK, "failed", f"{outage}, at {settings.s3_url}.", fix)]


async def _oldest_object(url: str) -> Row | None:
    database = Database(url, SCHEMA.name)
    try:
        return next(iter(await asyncio.wait_for(database.rows(_OLDEST), SECONDS_MAX)), None)
    except (Outage, TimeoutError, ValueError, asyncpg.PostgresError):
        return None  # The check of the database says why.
    finally:
        await database.close()


async def _inspect(client: Bucket, oldest: Row | None) -> list[Diagnosis]:
    digest = sha256(_PROBE)
    key = client.new_key(_NO_TENANT, digest)
    await client.put(key, _PROBE)
    try:
        read = await client.get(key, digest, len(_PROBE))
    finally:
        await client.delete(key)
    if read is None:
        detail = "It does not give back what was just written."
        return [Diagnosis(_CHECK, "failed", detail, "Check the server, and any proxy before it.")]
    if oldest and oldest.damaged:
        detail = f"Files that were found missing or damaged: {oldest.damaged}."
        fix = "The gateway's log names their objects. Restore those, or send the files again."
        return [Diagnosis(_CHECK, "failed", detail, fix)]
    if oldest and await client.get(oldest.object_key, oldest.sha256, oldest.object_size) is None:
        detail = f"It lacks {oldest.object_key}, or holds other bytes for it."
        fix = "Name the bucket that this database was used with, or restore its objects."
        return [Diagnosis(_CHECK, "failed", detail, fix)]
    return [Diagnosis(_CHECK, "ok", "An object was written, read back and deleted.")]


async def _versions(client: Bucket) -> list[Diagnosis]:
    # The gateway's key need not be allowed to ask.
    with suppress(BucketOutage):
        if await client.keeps_versions():
            detail = "It keeps old versions, so an erased file stays in it."
            fix = "Give it a lifecycle rule that expires noncurrent versions."
            return [Diagnosis(_CHECK, "warning", detail, fix)]
    return []
