"""A run's state. It is stored as JSON, so a new field needs a default."""

from datetime import datetime, timedelta
from enum import StrEnum
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from casewright_contracts.contract import Mode, RunContract
from casewright_contracts.effects import Effect, EffectStatus, FollowingEffect, Risk, SealedAction
from casewright_contracts.follow_ups import FollowUp, Request
from casewright_contracts.handoffs import AgentView, Handoff, Outcome
from casewright_contracts.messages import ROOT_AGENT
from casewright_contracts.models import Grant, ModelFailure
from casewright_contracts.observations import Fault, Observation, ToolCall
from casewright_contracts.own_actions import AskedAction
from casewright_contracts.proposals import Refusal
from casewright_contracts.rollouts import Stage
from casewright_contracts.runs import (
    Draft,
    EffectView,
    InvestigationRequest,
    Occasion,
    Removal,
    Repeat,
    Result,
    Run,
    Settlement,
    Status,
    Usage,
)
from casewright_contracts.standing import Fingerprint
from casewright_contracts.values import Copied, Frozen
from casewright_contracts.workspace import Entry

FORMAT = 1

_NEED_A_PERSON = (Status.ESCALATED, Status.INSUFFICIENT_EVIDENCE, Status.RETRYABLE_ERROR)


class Phase(StrEnum):
    QUEUED = "queued"
    WORKING = "working"
    """Admitted: it holds one of the bounded places, and its clock runs."""
    PAUSED = "paused"
    """In mid-run, with a write that waits for a person or for the gateway. Its clock stands."""
    ACTING = "acting"
    """Concluded, with effects that wait for a person or for the gateway."""
    STOPPED = "stopped"


class Agent(Frozen):
    """A planner within a run: the root, or a child that it has delegated to."""

    contract: RunContract
    parent: str | None = None
    observed: tuple[str, ...] = ()
    """The steps whose observations it may see."""
    refusals: tuple[Refusal, ...] = ()
    plans_without_progress: int = 0
    turn: int = 0
    model_failures: tuple[ModelFailure, ...] = ()

    # The rest is for teams.
    name: str = ""
    status: Outcome | Literal["running", "cancelled"] = "running"
    handoff: Handoff | None = None
    """Kept only while it runs. The ledger has it for good."""
    question: str | None = None
    first_turn: int = 0
    """Its steps are counted from the last change of the case, or the last resume."""
    case_version: int | None = None
    deadline: datetime | None = None
    usage: Usage = Usage()
    """With that of its children. The root's is the run's."""
    cut_short: tuple[str, ...] = ()
    """The budgets of which it got less than its due, because the run had too little left."""
    model: str | None = None
    by: Literal["code", "model"] = "code"
    """`model` once it has called one, whether or not that has answered."""
    models: tuple[str, ...] = ()
    model_saw: tuple[str, ...] = ()
    """The restrictions on all that was in its context when it called a model."""
    errors: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


class Step(Frozen):
    """A plan or a read that has no answer yet. The step is the job, and `due` is its lease."""

    id: str
    agent: str
    call: ToolCall | None
    """None for a plan."""
    attempt: int
    due: datetime
    failed_attempts: tuple[int, ...] = ()
    extra_seconds: float = 0
    """Added to the lease of a read that the gateway may wait long for."""
    grant: Grant | None = None
    """A plan that may call a model. It has one attempt, as each call is reserved by itself."""


class Staged(Frozen):
    """Its planner's rollout when the run opened its case."""

    epoch: str
    stage: Stage
    fingerprints: tuple[Fingerprint | None, ...] = ()
    """Each that a worker has reported for it."""


class EffectState(Frozen):
    type: str
    approval_id: str
    action: SealedAction
    status: EffectStatus = "pending"
    due: datetime | None
    """When to ask the approval service or the gateway again."""
    attempt: int = 0
    proof: str | None = None
    held: bool = False
    """Approved, but kept from the gateway by a revocation."""
    detail: str | None = None
    replaces: str | None = None
    edits: int = 0
    expires_at: datetime | None = None
    upload_until: datetime | None = None
    identity: str | None = None
    """Equal for two effects that their pack made alike."""
    bounced: bool = Field(default=False, exclude_if=lambda bounced: not bounced)
    removed_digest: str | None = Field(default=None, exclude_if=lambda digest: digest is None)
    """In a tombstone, whose actions are empty."""
    standing: str | None = Field(default=None, exclude_if=lambda standing: standing is None)
    """The standing approval under which it was commanded."""
    recalled: bool = Field(default=False, exclude_if=lambda recalled: not recalled)
    """Taken back from a standing approval, which counts among its `edits`."""
    edited_by: str | None = Field(default=None, exclude_if=lambda by: by is None)
    slot: str = Field(default="", exclude_if=lambda slot: not slot)
    """Of a write in mid-run: that of the call which its outcome answers."""
    then: tuple[Effect, ...] = Field(default=(), exclude_if=lambda then: not then)

    @property
    def corrected(self) -> bool:
        return self.status == "rejected" or self.edits > self.recalled

    def view(self) -> EffectView:
        return EffectView(
            type=self.type,
            approval_id=self.approval_id,
            digest=self.removed_digest or self.action.digest,
            status=self.status,
            detail=self.detail,
            replaces=self.replaces,
        )


class RunState(Copied):
    """Its fields are replaced, never changed in place, so a shallow copy is a separate state."""

    if not TYPE_CHECKING:
        # Assignments are not validated, and Pydantic's bookkeeping is a tenth of a decision.
        __setattr__ = object.__setattr__

    format: int = FORMAT
    run_id: str
    request: InvestigationRequest
    requested_by: str
    roles: tuple[str, ...] = ()
    """The requester's, which every agent inherits."""
    traceparent: str
    created_at: datetime
    updated_at: datetime
    revision: int = 0

    phase: Phase = Phase.QUEUED
    status: Status = Status.RUNNING
    stop_reason: str | None = None
    stop_detail: str | None = None

    pack: str | None = None
    pack_version: str | None = None
    case_version: int | None = None
    packs_mode: Mode | None = Field(default=None, exclude_if=lambda mode: mode is None)
    """It stands in for the workflow, where the pack has none."""

    files_awaited_until: datetime | None = None
    """While the case's files are being read, the run is queued and cannot be admitted."""
    files_awaited_times: int = 0

    agents: dict[str, Agent]
    workspace: tuple[Entry, ...] = ()
    entries_made: int = 0
    steps: tuple[Step, ...] = ()
    steps_made: int = 0
    observations: dict[str, Observation] = Field(default_factory=dict, exclude=True)
    """By step. Stored once, in the ledger, so that a new step does not rewrite the old ones."""
    observed_bytes: int = Field(default=0, exclude=True)
    """Of their entries in the ledger."""

    usage: Usage = Usage()
    reserved: dict[str, Grant] = Field(default_factory=dict)
    """By step: the grants that `usage` counts at their greatest cost, as no answer has come."""
    reserved_for: dict[str, str] = Field(default_factory=dict)
    """By step: the child that such a grant is counted against."""
    seconds_spent: float = 0
    clock_started: datetime | None = None
    seconds_waited: float = Field(default=0, exclude_if=lambda seconds: not seconds)
    """For providers' rate limits, up to `waited_until`. They are not among those spent."""
    waited_until: datetime | None = Field(default=None, exclude_if=lambda until: until is None)

    planner: str | None = None
    models: tuple[str, ...] = ()
    fallback: str | None = None
    result: Result | None = None
    concluded_as: Status | None = None
    proposed_risk: Risk = "read_only"
    """The least risk of its effects, as its conclusion has it."""
    put_forward_by: str | None = None
    effects: tuple[EffectState, ...] = ()
    repeats: tuple[Repeat, ...] = ()
    declined: bool = Field(default=False, exclude_if=lambda declined: not declined)
    """It wanted a write that it could not put forward."""
    settlement: Settlement | None = None
    cancelled_by: str | None = Field(default=None, exclude_if=lambda by: by is None)
    """Set by a cancel that came after an effect was commanded. The gateway says which it stops."""

    staged: Staged | None = Field(default=None, exclude_if=lambda staged: staged is None)
    follow_up: FollowUp | None = None
    automatic: Occasion | None = None
    reminder: int = 0
    """Which reminder its letter is, if it is one."""
    unanswered: bool = False
    """The reminders are used up: with nothing new to send, an unfinished case escalates."""
    letter: Draft | None = Field(default=None, exclude_if=lambda letter: letter is None)
    """A person's own, which is put forward with no planner."""
    action: AskedAction | None = Field(default=None, exclude_if=lambda action: action is None)
    """Likewise."""
    follows: FollowingEffect | None = Field(default=None, exclude_if=lambda after: after is None)
    case_refusal: Fault | None = Field(default=None, exclude_if=lambda refusal: refusal is None)
    """Why the case that its request carried was not stored."""
    closed: bool = Field(default=False, exclude_if=lambda closed: not closed)
    no_contact: bool = Field(default=False, exclude_if=lambda ruled: not ruled)
    asked_again: int = Field(default=0, exclude_if=lambda number: not number)
    """These three are what the case's rulings said, the last by its number."""
    handed_on: bool = Field(default=False, exclude_if=lambda handed_on: not handed_on)
    """Its decision leaves the case for a person to answer."""
    mail_waits: bool = Field(default=False, exclude_if=lambda waits: not waits)
    """The customer has written, so only a person puts anything forward."""
    removed: Removal | None = Field(default=None, exclude_if=lambda removed: removed is None)
    """It is a tombstone, which no event changes."""

    @property
    def contract(self) -> RunContract:
        """The root's, whose budgets all agents share."""
        return self.agents[ROOT_AGENT].contract

    @property
    def mode(self) -> Mode:
        return self.packs_mode or self.request.mode

    @property
    def unplanned(self) -> bool:
        """It carries what was decided elsewhere, so it is no conclusion about its case."""
        return bool(self.letter or self.action or self.follows)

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
        if self.clock_started is None:
            return None
        seconds_left = self.contract.budgets.wall_clock_seconds - self.seconds_spent
        return self.clock_started + timedelta(0, seconds_left)

    @property
    def wake_at(self) -> datetime | None:
        """The run's one timer."""
        dues = [
            *(step.due for step in self.steps),
            *(effect.due for effect in self.effects),
            *(agent.deadline for agent in self.agents.values()),
        ]
        return min(filter(None, [self.deadline, self.files_awaited_until, *dues]), default=None)

    @property
    def attention(self) -> Literal["unknown", "escalated"] | None:
        """The queue in which it waits for a person, other than for an approval."""
        if self.removed or self.request.trial:
            return None
        if any(effect.status == "unknown" for effect in self.effects):
            return "unknown"
        needs_a_person = self.status in _NEED_A_PERSON or self.writes_undone
        return "escalated" if needs_a_person and not self.settlement else None

    @property
    def finishes_case(self) -> bool:
        """Unless its pack says otherwise: it has succeeded, and left nothing unsent."""
        if self.follow_up or self.closed:
            return self.closed or bool(self.follow_up and self.follow_up.finished)
        if self.status is not Status.SUCCEEDED or self.result is None or self.declined:
            return False
        if self.handed_on or any(each.status != "delivered" for each in self.repeats):
            return False
        unsent = self.stop_reason in ("concluded", "do_not_contact", "mail_waiting")
        return not unsent or self.result.draft_notification is None

    @property
    def completes_case(self) -> bool:
        """After this, to want something again is news. Closing says no such thing."""
        return bool(self.follow_up and self.follow_up.finished and not self.follow_up.closed)

    @property
    def asks_for(self) -> Request | None:
        if self.follow_up is None or self.follow_up.finished:
            return None
        awaited = self.follow_up.awaited
        return self.follow_up.request or (Request(wanted=awaited) if awaited else None)

    @property
    def leaves_no_trace(self) -> bool:
        """It leaves no memory, and its case is not followed up from it."""
        return bool(self.request.trial or (self.staged and self.staged.stage == "shadow"))

    @property
    def trace_id(self) -> str:
        return self.traceparent.split("-")[1]

    def seen_by(self, agent: str) -> tuple[Observation, ...]:
        return tuple(self.observations[step_id] for step_id in self.agents[agent].observed)

    @property
    def current_agents(self) -> dict[str, Agent]:
        """Without the children that worked on an earlier version of the case."""
        return {
            name: agent
            for name, agent in self.agents.items()
            if agent.parent is None or agent.case_version == self.case_version
        }

    def seen_by_all(self) -> tuple[Observation, ...]:
        steps = {step: None for agent in self.current_agents.values() for step in agent.observed}
        return tuple(self.observations[step_id] for step_id in steps)

    def agent_at(self, step_id: str) -> str:
        """Whose step this is. The root's, if it is settled."""
        return next((step.agent for step in self.steps if step.id == step_id), ROOT_AGENT)

    def lineage(self, agent: str) -> list[str]:
        """The agent, its parent, and so on up to the root."""
        parent = self.agents[agent].parent
        return [agent, *self.lineage(parent)] if parent else [agent]

    def usage_of(self, agent: str) -> Usage:
        return self.usage if agent == ROOT_AGENT else self.agents[agent].usage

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
            for name, agent in self.agents.items()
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
            planner=self.planner,
            models=self.models,
            fallback=self.fallback,
            result=self.result,
            effects=tuple(effect.view() for effect in self.effects),
            repeats=self.repeats,
            automatic=self.automatic,
            requested_by=self.requested_by,
            agents=self.agent_views(),
            settlement=self.settlement,
            trial=self.request.trial,
            removed=self.removed,
        )
