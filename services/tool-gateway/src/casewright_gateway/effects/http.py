"""Carries an effect out with one POST to a system of the user's own."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from typing import Any

import httpx2

from casewright_contracts.effects import Action
from casewright_contracts.values import Json, canonical, sha256
from casewright_gateway.effects.targets import Commit, Finished, Later, Recollection, Unsure
from casewright_gateway.outbound import http_client
from casewright_gateway.outbound.urls import UrlTemplate

KEY = "key"
TENANT = "tenant_id"

Trace = Callable[[str, Mapping[str, Any]], Awaitable[None]]
"""httpx awaits it at each step of a request."""

_UNREACHABLE = Later("The system cannot be reached.")
_TRY_LATER = (408, 425, 429)
_MOVED = (301, 307, 308)
_FROM_A_PROXY = (502, 504)


class Receiver:
    """A declared system. Only statuses are read: a body could hold anything, at any size."""

    def __init__(
        self,
        url: UrlTemplate,
        outcome_url: UrlTemplate | None,
        headers: Mapping[str, str],
        seconds: float,
    ) -> None:
        self.url = url
        self.outcome_url = outcome_url
        # A kept connection that the system has just closed would look like a lost answer.
        self._headers = {**headers, "Connection": "close"}
        self._seconds = seconds
        self._client: httpx2.AsyncClient | None = None

    async def status(
        self, url: str, key: str | None = None, body: Json | None = None, trace: Trace | None = None
    ) -> int:
        """Of a GET, or with a key, of a POST."""
        if self._client is None:
            self._client = http_client.bare_client(self.url.origin, self._headers)
        headers = {"Idempotency-Key": key, "Content-Type": "application/json"} if key else {}
        # Connecting ends first, because only that time-out proves that nothing was sent.
        connecting = httpx2.Timeout(None, connect=self._seconds / 2)
        async with (
            asyncio.timeout(self._seconds),
            self._client.stream(
                "POST" if key else "GET",
                url,
                headers=headers,
                content=canonical(body).encode() if key else None,
                timeout=connecting,
                extensions={"trace": trace} if trace else None,
            ) as response,
        ):
            return response.status_code

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()


@dataclass(frozen=True)
class HttpTarget:
    receiver: Receiver
    tenant_id: str

    @property
    def name(self) -> str:
        """By origin: a system that the settings name later would deny what the first has done."""
        return f"http {sha256(self.receiver.url.origin)[:16]}"

    async def deliver(self, key: str, action: Action, commit: Commit) -> Finished | Later | Unsure:
        """The answer to the `POST` decides what happens to the effect.

        - 2xx: it is `delivered`.
        - No connection, 408, 425 or 429: it is sent again later, and is `failed` when the retry
          period ends.
        - 401: the set-up is wrong. It is held and tried again, for up to seven days.
        - Another 4xx, 301, 307 or 308: it is `failed`. If an earlier request went unanswered, the
          gateway first asks for the outcome.
        - A time-out, a broken connection, 5xx, another 3xx, or a crash of the gateway: the gateway
          asks for the outcome.
        """
        url = self.receiver.url.filled({KEY: key, TENANT: self.tenant_id})
        committed = False

        async def commit_once_connected(step: str, about: Mapping[str, Any]) -> None:
            """Connecting can take long, and until it is done a stop or a cancel can still win."""
            nonlocal committed
            # Through a proxy, a CONNECT comes first.
            if (
                step.endswith(".send_request_headers.started")
                and about["request"].method == b"POST"
            ):
                await commit()
                committed = True

        try:
            status = await self.receiver.status(url, key, action.arguments, commit_once_connected)
        except TimeoutError:
            cause = "The system did not answer in time."
        except httpx2.RequestError:
            cause = "The connection broke before the system answered."
        else:
            return _meaning(status)
        return Unsure(cause) if committed else _UNREACHABLE

    async def recall(self, key: str) -> Recollection:
        """The gateway asks `outcome_url` for the outcome. Without one, the effect is `unknown`.

        - 200: it is `delivered`.
        - 404: it is sent again with the same key. When the retry period ends it is `failed`, or
          `unknown` if a request may still be under way (no answer, 502 or 504). It is also
          `unknown` if the records have changed meanwhile.
        - Any other answer, or none: the gateway sends nothing and asks again. When the retry period
          ends, the effect is `unknown`.
        """
        if self.receiver.outcome_url is None:
            return "cannot_say"
        url = self.receiver.outcome_url.filled({KEY: key, TENANT: self.tenant_id})
        try:
            status = await self.receiver.status(url)
        except (TimeoutError, httpx2.RequestError):
            return "ask_later"
        if status == 200:
            return "happened"
        return "did_not_happen" if status == 404 else "ask_later"


def _meaning(status: int) -> Finished | Later | Unsure:
    said = f"The system answered HTTP {status}."
    if 200 <= status < 300:
        return Finished("delivered", said)
    if status in _TRY_LATER:
        return Later(said)
    if status in _MOVED:
        return Finished("failed", f"{said} Redirects are not followed: declare the final URL.")
    if status == 401:
        return Later(f"{said} Check the credentials in the tools file.", waits_for="setup")
    if status == 403:
        return Finished("failed", f"{said} Check the credentials in the tools file.")
    if 400 <= status < 500:
        refused = Finished("failed", f"The system refused it with HTTP {status}.")
        # A system that is still at work on a key answers a repeat of it with 409.
        return Unsure(said, if_first=refused) if status == 409 else refused
    # Also 302 and 303, with which some systems answer a POST that has succeeded.
    return Unsure(said, is_over=status not in _FROM_A_PROXY, was_turned_away=status == 503)
