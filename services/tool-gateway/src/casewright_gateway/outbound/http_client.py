"""The HTTP client for endpoints and MCP servers: no redirects, cookies, retries or floods."""

import logging
from collections.abc import AsyncIterator, Mapping
from functools import partial
from http.cookiejar import CookieJar, DefaultCookiePolicy

import httpx2

from casewright_gateway.outbound.answers import Failed, too_large, unreachable

_RETRY_AFTER_SECONDS_MAX = 3600
_LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Refused(httpx2.RequestError):
    """As a `RequestError`, it fails one MCP request and spares the others of its session."""

    def __init__(self, failure: Failed) -> None:
        super().__init__(failure.code)
        self.failure = failure


def client(url: str, headers: Mapping[str, str], bytes_max: int) -> httpx2.AsyncClient:
    """It raises `Refused` for a status or a body that a tool has no use for."""
    checking = bare_client(url, headers)
    checking.event_hooks = {"response": [partial(_inspect, bytes_max)]}
    return checking


def bare_client(url: str, headers: Mapping[str, str]) -> httpx2.AsyncClient:
    """It has no time-outs of its own: the caller's deadline covers the whole call."""
    for chatty in ("httpx2", "httpcore2"):  # They log URLs and headers, credentials included.
        logging.getLogger(chatty).setLevel(logging.WARNING)
    return httpx2.AsyncClient(
        headers={"Accept-Encoding": "identity", **headers},
        # One tenant's call must not carry a cookie that another's was given.
        cookies=CookieJar(DefaultCookiePolicy(allowed_domains=[])),
        timeout=None,
        limits=httpx2.Limits(max_connections=None, keepalive_expiry=2),
        follow_redirects=False,
        # A proxy from the environment cannot reach this machine's loopback.
        trust_env=httpx2.URL(url).host not in _LOOPBACK,
    )


def failure_of(error: httpx2.RequestError) -> Failed:
    """By its type only: its text may quote the URL or a header."""
    return error.failure if isinstance(error, Refused) else unreachable(type(error).__name__)


async def _inspect(bytes_max: int, response: httpx2.Response) -> None:
    # An older MCP server may answer the first probe with any error, and is then greeted its way.
    probed = response.request.headers.get("mcp-method") == "server/discover"
    if not (probed and response.is_error) and (failure := _by_status(response)):
        raise Refused(failure)
    if response.headers.get("content-encoding", "identity").lower() != "identity":
        # A few compressed bytes can unpack to any size before they can be counted.
        message = "The system compressed its answer, although it was asked not to."
        raise Refused(Failed("invalid_output", message))
    if isinstance(response.stream, httpx2.AsyncByteStream):
        response.stream = _Capped(response.stream, bytes_max)


def _by_status(response: httpx2.Response) -> Failed | None:
    status = response.status_code
    said = f"The system answered HTTP {status}."
    if status in (408, 429) or status >= 500:
        wait = response.headers.get("retry-after", "")
        after = min(float(wait), _RETRY_AFTER_SECONDS_MAX) if wait.isdecimal() else None
        code = "tool_rate_limited" if status == 429 else "tool_unavailable"
        return Failed(code, said, retryable=True, after=after)
    if 300 <= status < 400:
        return Failed("tool_failed", f"{said} Redirects are not followed: declare the final URL.")
    if status in (401, 403):
        return Failed("tool_unauthorised", f"{said} Check the credentials in the tools file.")
    return None


class _Capped(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream, bytes_max: int) -> None:
        self._stream = stream
        self._room = bytes_max

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._room -= len(chunk)
            if self._room < 0:
                raise Refused(too_large())
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()
