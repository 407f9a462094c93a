"""One declared tool, with the checks and bounds that stand between a planner and its system."""

import asyncio

from casewright_contracts.messages import CallTool
from casewright_contracts.observations import DeclaredTool, Fault
from casewright_contracts.tools import Reading
from casewright_contracts.values import Json
from casewright_gateway.connectors import schemas
from casewright_gateway.connectors.tools_file import ToolEntry
from casewright_gateway.outbound.answers import BUSY, ExternalSystem, Failed, Output, reading
from casewright_gateway.outbound.credentials import Credentials
from casewright_runtime.breaker import Breaker
from casewright_runtime.clock import now


class OwnTool:
    def __init__(
        self,
        declared: DeclaredTool,
        entry: ToolEntry,
        system: ExternalSystem,
        credentials: Credentials,
        breaker: Breaker,
    ) -> None:
        self.declared = declared
        self.serves = entry.serves
        self.close = system.close
        self._fixed = entry.fixed
        self._system = system
        self._credentials = credentials
        self._breaker = breaker
        self._slots = asyncio.Semaphore(entry.at_once)

    async def read(self, command: CallTool) -> Reading[Output] | Fault:
        """The gateway makes one attempt at each call. After these errors, the run repeats it.

        - `tool_timeout`, `tool_unavailable`: no answer in time, no connection, or HTTP 408 or 5xx.
        - `tool_rate_limited`: HTTP 429.
        - `tool_busy`: the call could not start in time, or the tool has used its share of
          `CASEWRIGHT_SLOW_READS_MAX`.
        - `circuit_open`: the tool has had `CASEWRIGHT_TOOL_BREAKER_FAILURES` such errors in a row.
          One call tries it again every `CASEWRIGHT_TOOL_BREAKER_SECONDS`.

        These errors are final:

        - `tool_denied`: it is not declared for this tenant and pack, or is not a read.
        - `invalid_arguments`: they break the schema, or set a fixed argument.
        - `unsafe_argument`: a value for the path is empty, or holds a step `.` or `..`.
        - `tool_unauthorised`: HTTP 401 or 403.
        - `tool_failed`: the tool reported an error, a redirect or another 4xx. Only an MCP internal
          error is repeated.
        - `invalid_output`, `output_too_large`: the answer cannot be used.
        """
        try:
            arguments = self._arguments(command)
            await self._take_slot(command)
            try:
                result = await self._attempt(arguments)
            finally:
                self._slots.release()
            return reading(self.declared.name, result, self._credentials)
        except Failed as failure:
            return failure.fault(self._credentials)

    def _arguments(self, command: CallTool) -> Json:
        given = command.call.arguments
        if taken := sorted(self._fixed.keys() & given.keys()):
            raise Failed("invalid_arguments", f"Only the gateway sets {', '.join(taken)}.")
        if misfit := schemas.misfit(given, self.declared.input_schema):
            raise Failed("invalid_arguments", misfit)
        ours = {"tenant_id": command.tenant_id, "case_id": command.case_id}
        return {**given, **{name: ours[source] for name, source in self._fixed.items()}}

    async def _take_slot(self, command: CallTool) -> None:
        """Waits only while an answer could still come in time."""
        if self._breaker.is_open():
            raise _circuit_open()
        patience = (command.not_after - now()).total_seconds() - self.declared.seconds
        try:
            async with asyncio.timeout(max(0, patience)):
                await self._slots.acquire()
        except TimeoutError:
            raise Failed(BUSY.code, BUSY.message, retryable=True) from None

    async def _attempt(self, arguments: Json) -> object:
        if not self._breaker.admit():
            raise _circuit_open()
        seconds = self.declared.seconds
        try:
            async with asyncio.timeout(seconds):
                result = await self._system.call(arguments)
        except TimeoutError:
            self._breaker.failed()
            message = f"The tool gave no answer within {seconds:g} s."
            raise Failed("tool_timeout", message, retryable=True) from None
        except Failed as failure:
            # "No such order" is an answer: one run's bad questions must not shut out the others.
            if failure.retryable:
                self._breaker.failed()
            elif failure.code != "unsafe_argument":
                self._breaker.succeeded()
            raise
        self._breaker.succeeded()
        return result


def _circuit_open() -> Failed:
    message = "The tool has failed several times in a row, and is left alone for a while."
    return Failed("circuit_open", message, retryable=True)
