"""Signs and posts web hooks, per Standard Webhooks."""

import asyncio
import socket
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cache, partial
from ipaddress import IPv4Network, IPv6Network, ip_address
from ssl import SSLContext
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from anyio import to_thread
from pydantic import BaseModel
from standardwebhooks.webhooks import Webhook

from casewright_runtime import clock

if TYPE_CHECKING:
    import httpx2

CALL_SECONDS_MAX = 10
LEASE_SECONDS = CALL_SECONDS_MAX + 5
BACK_OFF_SECONDS_MAX = 60
ANSWER_BYTES_MAX = 4096

Network = IPv4Network | IPv6Network

_NOT_ALLOWED = "it is neither HTTPS at a public address, nor within CASEWRIGHT_WEBHOOK_NETWORKS"


class AddressRefused(Exception):
    """The message says why, and holds no part of the URL."""


def back_off(attempt: int) -> timedelta:
    return timedelta(seconds=min(BACK_OFF_SECONDS_MAX, 2 ** min(attempt - 1, 16)))


async def allowed_addresses(url: str, networks: Sequence[Network]) -> list[str]:
    """Of a URL that a tenant has chosen, who must not be able to reach into our own network."""
    import httpx2

    parts = httpx2.URL(url)
    look_up = partial(socket.getaddrinfo, parts.raw_host, None, type=socket.SOCK_STREAM)
    try:
        # Not in the loop's own few threads, which a silent name server would use up.
        found = await to_thread.run_sync(look_up, abandon_on_cancel=True)
    except (OSError, UnicodeError):
        raise AddressRefused("its host name is not known") from None
    return _allowed([str(each[4][0]) for each in found], parts.scheme, networks)


def require_plausible(url: str, networks: Sequence[Network]) -> None:
    """As far as that can be told with no look-up. A name is checked at each call."""
    parts = urlsplit(url)
    try:
        _allowed([parts.hostname or ""], parts.scheme, networks)
    except ValueError:
        if parts.scheme != "https" and not networks:
            raise AddressRefused(_NOT_ALLOWED) from None


def _allowed(addresses: Sequence[str], scheme: str, networks: Sequence[Network]) -> list[str]:
    allowed = []
    for address in dict.fromkeys(map(ip_address, addresses)):
        plain = getattr(address, "ipv4_mapped", None) or address
        is_public = plain.is_global and not (plain.is_multicast or plain.is_reserved)
        if (is_public and scheme == "https") or any(plain in each for each in networks):
            allowed.append(str(plain))
    if not allowed:
        raise AddressRefused(_NOT_ALLOWED)
    return allowed


@dataclass(frozen=True)
class Receiver:
    """A web hook's receiver must answer 2xx within 10 s. Redirects are not followed.

    After any other answer, or none, the call is repeated with the same `webhook-id` and a fresh
    signature. The wait starts at 1 s and doubles up to a minute. A call that a crash has cut off is
    repeated after 15 s.
    """

    client: "httpx2.AsyncClient"
    url: str
    networks: Sequence[Network] | None

    async def post(
        self, secrets: list[str], webhook_id: str, event: BaseModel, traceparent: str | None = None
    ) -> str | None:
        """Says why it was not taken, in words that hold neither the URL nor the answer's body."""
        if not secrets:
            return "the tenant has no secret yet: run `casewright keys create` for it"
        body = event.model_dump_json()
        headers = _signed(secrets, webhook_id, body)
        headers |= {"traceparent": traceparent} if traceparent else {}
        try:
            async with asyncio.timeout(CALL_SECONDS_MAX):
                status = await self._send(body, headers)
        except AddressRefused as refusal:
            return str(refusal)
        except Exception as error:
            return type(error).__name__
        return None if 200 <= status < 300 else f"HTTP {status}"

    async def _send(self, body: str, headers: dict[str, str]) -> int:
        import httpx2

        if self.networks is None:
            return await self._status(self.url, content=body, headers=headers)
        # To the very address that was checked: a second look-up could give another.
        url = httpx2.URL(self.url)
        named: dict[str, Any] = {
            "headers": headers | {"host": url.netloc.decode()},
            "content": body,
        }
        post = partial(self._status, **named, extensions={"sni_hostname": url.raw_host.decode()})
        *others, last = await allowed_addresses(self.url, self.networks)
        for address in others:
            try:
                return await post(url.copy_with(host=address))
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        return await post(url.copy_with(host=last))

    async def _status(self, url: "httpx2.URL | str", /, **request: Any) -> int:
        async with self.client.stream("POST", url, **request) as answer:
            # Reading a short answer keeps the connection. A long one is never read.
            length = answer.headers.get("content-length", "")
            if answer.status_code == 204 or (length.isdecimal() and int(length) < ANSWER_BYTES_MAX):
                async for _ in answer.aiter_raw():
                    pass
            return answer.status_code


@asynccontextmanager
async def receiver_at(
    url: str, networks: Sequence[Network] | None = None
) -> AsyncIterator[Receiver]:
    """Without `networks` the URL is the operator's own, and may lead anywhere."""
    # A start with no web hook need not pay for the import.
    import httpx2

    async with httpx2.AsyncClient(
        verify=_trust(),
        timeout=httpx2.Timeout(None, connect=None if networks is None else 3),
        # A redirect could carry a case's contents to a host that nobody chose.
        follow_redirects=False,
        # Through a proxy, the certificate would be checked against the address, not the name.
        trust_env=networks is None,
    ) as client:
        yield Receiver(client, url, networks)


@cache
def _trust() -> SSLContext:
    import httpx2

    return httpx2.create_ssl_context()


def _signed(secrets: list[str], webhook_id: str, body: str) -> dict[str, str]:
    """Signed anew for each attempt: receivers refuse a signature older than five minutes."""
    now = clock.now()
    return {
        "content-type": "application/json",
        "webhook-id": webhook_id,
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": " ".join(Webhook(s).sign(webhook_id, now, body) for s in secrets),
    }
