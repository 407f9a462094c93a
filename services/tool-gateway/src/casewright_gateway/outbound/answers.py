"""What comes back from a user's system, and how it is made fit to keep."""

import json
from typing import Any, Protocol

from casewright_contracts.observations import Evidence, Fault
from casewright_contracts.tools import Reading
from casewright_contracts.values import Frozen, Json, canonical, clean, sha256
from casewright_gateway.outbound.credentials import Credentials

RESULT_BYTES_MAX = 200_000
MESSAGE_BYTES_MAX = 2_000_000
"""Of one MCP message, which may hold the result twice, and pictures that are left out."""

_DEPTH_MAX = 32
_FAULT_CHARACTERS_MAX = 600

BUSY = Fault(code="tool_busy", message="Too many calls wait for this tool.", retryable=True)


class ExternalSystem(Protocol):
    async def call(self, arguments: Json) -> Any:
        """One attempt. Raises `Failed`."""

    async def close(self) -> None: ...


class Failed(Exception):
    """The message may quote the system, so only `fault` gives it out."""

    def __init__(
        self, code: str, message: str, *, retryable: bool = False, after: float | None = None
    ) -> None:
        super().__init__(code)
        self.code = code
        self.retryable = retryable
        self._message = message
        self._after = after

    def fault(self, credentials: Credentials) -> Fault:
        # Hidden before it is cut, or the cut could leave half of a secret.
        message = clean(credentials.hide(self._message))[:_FAULT_CHARACTERS_MAX]
        return Fault(
            code=self.code,
            message=message,
            retryable=self.retryable,
            retry_after_seconds=self._after,
        )


def unreachable(why: str) -> Failed:
    return Failed("tool_unavailable", f"The tool's system is not available: {why}.", retryable=True)


def too_large() -> Failed:
    message = f"The tool's answer has more than {RESULT_BYTES_MAX:,} bytes. Ask for less."
    return Failed("output_too_large", message)


def from_json(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        raise Failed("invalid_output", "The tool's answer is not valid JSON.") from None


class Output(Frozen):
    result: Any


def reading(tool: str, result: Any, credentials: Credentials) -> Reading[Output]:
    """A tool's answer is stored as `{"result": …}`, and may have up to 200,000 bytes.

    A conclusion cites it as `tool://NAME@HASH`.
    """
    output = Output(result=clean(_hidden(result, credentials, depth=0)))
    content = canonical(output).encode()
    if len(content) > RESULT_BYTES_MAX:
        raise too_large()
    digest = sha256(content)
    return Reading(output, [Evidence(ref=f"tool://{tool}@{digest[:12]}", sha256=digest)])


def _hidden(value: Any, credentials: Credentials, depth: int) -> Any:
    if depth > _DEPTH_MAX:  # The orchestrator could not parse the message that carries it.
        raise Failed("invalid_output", f"The tool's answer nests more than {_DEPTH_MAX} deep.")
    if isinstance(value, dict):
        return {credentials.hide(k): _hidden(v, credentials, depth + 1) for k, v in value.items()}
    if isinstance(value, list):
        return [_hidden(item, credentials, depth + 1) for item in value]
    hidden = credentials.hide(str(value))
    return value if hidden == str(value) else hidden
