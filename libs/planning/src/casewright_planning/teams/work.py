"""An agent of a team as straight-line code, replayed like a workflow."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from casewright_contracts.handoffs import (
    AgentResult,
    Answer,
    Assignment,
    Handoff,
    SupervisorDecision,
)
from casewright_contracts.messages import RequestPlan, Seat
from casewright_contracts.observed import NotObserved, Observed, ToolFailed
from casewright_contracts.planners import Planner
from casewright_contracts.proposals import Conclude, Delegate, Escalate, Proposal, Read, Report
from casewright_contracts.runs import Result
from casewright_contracts.specialists import Given
from casewright_contracts.tools import Call
from casewright_contracts.workspace import Note, WorkspaceEntry, standing

TEAM = "team"


class NotDelegated(Exception):
    """These children have not been started yet. Let it pass: `Member` catches it."""

    def __init__(self, assignments: Sequence[Assignment]) -> None:
        super().__init__(", ".join(each.to_agent for each in assignments))
        self.assignments = tuple(assignments)


class Work(Observed):
    """All that one agent knows, and what it wants written with its next proposal."""

    def __init__(self, request: RequestPlan) -> None:
        super().__init__(request.observations)
        self.request = request
        self.seat = seat_of(request)
        self.notes: list[Note] = []
        self.supervision: SupervisorDecision | None = None

    @property
    def handoff(self) -> Handoff:
        if self.seat.handoff is None:
            raise TypeError("The team's supervisor is given no handoff.")
        return self.seat.handoff

    @property
    def entries(self) -> list[WorkspaceEntry]:
        """Those in the workspace that stand, and that this agent may see. They are the current
        ones, even while earlier steps are replayed."""
        return standing(self.seat.workspace)

    def given(self, model: type[Given]) -> Given:
        """The input that this agent was handed."""
        return model.model_validate(self.handoff.input)

    def write(self, content: str, /, **fields: Any) -> None:
        """Adds an entry to the workspace. `fields` are those of a `Note`. Writing it again at each
        replay changes nothing."""
        self.notes.append(Note(content=content, **fields))

    def delegate(self, *assignments: Assignment) -> list[AgentResult]:
        """Have these done side by side. A child that fails gives a result too."""
        if wanted := [each for each in assignments if self.unanswered([each.call])]:
            raise NotDelegated(wanted)
        return [self.read(Call(each.call, AgentResult)) for each in assignments]

    def insist(self, *assignments: Assignment) -> list[AgentResult]:
        """As `delegate`, but those that fail or overreach are tried once more, as code."""
        first = self.delegate(*assignments)
        again = {
            index: each.model_copy(update={"attempt": each.attempt + 1, "code_only": True})
            for index, each in enumerate(assignments)
            if first[index].status in ("failed", "unsafe")
        }
        second = dict(zip(again, self.delegate(*again.values()), strict=True))
        return [second.get(index, result) for index, result in enumerate(first)]


Ending = Result | Answer | Proposal
"""The supervisor's `Result`, a child's `Answer`, or any other proposal."""


def answer(output: BaseModel | None, /, **fields: Any) -> Answer:
    """Makes a specialist's `Answer` of its typed output. `fields` are the answer's other fields."""
    return Answer(output=output and output.model_dump(mode="json"), **fields)


def seat_of(request: RequestPlan) -> Seat:
    if request.seat is None:
        raise TypeError("This planner works only in the mode 'team'.")
    return request.seat


@dataclass(frozen=True)
class Member:
    """Makes a planner of an agent's code, which must use no clock, no randomness and no I/O."""

    steps: Callable[[Work], Ending]
    """Takes the agent's `Work`, and returns an `Answer`, or at the top the result."""

    def __call__(self, request: RequestPlan) -> Proposal:
        work = Work(request)
        proposal = self._propose(work)
        extras = {
            "by": TEAM,
            "notes": (*work.notes, *proposal.notes),
            "supervision": proposal.supervision or work.supervision,
        }
        return proposal.model_copy(update=extras)

    def _propose(self, work: Work) -> Proposal:
        try:
            ending = self.steps(work)
        except NotObserved as wanted:
            return Read(calls=wanted.calls)
        except NotDelegated as wanted:
            return Delegate(assignments=wanted.assignments)
        except ToolFailed as failure:
            if work.seat.handoff is None:
                return Escalate(reason=str(failure))
            return Report(answer=Answer(status="failed", errors=(str(failure)[:1000],)))
        if isinstance(ending, Result):
            return Conclude(result=ending.model_dump(mode="json"))
        return Report(answer=ending) if isinstance(ending, Answer) else ending


@dataclass(frozen=True)
class Either:
    """The model's planner if the run's contract gives this agent a model, and otherwise code's."""

    code: Planner
    """The planner without a model."""
    model: Planner
    """The planner with one, such as a `Modelled`."""

    def __call__(self, request: RequestPlan) -> Proposal:
        return (self.model if seat_of(request).uses_model else self.code)(request)


@dataclass(frozen=True)
class Roster:
    """A pack's planner for the mode `team`: a planner for each agent, by name."""

    planners: Mapping[str, Planner]
    """By the agent's name."""

    def __call__(self, request: RequestPlan) -> Proposal:
        name = seat_of(request).name
        if name not in self.planners:
            return Escalate(reason=f"The pack has no planner for its agent '{name}'.", by=TEAM)
        return self.planners[name](request)
