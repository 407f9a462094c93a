"""Route, then execute: the model picks one label, and that label's planner does the rest."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from pydantic import Field, ValidationError

from casewright_contracts.messages import RequestPlan
from casewright_contracts.models import ModelAnswer
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.observed import Observed, ToolFailed
from casewright_contracts.planners import Planner
from casewright_contracts.proposals import Escalate, Proposal
from casewright_contracts.values import Frozen
from casewright_planning.answers import AGENT, without_model
from casewright_planning.context import Context, NoRoom, Renderings, build_context
from casewright_planning.offers import UNKNOWN, Offer, Remarks, merged

CHOOSE_ROUTE = "choose_route"


@dataclass(frozen=True)
class Route:
    """`Route(description, planner)` is one choice of a `Router`. The model reads the
    description."""

    description: str
    planner: Planner


class _Choice(Frozen):
    route: str
    confidence: float = Field(ge=0, le=1, description="The chance that the route is right.")


@dataclass(frozen=True)
class Router:
    """Its model sees only the case, and calls `choose_route(route, confidence)` once."""

    instructions: str
    """For the model."""
    routes: Mapping[str, Route]
    """By label. The chosen route's planner does the rest."""
    fallback: Planner
    """Deterministic. It takes a low confidence, an invalid label, and a run without a model."""
    confidence_min: float = 0.7
    """A lower confidence runs the fallback."""
    renderings: Renderings = field(default_factory=dict)

    def __call__(self, request: RequestPlan) -> Proposal:
        try:
            prompt, cut = self._context(request)
            answer = Observed(request.observations).ask(prompt)
        except NoRoom as lack:
            return Escalate(reason=str(lack), reason_code="context_too_small", by=AGENT)
        except ToolFailed as failure:
            return without_model(request, failure.fault, self.fallback)
        planner, reason_code = self._chosen(answer)
        proposal = planner(request)
        remarks = merged(
            [
                Remarks(
                    reason_code=proposal.reason_code or reason_code,
                    rationale=proposal.rationale,
                    risk=proposal.risk,
                ),
                *(UNKNOWN.remarks(call.arguments) for call in answer.calls),
            ]
        )
        return proposal.model_copy(update={**remarks, "context_cut": cut or proposal.context_cut})

    def _chosen(self, answer: ModelAnswer) -> tuple[Planner, str]:
        if [call.tool for call in answer.calls] != [CHOOSE_ROUTE]:
            return self.fallback, "route_invalid"
        try:
            choice = _Choice.model_validate(answer.calls[0].arguments)
        except ValidationError:
            return self.fallback, "route_invalid"
        if choice.route not in self.routes:
            return self.fallback, "route_invalid"
        if choice.confidence < self.confidence_min:
            return self.fallback, "route_unsure"
        return self.routes[choice.route].planner, "routed"

    def _context(self, request: RequestPlan) -> Context:
        """Asked once, of the case alone."""
        labels = [f"- {label}: {route.description}" for label, route in self.routes.items()]
        offer = Offer.of(CHOOSE_ROUTE, "\n".join(["Choose the case's route:", *labels]), _Choice)
        offer.schema["properties"]["route"]["enum"] = list(self.routes)
        opening = tuple(each for each in request.observations if each.call.tool == OPEN_CASE)
        alone = request.model_copy(update={"observations": opening, "refusals": ()})
        return build_context(alone, "route", self.instructions, [offer.function], self.renderings)
