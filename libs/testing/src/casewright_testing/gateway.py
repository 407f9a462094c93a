"""Stands in for the gateway: runs the pack's tools on records in memory."""

import asyncio
from collections import Counter
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from typing import Any

from casewright_contracts.messages import CallTool
from casewright_contracts.observations import (
    OBSERVATION_BYTES_MAX,
    OPEN_CASE,
    DeclaredTool,
    Evidence,
    Fault,
    Observation,
    OpenedCase,
    ToolCall,
)
from casewright_contracts.tools import CASE, DeclaredAnswer, Reading, Tools
from casewright_contracts.values import Json, clean, digest
from casewright_testing.records import PACK, MemoryRecords, MemoryScope

StandIns = Mapping[str, Callable[[Json], object]]
"""For each of the tenant's own reading tools, its result from its arguments."""

TOOL_SECONDS = 5
"""How long a call that times out takes."""

_TIMED_OUT = Fault(
    code="tool_timeout", message=f"The tool gave no answer within {TOOL_SECONDS} s.", retryable=True
)


class Gateway:
    def __init__(
        self, tools: Tools, records: MemoryRecords, timeouts: Mapping[str, int], declared: StandIns
    ) -> None:
        self._declared = declared
        self._tools = {tool.spec.name: tool for tool in tools.tools}
        if unknown := set(timeouts) - {OPEN_CASE, *self._tools, *declared}:
            raise ValueError(f"The pack has no tool {', '.join(sorted(unknown))} to time out.")
        self._records = records
        self._timeouts = Counter(timeouts)
        self.reads: list[ToolCall] = []

    def observe(self, command: CallTool, now: datetime) -> tuple[float, Observation]:
        """The seconds that the call takes, and its answer."""
        call = command.call
        if call.tool != OPEN_CASE:
            self.reads.append(call)
        if self._timeouts[call.tool] > 0:
            self._timeouts[call.tool] -= 1
            return TOOL_SECONDS, Observation(call=call, observed_at=now, error=_TIMED_OUT)
        answer = self._open(command.case_id) if call.tool == OPEN_CASE else self._read(command)
        if isinstance(answer, Reading):
            observation = Observation(
                call=call,
                observed_at=now,
                output=clean(answer.output.model_dump(mode="json")),
                evidence=tuple(answer.evidence),
                image=answer.image,
            )
            if (size := len(observation.model_dump_json().encode())) <= OBSERVATION_BYTES_MAX:
                return 0, observation
            message = f"The answer has {size:,} bytes; the limit is {OBSERVATION_BYTES_MAX:,}."
            answer = Fault(code="output_too_large", message=message)
        return 0, Observation(call=call, observed_at=now, error=answer)

    def _open(self, case_id: str) -> Reading[Any] | Fault:
        case = self._records.get(CASE, case_id)
        if case is None:
            return Fault(code="case_not_found", message="The desk has no case with this id.")
        opened = OpenedCase(
            pack=PACK,
            case_id=case.id,
            version=case.version,
            body=case.body,
            contracts=self._records.contracts,
            tools=tuple(
                DeclaredTool(
                    name=name,
                    description=name,
                    input_schema={"type": "object"},
                    side_effect="read",
                    seconds=TOOL_SECONDS,
                )
                for name in self._declared
            ),
        )
        return Reading(opened, [case.evidence])

    def _read(self, command: CallTool) -> Reading[Any]:
        if stand_in := self._declared.get(name := command.call.tool):
            answer = DeclaredAnswer(result=stand_in(command.call.arguments))
            sha256 = digest(answer)
            return Reading(answer, [Evidence(ref=f"tool://{name}@{sha256}", sha256=sha256)])
        tool = self._tools.get(command.call.tool)
        if tool is None:
            raise LookupError(f"RULES has the tool '{command.call.tool}', but TOOLS does not.")

        async def read() -> Reading[Any]:
            arguments = tool.spec.arguments.model_validate(command.call.arguments)
            scope = MemoryScope(self._records, command.case_id, tool.spec.recalls)
            return await tool.read(scope, arguments)

        # In a thread, so that this works in an async test too.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, read()).result()
