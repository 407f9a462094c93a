"""Refuses what is too large or too frequent, before any work is done for it."""

import asyncio
import logging
import math
import time
from collections.abc import Callable
from ipaddress import IPv6Address, IPv6Network

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from casewright_runtime import delegated_tokens
from casewright_runtime.access import Access, Caller
from casewright_runtime.failures import Outage
from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.logs import explain

BODY_BYTES_MAX = 64 * 1024
BURST_SECONDS = 4
CALLERS_MAX = 10_000
FAILURES_PER_SECOND = 10
DOUBTED_WAITING_MAX = 100

BodyLimit = Callable[[str], int]
"""The most bytes that a body may have, by the request's path."""

log = logging.getLogger("casewright.http")


class RateLimit:
    """A token bucket for each caller."""

    def __init__(self, per_second: float) -> None:
        self.per_second = per_second
        self._buckets: dict[int, tuple[float, float]] = {}

    def seconds_to_wait(self, caller: str, now: float) -> float:
        tokens = self.left(caller, now)
        allowed = tokens >= 1
        self._buckets.pop(hash(caller), None)
        self._buckets[hash(caller)] = (tokens - allowed, now)
        if len(self._buckets) > CALLERS_MAX:
            del self._buckets[next(iter(self._buckets))]
        return 0 if allowed else (1 - tokens) / self.per_second

    def left(self, caller: str, now: float) -> float:
        burst = max(1.0, self.per_second * BURST_SECONDS)
        tokens, then = self._buckets.get(hash(caller), (burst, now))
        return min(burst, tokens + (now - then) * self.per_second)


class Rates:
    """Each replica counts the requests of each valid API key, and answers 429 past the limit.

    The limit is `CASEWRIGHT_REQUESTS_PER_SECOND`, in bursts of four seconds' worth. Requests with
    no key or an unknown one count against their address, so making up keys gains nothing. Those
    with an unknown key may come 10 a second, in bursts of 40. `/healthz` and `/readyz` are exempt.
    """

    def __init__(self, per_second: float, access: Access | None) -> None:
        self._access = access
        self._requests = RateLimit(per_second)
        self._failures = RateLimit(min(per_second, FAILURES_PER_SECOND))
        self._proved: dict[int, str] = {}
        self._one_at_a_time = asyncio.Lock()
        self._waiting = 0

    async def count(self, key: str | None, address: str) -> None:
        try:
            name = await self._name(key, address) if key else address
        except Outage:
            name = address
        limit, what = (self._requests, "requests")
        if name is None:
            limit, what, name = self._failures, "requests with an unknown key", address
        if wait := limit.seconds_to_wait(name, time.monotonic()):
            raise _too_many(f"The limit is {limit.per_second:g} {what} a second.", wait)

    async def _name(self, key: str, address: str) -> str | None:
        if name := self._proved.get(hash(key)):
            return name
        if self._access is None:
            return None
        if key.startswith(delegated_tokens.PREFIX):
            # Each differs from the last, so none is remembered. Checking one needs no database.
            return _named(self._access.delegated_caller(key))
        if self._failures.left(address, time.monotonic()) < 1:
            name = _named(await self._in_turn(self._access, key))
        else:
            name = _named(await self._access.caller(key))
        if name:
            self._proved[hash(key)] = name
            if len(self._proved) > CALLERS_MAX:
                del self._proved[next(iter(self._proved))]
        return name

    async def _in_turn(self, access: Access, key: str) -> Caller | None:
        """A guesser's address may hide honest callers too, so its new keys are still looked up."""
        if self._waiting >= DOUBTED_WAITING_MAX:
            raise _too_many("Too many unknown keys come from this address.", 1)
        self._waiting += 1
        try:
            async with self._one_at_a_time:
                return await access.caller(key)
        finally:
            self._waiting -= 1


class Limits:
    """Also the last stop for errors, whose text the server would otherwise log."""

    def __init__(self, app: ASGIApp, rates: Rates, body_limit: BodyLimit) -> None:
        self._app = app
        self._rates = rates
        self._body_limit = body_limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit, headers = self._body_limit(scope["path"]), Headers(scope=scope)
        try:
            if scope["path"] not in ("/healthz", "/readyz"):
                await self._rates.count(headers.get("x-api-key"), address_of(scope))
            declared = int(headers.get("content-length", 0))
            # A browser is refused when the body is first read, by a page that can explain it.
            if declared > limit and "text/html" not in headers.get("accept", ""):
                raise _too_large(limit)
            return await self._app(scope, _bounded(receive, limit, declared), send)
        except HttpProblem as refusal:
            problem = refusal
        except Exception as error:
            log.error("a request failed: %s", explain(error))
            problem = HttpProblem(500, "internal_error", "The service's log names the fault.")
        return await problem.response()(scope, receive, send)


def address_of(scope: Scope) -> str:
    """Whoever has one IPv6 address has its whole /64, so that counts as one."""
    host: str = (scope.get("client") or [""])[0]
    if ":" not in host:
        return host
    try:
        address = IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))


def _named(caller: Caller | None) -> str | None:
    return f"{caller.tenant_id} {caller.key_id}" if caller else None


def _bounded(receive: Receive, limit: int, declared: int) -> Receive:
    """A chunked body declares no length, so count as it arrives."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if max(received, declared) > limit:
            raise _too_large(limit)
        return message

    return counting


def _too_many(cause: str, wait: float) -> HttpProblem:
    detail = f"{cause} Nothing was done. Repeat the request after Retry-After."
    return HttpProblem(429, "too_many_requests", detail, {"Retry-After": str(math.ceil(wait))})


def _too_large(limit: int) -> HttpProblem:
    detail = f"This route takes a body of up to {limit:,} bytes. Nothing was stored. Send less."
    return HttpProblem(413, "body_too_large", detail)
