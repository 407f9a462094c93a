"""A plain HTTP endpoint as a tool."""

from collections.abc import Mapping
from typing import Any

import httpx2

from casewright_contracts.values import Json, clean
from casewright_gateway.outbound import http_client
from casewright_gateway.outbound.answers import RESULT_BYTES_MAX, Failed, from_json
from casewright_gateway.outbound.urls import UrlTemplate


class Endpoint:
    def __init__(self, method: str, url: UrlTemplate, headers: Mapping[str, str]) -> None:
        self._method = method
        self._url = url
        self._headers = headers
        self._client: httpx2.AsyncClient | None = None

    async def call(self, arguments: Json) -> Any:
        """Arguments that the URL does not take are the JSON body of a POST."""
        url = self._url.filled(arguments)
        rest = {name: value for name, value in arguments.items() if name not in self._url.names}
        if self._client is None:
            self._client = http_client.client(self._url.origin, self._headers, RESULT_BYTES_MAX)
        try:
            response = await self._client.request(
                self._method, url, json=None if self._method == "GET" else clean(rest)
            )
        except httpx2.RequestError as error:
            raise http_client.failure_of(error) from None
        return _result(response)

    async def close(self) -> None:
        if self._client:
            await self._client.aclose()


def _result(response: httpx2.Response) -> Any:
    media_type = response.headers.get("content-type", "text/plain").partition(";")[0]
    media_type = media_type.strip().lower()
    is_text = media_type.startswith("text/") or media_type.endswith(("json", "xml", "yaml"))
    if not response.is_success:
        said = response.text if is_text else ""
        raise Failed("tool_failed", f"The system answered HTTP {response.status_code}. {said}")
    if not response.content:
        return None
    if not is_text:
        raise Failed("invalid_output", f"The system sent {media_type}, not JSON or text.")
    is_json = media_type.endswith(("/json", "+json"))
    return from_json(response.text.removeprefix("\ufeff")) if is_json else response.text
