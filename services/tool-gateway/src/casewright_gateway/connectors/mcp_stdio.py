"""MCP over a subprocess's pipes.

The SDK's own transport adds to the environment, buffers a line of any length, and has the event
loop spawn the process, which uvloop cannot do while another loop does.
"""

import asyncio
import logging
import os
import re
import signal
import subprocess
from collections.abc import AsyncIterator, Callable
from contextlib import ExitStack, asynccontextmanager, suppress

import anyio
from anyio.streams.memory import MemoryObjectReceiveStream, MemoryObjectSendStream
from mcp import types
from mcp.shared.message import SessionMessage

from casewright_gateway.connectors.mcp_addresses import McpProgram
from casewright_gateway.outbound.answers import MESSAGE_BYTES_MAX

TOO_LARGE = -31413
"""The error code that stands in for an answer that was dropped for its size."""

GRACE_SECONDS = 0.3

_Incoming = SessionMessage | Exception
_Streams = tuple[MemoryObjectReceiveStream[_Incoming], MemoryObjectSendStream[SessionMessage]]

_EDGE_BYTES = 100
_VERSION = rb'"jsonrpc":\s*"2\.0"'
_ID_FIRST = re.compile(rb'\s*\{\s*(?:%b,\s*)?"id":\s*(\d+)' % _VERSION)
_ID_LAST = re.compile(rb'"id":\s*(\d+)\s*(?:,\s*%b)?\}\s*$' % _VERSION)

log = logging.getLogger("casewright.gateway")


@asynccontextmanager
async def stdio(
    name: str, program: McpProgram, on_end: Callable[[], None]
) -> AsyncIterator[_Streams]:
    loop, lines = asyncio.get_running_loop(), asyncio.StreamReader(limit=MESSAGE_BYTES_MAX)
    arriving, incoming = anyio.create_memory_object_stream[_Incoming]()
    outgoing, leaving = anyio.create_memory_object_stream[SessionMessage]()
    # Nothing in this stack awaits, so no cancellation can leave the process running.
    with ExitStack() as stack:
        process = _start(program)
        stack.callback(_kill, name, process)
        for stream in (arriving, incoming, outgoing, leaving):
            stack.enter_context(stream)
        output, _ = await loop.connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(lines), process.stdout
        )
        stack.callback(output.close)
        requests, _ = await loop.connect_write_pipe(asyncio.Protocol, process.stdin)
        stack.callback(requests.close)
        receiving = asyncio.create_task(_receive(lines, arriving))
        receiving.add_done_callback(lambda _: on_end())
        stack.callback(receiving.cancel)
        stack.callback(asyncio.create_task(_send(leaving, requests)).cancel)
        yield incoming, outgoing
        for ask_to_end in (requests.close, lambda: _signal(process, signal.SIGTERM)):
            ask_to_end()
            await asyncio.wait([receiving], timeout=GRACE_SECONDS)


def _start(program: McpProgram) -> subprocess.Popen[bytes]:
    return subprocess.Popen(
        program.command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,  # It may quote credentials or a case.
        env=program.environment,
        cwd=program.folder,
        start_new_session=True,  # A launcher's children are then ended with it.
    )


def _signal(process: subprocess.Popen[bytes], number: int) -> None:
    """Only before the process is reaped: until then, its id cannot be another's."""
    with suppress(OSError):
        os.killpg(process.pid, number)


def _kill(name: str, process: subprocess.Popen[bytes]) -> None:
    _signal(process, signal.SIGKILL)
    with suppress(subprocess.TimeoutExpired):
        if (status := process.wait(GRACE_SECONDS)) > 0:
            log.warning(
                "the MCP server '%s' ended with status %d. Run it by hand to see why", name, status
            )


async def _send(
    leaving: MemoryObjectReceiveStream[SessionMessage], pipe: asyncio.WriteTransport
) -> None:
    with suppress(anyio.ClosedResourceError):
        async for each in leaving:
            line = each.message.model_dump_json(by_alias=True, exclude_unset=True)
            if not pipe.is_closing():
                pipe.write(line.encode() + b"\n")


async def _receive(
    lines: asyncio.StreamReader, arriving: MemoryObjectSendStream[_Incoming]
) -> None:
    with arriving, suppress(asyncio.IncompleteReadError, OSError):
        while True:
            if message := await _next_message(lines):
                with suppress(anyio.BrokenResourceError, anyio.ClosedResourceError):
                    await arriving.send(SessionMessage(message))


async def _next_message(lines: asyncio.StreamReader) -> types.JSONRPCMessage | None:
    try:
        line = await lines.readuntil()
    except asyncio.LimitOverrunError:
        return await _drop_line(lines)
    try:
        return types.jsonrpc_message_adapter.validate_json(
            line.decode(errors="replace"), by_name=False
        )
    except ValueError:  # Such as a banner, or an answer with a lone surrogate.
        return _error_for(line, line[-_EDGE_BYTES:], types.PARSE_ERROR)


async def _drop_line(lines: asyncio.StreamReader) -> types.JSONRPCError | None:
    head = tail = await lines.readexactly(_EDGE_BYTES)
    while True:
        try:
            return _error_for(head, (tail + await lines.readuntil())[-_EDGE_BYTES:], TOO_LARGE)
        except asyncio.LimitOverrunError as overrun:
            tail = (await lines.readexactly(overrun.consumed))[-_EDGE_BYTES:]


def _error_for(head: bytes, tail: bytes, code: int) -> types.JSONRPCError | None:
    """Fails the one call that a line answers, if either end of the line says which that is."""
    found = _ID_FIRST.match(head[:_EDGE_BYTES]) or _ID_LAST.search(tail)
    if not found or b'"jsonrpc"' not in head[:_EDGE_BYTES] + tail:
        return None
    error = types.ErrorData(code=code, message="its answer could not be read")
    return types.JSONRPCError(jsonrpc="2.0", id=int(found[1]), error=error)
