"""The declared tools, and who may use which. Without any, it loads none of their libraries."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING

from casewright_contracts.messages import CallTool
from casewright_contracts.observations import DeclaredTool

if TYPE_CHECKING:
    from casewright_gateway.declared.tool import OwnTool


class Catalogue:
    def __init__(self, tools: Sequence["OwnTool"] = ()) -> None:
        self._tools = {tool.declared.name: tool for tool in tools}

    def __len__(self) -> int:
        return len(self._tools)

    def listed(self, tenant_id: str, pack: str) -> tuple[DeclaredTool, ...]:
        return tuple(tool.declared for tool in self._tools.values() if tool.serves(tenant_id, pack))

    def names(self, tenant_id: str, pack: str) -> list[str]:
        return [tool.name for tool in self.listed(tenant_id, pack)]

    def allowed(self, command: CallTool) -> "OwnTool | None":
        """Only the settings decide. What a server offers or claims is never asked."""
        tool = self._tools.get(command.call.tool)
        if tool and tool.declared.only_reads and tool.serves(command.tenant_id, command.pack):
            return tool
        return None

    async def run(self) -> None:
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.gather(*(tool.close() for tool in self._tools.values()))
