"""OAuth 2 access tokens for a mail server that takes no password."""

import asyncio
import re
import time
from collections.abc import Mapping
from urllib.parse import urlsplit

import httpx2
from pydantic import BaseModel

from casewright_gateway.outbound import http_client
from casewright_runtime.upload_links import opens_only_here

RENEW_SECONDS_EARLY = 60
SECONDS_MAX = 30


class NoToken(Exception):
    """Its text is for a person, and holds no secret."""


def checked_token_url(url: str) -> str:
    parts = urlsplit(url)
    secure = parts.scheme == "https" or (parts.scheme == "http" and opens_only_here(url))
    if not (secure and parts.hostname):
        raise ValueError("write it as https://HOST/PATH")
    return url


class _Answer(BaseModel):
    access_token: str = ""
    expires_in: float = 0
    refresh_token: str | None = None
    error: str = ""


class AccessTokens:
    """By the grant `client_credentials` or, if the form has one, by `refresh_token`."""

    def __init__(self, url: str, form: Mapping[str, str], set_in: str) -> None:
        self._set_in = set_in
        grant = "refresh_token" if "refresh_token" in form else "client_credentials"
        self._url = url
        self._form = {**form, "grant_type": grant}
        self._token = ""
        self._good_until = 0.0
        self._asking = asyncio.Lock()

    async def get(self) -> str:
        async with self._asking:
            if not self._token or time.monotonic() >= self._good_until:
                answer = await self._ask()
                self._token = answer.access_token
                self._good_until = time.monotonic() + answer.expires_in - RENEW_SECONDS_EARLY
                if answer.refresh_token and "refresh_token" in self._form:
                    self._form["refresh_token"] = answer.refresh_token
            return self._token

    def forget(self) -> None:
        """The server has refused it, perhaps because it was revoked."""
        self._token = ""

    async def _ask(self) -> _Answer:
        try:
            async with http_client.bare_client(self._url, {}) as http:
                response = await http.post(self._url, data=self._form, timeout=SECONDS_MAX)
            answer = _Answer.model_validate_json(response.content)
        except (httpx2.RequestError, ValueError):
            raise NoToken(f"No token came from the OAuth server. Check {self._set_in}.") from None
        if not answer.access_token:
            code = answer.error if re.fullmatch(r"[a-z_]{1,40}", answer.error) else "no reason"
            raise NoToken(f"The OAuth server refused a token ({code}). Check {self._set_in}.")
        return answer
