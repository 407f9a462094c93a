"""Which model a run calls next, or why none."""

from collections.abc import Sequence

from casewright_contracts.messages import RequestPlan
from casewright_contracts.models import ModelFailure
from casewright_contracts.observations import Fault
from casewright_worker.models.catalog import Catalog

_TOO_SLOW_TO_REPEAT = ("timeout", "no_answer")
_WORTH_A_THIRD_TRY = ("rate_limited", "tools_unsupported")

_NONE_SET = (
    "No model is set. In the agent-worker's environment set CASEWRIGHT_MODEL=anthropic:NAME and "
    "ANTHROPIC_API_KEY, or CASEWRIGHT_MODEL=openai:NAME and either OPENAI_API_KEY or, for a server "
    "of your own, OPENAI_BASE_URL. The mode `workflow` needs no model."
)


def unconfigured(catalog: Catalog, request: RequestPlan) -> Fault | None:
    names = catalog.candidates(request.model)
    message = catalog.lacks(names[0]) if names else _NONE_SET
    return Fault(code="model_not_configured", message=message) if message else None


def choose(catalog: Catalog, request: RequestPlan) -> str | Fault:
    names = catalog.candidates(request.model)
    if not names:
        return Fault(code="no_model", message=_NONE_SET)
    if not request.contract.budgets.model_calls:
        return Fault(code="no_model", message="The run's contract allows no model calls.")
    reasons = []
    for name in names:
        if (reason := _unusable(catalog, request, name)) is None:
            return name
        reasons.append(reason)
    return Fault(code="model_unavailable", message=" ".join(reasons))


def _unusable(catalog: Catalog, request: RequestPlan, name: str) -> str | None:
    if name in request.revoked_models:
        return f"{name} is revoked."
    failures = [failure for failure in request.model_failures if failure.model == name]
    if _given_up(failures):
        return f"{name} failed: {failures[-1].message}"
    if catalog.is_left_alone(name):
        return f"{name} has failed again and again, so it is left alone for a while."
    return catalog.lacks(name)


def _given_up(failures: Sequence[ModelFailure]) -> bool:
    if any(not each.retryable or each.code in _TOO_SLOW_TO_REPEAT for each in failures):
        return True
    return len(failures) >= 3 or sum(each.code not in _WORTH_A_THIRD_TRY for each in failures) >= 2
