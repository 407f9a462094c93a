"""Fills in `${NAME}` from the environment, and takes those values out of what comes back."""

import json
import re
from collections.abc import Mapping
from urllib.parse import quote, quote_plus

REFERENCE = re.compile(r"\$\{([A-Za-z_][A-Za-z0-9_]*)\}")
HIDDEN = "[hidden]"

# Hiding a port or a flag such as "1" would garble every answer.
_SECRET_CHARACTERS_MIN = 6
_HEADER_VALUE = re.compile(r"[ -~]*")
_SOUNDS_SECRET = re.compile(r"(authorization|cookie|token|secret|password|api[-_]?key)$", re.I)


class Credentials:
    """`${NAME}` takes a value from the gateway's environment. No error quotes such a value.

    It works in `command`, `args`, `env`, `url` and `headers`. It is required for a header or
    variable whose name looks like a credential's, such as `Authorization`, `…_TOKEN` or
    `…-Api-Key`. If a system echoes a value of six characters or more, plain or URL-encoded, it is
    replaced by `[hidden]` in results and errors.
    """

    def __init__(self, environment: Mapping[str, str]) -> None:
        self._environment = environment
        self._spellings: list[str] = []

    def value(self, variable: str) -> str:
        # A value read from a file often ends in a newline.
        value = self._environment.get(variable, "").strip()
        if not value:
            raise ValueError(f"the environment variable {variable} is not set.")
        if len(value) >= _SECRET_CHARACTERS_MIN:
            token = value.removeprefix("Bearer ").removeprefix("Basic ")
            escaped = quote(value, safe=""), quote_plus(value), json.dumps(value)[1:-1]
            spellings = {*self._spellings, value, token, *escaped}
            # The longest first, or a secret that holds another would be hidden only in part.
            self._spellings = sorted(spellings, key=len, reverse=True)
        return value

    def filled(self, text: str) -> str:
        if "${" in REFERENCE.sub("", text):
            raise ValueError("write a reference to the environment as ${NAME}.")
        return REFERENCE.sub(lambda found: self.value(found[1]), text)

    def named(self, values: Mapping[str, str]) -> dict[str, str]:
        for name, text in values.items():
            if _SOUNDS_SECRET.search(name) and text and not REFERENCE.search(text):
                raise ValueError(
                    f"{name} looks like a credential. Put it in the environment, and write "
                    "${NAME} here, so that it can be kept out of answers."
                )
        return {name: self.filled(text) for name, text in values.items()}

    def headers(self, headers: Mapping[str, str]) -> dict[str, str]:
        filled = {name: value.strip() for name, value in self.named(headers).items()}
        for name, value in filled.items():
            if not _HEADER_VALUE.fullmatch(value):
                raise ValueError(f"the header {name} must be one line of ASCII.")
        return filled

    def hide(self, text: str) -> str:
        for spelling in self._spellings:
            text = text.replace(spelling, HIDDEN)
        return text
