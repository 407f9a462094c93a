"""The messages between services. A command asks; an event, in the past tense, reports.

A field with a default may be added at any time. Any other change needs a higher `VERSION`, which
an older service leaves waiting until it is upgraded.
"""

from datetime import datetime
from typing import ClassVar, Literal

from pydantic import Field

from casewright_contracts.contract import Mode, RunContract
from casewright_contracts.effects import Effect, EffectOutcome, SealedAction
from casewright_contracts.handoffs import Handoff
from casewright_contracts.mail import Urgency
from casewright_contracts.memory import Memory
from casewright_contracts.models import Grant, ModelFailure, Spent
from casewright_contracts.observations import Fault, Observation, ToolCall
from casewright_contracts.proposals import Proposal, Refusal
from casewright_contracts.rulings import Kind
from casewright_contracts.runs import InvestigationRequest, Result, Usage
from casewright_contracts.standing_approvals import Fingerprint, StandingApproval
from casewright_contracts.values import Frozen, Json
from casewright_contracts.workspace import Conflict, WorkspaceEntry

VERSION = 1
MESSAGE_BYTES_MAX = 1024 * 1024
ROOT_AGENT = "root"


class Message(Frozen):
    tenant_id: str

    @property
    def key(self) -> str:
        """Messages with one key share a partition."""
        raise NotImplementedError


class RunMessage(Message):
    run_id: str

    @property
    def key(self) -> str:
        return self.run_id


class StepMessage(RunMessage):
    """About one attempt at one step. An answer repeats the ids of its command."""

    step_id: str
    attempt: int


class StepCommand(StepMessage):
    case_id: str
    agent: str = Field(default=ROOT_AGENT, description="The run's planner, or one of its children.")
    not_after: datetime = Field(description="Past this the orchestrator has tried again: drop it.")


class Seat(Frozen):
    """An agent's place in its team. All of it is within the agent's clearance."""

    name: str
    handoff: Handoff | None = Field(description="Null for the team's supervisor.")
    workspace: tuple[WorkspaceEntry, ...]
    conflicts: tuple[Conflict, ...]
    uses_model: bool


class RequestPlan(StepCommand):
    """Propose the next step. It holds all that the planner may know."""

    type: Literal["request_plan"] = "request_plan"
    pack: str
    mode: Mode
    contract: RunContract
    usage: Usage
    observations: tuple[Observation, ...]
    refusals: tuple[Refusal, ...] = ()
    turn: int = Field(default=0, description="How many of its proposals were allowed or refused.")
    model: str | None = Field(default=None, description="The model that the request named.")
    revoked_models: tuple[str, ...] = ()
    model_failures: tuple[ModelFailure, ...] = Field(
        default=(), description="Of each model, since its last answer in this run."
    )
    grant: Grant | None = Field(default=None, description="Without one, no model may be called.")
    seat: Seat | None = Field(default=None, description="In the mode `team`.")
    wants_fingerprint: bool = Field(
        default=False, exclude_if=lambda wants: not wants, description="The planner has a rollout."
    )


class ContinuePlan(StepCommand):
    """The `RequestPlan` that the worker has kept, with what has changed since."""

    type: Literal["continue_plan"] = "continue_plan"
    kept_as: str
    usage: Usage
    turn: int
    observations: tuple[Observation, ...] = Field(description="Those that follow the earlier ones.")

    def in_full(self, kept: RequestPlan) -> RequestPlan:
        changes = {name: getattr(self, name) for name in self.REPLACES}
        observations = kept.observations + self.observations
        return kept.model_copy(update={**changes, "observations": observations})

    REPLACES: ClassVar = ("step_id", "attempt", "not_after", "usage", "turn")


class PlanForgotten(StepMessage):
    """This worker does not have the request that a `ContinuePlan` names. Send it in full."""

    type: Literal["plan_forgotten"] = "plan_forgotten"


class PlanAnswer(StepMessage):
    spent: Spent | None = Field(default=None, description="In every answer to a grant.")


class PlanProposed(PlanAnswer):
    """What the planner proposes to do next."""

    type: Literal["plan_proposed"] = "plan_proposed"
    proposal: Proposal
    answers: tuple[Observation, ...] = Field(
        default=(), description="What a model has just said, or that none would."
    )
    fingerprint: Fingerprint | None = Field(default=None, exclude_if=lambda known: known is None)
    kept_as: str | None = Field(
        default=None,
        exclude_if=lambda name: name is None,
        description="The id of the request's envelope, if a `ContinuePlan` may follow it.",
    )


class PlanFailed(PlanAnswer):
    """With `spent`, it is the granted call that has failed, and the run plans afresh."""

    type: Literal["plan_failed"] = "plan_failed"
    fault: Fault
    answers: tuple[Observation, ...] = Field(
        default=(),
        exclude_if=lambda answers: not answers,
        description="The granted call has answered after all: it is what followed that failed.",
    )


class CallTool(StepCommand):
    """Make a read that the gate has allowed. `pack` is null until the case is opened."""

    type: Literal["call_tool"] = "call_tool"
    pack: str | None
    call: ToolCall


class ToolObserved(StepMessage):
    """A tool's answer, or its error."""

    type: Literal["tool_observed"] = "tool_observed"
    observation: Observation


class Remember(RunMessage):
    """Keep these for later runs, in place of what the case's earlier runs left under their keys."""

    type: Literal["remember"] = "remember"
    case_id: str
    pack: str
    at: datetime
    memories: tuple[Memory, ...]


class CaseMessage(Message):
    """For every run of a case that has not stopped."""

    case_id: str

    @property
    def key(self) -> str:
        return f"{self.tenant_id}/{self.case_id}"


class CaseChanged(CaseMessage):
    """A stored case has a higher version, or is gone. What was concluded before is stale."""

    type: Literal["case_changed"] = "case_changed"
    version: int
    gone: bool = Field(default=False, exclude_if=lambda gone: not gone)
    ruling: Kind | None = Field(default=None, exclude_if=lambda kind: kind is None)
    """If that is what has changed it."""


class WaitingMail(Frozen):
    mail_id: str
    reason: str
    since: datetime
    urgency: Urgency | None = None


class MailChanged(CaseMessage):
    """All of the case's mail that waits for a person. The latest `at` stands."""

    type: Literal["mail_changed"] = "mail_changed"
    waiting: tuple[WaitingMail, ...]
    at: datetime


class CaseMailed(CaseMessage):
    """A mail has become a new case, which is to be investigated."""

    type: Literal["case_mailed"] = "case_mailed"
    mail_id: str


class LetterBounced(RunMessage):
    """A mail server took the letter, and another has sent it back."""

    type: Literal["letter_bounced"] = "letter_bounced"
    approval_id: str
    detail: str


class Listed(Frozen):
    case_id: str
    version: int
    pack: str
    gone: bool = False
    closed: bool = False
    name: str | None = None
    words: str = ""
    """What a search finds it by: a value on each line."""


class RecordsChanged(Message):
    """How records stand after a change: for the list of cases, and for what rests on them."""

    type: Literal["records_changed"] = "records_changed"
    cases: tuple[Listed, ...] = ()
    fingerprints: dict[str, str] = Field(default_factory=dict)
    """Of what each look-up finds now, by its `Basis.address`."""
    by_case: str | None = Field(default=None, exclude_if=lambda case_id: case_id is None)
    by_run: str | None = Field(default=None, exclude_if=lambda run_id: run_id is None)
    """Set if the change is that an effect of this run is done. The run itself is unaffected."""

    @property
    def key(self) -> str:
        return self.tenant_id


class FilesRead(CaseMessage):
    """The last of a case's files has been read, so the case can be opened."""

    type: Literal["files_read"] = "files_read"


class CarriedCaseMessage(Message):
    request: InvestigationRequest

    @property
    def key(self) -> str:
        return f"{self.tenant_id}/{self.request.case_id}"


class StoreCase(CarriedCaseMessage):
    """Store the case that a request carries. The request has no run yet."""

    type: Literal["store_case"] = "store_case"


class CaseStored(CarriedCaseMessage):
    """The request, without the case's fields, may now have its run."""

    type: Literal["case_stored"] = "case_stored"
    refusal: Fault | None = Field(default=None, description="Why nothing was stored.")


class ApprovalMessage(RunMessage):
    approval_id: str


class RequestApproval(ApprovalMessage):
    """Ask a person. It holds all that they need, so review works while other services are down."""

    type: Literal["request_approval"] = "request_approval"
    case_id: str
    action: SealedAction
    result: Result
    requested_by: str
    expires_at: datetime
    replaces: str | None = Field(default=None, description="The approval that this is an edit of.")
    edited_by: str | None = None
    upload_until: datetime | None = Field(
        default=None, description="The letter has an upload link, which works until then."
    )
    standing: StandingApproval | None = Field(
        default=None,
        exclude_if=lambda standing: standing is None,
        description="It stands in for a person, if the tenant's rules and its cap allow.",
    )


class WithdrawApproval(ApprovalMessage):
    """Take a request back, also if this overtakes it.

    `expired` asks rather than tells: a decision made in time stands, and either way the approval
    service answers with `ApprovalDecided`.
    """

    type: Literal["withdraw_approval"] = "withdraw_approval"
    reason: Literal["cancelled", "evidence_changed", "expired", "edited"]


class ApprovalDecided(ApprovalMessage):
    """The decision on an approval."""

    type: Literal["approval_decided"] = "approval_decided"
    outcome: Literal["approved", "rejected", "expired"]
    digest: str | None = Field(default=None, description="Of the action that the reviewer saw.")
    reviewer: str | None = None
    reason: str | None = None
    proof: str | None = Field(default=None, description="For the gateway, if approved.")
    approvers: tuple[str, ...] = Field(
        default=(),
        exclude_if=lambda approvers: not approvers,
        description="Everyone whose vote in favour counted. `reviewer` cast the deciding vote.",
    )
    standing: str | None = Field(
        default=None,
        exclude_if=lambda standing: standing is None,
        description="The id of the standing approval that decided, if no person did.",
    )


class ExecuteEffect(ApprovalMessage):
    """Carry out an approved action. Repeating this repeats the answer, never the effect."""

    type: Literal["execute_effect"] = "execute_effect"
    action: SealedAction
    proof: str


class ReleaseEffect(ApprovalMessage):
    """A person has found that an `unknown` effect did not happen, so its `once` key is free."""

    type: Literal["release_effect"] = "release_effect"


class SettleEffect(ApprovalMessage):
    """A person's word on an effect with a `once` key: an `unknown` one was delivered, or they have
    dealt by hand with one that did not go out."""

    type: Literal["settle_effect"] = "settle_effect"
    case_id: str
    effect: Effect
    outcome: Literal["delivered", "by_hand"]


class EffectFinished(ApprovalMessage):
    """How an approved effect has ended."""

    type: Literal["effect_finished"] = "effect_finished"
    outcome: EffectOutcome
    detail: str | None = None
    reconciled_by: str | None = Field(
        default=None,
        exclude_if=lambda by: by is None,
        description="Who has reported, after a restore, that it was delivered since the backup.",
    )
    output: Json | None = Field(
        default=None,
        exclude_if=lambda output: output is None,
        description="Of a write in mid-run: what its tool answered.",
    )


class EffectDelayed(ApprovalMessage):
    """Why an approved effect has not ended yet."""

    type: Literal["effect_delayed"] = "effect_delayed"
    detail: str
