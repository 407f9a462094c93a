"""Answers a batch of tool calls. A read changes nothing, so it needs no inbox and no outbox."""

import asyncio
from collections.abc import Collection, Sequence
from functools import partial

from casewright_contracts.messages import CallTool, ToolObserved
from casewright_contracts.observations import FILES_UNREAD, Fault, Observation
from casewright_gateway.documents.pictures import PageRenderer
from casewright_gateway.documents.texts import Texts
from casewright_gateway.outbound.answers import BUSY
from casewright_gateway.reads.background import Background
from casewright_gateway.reads.calls import ToolRunner
from casewright_gateway.reads.derived_cache import DerivedCache
from casewright_gateway.reads.scope import CaseScope, RecordFinder
from casewright_gateway.records import memories
from casewright_runtime.bus import Packet
from casewright_runtime.clock import now
from casewright_runtime.service import StatefulRuntime
from casewright_runtime.wire import Received, pack

STRAGGLER_SECONDS = 0.1
"""How long a batch waits for a read, before it leaves that to answer by itself."""

DATABASE_ROUNDS_MAX = 20
"""How many times as long it waits for the database: more batches would only add to its load."""

_Call = asyncio.Task[Packet]


class Reads:
    def __init__(
        self,
        runtime: StatefulRuntime,
        toolbox: ToolRunner,
        texts: Texts,
        pictures: PageRenderer,
        derived: DerivedCache,
        background: Background,
    ) -> None:
        self._runtime = runtime
        self._toolbox = toolbox
        self._texts = texts
        self._pictures = pictures
        self._background = background
        self._derived = derived

    async def answer(self, batch: Sequence[Received[CallTool]]) -> None:
        await self._background.room()
        moment = now()
        due = [each for each in batch if each.message.not_after >= moment]
        await self._answer_inline(
            [each for each in due if not self._toolbox.goes_out(each.message)]
        )
        # Last, so that a batch that fails and comes again calls no outside system twice.
        for received in due:
            if self._toolbox.goes_out(received.message):
                self._send_out(received)

    async def _answer_inline(self, batch: Sequence[Received[CallTool]]) -> None:
        finder = RecordFinder(self._runtime.database)
        running = {asyncio.create_task(self._call(received, finder)) for received in batch}
        calls = list(running)
        try:
            for _ in range(DATABASE_ROUNDS_MAX if running else 0):
                done, running = await asyncio.wait(running, timeout=STRAGGLER_SECONDS)
                waits_for_database = finder.busy
                await self._send(done, finder)
                if not (running and waits_for_database):
                    break
        except BaseException:
            await _abandon(calls, finder)
            raise
        if running:
            stragglers = [self._background.start(self._finish(each, finder)) for each in running]
            self._background.start(_tidy_after(stragglers, running, finder))
        else:
            await finder.close()

    def _send_out(self, received: Received[CallTool]) -> None:
        tool, finder = received.message.call.tool, RecordFinder(self._runtime.database)
        refusal = None if self._background.has_room_for(tool) else BUSY

        async def call_and_answer() -> None:
            await self._runtime.post.send([await self._call(received, finder, refusal)])

        self._background.start(call_and_answer(), None if refusal else tool)

    async def _finish(self, call: _Call, finder: RecordFinder) -> None:
        await call
        await self._send([call], finder)

    async def _send(self, done: Collection[_Call], finder: RecordFinder) -> None:
        if finder.failure:
            # A tool may have caught it, and answered as if there were no such record.
            raise finder.failure
        await self._runtime.post.send([call.result() for call in done])

    async def _call(
        self, received: Received[CallTool], finder: RecordFinder, refusal: Fault | None = None
    ) -> Packet:
        command, tool = received.message, received.message.call.tool
        with self._runtime.tracer.span(
            f"execute_tool {tool}",
            received.traceparent,
            run_id=command.run_id,
            tool=tool,
            attempt=command.attempt,
        ) as span:
            span.annotate({"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": tool})
            observation = await self._observe(command, finder, refusal)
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

    async def _observe(
        self, command: CallTool, finder: RecordFinder, refusal: Fault | None
    ) -> Observation:
        if refusal:
            return Observation(call=command.call, observed_at=now(), error=refusal)
        recalls = self._toolbox.recalls(command)
        recall = partial(memories.recall, finder.database, command, recalls) if recalls else None
        sources = self._texts, self._pictures, self._derived
        scope = CaseScope(finder, *sources, command.tenant_id, command.case_id, recall)
        return await self._toolbox.observe(command, scope)


async def _tidy_after(
    stragglers: Collection[asyncio.Task[None]], calls: Collection[_Call], finder: RecordFinder
) -> None:
    try:
        await asyncio.wait(stragglers)
    finally:
        await _abandon(calls, finder)


async def _abandon(calls: Collection[_Call], finder: RecordFinder) -> None:
    for call in calls:
        call.cancel()
    await asyncio.gather(*calls, return_exceptions=True)
    await finder.close()
