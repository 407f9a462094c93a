"""A tool of an MCP server, and the one session that all of that server's tools share."""

import asyncio
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any

from casewright_contracts.values import Json
from casewright_gateway.connectors.mcp_addresses import McpAddress, McpProgram
from casewright_gateway.outbound.answers import unreachable

if TYPE_CHECKING:
    from casewright_gateway.connectors.mcp_session import Session


class McpServer:
    def __init__(self, name: str, reached_by: McpProgram | McpAddress) -> None:
        self._name = name
        self._reached_by = reached_by
        self._sessions: list[Session] = []
        self._closed = False

    async def session(self) -> "Session":
        if not self._sessions:
            # The SDK takes a second to import, which must not stall the event loop.
            await asyncio.to_thread(import_module, f"{__package__}.mcp_session")
        from casewright_gateway.connectors.mcp_session import Session

        if self._closed:
            raise unreachable("the gateway is stopping")
        if not self._sessions or self._sessions[-1].retired:
            ending = [each for each in self._sessions if not each.ended]
            self._sessions = [*ending, Session(self._name, self._reached_by)]
        return self._sessions[-1]

    async def close(self) -> None:
        self._closed = True
        await asyncio.gather(*(session.close() for session in self._sessions))


@dataclass(frozen=True)
class McpTool:
    server: McpServer
    remote_name: str
    output_schema: Json

    async def call(self, arguments: Json) -> Any:
        session = await self.server.session()
        return await session.call(self.remote_name, arguments, self.output_schema)

    async def close(self) -> None:
        await self.server.close()
