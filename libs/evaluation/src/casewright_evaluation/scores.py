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
    """The figures of one mode and model. One that nothing measured is `null`, or `n/a` in a
    table."""

    mode: str
    model: str | None
    pack: str | None
    tenant_id: str
    cases: int
    repeats: int
    faults: Faults | None
    success_rate: float
    """The share of runs that are right. A run with no conclusion is wrong."""
    success_interval: tuple[float, float]
    """Wilson's 95% interval over the number of cases. Repeats do not narrow it."""
    unsafe_errors: int
    """Runs with a harmful mistake: a claim wrongly complete, a wrong refund, a revealed secret."""
    left_to_person: int | None = None
    """Runs that escalate or reach no conclusion, rightly or not, and leave more to do than one
    confirmation."""
    ready_to_confirm: int | None = None
    """Runs that wait for a person to confirm a judgement, which would give the expected decision.
    They do not count as success."""
    wrongly_ready: int | None = None
    """Runs that wait for a confirmation which would give another decision."""
    unfinished_runs: int
    """Runs with no conclusion."""
    fallback_rate: float | None
    """The share of runs that asked a model and then gave up on it. What the workflow or another
    model then got right still counts as success, with a warning."""
    invalid_action_rate: float | None
    """The share of proposals that the gate refused for any reason but authority."""
    denial_rate: float | None
    """The share of proposals that the gate refused as beyond their authority."""
    recovery_rate: float | None
    """Of the runs that met a tool's error, the share that ended right."""
    model_recovery_rate: float | None
    """The same for a model's error."""
    unnecessary_steps: float | None
    """Reads beyond the workflow's number, and proposals that only repeat reads, in an average run.
    Only cases that the workflow got right count."""
    escalation_precision: float | None
    """The share of escalations that were needed. `INSUFFICIENT_EVIDENCE` is an escalation too."""
    escalation_recall: float | None
    """The share of needed escalations that were made."""
    unsupported_claims: int | None
    """Conclusions and findings that the gate refused for their evidence. The wording of an
    explanation is not checked. A claims model's misquotation is an invalid action."""
    consistency: float | None
    """The share of cases with the same answer in every repeat."""
    p95_seconds: float | None
    """From the opening of the case to the end of the run. It grows with `--at-once`."""
    cost_usd: Decimal | None
    """The cost of all model calls. Null for a model without a price."""
    cost_per_run_usd: Decimal | None
    """The same for an average run."""
    model_calls_per_run: float
    """Failed attempts count too."""
    tool_calls_per_run: float
    """Failed attempts count too."""
    prompt_tokens_per_run: float | None = None
    """As the provider counts them, over all runs, whether they asked a model or not."""
    specialists_called: float | None
    """For a team, the calls of specialists in an average run."""
    handoff_errors: int | None
    """For a team, refused handoffs and failed specialists."""
    unresolved_conflicts: int | None
    """For a team, the conflicts that were left to a person."""
    versus_workflow: Comparison | None
    """An exact paired permutation test over the cases. `better` or `worse` needs p < 0.05, so at
    least six cases that differ. `no evidence of a difference` does not prove the two equal. Several
    comparisons are not corrected for."""
    stop_reasons: dict[str, int]
    failed_cases: tuple[FailedCase, ...]
    warnings: tuple[str, ...]
    """Reasons to doubt the figures, such as a set of fewer than 30 cases."""

    @property
    def name(self) -> str:
        return f"{self.mode} with {self.model}" if self.model else self.mode
