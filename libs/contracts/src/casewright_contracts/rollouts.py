"""How far a tenant trusts a planner, and the gates between the stages."""

from datetime import datetime
from typing import Annotated, Literal, get_args

from pydantic import BaseModel, Field

from casewright_contracts.contract import Mode
from casewright_contracts.standing_approvals import Fingerprint, StandingApproval
from casewright_contracts.values import Frozen, Id, Sha256

Stage = Literal["shadow", "read_only", "supervised", "narrow_autonomous"]
STAGES: tuple[Stage, ...] = get_args(Stage)
"""From the least autonomy to the most."""

Measure = Literal["failures", "refusals", "disagreements", "corrections", "failed_reviews"]

Share = Annotated[float, Field(ge=0, le=1)]
Cases = Annotated[int, Field(ge=1, le=100_000)]


class _Strict(BaseModel, extra="forbid", frozen=True):
    """A mistyped key must not quietly leave a gate at its default."""


class EarlyGates(_Strict):
    """The least number of distinct cases, and the greatest share of them with each fault."""

    cases: Cases = 50
    failures: Share = 0.05
    refusals: Share = 0.1
    disagreements: Share = 0.05


class LastGates(_Strict):
    cases: Cases = 200
    failures: Share = 0.02
    refusals: Share = 0.05
    disagreements: Share = 0.02
    corrections: Share = 0.02


class PromotionGates(_Strict):
    """By the stage that they lead to."""

    read_only: EarlyGates = EarlyGates()
    supervised: EarlyGates = EarlyGates()
    narrow_autonomous: LastGates = LastGates()


class RollbackGates(_Strict):
    """The greatest share of the last `window` cases with each fault."""

    window: int = Field(default=20, ge=1, le=500)
    failures: Share = 0.2
    """A run ended without an answer, or a fallback took over. Handing the case to a person is an
    answer."""
    refusals: Share = 0.3
    """The gate refused a proposal."""
    disagreements: Share = 0.15
    """The incumbent answered otherwise."""
    corrections: Share = 0.15
    """A reviewer rejected or edited an action, among the cases that a reviewer decided."""
    failed_reviews: Share = 0
    """A sampled mail was found wrong."""
    reviews_waiting: int = Field(default=20, ge=1, le=100, description="A count, not a share.")
    """How many samples may wait for review. It is a count, not a share."""


class Gates(_Strict):
    promotion: PromotionGates = PromotionGates()
    rollback: RollbackGates = RollbackGates()


class Rollout(Frozen):
    pack: str
    planner: Mode
    model: str | None = Field(description="Null: the worker's default.")
    incumbent: Mode | None = Field(description="The planner that it is compared with.")
    stage: Stage
    since: datetime
    epoch: str = Field(description="New with each stage and fingerprint. Evidence is of one.")
    fingerprint: Fingerprint | None = None
    standing: StandingApproval | None = None

    @property
    def name(self) -> str:
        return f"{self.pack}/{self.planner}"


class DecisionRecord(Frozen):
    """What a rollout needs to know of an autonomy decision record."""

    vetoes: tuple[Id, ...] = Field(max_length=20)
    band: Id
    level: Id
    digest: Sha256
    by: Id


class GateStatus(Frozen):
    """How one gate stands."""

    gate: str
    met: bool
    detail: str


class Disagreement(Frozen):
    case_id: str
    at: datetime
    candidate: str
    incumbent: str
    candidate_run_id: str
    incumbent_run_id: str


class Sample(Frozen):
    """Sent under a standing approval, and drawn for review."""

    approval_id: str
    run_id: str
    case_id: str
    at: datetime


class StageChange(Frozen):
    at: datetime
    by: str
    action: str
    stage: Stage | None
    reason: str | None


class RolloutView(Rollout):
    gates: Gates
    record: DecisionRecord | None
    next_stage: Stage | None
    promotion: tuple[GateStatus, ...]
    rollback: tuple[GateStatus, ...]
    disagreements: tuple[Disagreement, ...] = Field(description="The latest, of any stage.")
    samples: tuple[Sample, ...] = Field(description="Those that wait for review, oldest first.")
    history: tuple[StageChange, ...] = Field(description="The latest, newest first.")


class RolloutViews(Frozen):
    items: tuple[RolloutView, ...]


class PackChoice(Frozen):
    pack: str
    planners: tuple[Mode, ...]
    routine_effects: tuple[str, ...] = Field(description="What a standing approval may cover.")


class PackChoices(Frozen):
    items: tuple[PackChoice, ...]
