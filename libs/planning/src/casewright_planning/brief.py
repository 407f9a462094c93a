"""What a pack tells the patterns about its kind of case."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from casewright_contracts.observed import Observed
from casewright_contracts.planners import Planner
from casewright_contracts.runs import Result
from casewright_contracts.tools import ToolSpec
from casewright_planning.context import Renderings

Stated = TypeVar("Stated", bound=BaseModel)


class CannotConclude(Exception):
    """What the model stated makes no result. The message tells it how to mend that."""


@dataclass(frozen=True)
class Conclusion(Generic[Stated]):
    """The `conclude` function: the little that a model states, and how code makes it a result."""

    description: str
    arguments: type[Stated]
    build: Callable[[Stated, Observed], Result]


@dataclass(frozen=True)
class Brief:
    instructions: str
    tools: Sequence[ToolSpec[Any, Any]]
    conclusion: Conclusion[Any]
    workflow: Planner | None = None
    """Takes over when no model answers, if the contract says so."""
    renderings: Renderings = field(default_factory=dict)
