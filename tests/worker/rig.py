"""The worker on a bus that only records, with a planner that asks one question."""

import asyncio
from datetime import timedelta
from decimal import Decimal
from itertools import count

from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from casewright_contracts.contract import Authority, Goal, RunContract
from casewright_contracts.messages import RequestPlan
from casewright_contracts.models import Function, Grant, ModelAnswer, ModelFailure, Prompt
from casewright_contracts.observed import Observed, ToolFailed
from casewright_contracts.proposals import Escalate, Read, Unusable
from casewright_contracts.runs import Usage
from casewright_runtime.clock import new_id, now
from casewright_runtime.service import Runtime
from casewright_runtime.signing import new_key
from casewright_runtime.tracing import Tracer
from casewright_runtime.wire import Received
from casewright_worker.service import NAME, Settings, build

SECRET = "Mrs Quill of Harbour Lane"
LOOK_UP = Function(
    name="look_up",
    description="Finds a record.",
    parameters={"type": "object", "properties": {"id": {"type": "string"}}},
)
PROMPT = Prompt(slot="t0", instructions="Investigate.", content=SECRET, functions=(LOOK_UP,))
CONTRACT = RunContract(goal=Goal(type="toy", success="done"), authority=Authority())

_steps = count()


def asking(*prompts):
    def planner(request):
        observed = Observed(request.observations)
        try:
            answer = [observed.ask(prompt) for prompt in prompts][-1]
        except ToolFailed as failure:
            return Escalate(reason=failure.fault.code)
        return Unusable(reason=answer.flaw) if answer.flaw else Read(calls=answer.calls)

    return planner


def request(seconds=20, **fields):
    given = {
        "tenant_id": "acme",
        "run_id": "run-1",
        "case_id": "C-1",
        "step_id": f"s{next(_steps)}",
        "attempt": 1,
        "not_after": now() + timedelta(seconds=seconds),
        "pack": "toy",
        "mode": "agent",
        "contract": CONTRACT,
        "usage": Usage(),
        "observations": (),
    }
    return RequestPlan(**given | fields)


def granted(model, **fields):
    return request(grant=Grant(model=model, cost_usd=Decimal("0.3")), **fields)


def failure(model, code, retryable=True):
    return ModelFailure(model=model, code=code, message=f"It was {code}.", retryable=retryable)


def said(answer):
    (observation,) = answer.answers
    return ModelAnswer.model_validate(observation.output)


async def until(condition, seconds=20):
    async with asyncio.timeout(seconds):
        while not condition():
            await asyncio.sleep(0.005)


class Worker:
    def __init__(self, planner, **settings):
        self.settings = Settings(key_plan_requests=new_key(), key_proposals=new_key(), **settings)
        self.runtime = Runtime(NAME, self.settings, self)
        self._exporter = InMemorySpanExporter()
        self.runtime.tracer = Tracer(NAME, self._exporter)
        modes = dict.fromkeys(("workflow", "agent", "team", "auto"), planner)
        self.service = build(self.runtime, self.settings, {"toy": modes})
        self.received = {}
        self.sends_to_doubt = 0

    async def publish(self, packets):
        for packet in packets:
            received = self.runtime.post.wire.open(packet)
            self.received[received.id] = received.message
        if packets and self.sends_to_doubt:
            self.sends_to_doubt -= 1
            return [False] * len(packets)
        return [True] * len(packets)

    @property
    def answers(self):
        return list(self.received.values())

    async def take(self, *requests):
        batch = [Received(new_id(), None, each) for each in requests]
        if afterwards := await self.service.handle(batch):
            await afterwards()

    async def answer(self, request):
        await self.take(request)
        await until(lambda: any(each.step_id == request.step_id for each in self.answers))
        return next(each for each in self.answers if each.step_id == request.step_id)

    async def ask(self, seconds=20, **fields):
        """As the orchestrator does: ask for a plan, then grant what the worker wants."""
        self.grant = (await self.answer(request(**fields))).proposal.grant
        return await self.answer(request(seconds, grant=self.grant, **fields))

    def spans(self):
        self.runtime.tracer.close()
        return self._exporter.get_finished_spans()

    def metric(self, name, **labels):
        return self.runtime.metrics.get_sample_value(f"casewright_model_{name}", labels)
