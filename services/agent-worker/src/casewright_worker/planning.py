"""Answers plan requests. An answer that is lost is asked for again, so it needs no outbox."""

import logging
from collections.abc import Mapping, Sequence

from pydantic import TypeAdapter

from casewright_contracts.messages import PlanFailed, PlanProposed, RequestPlan
from casewright_contracts.observations import Fault
from casewright_contracts.planners import Planners
from casewright_contracts.proposals import Proposal
from casewright_contracts.values import clean
from casewright_runtime.bus import Packet
from casewright_runtime.clock import now
from casewright_runtime.logs import explain
from casewright_runtime.service import Runtime
from casewright_runtime.wire import Received, pack

_PROPOSAL: TypeAdapter[Proposal] = TypeAdapter(Proposal)

log = logging.getLogger("casewright.worker")


class Planning:
    def __init__(self, runtime: Runtime, packs: Mapping[str, Planners]) -> None:
        self._runtime = runtime
        self._packs = packs

    async def handle(self, batch: Sequence[Received[RequestPlan]]) -> None:
        wanted = [received for received in batch if received.message.not_after > now()]
        await self._runtime.post.send([self._answer(received) for received in wanted])

    def _answer(self, received: Received[RequestPlan]) -> Packet:
        request = received.message
        ids = request.model_dump(include={"tenant_id", "run_id", "step_id", "attempt"})
        with self._runtime.tracer.span(f"plan {request.mode}", received.traceparent) as span:
            span.set(run_id=request.run_id, agent=request.agent, attempt=request.attempt)
            planner = self._packs.get(request.pack, {}).get(request.mode)
            if planner is None:
                message = f"The worker has no {request.mode} planner for the {request.pack} pack."
                fault = Fault(code="planner_not_installed", message=message, retryable=True)
            else:
                try:
                    proposal = _PROPOSAL.validate_python(clean(planner(request).model_dump()))
                    span.set(action=proposal.action)
                    return pack(PlanProposed(**ids, proposal=proposal), span.traceparent)
                except Exception as error:
                    log.error("the planner of run %s failed: %s", request.run_id, explain(error))
                    fault = Fault(
                        code="planner_error", message=f"Planning failed: {explain(error)}"
                    )
            span.fail(fault.code)
            return pack(PlanFailed(**ids, fault=fault), span.traceparent)
