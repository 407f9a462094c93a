"""A pack's part in the worker. Its `planners` module exports `PLANNERS`, a planner per mode."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass

from casewright_contracts.messages import RequestPlan
from casewright_contracts.observed import NotObserved, Observed, ToolFailed
from casewright_contracts.proposals import Conclude, Escalate, Proposal, Read
from casewright_contracts.runs import Result

Planner = Callable[[RequestPlan], Proposal]
"""A pure function from a `RequestPlan` to a proposal. `Workflow` and the patterns make one."""
WaitingPlanner = Callable[[RequestPlan], Awaitable[Proposal]]
"""A planner that is an `async def`. It runs in a task of its own, for at most the contract's
`step_seconds`. What it learns there is missing from the ledger, the budget and any replay, so
prefer a tool or `Observed.ask`."""


@dataclass(frozen=True)
class OwnAgent:
    """The planner of a governed agent. It brings its model, which the worker calls for it.

    Like a workflow it is replayed from the top, so it can be run again after any failure.
    """

    plan: WaitingPlanner
    models: tuple[str, ...]
    made_of: tuple[object, ...]
    """Its functions, by whose code a rollout knows it."""

    def __call__(self, request: RequestPlan) -> Awaitable[Proposal]:
        return self.plan(request)


Planners = Mapping[str, Planner | WaitingPlanner]


@dataclass(frozen=True)
class Workflow:
    """Makes a planner of straight-line code.

    The code is replayed from the top for every plan, until it looks up a read that has not been
    made, which becomes the proposal. So it must use no clock, no randomness and no I/O.
    """

    steps: Callable[[Observed], Result]
    """Takes an `Observed`, and returns the result."""

    def __call__(self, request: RequestPlan) -> Proposal:
        try:
            result = self.steps(Observed(request.observations))
        except NotObserved as wanted:
            return Read(calls=wanted.calls)
        except ToolFailed as failure:
            return Escalate(reason=str(failure))
        return Conclude(result=result.model_dump(mode="json"))
