"""A request and its run, as users see them over HTTP, on Kafka and on the command line."""

import hmac
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal
from enum import StrEnum
from typing import Literal, Self

from pydantic import ConfigDict, Field

from casewright_contracts.contract import Mode
from casewright_contracts.contract_changes import ContractChanges
from casewright_contracts.effects import EffectStatus
from casewright_contracts.handoffs import AgentView, TeamReport
from casewright_contracts.models import ModelName
from casewright_contracts.observations import Evidence
from casewright_contracts.values import (
    Frozen,
    Id,
    Json,
    Sha256,
    TenantId,
    canonical,
    clean,
    json_fields,
    sha256,
)

NotificationAction = Literal["draft", "send_after_approval", "send"]
Occasion = Literal["case_changed", "effect_stale", "reminder", "escalation"]
Removal = Literal["erased", "retired"]

OWN_LETTER = "HANDLERS_LETTER"
"""The decision of a run that only carries a person's own letter."""

OWN_ACTION = "HANDLERS_ACTION"
"""The decision of a run that carries an action which a person has proposed."""

FOLLOWS_EFFECT = "FOLLOWS_EFFECT"
"""The decision of a run that carries what follows a delivered effect, such as a confirmation."""


class Status(StrEnum):
    RUNNING = "RUNNING"
    """It is queued, at work, or delivering an approved effect. It has no `stop_reason`."""
    WAITING_APPROVAL = "WAITING_APPROVAL"
    """`awaiting_approval`: a person must decide."""
    SUCCEEDED = "SUCCEEDED"
    """`concluded`, `effects_delivered`: see `result.decision`. `already_queued`: an earlier run has
    submitted the same action, and `repeats` names it. `do_not_contact`: a ruling kept the letter
    from being submitted.
    `mail_waiting`: the customer has written, so nothing was submitted.
    """
    INSUFFICIENT_EVIDENCE = "INSUFFICIENT_EVIDENCE"
    """`concluded`: the records do not settle the case. `clarification_needed`: the agent has a
    question, in `stop_detail`.
    """
    ESCALATED = "ESCALATED"
    """`concluded`: the decision is one for a person, such as `POSSIBLE_DUPLICATE`.
    `effect_rejected`, `effect_expired`, `effect_stale`, `effect_failed`: it was not delivered.
    `effect_unknown`: it may have arrived; find out, then resume with `outcome`. `cannot_act`: the
    records do not allow the effect, such as a letter with no valid address. `rejected_before`,
    `reminders_unanswered`: an automatic run has nothing left that it may send.
    `changed_by_upgrade`: the case is unchanged, but a new version of its pack decides otherwise.
    `budget_spent`: resume with higher `budgets`. `no_progress`, `proposals_refused`,
    `planner_escalated`: the planner reached no conclusion that the gate allows.
    `context_too_large`: the run has observed more than a plan request can carry. `handoff_limit`,
    `result_too_large`: a team has passed its limits. `planner_error`, `pack_error`: the pack has a
    fault.
    `unresolved_conflict`: a team's specialists disagree.
    `withheld_by_rollout`: the planner's stage keeps an automatic run from sending.
    """
    INVALID_INPUT = "INVALID_INPUT"
    """`case_not_found`, `invalid_case`, `mode_not_available`, `model_not_configured`,
    `unknown_agent`: fix the request, import the case or set a model. `contact_forbidden`,
    `letters_not_available`, `letter_refused`: a person's own letter cannot be taken.
    `unknown_action`, `invalid_fields`, `action_refused`: a person's own action cannot be taken.
    """
    PERMISSION_DENIED = "PERMISSION_DENIED"
    """`approval_required`: the request asked for `send`. `case_not_signed`: a Kafka request carried
    a case with a wrong signature. `contract_widened`: the request asked for more than its contract
    allows. `emergency_stop`, `tenant_revoked`: resume once that is lifted. `clearance_required`: a
    team's supervisor is not cleared for the case. `outside_authority`: the planner kept asking for
    a tool that it may not use.
    """
    RETRYABLE_ERROR = "RETRYABLE_ERROR"
    """`no_answer`, `pack_not_installed`, `planner_not_installed`, or a tool's code such as
    `tool_timeout`: fix the cause, then resume.
    """
    CANCELLED = "CANCELLED"
    """`cancelled`: somebody has cancelled it."""


class Faults(Frozen):
    """The share of calls whose answer is replaced by a failure."""

    seed: int = Field(default=0, ge=0, le=2**53)
    tool_error: float = Field(default=0, ge=0, le=1)
    """A tool answers with an error. Faults hit the workflow's runs too."""
    tool_timeout: float = Field(default=0, ge=0, le=1)
    """A tool times out. That is reported at once, without the wait."""
    model_error: float = Field(default=0, ge=0, le=1)
    """A model's call fails."""


class Trial(Frozen):
    """A run that only reads and concludes: no effect, memory, follow-up or place in a queue."""

    kind: Literal["evaluation", "shadow"] = "evaluation"
    of: Id | None = Field(default=None, description="The live run that a shadow is the twin of.")
    faults: Faults | None = None


class CarriedCase(Frozen, extra="forbid"):
    """A case in a Kafka request. It is stored before the run begins, as `PUT` would store it.

    A repeated request stores nothing, so it cannot undo a later change. Use the case's id as the
    Kafka key, so that its requests are stored in order. A run reads the case as it is when the run
    begins. A tenant's cases are stored one at a time, so import thousands as a folder.

    If the fields are invalid (`invalid_case`) or the signature is wrong (`case_not_signed`),
    nothing is stored. Fix the request, and use a new `request_id`.
    """

    pack: Id
    """The kind of case, such as `claims`."""
    fields: Json
    """The case's fields. They count towards the request's size. Add files over HTTP."""
    signature: Sha256 = Field(description="Made with an API key that has the role `import`.")
    """The HMAC-SHA256, in hex, of `[tenant_id, request_id, case_id, pack, fields]` as UTF-8 JSON
    with sorted keys, no spaces and only the necessary escapes. The HMAC's key is the SHA-256, as
    hex text, of an API key that has the role `import`.
    """


class InvestigationRequest(Frozen):
    """Investigate one case. One `request_id` in one tenant is one run."""

    request_id: Id
    tenant_id: TenantId
    case_id: Id
    notification_action: NotificationAction = "draft"
    mode: Mode = "workflow"
    model: ModelName | None = Field(default=None, description="Instead of the worker's default.")
    contract: ContractChanges | None = Field(
        default=None, description="Narrows the run's contract."
    )
    trial: Trial | None = Field(default=None, exclude_if=lambda trial: trial is None)
    case: CarriedCase | None = Field(default=None, exclude_if=lambda case: case is None)

    def with_case(self, fields: Mapping[str, object], *, pack: str, api_key: str) -> Self:
        """The same request, carrying its case. The key signs it, and does not travel."""
        plain = json_fields(fields)
        signature = self.signature_of(pack, plain, sha256(api_key.strip()))
        case = CarriedCase(pack=pack, fields=plain, signature=signature)
        return self.model_copy(update={"case": case})

    def signature_of(self, pack: str, fields: Json, key_hash: str) -> str:
        signed = canonical([self.tenant_id, self.request_id, self.case_id, pack, clean(fields)])
        return hmac.new(key_hash.encode(), signed.encode(), "sha256").hexdigest()

    def without_fields(self) -> Self:
        """As a run keeps it. The signature still tells a repeat from another request."""
        case = self.case and self.case.model_copy(update={"fields": {}})
        return self.model_copy(update={"case": case})


class Decision(Frozen):
    code: str
    """One of the pack's decisions, such as `REPAY`."""
    explanation: str
    """Why, for the person who reads it."""


class RecommendedAction(Frozen):
    type: str
    """What should happen next, such as `review` or an effect's type."""
    execution_policy: Literal["human_approval_required", "none"] = "none"
    """`human_approval_required` if an effect follows."""
    side_effect: Literal["none"] = "none"


class Draft(Frozen):
    subject: str
    """Of the letter."""
    body: str
    """Its plain text."""


class Result(Frozen):
    """A conclusion. Each pack adds fields of its own in a subclass."""

    model_config = ConfigDict(extra="allow")

    decision: Decision
    """The answer."""
    recommended_action: RecommendedAction
    """What should happen next."""
    draft_notification: Draft | None = None
    """The letter, if there is one."""
    evidence: tuple[Evidence, ...]
    """What it rests on. The run must have observed all of it."""
    team: TeamReport | None = Field(default=None, exclude_if=lambda team: team is None)
    """A team's report, which the orchestrator writes. With it, a result may have 512 KiB."""


class Usage(Frozen):
    model_calls: int = 0
    tool_calls: int = 0
    cost_usd: Decimal = Decimal(0)
    input_tokens: int = 0
    output_tokens: int = 0


class EffectView(Frozen):
    type: str
    approval_id: str
    digest: str
    status: EffectStatus
    detail: str | None = None
    replaces: str | None = Field(default=None, description="The approval that it is an edit of.")


class Repeat(EffectView):
    """An earlier run's effect, as it stood when a later run wanted the same."""

    run_id: str


class Settlement(Frozen):
    by: str
    at: datetime
    note: str


class Run(Frozen):
    run_id: str
    request_id: str
    tenant_id: str
    case_id: str
    mode: Mode
    status: Status
    stop_reason: str | None = Field(description="A stable code. Null while the run is at work.")
    stop_detail: str | None = Field(description="The reason in words, and what to do next.")
    revision: int = Field(description="Rises with every change. The highest stands.")
    trace_id: str
    created_at: datetime
    updated_at: datetime
    usage: Usage
    planner: str | None = Field(description="Who made the last proposal, such as `workflow`.")
    models: tuple[str, ...] = Field(description="The models that have answered.")
    fallback: str | None = Field(description="Why a model was given up, if one was.")
    result: Result | None
    effects: tuple[EffectView, ...]
    agents: tuple[AgentView, ...] = Field(default=(), description="A team's, parents first.")
    repeats: tuple[Repeat, ...] = Field(default=(), description="What it did not queue again.")
    automatic: Occasion | None = Field(default=None, description="Why it started by itself.")
    requested_by: str | None = None
    settlement: Settlement | None = Field(
        default=None, description="A person has dealt with a run that needed one."
    )
    trial: Trial | None = Field(default=None, exclude_if=lambda trial: trial is None)
    removed: Removal | None = Field(
        default=None,
        exclude_if=lambda removed: removed is None,
        description="Only a tombstone is left of it, after an erasure or retention.",
    )
