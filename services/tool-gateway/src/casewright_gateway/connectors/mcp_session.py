"""One connection to an MCP server. A task of its own opens, holds and closes it."""

import asyncio
import logging
from contextlib import AsyncExitStack, suppress
from typing import Any

import httpx2
from mcp import Client
from mcp.client import Transport
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.exceptions import MCPError

from casewright_contracts.values import Json, clean
from casewright_gateway.connectors.mcp_addresses import McpAddress, McpProgram
from casewright_gateway.connectors.mcp_results import failure_of, result_of
from casewright_gateway.connectors.mcp_stdio import stdio
from casewright_gateway.outbound import http_client
from casewright_gateway.outbound.answers import MESSAGE_BYTES_MAX, Failed, unreachable
from casewright_runtime.logs import explain

OPEN_SECONDS_MAX = 60
CLOSE_SECONDS_MAX = 0.8
LISTING_PAGES_MAX = 20

log = logging.getLogger("casewright.gateway")

# The SDK's log lines quote what a server has sent.
for _name in ("mcp", "client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)


class Session:
    """Once `retired` it gets no new calls, and closes when those under way have ended."""

    def __init__(self, name: str, reached_by: McpProgram | McpAddress) -> None:
        self._name = name
        self._reached_by = reached_by
        self._client: Client | None = None
        self._failure = unreachable("the connection has closed")
        self._settled = asyncio.Event()
        self._unused = asyncio.Event()
        self._calls = 0
        self._answers = 0
        self.retired = False
        self._holder = asyncio.create_task(self._hold())

    @property
    def ended(self) -> bool:
        return self._holder.done()

    async def call(self, tool: str, arguments: Json, output_schema: Json) -> Any:
        self._calls += 1
        try:
            await self._settled.wait()
            if self._client is None:
                raise self._failure.with_traceback(None)
            return result_of(await self._ask(self._client, tool, arguments), output_schema)
        finally:
            self._calls -= 1
            if self.retired:
                self._retire()

    async def close(self) -> None:
        self._unused.set()
        try:
            if self._settled.is_set():
                await asyncio.wait([self._holder], timeout=CLOSE_SECONDS_MAX)
        finally:
            self._holder.cancel()
        await asyncio.wait([self._holder])

    async def _ask(self, client: Client, tool: str, arguments: Json) -> object:
        answers_before = self._answers
        try:
            # `Client.call_tool` would send again by itself, which no budget would see.
            answer = await client.session.call_tool(
                tool, clean(arguments), allow_input_required=True
            )
        except asyncio.CancelledError:
            # One slow call is no reason to start anew, but a server that answers nobody is.
            self.retired |= self._answers == answers_before
            raise
        except MCPError as error:
            failure, lost = failure_of(error)
            self.retired |= lost
            raise failure from None
        self._answers += 1
        return answer

    def _retire(self) -> None:
        self.retired = True
        if not self._calls:
            self._unused.set()

    async def _hold(self) -> None:
        try:
            async with asyncio.timeout(OPEN_SECONDS_MAX) as limit, AsyncExitStack() as stack:
                self._client = await self._open(stack)
                limit.reschedule(None)
                self._settled.set()
                await self._unused.wait()
                self._client = None
                limit.reschedule(asyncio.get_running_loop().time() + OPEN_SECONDS_MAX)
        except Exception as error:
            cause = _first(error)
            self._failure = _failure_to_open(cause)
            log.warning("the MCP server '%s' has failed: %s", self._name, explain(cause))
        finally:
            self._client, self.retired = None, True
            self._settled.set()

    async def _open(self, stack: AsyncExitStack) -> Client:
        way = self._reached_by
        transport: Transport
        if isinstance(way, McpProgram):
            transport = stdio(self._name, way, on_end=self._retire)
        else:
            http = http_client.client(way.url, way.headers, MESSAGE_BYTES_MAX)
            transport = streamable_http_client(
                way.url,
                http_client=await stack.enter_async_context(http),
                max_sse_event_size=None,  # The client's own limit covers events too.
                keep_open_on_network_error=True,
            )
        # Our own schema judges results. The server's would be checked only after the tool ran.
        client = Client(transport, validate_tool_results=False, cache=None)
        await stack.enter_async_context(client)
        if isinstance(way, McpAddress):
            await _learn_headers(client)
        return client


async def _learn_headers(client: Client) -> None:
    """The listing tells the SDK which arguments to repeat as headers. It decides nothing else."""
    cursor = None
    with suppress(MCPError, ValueError):
        for _ in range(LISTING_PAGES_MAX):
            if not (cursor := (await client.list_tools(cursor=cursor)).next_cursor):
                return


def _first(error: BaseException) -> BaseException:
    return _first(error.exceptions[0]) if isinstance(error, BaseExceptionGroup) else error


def _failure_to_open(error: BaseException) -> Failed:
    if isinstance(error, MCPError):
        return failure_of(error)[0]
    if isinstance(error, httpx2.RequestError):
        return http_client.failure_of(error)
    return unreachable(type(error).__name__)
