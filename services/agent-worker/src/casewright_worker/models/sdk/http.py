"""The HTTP client under the SDKs. It sends one request for each call, and bounds the reply."""

import resource
from collections.abc import AsyncIterator
from contextlib import suppress
from contextvars import ContextVar

import httpx2

from casewright_worker.models.model import Exchange

REPLY_BYTES_MAX = 2 * 1024 * 1024
CONNECT_SECONDS = 10
OTHER_FILES = 1024

current: ContextVar[Exchange] = ContextVar("exchange")


class SecondRequest(Exception):
    """Even with retries off, the libraries send some rejected requests again in another form."""


class TooLarge(Exception):
    pass


def client(connections: int) -> httpx2.AsyncClient:
    _allow_open_files(connections + OTHER_FILES)
    return httpx2.AsyncClient(
        # Idle connections expire before the five seconds after which many servers drop them.
        limits=httpx2.Limits(
            max_connections=connections, max_keepalive_connections=32, keepalive_expiry=4
        ),
        # The caller's deadline covers the rest.
        timeout=httpx2.Timeout(None, connect=CONNECT_SECONDS),
        follow_redirects=False,
        event_hooks={"request": [_only_one], "response": [_bound]},
    )


async def _only_one(request: httpx2.Request) -> None:
    exchange = current.get()
    if exchange.requests:
        raise SecondRequest
    exchange.requests += 1
    # The bound is on the bytes received, which compression would multiply.
    request.headers["accept-encoding"] = "identity"


async def _bound(response: httpx2.Response) -> None:
    if isinstance(response.stream, httpx2.AsyncByteStream):
        response.stream = _Bounded(response.stream)


class _Bounded(httpx2.AsyncByteStream):
    def __init__(self, stream: httpx2.AsyncByteStream) -> None:
        self._stream = stream

    async def __aiter__(self) -> AsyncIterator[bytes]:
        size = 0
        async for chunk in self._stream:
            size += len(chunk)
            if size > REPLY_BYTES_MAX:
                raise TooLarge
            yield chunk

    async def aclose(self) -> None:
        await self._stream.aclose()


def _allow_open_files(wanted: int) -> None:
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    if hard != resource.RLIM_INFINITY:
        wanted = min(wanted, hard)
    if soft != resource.RLIM_INFINITY and soft < wanted:
        with suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))
