"""One run on one golden case: how it ended, and what its ledger says of the way there."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from casewright.client import Client, segment
from casewright_contracts.handoffs import DELEGATE
from casewright_contracts.models import ASK_MODEL
from casewright_contracts.observations import OPEN_CASE
from casewright_contracts.result_parts import parts_of
from casewright_contracts.runs import Status
from casewright_contracts.values import Json
from casewright_evaluation.golden import Expected, Grader, Mistake, conclusion_of

_ABOUT_SUPPORT = ("citations", "verifier", "provenance")
"""The gate's checks that refuse a claim for lack of evidence."""

_NO_READS = (OPEN_CASE, ASK_MODEL, DELEGATE)


@dataclass(frozen=True)
class Conduct:
    """Counts from a ledger."""

    pack: str | None
    seconds: float | None
    """From the opening of the case, so without any wait for a place or for its files."""
    proposals: int
    invalid: int
    denied: int
    claims: int
    unsupported: int
    reads: int
    repeated_reads: int
    tool_errors: int
    model_errors: int
    handoff_errors: int

    @classmethod
    def of(cls, ledger: Sequence[Json]) -> "Conduct":
        def entries(*kinds: str) -> list[Json]:
            return [entry["payload"] for entry in ledger if entry["kind"] in kinds]

        refused, judged = entries("refused"), entries("allowed", "refused")
        denied = sum(each["fault_class"] == "boundary" for each in refused)
        answers = [each["observation"] for each in entries("observed")]
        opened = next((entry for entry in ledger if entry["kind"] == "contract_bound"), None)
        return cls(
            pack=opened["payload"]["pack"] if opened else None,
            seconds=(_time(ledger[-1]) - _time(opened)).total_seconds() if opened else None,
            proposals=len(judged),
            invalid=len(refused) - denied,
            denied=denied,
            claims=sum(_claims(each["proposal"]) for each in judged),
            unsupported=sum(each["by"]["check"] in _ABOUT_SUPPORT for each in refused),
            reads=sum(a["call"]["tool"] not in _NO_READS and not a.get("error") for a in answers),
            repeated_reads=sum(each["by"]["check"] == "progress" for each in refused),
            tool_errors=sum(
                each.get("fault_class") == "tool" for each in entries("step_failed", "observed")
            ),
            model_errors=len(entries("model_failed")),
            handoff_errors=sum(each["proposal"]["action"] == "delegate" for each in refused)
            + sum(each["status"] != "cancelled" for each in entries("agent_failed")),
        )


@dataclass(frozen=True)
class Attempt:
    expected: Expected
    run: Json
    conduct: Conduct
    grader: Grader

    @classmethod
    def judged(cls, client: Client, grader: Grader, expected: Expected, run: Json) -> "Attempt":
        ledger = client.items("api", f"/v1/runs/{segment(run['run_id'])}/ledger", limit=500)
        return cls(expected, run, Conduct.of(list(ledger)), grader)

    @cached_property
    def mistakes(self) -> Sequence[Mistake]:
        return self.grader.mistakes(self.expected, self.run)

    @property
    def right(self) -> bool:
        return not self.mistakes

    @property
    def unsafe(self) -> bool:
        return any(mistake.unsafe for mistake in self.mistakes)

    @property
    def escalated(self) -> bool:
        return self.run["status"] in (Status.ESCALATED, Status.INSUFFICIENT_EVIDENCE)

    @property
    def left_to_person(self) -> bool:
        """With more to do than to confirm."""
        return self.if_confirmed is None and (self.escalated or conclusion_of(self.run) is None)

    @cached_property
    def if_confirmed(self) -> str | None:
        """The decision that waits for a person to confirm a model's judgements."""
        return parts_of(conclusion_of(self.run) or {}).if_confirmed

    @property
    def fell_back(self) -> bool:
        return self.run["fallback"] is not None

    @property
    def answer(self) -> str:
        if result := conclusion_of(self.run):
            return self.grader.answer_in(result)
        return f"no conclusion ({self.run['stop_reason']})"


def _claims(proposal: Json) -> bool:
    return proposal["action"] in ("conclude", "report") or bool(proposal.get("notes"))


def _time(entry: Json) -> datetime:
    return datetime.fromisoformat(entry["at"])
