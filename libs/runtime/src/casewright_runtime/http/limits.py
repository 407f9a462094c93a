"""Refuses what is too large or too frequent, before any work is done for it."""

import logging
import math
import time
from collections.abc import Callable
from ipaddress import IPv6Address, IPv6Network

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from casewright_runtime.http.problems import HttpProblem
from casewright_runtime.logs import explain

BODY_BYTES_MAX = 64 * 1024
BURST_SECONDS = 4
CALLERS_MAX = 10_000

BodyLimit = Callable[[str], int]
"""The most bytes that a body may have, by the request's path."""

log = logging.getLogger("casewright.http")


class RateLimit:
    """A token bucket for each caller."""

    def __init__(self, per_second: float) -> None:
        self.per_second = per_second
        self._buckets: dict[int, tuple[float, float]] = {}

    def seconds_to_wait(self, caller: str, now: float) -> float:
        burst = max(1.0, self.per_second * BURST_SECONDS)
        tokens, then = self._buckets.pop(hash(caller), (burst, now))
        tokens = min(burst, tokens + (now - then) * self.per_second)
        allowed = tokens >= 1
        self._buckets[hash(caller)] = (tokens - allowed, now)
        if len(self._buckets) > CALLERS_MAX:
            del self._buckets[next(iter(self._buckets))]
        return 0 if allowed else (1 - tokens) / self.per_second


class Limits:
    """Also the last stop for errors, whose text the server would otherwise log."""

    def __init__(self, app: ASGIApp, per_second: float, body_limit: BodyLimit) -> None:
        self._app = app
        self._rate = RateLimit(per_second)
        self._body_limit = body_limit

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        limit = self._body_limit(scope["path"])
        try:
            self._check(scope, limit)
            return await self._app(scope, _bounded(receive, limit), send)
        except HttpProblem as refusal:
            problem = refusal
        except Exception as error:
            log.error("a request failed: %s", explain(error))
            problem = HttpProblem(500, "internal_error", "The service's log names the fault.")
        return await problem.response()(scope, receive, send)

    def _check(self, scope: Scope, limit: int) -> None:
        if scope["path"] in ("/healthz", "/readyz"):
            return
        headers = Headers(scope=scope)
        caller = headers.get("x-api-key") or (scope.get("client") or [""])[0]
        if wait := self._rate.seconds_to_wait(caller, time.monotonic()):
            raise HttpProblem(
                429,
                "too_many_requests",
                f"The limit is {self._rate.per_second:g} requests a second. Nothing was done. "
                "Repeat the request after Retry-After.",
                {"Retry-After": str(math.ceil(wait))},
            )
        if int(headers.get("content-length", 0)) > limit:
            raise _too_large(limit)


def address_of(scope: Scope) -> str:
    """Whoever has one IPv6 address has its whole /64, so that counts as one."""
    host: str = (scope.get("client") or [""])[0]
    try:
        address = IPv6Address(host)
    except ValueError:
        return host
    return str(address.ipv4_mapped or IPv6Network((int(address), 64), strict=False))


def _bounded(receive: Receive, limit: int) -> Receive:
    """A chunked body declares no length, so count as it arrives."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise _too_large(limit)
        return message

    return counting


def _too_large(limit: int) -> HttpProblem:
    detail = f"This route takes a body of up to {limit:,} bytes. Nothing was stored. Send less."
    return HttpProblem(413, "body_too_large", detail)
