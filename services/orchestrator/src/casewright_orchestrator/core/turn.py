"""One decision in the making: the next state, and what to record and send with it."""

from collections.abc import Callable, Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from typing import Any

from pydantic_core import to_json

from casewright_contracts.messages import ROOT_AGENT, Message
from casewright_contracts.proposals import FaultClass
from casewright_contracts.revocations import Revocation
from casewright_contracts.rollouts import Rollout
from casewright_contracts.rules import CannotAct, Rules
from casewright_contracts.runs import Status
from casewright_orchestrator.core.state import TRANSITIONS, Phase, RunState

BACK_OFF_SECONDS_MAX = 30


@dataclass(frozen=True)
class World:
    """All that a decision may know besides the run and the event."""

    now: datetime
    packs: Mapping[str, Rules[Any]]
    approval_seconds: float
    revocations: Sequence[Revocation] = ()
    pools: Mapping[str, str] = field(default_factory=dict)
    """By an agent's name: the pool of workers that plans for it, if it has its own."""
    upload_link: Callable[[str], str] | None = None
    """From a run's id."""
    runs_of_case: Sequence[RunState] = ()
    """The case's other runs with effects, when this decision may put some forward."""
    rollouts: Mapping[str, Sequence[Rollout]] = field(default_factory=dict)
    """By tenant."""


@dataclass(slots=True)
class NewLedgerEntry:
    """A line for the ledger."""

    kind: str
    payload: Mapping[str, object]
    json: bytes = field(init=False)

    def __post_init__(self) -> None:
        self.json = to_json(self.payload)


@dataclass(frozen=True)
class Ignored:
    """A late or repeated event. These are ordinary, and change nothing."""

    why: str


@dataclass(frozen=True)
class Stop:
    """The run cannot go on, or in a team this agent. What the turn has recorded so far stands."""

    status: Status
    reason: str
    detail: str
    fault_class: FaultClass | None = None


class StopWholeRun(Stop):
    """A stop for the whole run, even where it is a child that meets it."""


Verdict = Stop | Ignored | None
"""What a handler returns, and each caller passes on. With None the turn stands as it is."""


class NotNow(Exception):
    """The error for a person who asks what the run's state does not allow. `decide` lets it out."""

    def __init__(self, code: str, reason: str) -> None:
        super().__init__(reason)
        self.code = code


class Turn:
    def __init__(self, run: RunState, world: World) -> None:
        self.run = copy(run)
        self.world = world
        self.entries: list[NewLedgerEntry] = []
        self.messages: list[Message] = []

    @property
    def rules(self) -> Rules[Any]:
        """Those installed now. `binding.check_pack` has seen to it that there are some."""
        return self.world.packs[self.run.pack or ""]

    def revoked(self, kind: str) -> tuple[str, ...]:
        """The names of one kind that are revoked for this run's tenant."""
        if not self.world.revocations:
            return ()
        tenant_id = self.run.request.tenant_id
        return tuple(
            r.name for r in self.world.revocations if r.kind == kind and r.binds(tenant_id)
        )

    @property
    def halt(self) -> Stop | None:
        """What keeps this run from any further action, if anything does."""
        if self.revoked("stop"):
            detail = "An emergency stop is on. Resume the run when it is lifted."
            return StopWholeRun(Status.PERMISSION_DENIED, "emergency_stop", detail, "boundary")
        if self.revoked("tenant"):
            detail = "This tenant is revoked. Resume the run when that is lifted."
            return StopWholeRun(Status.PERMISSION_DENIED, "tenant_revoked", detail, "boundary")
        return None

    def pack_failed(self, error: Exception) -> StopWholeRun:
        """A fault in the gate or a pack ends the run with a reason. It is not the planner's."""
        if isinstance(error, CannotAct):
            return StopWholeRun(Status.ESCALATED, "cannot_act", str(error))
        detail = f"The rules of the {self.run.pack} pack raised {type(error).__name__}."
        self.record("verdict_wrong", detail=detail, fault_class="boundary")
        return StopWholeRun(Status.ESCALATED, "pack_error", detail, "boundary")

    def record(self, kind: str, /, **payload: object) -> None:
        self.entries.append(NewLedgerEntry(kind, payload))

    def send(self, message: Message) -> None:
        self.messages.append(message)

    def update_agent(self, name: str, /, **changes: object) -> None:
        self.run.work.agents = {
            **self.run.work.agents,
            name: self.run.work.agents[name].model_copy(update=changes),
        }

    def cancel_children(self, among: Collection[str]) -> None:
        for name, agent in self.run.work.agents.items():
            if name in among and agent.parent and agent.status == "running":
                self.update_agent(name, status="cancelled", handoff=None, deadline=None)
                self.record("agent_failed", agent=name, status="cancelled")

    def back_off(self, first_seconds: float, attempt: int) -> datetime:
        """Doubles with each attempt, up to a bound that keeps recovery quick."""
        longest = max(first_seconds, BACK_OFF_SECONDS_MAX)
        seconds = min(longest, first_seconds * 2 ** min(attempt - 1, 16))
        return self.world.now + timedelta(seconds=seconds)

    def enter(
        self,
        phase: Phase,
        status: Status,
        reason: str | None = None,
        detail: str | None = None,
        fault_class: FaultClass | None = None,
    ) -> None:
        """The one place where phase and status change. The clock runs only while working."""
        run = self.run
        if phase not in TRANSITIONS[run.phase] and phase is not run.phase:
            raise AssertionError(f"a run cannot go from {run.phase} to {phase}")
        if run.work.clock_started:
            elapsed = (self.world.now - run.work.clock_started).total_seconds()
            run.work.seconds_spent = max(0, run.work.seconds_spent + elapsed)
        run.work.clock_started = self.world.now if phase is Phase.WORKING else None
        run.work.steps, run.opening.files_awaited_until = (), None
        if run.has_team:
            self._end_team(phase, status)
        run.phase, run.status, run.stop_reason, run.stop_detail = phase, status, reason, detail
        if phase is Phase.STOPPED:
            self.record(
                "stopped", status=status, reason=reason, detail=detail, fault_class=fault_class
            )

    def _end_team(self, phase: Phase, status: Status) -> None:
        self.cancel_children(self.run.work.agents)
        if not self.run.result:
            ended = "cancelled" if status is Status.CANCELLED else "failed"
            self.update_agent(ROOT_AGENT, status=ended if phase is Phase.STOPPED else "running")
