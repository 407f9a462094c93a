"""Answers one plan request: runs its planner, and gets it the model's answer that it asks for."""

import asyncio
import inspect
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal

from pydantic import TypeAdapter

from casewright_contracts.messages import PlanFailed, PlanProposed, RequestPlan, StepMessage
from casewright_contracts.models import AgentPrompt, Grant, ModelAnswer, Prompt, Spent
from casewright_contracts.observations import Fault, Observation
from casewright_contracts.observed import NotAsked
from casewright_contracts.planners import OwnAgent, Planner, Planners, WaitingPlanner
from casewright_contracts.proposals import AskModel, Proposal, Read
from casewright_contracts.values import clean
from casewright_runtime.bus import Packet
from casewright_runtime.clock import now
from casewright_runtime.logs import explain
from casewright_runtime.tracing import Tracer
from casewright_runtime.wire import Received, pack
from casewright_worker.fingerprints import Fingerprints
from casewright_worker.models import choice
from casewright_worker.models.caller import ModelCaller
from casewright_worker.models.catalog import Catalog, NotSetUp
from casewright_worker.request_cache import RequestCache

QUESTIONS_MAX = 32
"""In one plan. A planner that asks anew whenever no model answers would never end."""

_NEED_A_MODEL = ("agent", "auto")
_PROPOSAL: TypeAdapter[Proposal] = TypeAdapter(Proposal)

log = logging.getLogger("casewright.worker")


@dataclass
class _Progress:
    """One request, with what has been learned and spent in answering it."""

    request: RequestPlan
    traceparent: str
    spent: Spent | None
    answers: tuple[Observation, ...] = ()

    def observe(self, prompt: Prompt, said: ModelAnswer | Fault) -> None:
        if isinstance(said, Fault):
            answer = Observation(call=prompt.call, observed_at=now(), error=said)
        else:
            answer = Observation(call=prompt.call, observed_at=now(), output=said.model_dump())
            others = tuple(f for f in self.request.model_failures if f.model != said.model)
            self.request = self.request.model_copy(update={"model_failures": others})
        self.answers += (answer,)
        observations = (*self.request.observations, answer)
        self.request = self.request.model_copy(update={"observations": observations})


class Planning:
    def __init__(
        self, tracer: Tracer, packs: Mapping[str, Planners], catalog: Catalog, caller: ModelCaller
    ) -> None:
        self._tracer = tracer
        self._packs = packs
        self._catalog = catalog
        self._caller = caller
        self._fingerprints = Fingerprints(catalog, packs)
        self.kept = RequestCache()

    def is_slow(self, request: RequestPlan) -> bool:
        planner = self._planner_for(request)
        return (
            bool(request.grant)
            or isinstance(planner, OwnAgent)
            or inspect.iscoroutinefunction(planner)
        )

    async def answer(self, received: Received[RequestPlan]) -> Packet:
        request, agent = received.message, received.message.agent
        ids = {name: getattr(request, name) for name in StepMessage.__pydantic_fields__}
        # The span of a team's agent, which lasts over all its plans, is the orchestrator's.
        alone = request.mode != "workflow" and not request.seat
        planner = request.seat.name if request.seat else request.mode
        name = f"invoke_agent {agent}" if alone else f"plan {planner}"
        with self._tracer.span(name, received.traceparent) as span:
            span.set(run_id=request.run_id, agent=agent, attempt=request.attempt)
            if alone:
                span.annotate({"gen_ai.operation.name": "invoke_agent", "gen_ai.agent.name": agent})
            nothing = Spent(model=request.grant.model, calls=0) if request.grant else None
            so_far = _Progress(request, span.traceparent, nothing)
            governed = isinstance(self._planner_for(request), OwnAgent)
            try:
                outcome = await self._plan(so_far)
                if not isinstance(outcome, Fault):
                    span.set(action=outcome.action)
                    proposed = PlanProposed(
                        **ids,
                        proposal=outcome,
                        answers=so_far.answers,
                        spent=so_far.spent,
                        fingerprint=self._fingerprints.of(request),
                        kept_as=self.kept.keep(received) if isinstance(outcome, Read) else None,
                    )
                    return pack(proposed, span.traceparent)
            except Exception as error:
                log.error("the planner of run %s failed: %s", request.run_id, explain(error))
                # A governed agent's plan reaches its MCP servers, which can be down for a while.
                message = f"Planning failed: {explain(error)}"
                outcome = Fault(code="planner_error", message=message, retryable=governed)
            span.fail(outcome.code)
            answers = so_far.answers if governed else ()
            failed = PlanFailed(**ids, fault=outcome, spent=so_far.spent, answers=answers)
            return pack(failed, span.traceparent)

    def _planner_for(self, request: RequestPlan) -> Planner | WaitingPlanner | None:
        return self._packs.get(request.pack, {}).get(request.mode)

    async def _plan(self, so_far: _Progress) -> Proposal | Fault:
        request = so_far.request
        needs_model = request.seat.uses_model if request.seat else request.mode in _NEED_A_MODEL
        planner = self._planner_for(request)
        if planner is None:
            message = f"The worker has no {request.mode} planner for the {request.pack} pack."
            return Fault(code="planner_not_installed", message=message, retryable=True)
        needs_model = needs_model and not isinstance(planner, OwnAgent)
        if needs_model and (fault := await choice.unconfigured(self._catalog, request)):
            return fault
        wanted = await _run(planner, request)
        if request.grant and isinstance(wanted, Prompt):
            if fault := await self._call(so_far, request.grant, wanted):
                return fault
            wanted = await _run(planner, so_far.request)
        return await self._propose(so_far, planner, wanted)

    async def _call(self, so_far: _Progress, grant: Grant, prompt: Prompt) -> Fault | None:
        """Use the grant. If that cannot be done after all, a model is chosen afresh."""
        request = so_far.request
        if grant.model in request.revoked_models:
            return None
        try:
            model = await self._catalog.load(
                grant.model, choice.own_models(prompt).get(grant.model)
            )
        except NotSetUp:
            return None
        question = model.question(prompt, request.model_failures, grant.cost_usd)
        if model.greatest_cost(question) > grant.cost_usd or not model.breaker.admit():
            return None
        # Should our own code fail from here on, the call must not pass for unmade.
        so_far.spent = Spent(model=grant.model, calls=1, cost_usd=grant.cost_usd, estimated=True)
        said, so_far.spent = await self._caller.call(
            model, question, request, grant, so_far.traceparent
        )
        if isinstance(said, Fault):
            return said
        so_far.observe(prompt, said)
        return None

    async def _propose(
        self, so_far: _Progress, planner: Planner | WaitingPlanner, wanted: Proposal | Prompt
    ) -> Proposal | Fault:
        for _ in range(QUESTIONS_MAX):
            if not isinstance(wanted, Prompt):
                return wanted
            request = so_far.request
            chosen = await choice.choose(self._catalog, request, wanted)
            if not isinstance(chosen, Fault):
                # A longer reply is allowed for only if as much again is left beside it.
                left = (request.contract.budgets.cost_usd - _charged(so_far)) / 2
                cost = chosen.cost_to_reserve(chosen.question(wanted, request.model_failures, left))
                return AskModel(by=request.mode, grant=Grant(model=chosen.name, cost_usd=cost))
            if isinstance(wanted, AgentPrompt):
                # Nothing can take over from it. So the run stops, and can be resumed at this point.
                return await choice.unconfigured(self._catalog, request, wanted) or chosen
            so_far.observe(wanted, chosen)
            wanted = await _run(planner, so_far.request)
        message = f"The planner asked {QUESTIONS_MAX} questions that no model could answer."
        return Fault(code="planner_error", message=message)


def _charged(so_far: _Progress) -> Decimal:
    """With what this request's call has cost in place of its grant."""
    grant, spent = so_far.request.grant, so_far.spent
    return so_far.request.usage.cost_usd + (
        spent.cost_usd - grant.cost_usd if grant and spent else 0
    )


async def _run(planner: Planner | WaitingPlanner, request: RequestPlan) -> Proposal | Prompt:
    try:
        proposal = planner(request)
        if inspect.isawaitable(proposal):
            async with asyncio.timeout((request.not_after - now()).total_seconds()):
                proposal = await proposal
        return _PROPOSAL.validate_python(clean(proposal.model_dump()))
    except NotAsked as wanted:
        return wanted.prompt
