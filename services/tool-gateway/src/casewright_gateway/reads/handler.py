"""Answers a batch of tool calls. A read changes nothing, so it needs no inbox and no outbox."""

import asyncio
from collections.abc import Sequence

from casewright_contracts.messages import CallTool, ToolObserved
from casewright_contracts.observations import FILES_UNREAD
from casewright_gateway.documents.pictures import Pictures
from casewright_gateway.documents.texts import Texts
from casewright_gateway.reads.calls import Toolbox
from casewright_gateway.reads.scope import CaseScope, Finder
from casewright_runtime.bus import Packet
from casewright_runtime.clock import now
from casewright_runtime.service import StatefulRuntime
from casewright_runtime.wire import Received, pack

STRAGGLER_SECONDS = 0.25
"""How long the answers that are ready wait for the rest of their batch."""


class Reads:
    def __init__(
        self, runtime: StatefulRuntime, toolbox: Toolbox, texts: Texts, pictures: Pictures
    ) -> None:
        self._pictures = pictures
        self._texts = texts
        self._runtime = runtime
        self._toolbox = toolbox

    async def answer(self, batch: Sequence[Received[CallTool]]) -> None:
        finder = Finder(self._runtime.database)
        moment = now()
        due = [received for received in batch if received.message.not_after >= moment]
        calls = {asyncio.create_task(self._call(received, finder)) for received in due}
        try:
            running = calls
            while running:
                done, running = await asyncio.wait(running, timeout=STRAGGLER_SECONDS)
                if finder.failure:
                    # A tool may have caught it, and answered as if there were no such record.
                    raise finder.failure
                await self._runtime.post.send([call.result() for call in done])
        finally:
            for call in calls:
                call.cancel()
            await asyncio.gather(*calls, return_exceptions=True)
            await finder.close()

    async def _call(self, received: Received[CallTool], finder: Finder) -> Packet:
        command = received.message
        with self._runtime.tracer.span(
            f"execute_tool {command.call.tool}",
            received.traceparent,
            run_id=command.run_id,
            tool=command.call.tool,
            attempt=command.attempt,
        ) as span:
            scope = CaseScope(
                finder, self._texts, self._pictures, command.tenant_id, command.case_id
            )
            observation = await self._toolbox.observe(command, scope)
            if observation.error and observation.error.code != FILES_UNREAD:
                span.fail(observation.error.code)
        answer = ToolObserved(
            tenant_id=command.tenant_id,
            run_id=command.run_id,
            step_id=command.step_id,
            attempt=command.attempt,
            observation=observation,
        )
        return pack(answer, span.traceparent)
