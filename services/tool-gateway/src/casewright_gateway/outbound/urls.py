"""A URL whose host is settled at start. Arguments fill only path segments and query values."""

import json
import re
from urllib.parse import quote, urlsplit

from casewright_contracts.values import Json, clean_text
from casewright_gateway.outbound.answers import Failed
from casewright_gateway.outbound.credentials import REFERENCE, Credentials

_PLACEHOLDER = re.compile(r"\{([A-Za-z0-9_.-]+)\}")
_ORIGIN = re.compile(r"https?://[^/]*")


class UrlTemplate:
    def __init__(self, template: str, credentials: Credentials) -> None:
        """Raises `ValueError`."""
        head, _, query = template.partition("?")
        head = REFERENCE.sub(lambda found: _without_braces(credentials.value(found[1])), head)
        query = REFERENCE.sub(lambda found: quote(credentials.value(found[1]), safe=""), query)
        self.origin = _origin(head)
        self._path = head.removeprefix(self.origin)
        self._pairs = [pair for pair in query.split("&") if pair]
        rest = _PLACEHOLDER.sub("", self._path + query)
        if re.search(r"[{}#\s]", rest) or "${" in self._path + query or "?" in self._path:
            raise ValueError("write placeholders as {name}, and leave out spaces and `#`.")
        if any("{" in pair.partition("=")[0] for pair in self._pairs):
            raise ValueError("in the query, a placeholder may only be a value: ?name={name}.")
        self.in_path = set(_PLACEHOLDER.findall(self._path))
        self.names = self.in_path | set(_PLACEHOLDER.findall(query))

    def filled(self, arguments: Json) -> str:
        """A query parameter whose argument is absent is left out."""
        path = _PLACEHOLDER.sub(lambda found: _segment(found[1], arguments), self._path)
        query = "&".join(
            _PLACEHOLDER.sub(lambda found: quote(_text(arguments[found[1]]), safe=""), pair)
            for pair in self._pairs
            if all(arguments.get(name) is not None for name in _PLACEHOLDER.findall(pair))
        )
        return f"{self.origin}{path}?{query}" if query else self.origin + path


def _origin(url: str) -> str:
    origin = _ORIGIN.match(url)
    if origin and "{" in origin[0]:
        raise ValueError("a planner never chooses a host: keep placeholders to path and query.")
    if origin and "@" in origin[0]:
        raise ValueError("send credentials in a header, not before the host.")
    try:
        if origin and (parts := urlsplit(origin[0])).hostname and parts.port != 0:
            return origin[0]
    except ValueError:
        pass
    raise ValueError("write it as http://HOST/PATH or https://HOST/PATH.")


def _segment(name: str, arguments: Json) -> str:
    text = _text(arguments[name])
    # Escaping does not tame these: servers decode %2E and %2F, and then leave the path.
    if not text or any(part in (".", "..") for part in re.split(r"[/\\;]", text)):
        message = f"'{name}' goes into a path, so it cannot be empty or hold a step '.' or '..'."
        raise Failed("unsafe_argument", message)
    return quote(text, safe="")


def _text(value: object) -> str:
    return clean_text(value) if isinstance(value, str) else json.dumps(value)


def _without_braces(text: str) -> str:
    return text.replace("{", "%7B").replace("}", "%7D")
