"""Sends a planner only what is new to it, where its worker has kept the run's last request."""

from dataclasses import dataclass

from casewright_contracts.messages import ContinuePlan, RequestPlan

_CHANGING = {*ContinuePlan.REPLACES, "observations"}
_LASTING = [name for name in RequestPlan.model_fields if name not in _CHANGING]


@dataclass(slots=True)
class SentPlanRequest:
    message_id: str
    request: RequestPlan
    is_kept: bool = False


def shortened(request: RequestPlan, last: SentPlanRequest | None) -> RequestPlan | ContinuePlan:
    """A grant always goes in full, as it has one attempt only."""
    if last is None or not last.is_kept or request.grant:
        return request
    now, before, known = vars(request), vars(last.request), len(last.request.observations)
    if request.observations[:known] != last.request.observations:
        return request
    if [now[name] for name in _LASTING] != [before[name] for name in _LASTING]:
        return request
    news = {"kept_as": last.message_id, "observations": request.observations[known:]}
    return ContinuePlan.model_validate({**now, **news, "type": "continue_plan"})
