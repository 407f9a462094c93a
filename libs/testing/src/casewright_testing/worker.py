"""Stands in for the worker: runs the pack's planners, and asks a scripted model under a grant."""

import asyncio
from collections.abc import Awaitable
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from decimal import Decimal
from inspect import isawaitable
from typing import Any

from casewright_contracts.messages import PlanFailed, PlanProposed, RequestPlan
from casewright_contracts.models import Grant, Prompt, Spent
from casewright_contracts.observations import Fault, Observation
from casewright_contracts.observed import NotAsked
from casewright_contracts.planners import Planners
from casewright_contracts.proposals import AskModel, Proposal
from casewright_testing.pack_errors import watched_planner
from casewright_testing.scripts import MODEL, ScriptedModel

QUESTIONS_MAX = 32
FAILURES_MAX = 2

_NO_MODEL = "No model is set. Give the rehearsal a ScriptedModel."


class Worker:
    def __init__(self, planners: Planners, model: ScriptedModel | None) -> None:
        self._planners = {mode: watched_planner(planner) for mode, planner in planners.items()}
        self._model = model
        self.prompts: list[Prompt] = []

    def answer(self, request: RequestPlan, now: datetime) -> PlanProposed | PlanFailed:
        fields: dict[str, Any] = request.model_dump(
            include={"tenant_id", "run_id", "step_id", "attempt"}
        )
        if request.mode in ("agent", "auto") and not self._model:
            return PlanFailed(**fields, fault=Fault(code="model_not_configured", message=_NO_MODEL))
        answers: list[Observation] = []
        wanted = self._plan(request, answers)
        if request.grant and self._model and isinstance(wanted, Prompt):
            said = self._model.answer(len(self.prompts), wanted)
            self.prompts.append(wanted)
            cost = Decimal(0) if isinstance(said, Fault) else self._model.cost_usd
            fields["spent"] = Spent(model=MODEL, calls=1, cost_usd=cost)
            if isinstance(said, Fault):
                return PlanFailed(**fields, fault=said)
            answers.append(Observation(call=wanted.call, observed_at=now, output=said.model_dump()))
            request = request.model_copy(update={"model_failures": ()})
            wanted = self._plan(request, answers)
        for _ in range(QUESTIONS_MAX):
            if not isinstance(wanted, Prompt):
                return PlanProposed(**fields, proposal=wanted, answers=tuple(answers))
            chosen = self._choose(request)
            if isinstance(chosen, Grant):
                wanted = AskModel(by=request.mode, grant=chosen)
            else:
                answers.append(Observation(call=wanted.call, observed_at=now, error=chosen))
                wanted = self._plan(request, answers)
        raise RuntimeError(f"The planner asked {QUESTIONS_MAX} questions that no model answers.")

    def _plan(self, request: RequestPlan, answers: list[Observation]) -> Proposal | Prompt:
        if request.mode not in self._planners:
            raise LookupError(f"RULES has the mode '{request.mode}', but PLANNERS does not.")
        known = request.model_copy(update={"observations": (*request.observations, *answers)})
        try:
            proposal = self._planners[request.mode](known)
            return _awaited(proposal) if isawaitable(proposal) else proposal
        except NotAsked as question:
            return question.prompt

    def _choose(self, request: RequestPlan) -> Grant | Fault:
        if not self._model:
            return Fault(code="no_model", message=_NO_MODEL)
        if not request.contract.budgets.model_calls:
            return Fault(code="no_model", message="The run's contract allows no model calls.")
        failures = request.model_failures
        if len(failures) >= FAILURES_MAX or any(
            not each.retryable or each.code in ("timeout", "no_answer") for each in failures
        ):
            message = f"{MODEL} failed: {failures[-1].message}"
            return Fault(code="model_unavailable", message=message)
        return Grant(model=MODEL, cost_usd=self._model.cost_usd)


def _awaited(proposal: Awaitable[Proposal]) -> Proposal:
    async def wait() -> Proposal:
        return await proposal

    # In a thread, since the test may have an event loop running.
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(asyncio.run, wait()).result()
