"""Which model a run calls next, or why none."""

from collections.abc import Mapping, Sequence
from typing import Any

from casewright_contracts.messages import RequestPlan
from casewright_contracts.models import RATE_LIMITED, AgentPrompt, ModelFailure, Prompt
from casewright_contracts.observations import Fault
from casewright_worker.models.catalog import Catalog, NotSetUp
from casewright_worker.models.failures import LESSONS
from casewright_worker.models.model import Model

_TOO_SLOW_TO_REPEAT = ("timeout", "no_answer")
AGENTS_ATTEMPTS = 5
"""A governed agent has no workflow to take over, so it is given up later."""

_NONE_SET = (
    "No model is set. In the agent-worker's environment set CASEWRIGHT_MODEL=anthropic:NAME and "
    "ANTHROPIC_API_KEY, or CASEWRIGHT_MODEL=openai:NAME and either OPENAI_API_KEY or, for a server "
    "of your own, OPENAI_BASE_URL. The mode `workflow` needs no model."
)


def own_models(prompt: Prompt | None) -> Mapping[str, Any]:
    return prompt.conversation.models if isinstance(prompt, AgentPrompt) else {}


async def unconfigured(
    catalog: Catalog, request: RequestPlan, prompt: Prompt | None = None
) -> Fault | None:
    own = own_models(prompt)
    names = catalog.candidates(request.model, own)
    try:
        if not names:
            raise NotSetUp(_NONE_SET)
        await catalog.load(names[0], own.get(names[0]))
    except NotSetUp as lack:
        return Fault(code="model_not_configured", message=str(lack))
    return None


async def choose(catalog: Catalog, request: RequestPlan, prompt: Prompt) -> Model | Fault:
    """A run uses the model that its request names, or else `CASEWRIGHT_MODEL`, and after that
    `CASEWRIGHT_FALLBACK_MODEL`. With no model or no key, it stops as `model_not_configured`.

    A run's `models` says which models answered, its `fallback` why one was given up, and its
    `planner` who made the final decision.
    """
    own = own_models(prompt)
    names = catalog.candidates(request.model, own)
    if not names:
        return Fault(code="no_model", message=_NONE_SET)
    governed = isinstance(prompt, AgentPrompt)
    if not request.contract.budgets.model_calls and not governed:
        return Fault(code="no_model", message="The run's contract allows no model calls.")
    reasons = []
    for name in names:
        failures = [failure for failure in request.model_failures if failure.model == name]
        if name in request.revoked_models:
            reasons.append(f"{name} is revoked.")
        elif _given_up(failures, patient=governed and name == names[-1]):
            reasons.append(f"{name} failed: {failures[-1].message}")
        else:
            try:
                model = await catalog.load(name, own.get(name))
            except NotSetUp as lack:
                reasons.append(str(lack))
                continue
            if not model.breaker.is_open():
                return model
            reasons.append(f"{name} has failed again and again, so it is left alone for a while.")
    return Fault(code="model_unavailable", message=" ".join(reasons))


def _given_up(failures: Sequence[ModelFailure], *, patient: bool) -> bool:
    """A failed call has a code, and a message that says what to do. The code decides what follows:

    - The same model is tried once more after `connection`, `server_error`, `invalid_response`,
      `too_late` and `worker_stopped`.
    - It is asked in another way from then on after `tools_unsupported`, `responses_unsupported` and
      `max_tokens_unsupported`.
    - The fallback model is tried after `timeout`, `authentication`, `quota`, `unknown_model`,
      `context_window`, `request_rejected` and `refused`.
    - After `rate_limited`, the run waits for as long as the orchestrator allows.

    A governed agent's last model gets five attempts, since no workflow can take over from it.
    """
    if not all(each.retryable for each in failures):
        return True
    codes = [each.code for each in failures if each.code != RATE_LIMITED]
    for lesson in LESSONS & set(codes):
        codes.remove(lesson)
    if patient:
        return len(codes) >= AGENTS_ATTEMPTS
    return len(codes) >= 2 or any(code in _TOO_SLOW_TO_REPEAT for code in codes)
