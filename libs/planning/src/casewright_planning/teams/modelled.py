"""A specialist that a model drives: it reads with its own tools, and then reports."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from casewright_contracts.errors import describe
from casewright_contracts.handoffs import Answer
from casewright_contracts.messages import RequestPlan
from casewright_contracts.observations import ToolCall
from casewright_contracts.observed import NotObserved, ToolFailed
from casewright_contracts.proposals import Proposal, Read, Report, Unusable
from casewright_contracts.tools import ToolSpec
from casewright_contracts.values import Json, canonical, clean_text
from casewright_contracts.workspace import WorkspaceEntry
from casewright_planning.answers import AGENT, model_failure, slot_of, standing_call
from casewright_planning.brief import Briefing, CannotConclude
from casewright_planning.context import NoRoom, Notes, Renderings, build_context
from casewright_planning.model_turn import flaw_in
from casewright_planning.offers import UNKNOWN, Offer, merged, tool_offers
from casewright_planning.teams.work import TEAM, Member, Work

REPORT = "report"

Stated = TypeVar("Stated", bound=BaseModel)

_ROLE = f"""\
You are one specialist in a team. Do only the task in your handoff. The supervisor decides the \
case, and you do not. When you have read what you need, call {REPORT}, alone."""


@dataclass(frozen=True)
class Modelled(Generic[Stated]):
    """A model states no more than `statement`, and code makes the agent's answer of that.

    `finish` may read and write like any member's code. If it raises `CannotConclude`, the model
    is told why and may try again. If no model answers, the agent fails: see `Work.insist`.
    """

    instructions: str
    """For the model."""
    statement: type[Stated]
    """A Pydantic model of what it must report."""
    finish: Callable[[Stated, Work], Answer]
    """Makes the `Answer` of that statement and the `Work`."""
    tools: Sequence[ToolSpec[Any, Any]] = ()
    """It is offered those of them that its handoff has left it."""
    renderings: Renderings = field(default_factory=dict)
    briefing: Briefing | None = None

    def __call__(self, request: RequestPlan) -> Proposal:
        if fault := model_failure(request):
            return _failed(f"No model answered. {fault.message}")
        report = Offer.of(REPORT, "End your work with what you have found.", self.statement)
        offers = {**tool_offers(request, self.tools), REPORT: report}
        answer, cut = standing_call(request, REPORT), False
        if answer is None:
            work, briefing = Work(request), self.briefing
            try:
                prompt, cut = build_context(
                    request,
                    slot_of(request.turn),
                    f"{_ROLE}\n\n{self.instructions}",
                    [each.function for each in offers.values()],
                    self.renderings,
                    [*_given(work), *(briefing.notes(request, work) if briefing else ())],
                    briefing.covers if briefing else (),
                )
            except NotObserved as wanted:
                return Read(calls=wanted.calls, by=TEAM)
            except (NoRoom, ToolFailed) as lack:
                return _failed(str(lack))
            answer = work.ask(prompt)

        said = [(call, offers.get(call.tool, UNKNOWN)) for call in answer.calls]
        calls = [
            ToolCall(tool=clean_text(call.tool), arguments=offer.arguments(call.arguments))
            for call, offer in said
        ]
        proposal: Proposal
        if flaw := flaw_in(answer, [REPORT]):
            proposal = Unusable(reason=flaw)
        elif calls[0].tool == REPORT:
            proposal = self._reported(calls[0].arguments, request)
        else:
            # A call to a tool that was not offered goes on too, so that the gate records it.
            proposal = Read(calls=tuple(calls))
        remarks = merged([offer.remarks(call.arguments) for call, offer in said])
        return proposal.model_copy(update={**remarks, "by": AGENT, "context_cut": cut})

    def _reported(self, arguments: Json, request: RequestPlan) -> Proposal:
        try:
            stated = self.statement.model_validate(arguments)
        except ValidationError as error:
            return Unusable(reason=f"The arguments of {REPORT} are wrong: {describe(error)}")
        try:
            return Member(lambda work: self.finish(stated, work))(request)
        except CannotConclude as fault:
            return Unusable(reason=str(fault))


def _given(work: Work) -> Notes:
    handoff = work.handoff
    lines = [
        f"Task: {handoff.task}",
        f"Known so far: {handoff.state_summary}",
        *(f"Constraint: {each}" for each in handoff.constraints),
        f"Input: {canonical(handoff.input)}",
    ]
    entries = "\n".join(map(_entry, work.entries)) or "It is empty."
    return [("Your handoff", "\n".join(lines)), ("The team's workspace", entries)]


def _entry(entry: WorkspaceEntry) -> str:
    return f"{entry.entry_id}, {entry.entry_type} by {entry.author_agent}: {entry.content}"


def _failed(error: str) -> Report:
    return Report(answer=Answer(status="failed", errors=(error[:1000],)), by=AGENT)
