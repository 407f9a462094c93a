"""Sends requests to the three services: finds them, repeats what failed, and raises refusals.

All of it is written once, as coroutines. Over a blocking transport they never suspend, so they
need no event loop.
"""

import random
import time
from collections.abc import AsyncGenerator
from typing import IO, Any, Literal
from urllib.parse import quote

import httpx2

from casewright.errors import BY_STATUS, ApiError, NotFound, Unreachable
from casewright_contracts.values import Json

Service = Literal["api", "approval", "gateway"]

FIRST_CONTACT_SECONDS = 1.0
"""An address that has never answered is more likely wrong than restarting."""

PAUSE_SECONDS_MAX = 1.0

_TIMEOUT = httpx2.Timeout(600, connect=5)
_LOOPBACK = ("127.0.0.1", "::1", "localhost")


def segment(text: str) -> str:
    """An id as a part of a path."""
    quoted = quote(text, safe="", errors="replace")
    return quoted.replace(".", "%2E") if quoted in (".", "..") else quoted


class Connection:
    http: httpx2.Client | httpx2.AsyncClient

    def __init__(
        self, urls: dict[Service, str | None], api_key: str, retry_seconds: float, options: Json
    ) -> None:
        self._urls = {name: _checked(url) for name, url in urls.items() if url is not None}
        if not (api_key.strip().isascii() and api_key.strip().isprintable()):
            raise ValueError("The API key holds characters that no key has. Copy it again.")
        self.retry_seconds = retry_seconds
        self._reached = False
        # A proxy from the environment cannot reach this machine's loopback.
        is_local = httpx2.URL(self._urls["api"]).host in _LOOPBACK
        self.http = self._open({"timeout": _TIMEOUT, "trust_env": not is_local, **options})
        self.http.headers["X-API-Key"] = api_key.strip()

    def _open(self, options: Json) -> httpx2.Client | httpx2.AsyncClient:
        raise NotImplementedError

    async def _exchange(self, request: httpx2.Request, file: IO[bytes] | None) -> httpx2.Response:
        """With a file, the body of a success is written there."""
        raise NotImplementedError

    async def sleep(self, seconds: float) -> None:
        raise NotImplementedError

    async def call(self, method: str, service: Service, path: str, **options: Any) -> Json:
        answer = await self._send(method, await self._url_of(service) + path, None, options)
        return _body(answer)

    async def get(self, service: Service, path: str, **query: object) -> Json:
        return await self.call("GET", service, path, params=without_none(query))

    async def items(self, service: Service, path: str, **query: object) -> AsyncGenerator[Json]:
        while True:
            page = await self.get(service, path, **query)
            for item in page["items"]:
                yield item
            if not page["next"]:
                return
            query["cursor"] = page["next"]

    async def download(self, service: Service, path: str, file: IO[bytes], **query: object) -> None:
        url = await self._url_of(service) + path
        answer = await self._send("GET", url, file, {"params": without_none(query)})
        if not answer.is_success:
            _body(answer)

    async def _url_of(self, service: Service) -> str:
        """What the runs API does not name is taken to be behind the same address."""
        if service not in self._urls:
            try:
                named = await self.get("api", "/v1/services")
            except NotFound:
                named = {}
            for name in ("approval", "gateway"):
                self._urls.setdefault(name, (named.get(name) or self._urls["api"]).rstrip("/"))
        return self._urls[service]

    async def _send(
        self, method: str, url: str, file: IO[bytes] | None, options: Json
    ) -> httpx2.Response:
        """No route does anything twice, so a request whose answer was lost is repeated too."""
        start = file.tell() if file and file.seekable() else None
        first_failure, pause = None, 0.1
        while True:
            answer = None
            try:
                request = self.http.build_request(method, url, **options)
                answer = await self._exchange(request, file)
            except httpx2.InvalidURL as error:
                raise Unreachable(f"Cannot reach {url}: {error}.") from None
            except httpx2.RequestError as error:
                cause = str(error).rstrip(".") or type(error).__name__
                self._reached |= not isinstance(error, httpx2.ConnectError | httpx2.ConnectTimeout)
            else:
                self._reached = True
                if not _may_pass(answer):
                    return answer
            first_failure = first_failure or time.monotonic()
            wait = max(pause * random.uniform(0.5, 1), _retry_after(answer))
            patience = self.retry_seconds if self._reached else FIRST_CONTACT_SECONDS
            is_late = time.monotonic() + wait > first_failure + min(patience, self.retry_seconds)
            if answer is not None and is_late:
                return answer
            if answer is None and (is_late or (file and start is None)):
                raise Unreachable(f"Cannot reach {url}: {cause}. Is the stack running?")
            if file and start is not None:
                file.seek(start)
                file.truncate()
            await self.sleep(wait)
            pause = min(PAUSE_SECONDS_MAX, pause * 2)


class BlockingConnection(Connection):
    http: httpx2.Client

    def _open(self, options: Json) -> httpx2.Client:
        return httpx2.Client(**options)

    async def _exchange(self, request: httpx2.Request, file: IO[bytes] | None) -> httpx2.Response:
        answer = self.http.send(request, stream=True)
        try:
            if file and answer.is_success:
                file.writelines(answer.iter_bytes())
            else:
                answer.read()
        finally:
            answer.close()
        return answer

    async def sleep(self, seconds: float) -> None:
        time.sleep(seconds)


class AsyncConnection(Connection):
    http: httpx2.AsyncClient

    def _open(self, options: Json) -> httpx2.AsyncClient:
        return httpx2.AsyncClient(**options)

    async def _exchange(self, request: httpx2.Request, file: IO[bytes] | None) -> httpx2.Response:
        answer = await self.http.send(request, stream=True)
        try:
            if file and answer.is_success:
                async for part in answer.aiter_bytes():
                    file.write(part)
            else:
                await answer.aread()
        finally:
            await answer.aclose()
        return answer

    async def sleep(self, seconds: float) -> None:
        import anyio

        await anyio.sleep(seconds)


def without_none(values: Json) -> Json:
    return {name: value for name, value in values.items() if value is not None}


def _checked(url: str) -> str:
    try:
        if (parts := httpx2.URL(url)).scheme in ("http", "https") and parts.host:
            return url.rstrip("/")
    except httpx2.InvalidURL:
        pass
    raise ValueError("The URL must begin with http:// or https://, as http://127.0.0.1:8080 does.")


def _may_pass(answer: httpx2.Response) -> bool:
    """A proxy says 502 or 504 while the service behind it restarts."""
    is_ours = answer.headers.get("content-type", "").startswith("application/problem+json")
    return answer.status_code in (429, 503) or (answer.status_code in (502, 504) and not is_ours)


def _retry_after(answer: httpx2.Response | None) -> int:
    said = "" if answer is None else answer.headers.get("retry-after", "")
    return int(said[:9]) if said.isdecimal() else 0


def _body(answer: httpx2.Response) -> Json:
    try:
        body = answer.json()
    except ValueError:
        body = None
    if not isinstance(body, dict) or not (answer.is_success or {"code", "detail"} <= body.keys()):
        raise Unreachable(f"{answer.url} is not casewright: it answered {answer.status_code}.")
    if not answer.is_success:
        raise BY_STATUS.get(answer.status_code, ApiError)(answer.status_code, body)
    return body
