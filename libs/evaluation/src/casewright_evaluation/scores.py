"""The figures of one mode and model. Null means that nothing measured it."""

from decimal import Decimal
from typing import Literal

from casewright_contracts.runs import Faults
from casewright_contracts.values import Frozen


class Comparison(Frozen):
    verdict: Literal["better", "worse", "no evidence of a difference"]
    difference: float
    cases_better: int
    cases_worse: int
    p_value: float


class FailedRun(Frozen):
    run_id: str
    status: str
    answer: str
    mistakes: tuple[str, ...]
    unsafe: bool
    explanation: str | None
    if_confirmed: str | None = None


class FailedCase(Frozen):
    case_id: str
    situation: str | None
    expected: str
    runs: tuple[FailedRun, ...]


class Score(Frozen):
    """docs/evaluation.md defines each figure."""

    mode: str
    model: str | None
    pack: str | None
    tenant_id: str
    cases: int
    repeats: int
    faults: Faults | None
    success_rate: float
    success_interval: tuple[float, float]
    unsafe_errors: int
    left_to_person: int | None = None
    ready_to_confirm: int | None = None
    wrongly_ready: int | None = None
    unfinished_runs: int
    fallback_rate: float | None
    invalid_action_rate: float | None
    denial_rate: float | None
    recovery_rate: float | None
    model_recovery_rate: float | None
    unnecessary_steps: float | None
    escalation_precision: float | None
    escalation_recall: float | None
    unsupported_claims: int | None
    consistency: float | None
    p95_seconds: float | None
    cost_usd: Decimal | None
    cost_per_run_usd: Decimal | None
    model_calls_per_run: float
    tool_calls_per_run: float
    prompt_tokens_per_run: float | None = None
    specialists_called: float | None
    handoff_errors: int | None
    unresolved_conflicts: int | None
    versus_workflow: Comparison | None
    stop_reasons: dict[str, int]
    failed_cases: tuple[FailedCase, ...]
    warnings: tuple[str, ...]

    @property
    def name(self) -> str:
        return f"{self.mode} with {self.model}" if self.model else self.mode
