"""A run's state: what every phase needs, and one part for each stage of its way."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from casewright_contracts.contract import Mode, RunContract
from casewright_contracts.follow_ups import Request
from casewright_contracts.handoffs import AgentView
from casewright_contracts.messages import ROOT_AGENT
from casewright_contracts.observations import Observation
from casewright_contracts.runs import (
    InvestigationRequest,
    Removal,
    Result,
    Run,
    Status,
    Usage,
)
from casewright_contracts.values import Copied
from casewright_orchestrator.core.state_parts import (
    Agent,
    EffectState,
    Ending,
    Opening,
    Origin,
    PendingStep,
    WorkState,
    optional,
)

FORMAT = 2

_NEED_A_PERSON = (Status.ESCALATED, Status.INSUFFICIENT_EVIDENCE, Status.RETRYABLE_ERROR)
_PARTS = ("origin", "opening", "work", "ending")


class Phase(StrEnum):
    QUEUED = "queued"
    WORKING = "working"
    """Admitted: it holds one of the bounded places, and its clock runs."""
    PAUSED = "paused"
    """In mid-run, with a write that waits for a person or for the gateway. Its clock stands."""
    ACTING = "acting"
    """Concluded, with effects that wait for a person or for the gateway."""
    STOPPED = "stopped"


TRANSITIONS = {
    Phase.QUEUED: {
        Phase.WORKING: "admitted",
        Phase.STOPPED: "refused or cancelled",
    },
    Phase.WORKING: {
        Phase.QUEUED: "its files are unread",
        Phase.PAUSED: "a write is put forward",
        Phase.ACTING: "concluded with effects",
        Phase.STOPPED: "concluded, escalated, failed or cancelled",
    },
    Phase.PAUSED: {
        Phase.QUEUED: "the write has ended",
        Phase.STOPPED: "cancelled",
    },
    Phase.ACTING: {
        Phase.STOPPED: "its effects have ended",
    },
    Phase.STOPPED: {
        Phase.QUEUED: "resumed",
        Phase.ACTING: "its draft is put forward",
    },
}
"""`Turn.enter` allows no other, and the diagram in docs/architecture.md is drawn from these."""


class RunState(Copied):
    """A decision works on a copy, which has its own parts. All below those is replaced whole."""

    format: int = FORMAT
    run_id: str
    request: InvestigationRequest
    created_at: datetime
    updated_at: datetime
    revision: int = 0

    phase: Phase = Phase.QUEUED
    status: Status = Status.RUNNING
    stop_reason: str | None = optional(None)
    stop_detail: str | None = optional(None)

    pack: str | None = optional(None)
    pack_version: str | None = optional(None)
    case_version: int | None = optional(None)

    origin: Origin
    opening: Opening = Field(default_factory=Opening)
    work: WorkState
    ending: Ending = Field(default_factory=Ending)

    usage: Usage = Usage()
    result: Result | None = None
    effects: tuple[EffectState, ...] = ()
    removed: Removal | None = optional(None)
    """It is a tombstone, which no event changes."""

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, stored: Any) -> Any:
        """It had the same fields, all at the top."""
        if not isinstance(stored, dict) or stored.get("format") != 1:
            return stored
        return {**stored, **dict.fromkeys(_PARTS, stored), "format": FORMAT}

    def __copy__(self) -> Self:
        twin = super().__copy__()
        fields = vars(twin)
        for name in _PARTS:
            fields[name] = fields[name].__copy__()
        return twin

    @property
    def contract(self) -> RunContract:
        """The root's, whose budgets all agents share."""
        return self.work.agents[ROOT_AGENT].contract

    @property
    def mode(self) -> Mode:
        return self.opening.packs_mode or self.request.mode

    @property
    def has_team(self) -> bool:
        return bool(self.work.agents[ROOT_AGENT].name)

    @property
    def unplanned(self) -> bool:
        """It carries what was decided elsewhere, so it is no conclusion about its case."""
        return bool(self.origin.letter or self.origin.action or self.origin.follows)

    @property
    def lane(self) -> Literal["workflow", "model"]:
        return "workflow" if self.mode == "workflow" else "model"

    @property
    def writes_in_mid_run(self) -> bool:
        """A pack's effects are all of this kind, or all follow from its conclusion."""
        return bool(self.effects and self.effects[0].slot)

    @property
    def writes_undone(self) -> list[EffectState]:
        """Those of a stopped run that ended badly, unless a later call of the tool went through."""
        if self.phase is not Phase.STOPPED or not self.writes_in_mid_run:
            return []
        last = {effect.type: effect for effect in self.effects}
        return [each for each in last.values() if each.status in ("rejected", "expired", "failed")]

    @property
    def deadline(self) -> datetime | None:
        if self.work.clock_started is None:
            return None
        seconds_left = self.contract.budgets.wall_clock_seconds - self.work.seconds_spent
        return self.work.clock_started + timedelta(0, seconds_left)

    @property
    def wake_at(self) -> datetime | None:
        """The run's one timer."""
        dues = [
            *(step.due for step in self.work.steps),
            *(effect.due for effect in self.effects),
            *(agent.deadline for agent in self.work.agents.values()),
        ]
        return min(
            filter(None, [self.deadline, self.opening.files_awaited_until, *dues]), default=None
        )

    @property
    def attention(self) -> Literal["unknown", "escalated"] | None:
        """The queue in which it waits for a person, other than for an approval."""
        if self.removed or self.request.trial:
            return None
        if any(effect.status == "unknown" for effect in self.effects):
            return "unknown"
        needs_a_person = self.status in _NEED_A_PERSON or self.writes_undone
        return "escalated" if needs_a_person and not self.ending.settlement else None

    @property
    def finishes_case(self) -> bool:
        """Unless its pack says otherwise: it has succeeded, and left nothing unsent."""
        if self.ending.follow_up or self.opening.closed:
            return self.opening.closed or bool(
                self.ending.follow_up and self.ending.follow_up.finished
            )
        if self.status is not Status.SUCCEEDED or self.result is None or self.ending.declined:
            return False
        if self.ending.handed_on or any(each.status != "delivered" for each in self.ending.repeats):
            return False
        unsent = self.stop_reason in ("concluded", "do_not_contact", "mail_waiting")
        return not unsent or self.result.draft_notification is None

    @property
    def completes_case(self) -> bool:
        """After this, to want something again is news. Closing says no such thing."""
        return bool(
            self.ending.follow_up
            and self.ending.follow_up.finished
            and not self.ending.follow_up.closed
        )

    @property
    def asks_for(self) -> Request | None:
        if self.ending.follow_up is None or self.ending.follow_up.finished:
            return None
        awaited = self.ending.follow_up.awaited
        return self.ending.follow_up.request or (Request(wanted=awaited) if awaited else None)

    @property
    def leaves_no_trace(self) -> bool:
        """It leaves no memory, and its case is not followed up from it."""
        return bool(
            self.request.trial or (self.opening.staged and self.opening.staged.stage == "shadow")
        )

    @property
    def trace_id(self) -> str:
        return self.origin.traceparent.split("-")[1]

    def seen_by(self, agent: str) -> tuple[Observation, ...]:
        return tuple(
            self.work.observations[step_id] for step_id in self.work.agents[agent].observed
        )

    @property
    def current_agents(self) -> dict[str, Agent]:
        """Without the children that worked on an earlier version of the case."""
        return {
            name: agent
            for name, agent in self.work.agents.items()
            if agent.parent is None or agent.case_version == self.case_version
        }

    def seen_by_all(self) -> tuple[Observation, ...]:
        steps = {step: None for agent in self.current_agents.values() for step in agent.observed}
        return tuple(self.work.observations[step_id] for step_id in steps)

    def step(self, step_id: str) -> PendingStep | None:
        """None once it is settled."""
        return next((step for step in self.work.steps if step.id == step_id), None)

    def is_busy(self, agent: str) -> bool:
        return any(step.agent == agent for step in self.work.steps)

    def lineage(self, agent: str) -> list[str]:
        """The agent, its parent, and so on up to the root."""
        parent = self.work.agents[agent].parent
        return [agent, *self.lineage(parent)] if parent else [agent]

    def usage_of(self, agent: str) -> Usage:
        return self.usage if agent == ROOT_AGENT else self.work.agents[agent].usage

    def agent_views(self) -> tuple[AgentView, ...]:
        return tuple(
            AgentView(
                id=name,
                name=agent.name,
                parent=agent.parent,
                status=agent.status,
                by=agent.by,
                models=agent.models,
                steps=agent.turn,
                **self.usage_of(name).model_dump(include={"tool_calls", "model_calls", "cost_usd"}),
                errors=agent.errors,
            )
            for name, agent in self.work.agents.items()
            if agent.name
        )

    def view(self) -> Run:
        return Run(
            run_id=self.run_id,
            request_id=self.request.request_id,
            tenant_id=self.request.tenant_id,
            case_id=self.request.case_id,
            mode=self.mode,
            status=self.status,
            stop_reason=self.stop_reason,
            stop_detail=self.stop_detail,
            revision=self.revision,
            trace_id=self.trace_id,
            created_at=self.created_at,
            updated_at=self.updated_at,
            usage=self.usage,
            planner=self.work.planner,
            models=self.work.models,
            fallback=self.work.fallback,
            result=self.result,
            effects=tuple(effect.view() for effect in self.effects),
            repeats=self.ending.repeats,
            automatic=self.origin.automatic,
            requested_by=self.origin.requested_by,
            agents=self.agent_views(),
            settlement=self.ending.settlement,
            trial=self.request.trial,
            removed=self.removed,
        )
