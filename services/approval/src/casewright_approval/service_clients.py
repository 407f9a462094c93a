"""Calls the orchestrator and the gateway on someone's behalf."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar
from urllib.parse import quote

from pydantic import BaseModel

from casewright_runtime import delegated_tokens
from casewright_runtime.access import Caller
from casewright_runtime.clock import now
from casewright_runtime.http.problems import MEDIA_TYPE, HttpProblem
from casewright_runtime.signing import KeyRing

if TYPE_CHECKING:
    import httpx2

SECONDS_MAX = 10

Answer = TypeVar("Answer", bound=BaseModel)


def segment(text: str) -> str:
    """An id as one part of a path, whatever it holds."""
    return quote(text, safe="").replace(".", "%2E")


@dataclass
class ServiceClient:
    name: str
    setting: str
    url: str | None
    key: KeyRing

    async def get(self, who: Caller, path: str, answer: type[Answer], **query: Any) -> Answer:
        given = {name: value for name, value in query.items() if value is not None}
        return answer.model_validate_json((await self.call(who, "GET", path, params=given)).content)

    async def post(self, who: Caller, path: str, answer: type[Answer], **options: Any) -> Answer:
        return answer.model_validate_json((await self.call(who, "POST", path, **options)).content)

    async def call(self, who: Caller, method: str, path: str, **options: Any) -> "httpx2.Response":
        """Raises the peer's own problem, or a 503 if it does not answer."""
        import httpx2

        if self.url is None:
            raise HttpProblem(503, "unavailable", f"Set {self.setting} for the approval service.")
        headers = {**options.pop("headers", {}), "X-API-Key": self._delegated_token(who)}
        try:
            response = await self._client.request(
                method, self.url.rstrip("/") + path, headers=headers, **options
            )
        except httpx2.TransportError:
            detail = f"The {self.name} does not answer. Try again in a moment."
            raise HttpProblem(503, "unavailable", detail) from None
        if response.is_success:
            return response
        if response.headers.get("content-type") != MEDIA_TYPE or response.status_code == 401:
            detail = f"The {self.name} answered {response.status_code}. Check {self.setting}."
            raise HttpProblem(502, "bad_gateway", detail)
        problem = response.json()
        extra = {key: problem[key] for key in ("problems", "paths") if key in problem}
        raise HttpProblem(response.status_code, problem["code"], problem["detail"], None, **extra)

    async def close(self) -> None:
        if "_client" in vars(self):
            await self._client.aclose()

    def _delegated_token(self, who: Caller) -> str:
        return delegated_tokens.DelegatedToken(
            tenant_id=who.tenant_id,
            key_id=who.key_id,
            name=who.name,
            roles=sorted(who.roles),
            clearance=None if who.clearance is None else sorted(who.clearance),
            until=now() + delegated_tokens.LIFE,
        ).signed(self.key)

    @cached_property
    def _client(self) -> "httpx2.AsyncClient":
        # A start that nobody signs in to need not pay for the import.
        import httpx2

        return httpx2.AsyncClient(timeout=SECONDS_MAX, follow_redirects=False, trust_env=False)


@dataclass(frozen=True)
class ServiceClients:
    orchestrator: ServiceClient
    gateway: ServiceClient

    async def close(self) -> None:
        await self.orchestrator.close()
        await self.gateway.close()
