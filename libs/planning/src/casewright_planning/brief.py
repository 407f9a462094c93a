"""What a pack tells the patterns about its kind of case."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from casewright_contracts.messages import RequestPlan
from casewright_contracts.observed import Observed
from casewright_contracts.planners import Planner
from casewright_contracts.runs import Result, Status
from casewright_contracts.tools import ToolSpec
from casewright_planning.context import Notes, Renderings

Stated = TypeVar("Stated", bound=BaseModel)


class CannotConclude(Exception):
    """What the model stated makes no result. The message tells it how to mend that."""


@dataclass(frozen=True)
class Conclusion(Generic[Stated]):
    """The `conclude` function: the little that a model states, and how code makes it a result."""

    description: str
    """What the model is told about `conclude`."""
    arguments: type[Stated]
    """A Pydantic model of what it must state."""
    build: Callable[[Stated, Observed], Result]
    """Makes the whole result, with hashes, amounts and recipients from what the run has observed.
    It passes a wrong statement on for the verifier to refuse, or raises `CannotConclude`."""
    reads: bool = False
    """Code makes the reads that `build` still needs. Otherwise the model is told to make them."""


@dataclass(frozen=True)
class Briefing:
    """What code reads and works out before the model is asked, in place of the tools' outputs."""

    notes: Callable[[RequestPlan, Observed], Notes]
    """Reads as a workflow does, and gives pairs of a heading and a text."""
    covers: Collection[str]
    """The tools whose answers the notes give."""


def is_insufficient(result: Result, seen: Observed) -> bool:
    return result.decision.code == Status.INSUFFICIENT_EVIDENCE


@dataclass(frozen=True)
class Brief:
    """What a pack tells `Loop`, `Auto` or `PlanExecute` about the job."""

    instructions: str
    """For the model."""
    tools: Sequence[ToolSpec[Any, Any]]
    """The pack's reads that the model may be offered."""
    conclusion: Conclusion[Any]
    """How the model ends with a decision."""
    workflow: Planner | None = None
    """`Auto` runs it first. It also takes over when no model answers, if the contract says so."""
    renderings: Renderings = field(default_factory=dict)
    """By tool, a function that shows its output to the model as text. The default is JSON."""
    briefing: Briefing | None = None
    """Lets code do the routine reading."""
    unsure: Callable[[Result, Observed], bool] = is_insufficient
    """Whether `Auto` gives a conclusion of the workflow to the model. By default it does so for
    `INSUFFICIENT_EVIDENCE`."""
