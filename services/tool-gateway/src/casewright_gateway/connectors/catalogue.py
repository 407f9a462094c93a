"""What the tools file declares, and for whom. Without one, it loads none of their libraries."""

import asyncio
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

from casewright_contracts.effects import Action
from casewright_contracts.messages import CallTool
from casewright_contracts.observations import DeclaredTool
from casewright_gateway.effects.targets import Target

if TYPE_CHECKING:
    from casewright_gateway.connectors.receivers import Receivers
    from casewright_gateway.connectors.tool import OwnTool


class Catalogue:
    def __init__(
        self, tools: Sequence["OwnTool"] = (), receivers: "Receivers | None" = None
    ) -> None:
        self._receivers = receivers
        self._tools = {tool.declared.name: tool for tool in tools}

    def __len__(self) -> int:
        return len(self._tools)

    def __iter__(self) -> Iterator["OwnTool"]:
        return iter(self._tools.values())

    def listed(self, tenant_id: str, pack: str) -> tuple[DeclaredTool, ...]:
        return tuple(tool.declared for tool in self if tool.serves(tenant_id, pack))

    def names(self, tenant_id: str, pack: str) -> list[str]:
        return [tool.name for tool in self.listed(tenant_id, pack)]

    def allowed(self, command: CallTool) -> "OwnTool | None":
        """Only the settings decide. What a server offers or claims is never asked."""
        tool = self._tools.get(command.call.tool)
        if tool and tool.declared.only_reads and tool.serves(command.tenant_id, command.pack):
            return tool
        return None

    def targets(self, action: Action) -> Sequence[Target]:
        return self._receivers.targets(action) if self._receivers else ()

    async def run(self) -> None:
        try:
            await asyncio.Event().wait()
        finally:
            await asyncio.gather(*(tool.close() for tool in self))
            if self._receivers:
                await self._receivers.close()
