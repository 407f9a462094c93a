"""The S3 client. It talks to the server of the settings, and to no other host."""

import asyncio
import os
from base64 import b64encode
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import cache
from hashlib import md5
from typing import Any, TypeVar

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from botocore.session import Session
from urllib3.exceptions import HTTPError

from casewright_contracts.values import sha256
from casewright_gateway.storage.failures import BucketOutage
from casewright_gateway.storage.settings import BucketSettings
from casewright_runtime.clock import new_id

REQUESTS_MAX = 8
CONNECT_SECONDS_MAX = 5

Answer = TypeVar("Answer")

# Each as (name in ~/.aws/config, variable, default, conversion): none is looked up anywhere.
_NOT_INHERITED = {
    "profile": (None, None, None, None),
    "config_file": (None, None, os.devnull, None),
    "credentials_file": (None, None, os.devnull, None),
    "csm_enabled": (None, None, False, None),
    # The mode `auto` asks the instance-metadata address for the machine's region.
    "defaults_mode": (None, None, "legacy", None),
}


class Bucket:
    """Raises `BucketOutage` for every failure, a refusal included: settings can be mended."""

    def __init__(self, settings: BucketSettings) -> None:
        self._name = settings.s3_bucket
        self._prefix = settings.s3_prefix.rstrip("/")
        self._seconds = settings.s3_timeout_seconds
        self._client = _client(settings)
        # Not the loop's own threads: importers fill those while they wait for these.
        self._threads = ThreadPoolExecutor(REQUESTS_MAX, "bucket")
        self._slots = asyncio.Semaphore(REQUESTS_MAX)

    def new_key(self, folder: str, content_hash: str) -> str:
        """Never given twice, so a late deletion cannot hit a file that was stored again."""
        return f"{self._prefix}/{folder}/{content_hash}-{new_id()}"

    async def put(self, key: str, content: bytes) -> None:
        def send() -> None:
            # The one checksum that every server knows. It refuses bytes that changed on the way.
            checksum = b64encode(md5(content, usedforsecurity=False).digest()).decode()
            self._client.put_object(Bucket=self._name, Key=key, Body=content, ContentMD5=checksum)

        await self._ask(send)

    async def get(self, key: str, content_hash: str, size: int) -> bytes | None:
        """None if the server has no such object, or one with other bytes."""

        def fetch() -> bytes | None:
            try:
                answer = self._client.get_object(Bucket=self._name, Key=key)
            except self._client.exceptions.NoSuchKey:
                return None
            with closing(answer["Body"]) as body:
                if answer.get("ContentLength", size) != size:
                    return None
                content: bytes = body.read()
            return content if sha256(content) == content_hash else None

        return await self._ask(fetch)

    async def delete(self, key: str) -> None:
        await self._ask(lambda: self._client.delete_object(Bucket=self._name, Key=key))

    async def keeps_versions(self) -> bool:
        answer = await self._ask(lambda: self._client.get_bucket_versioning(Bucket=self._name))
        return "Status" in answer

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._client.close()

    async def _ask(self, request: Callable[[], Answer]) -> Answer:
        try:
            # Requests must not pile up, each with its file, behind a server that hangs.
            async with asyncio.timeout(self._seconds):
                await self._slots.acquire()
            try:
                return await asyncio.get_running_loop().run_in_executor(self._threads, request)
            finally:
                self._slots.release()
        except ClientError as error:
            raise BucketOutage(str(error.response.get("Error", {}).get("Code"))[:60]) from error
        except (BotoCoreError, HTTPError, OSError) as error:
            raise BucketOutage(type(error).__name__) from error


@cache
def _session() -> Any:
    """It keeps the description of the API, which is slow to load."""
    return Session(_NOT_INHERITED)


def _client(settings: BucketSettings) -> Any:
    # Without any one of these, the library would search the machine for a server or a key.
    if not (settings.s3_url and settings.s3_access_key_id and settings.s3_secret_access_key):
        raise ValueError("A bucket needs a URL and a key.")
    return _session().create_client(
        "s3",
        endpoint_url=settings.s3_url,
        region_name=settings.s3_region,
        aws_access_key_id=settings.s3_access_key_id,
        aws_secret_access_key=settings.s3_secret_access_key.get_secret_value(),
        verify=str(settings.s3_ca_file) if settings.s3_ca_file else True,
        config=Config(
            signature_version="s3v4",
            s3={"addressing_style": settings.s3_addressing, "use_dualstack_endpoint": False},
            use_fips_endpoint=False,
            proxies={},
            connect_timeout=min(CONNECT_SECONDS_MAX, settings.s3_timeout_seconds),
            read_timeout=settings.s3_timeout_seconds,
            # Once more for a connection that went stale. Longer waits are the caller's.
            retries={"mode": "standard", "total_max_attempts": 2},
            # Not every compatible server knows the trailing checksums that are the default.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        ),
    )
