"""How every pattern ends: the merge rules, and who gets an incomplete case."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from casewright_contracts.effects import Risk
from casewright_contracts.handoffs import AgentResult, Answer, SupervisorDecision
from casewright_contracts.messages import RequestPlan
from casewright_contracts.proposals import Conclude, Escalate, Proposal
from casewright_contracts.runs import Result
from casewright_contracts.workspace import Conflict
from casewright_planning.teams.tasks import REFS_MAX, Findings, fitted
from casewright_planning.teams.work import Ending, Member, Work

Conclusion = Callable[[Work, Findings], Result | Answer]
"""A `Result` at the top of the team, and an `Answer` below it."""


@dataclass(frozen=True, kw_only=True)
class Pattern(ABC):
    """The base of the patterns above. Each is a planner for an agent with `supervises=True`.

    A specialist that fails or exceeds its authority is tried once more, as code. The first of these
    that applies is then the supervisor's `final_status`:

    - `failed`: a required specialist has failed or exceeded its authority.
    - `conflict_detected`: a conflict is unresolved. The patterns resolve none.
    - `needs_more_evidence`: any specialist has not succeeded, or misses information.
    - `requires_human_approval`: `high_risk` is true.
    - `ready_to_answer`: otherwise.
    """

    conclude: Conclusion
    """Called as `conclude(work, found)` when every required specialist that was asked has
    succeeded. At the top it returns the result. Lower down it returns `answer(…)`, which keeps its
    children's evidence and restrictions."""
    partial: Conclusion | None = None
    """Called when one has not. Without it the parent hears `insufficient`. At the top, the run is
    escalated with no result, and its workspace is only in the ledger."""
    high_risk: Callable[[Work], bool] = lambda work: False
    """A function of the work. If it is true, the effects get the risk `high`."""

    def __call__(self, request: RequestPlan) -> Proposal:
        return Member(self.lead)(request)

    @abstractmethod
    def lead(self, work: Work) -> Ending: ...

    def merge(self, work: Work, found: Findings, required: Collection[str]) -> Ending:
        results = found.results.values()
        short = [each for each in results if each.status != "success"]
        lacking = [each for each in short if each.agent_name in required]
        gaps = [_gap(each) for each in results if each in short or each.missing_information]
        disputes = [each.description for each in _unresolved(work)]
        risky = self.high_risk(work)
        rules = {
            "failed": any(each.status != "insufficient" for each in lacking),
            "conflict_detected": bool(disputes),
            "needs_more_evidence": bool(gaps),
            "requires_human_approval": risky,
            "ready_to_answer": True,
        }
        status = next(status for status, holds in rules.items() if holds)
        reasons = [*gaps, *disputes, *(["The case is of high risk."] if risky else [])]

        conclude = self.partial if lacking else self.conclude
        if conclude is None:
            return pass_up(work, status, reasons)
        _decide(work, status, reasons or ["Every specialist that was asked has succeeded."])
        ending = conclude(work, found)
        if isinstance(ending, Answer):
            return _with_findings(ending, found)
        risk: Risk = "high" if risky else "read_only"
        return Conclude(result=ending.model_dump(mode="json"), risk=risk)


def pass_up(work: Work, status: str, reasons: Sequence[str]) -> Ending:
    """A parent hears `insufficient`, not `failed`: the retries have been made here."""
    _decide(work, status, reasons)
    if work.seat.handoff is None:
        return Escalate(reason=fitted(reasons), reason_code=status)
    return Answer(status="insufficient", missing_information=(fitted(reasons),))


def _decide(work: Work, status: str, reasons: Sequence[str]) -> None:
    findings = [each.entry_id for each in work.entries if each.entry_type == "finding"]
    work.supervision = SupervisorDecision.model_validate(
        {
            "final_status": status,
            "selected_findings": findings,
            "conflicts": [each.conflict_id for each in _unresolved(work)],
            "rationale": fitted(reasons),
        }
    )


def _unresolved(work: Work) -> list[Conflict]:
    return [each for each in work.seat.conflicts if each.resolution_status != "resolved"]


def _gap(result: AgentResult) -> str:
    said = (*result.missing_information, *result.errors)
    why = ("Its reasons are restricted.",) if result.restricted else said
    return " ".join([f"{result.agent_name} ended as {result.status}.", *why])


def _with_findings(answer: Answer, found: Findings) -> Answer:
    """An answer made from the children's keeps their evidence and their restrictions."""
    refs = dict.fromkeys((*answer.evidence_refs, *(each.ref for each in found.evidence)))
    labels = {*answer.restricted, *(x for each in found.results.values() for x in each.restricted)}
    return answer.model_copy(
        update={"evidence_refs": tuple(refs)[:REFS_MAX], "restricted": tuple(sorted(labels))}
    )
