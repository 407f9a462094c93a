"""Carries out a write in mid-run, by calling the tool of the case's pack."""

import logging
from collections.abc import Mapping
from dataclasses import dataclass

from casewright_contracts.effects import Action
from casewright_contracts.observations import OBSERVATION_BYTES_MAX, ToolCall
from casewright_contracts.tools import CASE, Tools
from casewright_contracts.values import canonical, clean
from casewright_gateway.effects.evidence import STALE
from casewright_gateway.effects.targets import Commit, Finished, Later, Recollection
from casewright_gateway.records.lookups import Lookup, find
from casewright_runtime.database import Database
from casewright_runtime.logs import explain

_NO_PACK = Later(
    "The gateway does not have this pack. Give all services the same CASEWRIGHT_PACKS.",
    waits_for="setup",
)
_NOT_READY = Later("The tool could not be reached. The gateway's log names the fault.")

log = logging.getLogger("casewright.gateway")


@dataclass(frozen=True)
class PackTools:
    database: Database
    packs: Mapping[str, Tools]
    name: str = "tool"

    async def deliver(self, key: str, action: Action, commit: Commit) -> Finished | Later:
        asked = False

        async def ask_to_commit() -> None:
            nonlocal asked
            asked = True
            await commit()

        try:
            return await self._write(key, action, ask_to_commit)
        except Exception as error:
            if asked:
                raise
            log.error("effect %s could not be prepared: %s", key, explain(error))
            return _NOT_READY

    async def recall(self, key: str) -> Recollection:
        """A tool cannot be asked, so a call that fell silent is never made again."""
        return "cannot_say"

    async def _write(self, key: str, action: Action, commit: Commit) -> Finished | Later:
        lookup = Lookup.of(action.tenant_id, CASE, "id", action.case_id)
        async with self.database.transaction() as transaction:
            found = (await find(transaction, [lookup]))[lookup]
        if not found:
            return STALE
        tools = self.packs.get(found[0].pack)
        if tools is None or tools.write is None:
            return _NO_PACK
        call = ToolCall(tool=action.type, arguments=action.arguments)
        written = await tools.write(found[0].record(), call, key, commit)
        output = None if written.output is None else canonical(clean(written.output))
        if output and len(output.encode()) > OBSERVATION_BYTES_MAX:
            return Finished(written.outcome, f"{written.detail} Its answer is too large to keep.")
        return Finished(written.outcome, written.detail, output)
