"""An MCP server's answer as a plain result, or as a failure."""

from contextlib import suppress
from typing import Any

import httpx2
from mcp import types
from mcp.shared.exceptions import ConnectionClosedError, MCPError, SessionNotFoundError

from casewright_contracts.values import Json
from casewright_gateway.connectors.mcp_stdio import TOO_LARGE
from casewright_gateway.outbound import http_client
from casewright_gateway.outbound.answers import Failed, from_json, too_large, unreachable


def result_of(answer: object, output_schema: Json) -> Any:
    """An MCP tool's result is its structured content, or else its text, parsed if that is JSON.

    The `result` wrapper that the SDK puts around a scalar or a list is removed. Images and other
    binary blocks are left out, with a note.
    """
    if not isinstance(answer, types.CallToolResult):
        raise Failed("tool_failed", "The server asks for further input, which nobody can give.")
    text = "\n".join(map(_text, answer.content))
    if answer.is_error:
        raise Failed("tool_failed", f"The tool reported an error: {text}")
    structured = answer.structured_content
    if structured is None:
        return _parsed(text, output_schema) if answer.content else None
    # The SDK's servers wrap whatever is not an object.
    wrapped = isinstance(structured, dict) and list(structured) == ["result"]
    if wrapped and "result" not in output_schema.get("properties", ()):
        return structured["result"]
    return structured


def failure_of(error: MCPError) -> tuple[Failed, bool]:
    """The failure, and whether the session is lost with it."""
    if isinstance(cause := error.__cause__, httpx2.RequestError):
        return http_client.failure_of(cause), not isinstance(cause, http_client.Refused)
    if isinstance(error, ConnectionClosedError | SessionNotFoundError):
        return unreachable("the connection has closed"), True
    if error.code == TOO_LARGE:
        return too_large(), False
    message = f"The server refused the call ({error.code}): {error.message}"
    failure = Failed("tool_failed", message, retryable=error.code == types.INTERNAL_ERROR)
    # After a restart, some servers say this of a session that they no longer know.
    return failure, error.code not in (types.INVALID_PARAMS, types.INTERNAL_ERROR)


def _parsed(text: str, output_schema: Json) -> Any:
    """Servers without structured content send JSON as text."""
    expected = output_schema.get("type")
    if expected != "string" and (expected or text.lstrip().startswith(("{", "["))):
        with suppress(Failed):
            return from_json(text)
    return text


def _text(block: types.ContentBlock) -> str:
    if isinstance(block, types.TextContent):
        return block.text
    if isinstance(block, types.EmbeddedResource) and isinstance(
        block.resource, types.TextResourceContents
    ):
        return block.resource.text
    return f"({block.type} left out)"
