"""The commands' client of the public HTTP API."""

import time
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from typing import IO, Any, Literal
from urllib.parse import quote, urlsplit

import httpx2

from casewright_cli.failure import BadUsage, Failure, FilesMissing
from casewright_contracts.values import Json

PATIENCE_SECONDS = 30

Service = Literal["api", "approval", "gateway"]


def segment(text: str) -> str:
    """An id as a part of a path."""
    return quote(text, safe="", errors="replace")


class Client(AbstractContextManager["Client"]):
    def __init__(self, urls: Mapping[str, str], key: str, jaeger: str | None = None) -> None:
        if not (key.isascii() and key.isprintable()):
            raise BadUsage("The API key holds characters that no key has. Copy it again.")
        self._urls = dict(urls)
        self.jaeger = jaeger
        self._reached = False
        self._http = httpx2.Client(
            headers={"X-API-Key": key.strip()},
            timeout=httpx2.Timeout(600, connect=5),
            # A proxy from the environment cannot reach this machine's loopback.
            trust_env=urlsplit(urls["api"]).hostname not in ("127.0.0.1", "localhost"),
        )

    @classmethod
    def discover(cls, url: str, key: str) -> "Client":
        """Ask the runs API where the other services are. What it does not name is at `url` too."""
        if not url.startswith(("http://", "https://")):
            raise BadUsage("--url must begin with http:// or https://.")
        client = cls(dict.fromkeys(("api", "approval", "gateway"), url), key)
        answer = client._send("GET", f"{url}/v1/services")
        if answer.is_success:
            client._urls |= {name: found for name, found in answer.json().items() if found}
            client.jaeger = client._urls.pop("jaeger", None)
        return client

    def __exit__(self, *_: object) -> None:
        self._http.close()

    def call(self, method: str, service: Service, path: str, **options: Any) -> Json:
        """Every call that the commands make is safe to repeat."""
        return self._body(self._send(method, self._urls[service] + path, **options))

    def download(self, service: Service, path: str, file: IO[bytes], **query: Any) -> None:
        url = self._urls[service] + path
        try:
            with self._http.stream("GET", url, params=query) as answer:
                if not answer.is_success:
                    answer.read()
                    self._body(answer)
                file.writelines(answer.iter_bytes())
        except (httpx2.TransportError, httpx2.InvalidURL) as error:
            raise Failure(f"Cannot fetch {url}: {error}. Is the stack running?") from None

    def _body(self, answer: httpx2.Response) -> Json:
        try:
            body: Json = answer.json()
        except ValueError:
            raise Failure(
                f"{answer.url} is not casewright: it answered {answer.status_code}."
            ) from None
        if answer.is_success:
            return body
        failure = BadUsage if answer.status_code in (400, 404, 413, 422) else Failure
        if body.get("code") == "bad_input":
            raise failure(f"{body['detail']}\nNothing was imported.")
        if body.get("code") == "files_missing":
            raise FilesMissing(f"files_missing: {body['detail']}", body.get("paths", []))
        hint = " For another tenant, pass --tenant." if answer.status_code == 404 else ""
        raise failure(f"{body.get('code')}: {body.get('detail')}{hint}")

    def get(self, service: Service, path: str, **query: object) -> Json:
        params = {name: value for name, value in query.items() if value is not None}
        return self.call("GET", service, path, params=params)

    def items(self, service: Service, path: str, **query: object) -> Iterator[Json]:
        """All the items of a list, page after page."""
        cursor = None
        while True:
            page = self.get(service, path, **query, cursor=cursor)
            yield from page["items"]
            if not (cursor := page["next"]):
                return

    def sign_in_link(self, **asked: object) -> Json:
        return self.call("POST", "approval", "/v1/sign-in-links", json=asked)

    def _send(self, method: str, url: str, **options: Any) -> httpx2.Response:
        """Waits out a rate limit, and the restart of a stack that has answered before."""
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            late = time.monotonic() > deadline
            try:
                answer = self._http.request(method, url, **options)
            except (httpx2.TransportError, httpx2.InvalidURL) as error:
                if late or not self._reached:
                    raise Failure(f"Cannot reach {url}: {error}. Is the stack running?") from None
            else:
                self._reached = True
                if late or answer.status_code not in (429, 503):
                    return answer
            time.sleep(0.5)
