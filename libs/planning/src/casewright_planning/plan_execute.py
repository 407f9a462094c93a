"""Plan, validate, execute: the model plans its reads at once, and code carries them out."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pydantic import ValidationError

from casewright_contracts.errors import describe
from casewright_contracts.messages import RequestPlan
from casewright_contracts.observations import ToolCall
from casewright_contracts.proposals import Escalate, Proposal, Read, Unusable
from casewright_contracts.values import canonical
from casewright_planning.answers import AGENT, earlier_answers
from casewright_planning.brief import Brief
from casewright_planning.model_turn import ask
from casewright_planning.offers import UNKNOWN, Offer, tool_offers
from casewright_planning.plans import Plan, PlanProgress

SUBMIT_PLAN = "submit_plan"

_PLANNING = (
    "Plan all the reads that you need. Steps run as soon as those in `after` have succeeded, and"
    " you are asked again when all are done or one has failed. The tools:"
)


@dataclass(frozen=True)
class PlanExecute:
    """`PlanExecute(brief)` has the model call `submit_plan(steps)`, and then end or plan again.

    A step has an `id`, a `tool`, literal `arguments`, the ids that it comes `after`, and the output
    fields that it `expects` not to be null. Cycles and unknown ids or fields are refused, and the
    gate checks the whole plan before each step. After a refusal or a failed step, the model may
    make up to `max_replans` more plans.
    """

    brief: Brief

    def __call__(self, request: RequestPlan) -> Proposal:
        tools = tool_offers(request, self.brief.tools)
        answers = earlier_answers(request)
        notes = []
        latest = max(answers, default=None)
        if latest is not None and all(each.turn < latest for each in request.refusals):
            calls = answers[latest].calls
            progress = self._progress(request, calls, tools)
            if isinstance(progress, PlanProgress):
                if failure := progress.failure:
                    notes.append(("Your plan has stopped. Plan another way, or end", failure))
                elif read := progress.next_read:
                    remarks = UNKNOWN.remarks(calls[0].arguments)
                    return read.model_copy(update={**remarks, "by": AGENT})

        made = sum(any(c.tool == SUBMIT_PLAN for c in each.calls) for each in answers.values())
        if made > request.contract.termination.max_replans:
            spent = Escalate(reason=f"{made} plans did not settle the case.")
            return ask(request, self.brief, {}, lambda _: spent, notes)
        offers = {SUBMIT_PLAN: _plan_offer(tools)}
        return ask(request, self.brief, offers, lambda c: self._begun(request, c, tools), notes)

    def _begun(
        self, request: RequestPlan, calls: Sequence[ToolCall], tools: Mapping[str, Offer]
    ) -> Read | Unusable:
        if strays := tuple(c for c in calls if c.tool != SUBMIT_PLAN and c.tool not in tools):
            return Read(calls=strays)  # For the gate to refuse, and to record as what it is.
        progress = self._progress(request, calls, tools)
        if isinstance(progress, Unusable):
            return progress
        if failure := progress.failure:
            return Unusable(reason=f"The plan repeats a read that is of no use. {failure}")
        return progress.next_read or Unusable(reason="These reads are all made. Use their answers.")

    def _progress(
        self, request: RequestPlan, calls: Sequence[ToolCall], tools: Mapping[str, Offer]
    ) -> PlanProgress | Unusable:
        if [call.tool for call in calls] != [SUBMIT_PLAN]:
            return Unusable(reason=f"Call {SUBMIT_PLAN} once, with every read as a step of it.")
        try:
            plan = Plan.model_validate(UNKNOWN.arguments(calls[0].arguments))
        except ValidationError as error:
            return Unusable(reason=f"The plan is malformed: {describe(error)}")
        if faults := " ".join(plan.faults(tools)):
            return Unusable(reason=faults)
        return PlanProgress(plan, self.brief.tools, request.observations)


def _plan_offer(tools: Mapping[str, Offer]) -> Offer:
    """Without the tools that show images: a plan is written for models that do not see, too."""
    catalogue = [
        f"- {tool.name}: {tool.description} Arguments: {canonical(tool.schema)}"
        f" Output fields: {', '.join(tool.outputs)}."
        for tool in tools.values()
        if not tool.needs_images
    ]
    return Offer.of(SUBMIT_PLAN, "\n".join([_PLANNING, *catalogue]), Plan)
