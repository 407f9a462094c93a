"""The parts of a run's state. They are stored as JSON, so a new field needs a default."""

from datetime import datetime
from functools import partial
from operator import is_, not_
from typing import Any, Literal

from pydantic import Field

from casewright_contracts.contract import Mode, RunContract
from casewright_contracts.effects import Effect, EffectStatus, FollowingEffect, Risk, SealedAction
from casewright_contracts.follow_ups import FollowUp
from casewright_contracts.handoffs import Handoff, Outcome
from casewright_contracts.models import Grant, ModelFailure
from casewright_contracts.observations import OPEN_CASE, Fault, Observation, ToolCall
from casewright_contracts.own_actions import AskedAction
from casewright_contracts.proposals import Refusal
from casewright_contracts.rollouts import Stage
from casewright_contracts.runs import (
    Draft,
    EffectView,
    Occasion,
    Repeat,
    Settlement,
    Status,
    Usage,
)
from casewright_contracts.standing_approvals import Fingerprint
from casewright_contracts.values import Copied, Frozen
from casewright_contracts.workspace import WorkspaceEntry


def optional(default: object) -> Any:
    """Left out of the JSON while it has this default, which therefore can never be changed."""
    return Field(default=default, exclude_if=partial(is_, default))


class Agent(Frozen):
    """A planner within a run: the root, or a child that it has delegated to."""

    contract: RunContract
    parent: str | None = optional(None)
    observed: tuple[str, ...] = optional(())
    """The steps whose observations it may see."""
    refusals: tuple[Refusal, ...] = optional(())
    plans_without_progress: int = optional(0)
    turn: int = optional(0)
    model_failures: tuple[ModelFailure, ...] = optional(())

    # The rest is for teams.
    name: str = optional("")
    status: Outcome | Literal["running", "cancelled"] = optional("running")
    handoff: Handoff | None = optional(None)
    """Kept only while it runs. The ledger has it for good."""
    question: str | None = optional(None)
    first_turn: int = optional(0)
    """Its steps are counted from the last change of the case, or the last resume."""
    case_version: int | None = optional(None)
    deadline: datetime | None = optional(None)
    usage: Usage = optional(Usage())
    """With that of its children. The root's is the run's."""
    cut_short: tuple[str, ...] = optional(())
    """The budgets of which it got less than its due, because the run had too little left."""
    model: str | None = optional(None)
    by: Literal["code", "model"] = optional("code")
    """`model` once it has called one, whether or not that has answered."""
    models: tuple[str, ...] = optional(())
    model_saw: tuple[str, ...] = optional(())
    """The restrictions on all that was in its context when it called a model."""
    errors: tuple[str, ...] = optional(())
    missing: tuple[str, ...] = optional(())


class PendingStep(Frozen):
    """A plan or a read that has no answer yet. The step is the job, and `due` is its lease."""

    id: str
    agent: str
    call: ToolCall | None
    """None for a plan."""
    attempt: int
    due: datetime
    failed_attempts: tuple[int, ...] = optional(())
    extra_seconds: float = optional(0)
    """Added to the lease of a read that the gateway may wait long for."""
    grant: Grant | None = optional(None)
    """A plan that may call a model. It has one attempt, as each call is reserved by itself."""

    @property
    def opens_case(self) -> bool:
        return self.call is not None and self.call.tool == OPEN_CASE


class RolloutSnapshot(Frozen):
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
    bounced: bool = optional(False)
    removed_digest: str | None = optional(None)
    """In a tombstone, whose actions are empty."""
    standing: str | None = optional(None)
    """The standing approval under which it was commanded."""
    recalled: bool = optional(False)
    """Taken back from a standing approval, which counts among its `edits`."""
    edited_by: str | None = optional(None)
    slot: str = optional("")
    """Of a write in mid-run: that of the call which its outcome answers."""
    then: tuple[Effect, ...] = optional(())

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


class Origin(Copied):
    """Set when the run is queued."""

    requested_by: str
    roles: tuple[str, ...] = optional(())
    """The requester's, which every agent inherits."""
    traceparent: str
    automatic: Occasion | None = optional(None)
    reminder: int = optional(0)
    """Which reminder its letter is, if it is one."""
    unanswered: bool = optional(False)
    """The reminders are used up: with nothing new to send, an unfinished case escalates."""
    letter: Draft | None = optional(None)
    """A person's own, which is put forward with no planner."""
    action: AskedAction | None = optional(None)
    """Likewise."""
    follows: FollowingEffect | None = optional(None)
    case_refusal: Fault | None = optional(None)
    """Why the case that its request carried was not stored."""


class Opening(Copied):
    """Set when it opens its case."""

    files_awaited_until: datetime | None = optional(None)
    """While the case's files are being read, the run is queued and cannot be admitted."""
    files_awaited_times: int = optional(0)
    packs_mode: Mode | None = optional(None)
    """It stands in for the workflow, where the pack has none."""
    staged: RolloutSnapshot | None = optional(None)
    closed: bool = optional(False)
    no_contact: bool = optional(False)
    asked_again: int = optional(0)
    """These three are what the case's rulings said, the last by its number."""
    mail_waits: bool = optional(False)
    """The customer has written, so only a person puts anything forward."""


class WorkState(Copied):
    """What changes from step to step."""

    agents: dict[str, Agent]
    steps: tuple[PendingStep, ...] = optional(())
    steps_made: int = optional(0)
    observations: dict[str, Observation] = Field(default_factory=dict, exclude=True)
    """By step. Stored once, in the ledger, so that a new step does not rewrite the old ones."""
    observed_bytes: int = Field(default=0, exclude=True)
    """Of their entries in the ledger."""

    seconds_spent: float = optional(0)
    clock_started: datetime | None = optional(None)
    seconds_waited: float = optional(0)
    """For providers' rate limits, up to `waited_until`. They are not among those spent."""
    waited_until: datetime | None = optional(None)

    planner: str | None = optional(None)
    models: tuple[str, ...] = optional(())
    fallback: str | None = optional(None)
    reserved: dict[str, Grant] = Field(default_factory=dict, exclude_if=not_)
    """By step: the grants that `usage` counts at their greatest cost, as no answer has come."""

    # The rest is for teams.
    reserved_for: dict[str, str] = Field(default_factory=dict, exclude_if=not_)
    """By step: the child that such a grant is counted against."""
    workspace: tuple[WorkspaceEntry, ...] = optional(())
    entries_made: int = optional(0)


class Ending(Copied):
    """Set from its conclusion on."""

    concluded_as: Status | None = optional(None)
    proposed_risk: Risk = optional("read_only")
    """The least risk of its effects, as its conclusion has it."""
    follow_up: FollowUp | None = optional(None)
    handed_on: bool = optional(False)
    """Its decision leaves the case for a person to answer."""
    declined: bool = optional(False)
    """It wanted a write that it could not put forward."""
    repeats: tuple[Repeat, ...] = optional(())
    put_forward_by: str | None = optional(None)
    settlement: Settlement | None = optional(None)
    cancelled_by: str | None = optional(None)
    """Set by a cancel that came after an effect was commanded. The gateway says which it stops."""
