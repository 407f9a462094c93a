"""The engine turns a fault in a pack into a stop or a refusal. A test wants its traceback."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass, replace
from typing import Any

from pydantic import ValidationError

from casewright_contracts.observed import NotAsked, NotObserved, ToolFailed
from casewright_contracts.planners import Planner, WaitingPlanner
from casewright_contracts.rules import CannotAct, Rules
from casewright_planning import Brief, CannotConclude


class _Escape(BaseException):
    """Carries an error past the engine's `except Exception`."""

    def __init__(self, error: Exception) -> None:
        self.error = error


@contextmanager
def surfaced() -> Iterator[None]:
    """Raises what watched code has raised within."""
    try:
        yield
    except _Escape as escape:
        raise escape.error from escape.error.__cause__


def watched_rules(rules: Rules[Any]) -> Rules[Any]:
    # The gate takes only the first objection, and so never runs the code after it.
    def objections(*arguments: Any) -> list[str]:
        return next(([reason] for reason in rules.verify(*arguments)), [])

    return replace(
        rules,
        verify=_watched(objections, NotObserved, ToolFailed),
        effects=_watched(rules.effects, CannotAct),
    )


def watched_planner(planner: Planner | WaitingPlanner) -> Planner | WaitingPlanner:
    pattern: Any = planner
    brief = getattr(pattern, "brief", None)
    if not isinstance(brief, Brief) or not is_dataclass(type(planner)):
        return planner
    expected = (CannotConclude, NotAsked, NotObserved, ToolFailed, ValidationError)
    conclusion = replace(brief.conclusion, build=_watched(brief.conclusion.build, *expected))
    watched: Planner = replace(pattern, brief=replace(brief, conclusion=conclusion))
    return watched


def _watched(function: Callable[..., Any], *expected: type[Exception]) -> Callable[..., Any]:
    def run(*arguments: Any) -> Any:
        try:
            return function(*arguments)
        except expected:
            raise
        except Exception as error:
            raise _Escape(error) from None

    return run
