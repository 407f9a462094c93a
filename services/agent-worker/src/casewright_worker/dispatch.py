"""Takes plan requests off the bus. A slow one gets a task, so it holds up no partition.

The task, and never the consumer, waits for a place. No more can wait than the orchestrator has
steps open, and none for longer than its step.

An answer that is lost is asked for again, so the worker needs no outbox.
"""

import asyncio
import logging
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager

from casewright_contracts.messages import ContinuePlan, PlanForgotten, RequestPlan
from casewright_runtime.bus import Afterwards, Packet
from casewright_runtime.clock import now
from casewright_runtime.logs import explain
from casewright_runtime.messaging import Messenger
from casewright_runtime.wire import Received, pack
from casewright_worker.planning import Planning

GRANTS_REMEMBERED = 100_000
SEND_PAUSES_SECONDS = (0.2, 1, 2, 5, 10, 10, 10, 0)
DRAIN_SECONDS = 4

log = logging.getLogger("casewright.worker")


class Dispatcher:
    """A reservation reaches the worker as a grant, which one process uses only once. If Kafka
    delivers it again to another process, the model may be called twice. Every call that is reported
    is charged."""

    def __init__(self, post: Messenger, planning: Planning, calls_at_once: int) -> None:
        self._post = post
        self._planning = planning
        self._model_calls = asyncio.Semaphore(calls_at_once)
        self._async_planners = asyncio.Semaphore(calls_at_once)
        self._tasks: set[asyncio.Task[None]] = set()
        self._seen: OrderedDict[tuple[str, str, int], None] = OrderedDict()

    async def handle(
        self, batch: Sequence[Received[RequestPlan | ContinuePlan]]
    ) -> Afterwards | None:
        slow, answers, moment = [], [], now()
        for each in batch:
            if (received := self._planning.kept.in_full(each)) is None:
                forgotten = PlanForgotten.model_validate(each.message.model_dump(exclude={"type"}))
                answers.append(pack(forgotten, each.traceparent))
            # A grant that is too late is still answered, to give its reservation back.
            elif received.message.grant or received.message.not_after > moment:
                if self._planning.is_slow(received.message):
                    slow.append(received)
                else:
                    answers.append(await self._planning.answer(received))
        await self._post.send(answers)

        async def begin_slow() -> None:
            for received in slow:
                self._begin(received)

        # Not before the offset is committed, or a replica that took over would call again.
        return begin_slow if slow else None

    async def drain(self) -> None:
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=DRAIN_SECONDS)
        for task in self._tasks:
            task.cancel()

    def _begin(self, received: Received[RequestPlan]) -> None:
        step = (received.message.run_id, received.message.step_id, received.message.attempt)
        # A grant that comes again has its answer under way. A second call would be billed too.
        if step in self._seen:
            return
        self._seen[step] = None
        if len(self._seen) > GRANTS_REMEMBERED:
            self._seen.popitem(last=False)
        task = asyncio.create_task(self._answer(received))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _answer(self, received: Received[RequestPlan]) -> None:
        try:
            async with self._place_for(received.message):
                answer = await self._planning.answer(received)
            await self._deliver(answer)
        except Exception as error:
            log.error("a grant of run %s got no answer: %s", received.message.key, explain(error))

    @asynccontextmanager
    async def _place_for(self, request: RequestPlan) -> AsyncIterator[None]:
        places = self._model_calls if request.grant else self._async_planners
        try:
            async with asyncio.timeout((request.not_after - now()).total_seconds()):
                await places.acquire()
        except TimeoutError:
            # Too late to call anything, so it needs no place. The answer gives its grant back.
            yield
            return
        try:
            yield
        finally:
            places.release()

    async def _deliver(self, packet: Packet) -> None:
        """This answer is paid for. It is sent again under its one id, so it is charged once."""
        for pause in SEND_PAUSES_SECONDS:
            if all(await self._post.try_send([packet])):
                return
            await asyncio.sleep(pause)
        log.warning("the bus has not taken a model's answer; its reservation stands")
