"""What a past run would have decided under other policies or another contract.

The run is played twice on its recorded answers: as it was, which must give its recorded decision,
and with the change.
"""

from collections.abc import Callable, Sequence
from datetime import datetime
from typing import Literal

from pydantic import ValidationError

from casewright_contracts import messages as m
from casewright_contracts.contract_changes import DeskContract
from casewright_contracts.handoffs import DELEGATE
from casewright_contracts.models import ASK_MODEL, Grant, Prompt
from casewright_contracts.observations import OPEN_CASE, Fault, Observation
from casewright_contracts.proposals import AskModel
from casewright_contracts.runs import Run, Status
from casewright_contracts.values import Frozen, Json
from casewright_contracts.what_if import WhatIfReads
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.core.turn import World
from casewright_orchestrator.replay.histories import History
from casewright_orchestrator.replay.offline import Answers, play
from casewright_orchestrator.replay.stand_ins import CannotTell, InstalledPacks, first_state, ids_of

Change = Callable[[History, Sequence[Observation]], WhatIfReads]
"""From a run's reads, which begin with the opening of its case."""

_UNDECIDED = (Status.RUNNING, Status.CANCELLED, Status.RETRYABLE_ERROR)
_FAILURES = ("retried", "step_failed", "model_failed")
_NO_MODEL = Fault(code="no_model", message="The run's contract allows no model calls.")


class RunOutcome(Frozen, extra="allow"):
    """What counts as a decision, with the fields that packs add to that. Its wording does not."""

    status: Status
    stop_reason: str | None
    decision: str | None = None
    action: str | None = None

    @classmethod
    def of(cls, run: Run, code: InstalledPacks) -> "RunOutcome":
        result = run.result.model_dump(mode="json") if run.result else None
        # Those of every pack, so that all lines of the output have the same keys.
        declared: Json = {
            each.in_replay: each.values_in(result) if result else ()
            for rules in code.rules.values()
            for each in rules.compared
            if each.in_replay
        }
        return cls(
            status=run.status,
            stop_reason=run.stop_reason,
            decision=run.result.decision.code if run.result else None,
            action=run.result.recommended_action.type if run.result else None,
            **declared,
        )

    def concludes_as(self, other: "RunOutcome") -> bool:
        """What became of a conclusion's effects has since set the run's status."""
        later = {"status", "stop_reason"} if self.decision else set()
        return self.model_dump(exclude=later) == other.model_dump(exclude=later)


class WhatIfAnswer(Frozen):
    run_id: str
    tenant_id: str
    case_id: str
    verdict: Literal["same", "changed", "unknown"]
    """`same`, `changed` or `unknown`. A run has changed if its decision, missing documents,
    recommended action, status or stop reason would differ. Wording does not count, and the exit
    code is 0 either way."""
    before: RunOutcome | None = None
    """The outcome without the change, on the evidence as it then was."""
    after: RunOutcome | None = None
    """The outcome with it. With `unknown`, what it would be if the recorded answers held. To be
    sure, investigate a copy of the desk."""
    reason: str | None = None
    """Why it is `unknown`. The run may need a look-up that it never made, or a model's answer to
    something new. Its policy may name documents that its files were not searched for. Its answer
    may depend on time or on failed calls. Or it made no decision, or does not arrive at it even
    without the change."""


def with_contracts(
    reads: Sequence[Observation], contracts: Sequence[DeskContract]
) -> list[Observation]:
    """In place of the desk's own, as after an import."""
    opening, *others = reads
    listed = [each.model_dump(mode="json") for each in contracts]
    output = {**(opening.output or {}), "contracts": listed}
    return [opening.model_copy(update={"output": output}), *others]


def run_what_if(history: History, code: InstalledPacks, change: Change) -> WhatIfAnswer:
    found: Json = history.model_dump(include={"run_id", "tenant_id", "case_id"})
    try:
        start, record = first_state(history, code), _Record(history)
        assert history.run
        found["before"] = recorded = RunOutcome.of(history.run, code)
        if not record.reads or (recorded.status in _UNDECIDED and not recorded.decision):
            raise CannotTell(f"It has made no decision: it is {recorded.status}.")
        changed_reads = change(history, record.reads)
        if list(changed_reads.reads) == record.reads:
            return WhatIfAnswer(**found, verdict="same", after=recorded)
        then = _Play(start, code, record, record.reads)
        if not (before := RunOutcome.of(then.run.view(), code)).concludes_as(recorded):
            raise CannotTell(
                "Even with no change, its recorded answers lead to another end: the code has "
                "changed, or an outage, a revocation or a resume had a part in it."
            )
        now = _Play(start, code, record, changed_reads.reads)
        found |= {"before": before, "after": (after := RunOutcome.of(now.run.view(), code))}
        if doubt := changed_reads.doubt(now.run.result) or _doubt(history, then, now):
            raise CannotTell(doubt)
    except CannotTell as why:
        return WhatIfAnswer(**found, verdict="unknown", reason=str(why))
    except ValidationError:
        reason = "Another release has stored it, in a form that this one cannot replay."
        return WhatIfAnswer(**found, verdict="unknown", reason=reason)
    return WhatIfAnswer(**found, verdict="same" if after == before else "changed")


class _Record:
    """What tools and models answered about the last version of the case that the run opened."""

    def __init__(self, history: History) -> None:
        self.reads: list[Observation] = []
        self.said: dict[tuple[str, str], tuple[str, Observation]] = {}
        """By agent and question: the step, and the model's answer."""
        self.grants: dict[str, Grant] = {}
        self.spent: dict[str, Json] = {}
        for entry in history.entries:
            said = entry.payload
            if entry.kind == "model_reserved":
                self.grants[said["step_id"]] = Grant.model_validate(said)
            elif entry.kind == "model_charged":
                self.spent[said["step_id"]] = said["spent"]
            elif entry.kind == "observed":
                self._keep(said, Observation.model_validate(said["observation"]))

    def _keep(self, said: Json, seen: Observation) -> None:
        if seen.call.tool == OPEN_CASE:
            self.reads, self.said = [seen], {}
        elif seen.call.tool == ASK_MODEL:
            self.said[said["agent"], seen.call.signature] = said["step_id"].partition(".")[0], seen
        elif seen.call.tool != DELEGATE:
            self.reads.append(seen)


class _Play:
    """A run from its request to its conclusion, in no time and with nothing put forward."""

    def __init__(
        self, start: RunState, code: InstalledPacks, record: _Record, reads: Sequence[Observation]
    ) -> None:
        self._code, self._record = code, record
        # One agent may have been refused what another was given.
        self._reads = {e.call.signature: e for e in sorted(reads, key=lambda e: not e.error)}
        self.questions: dict[tuple[str, str], object] = {}
        """By agent and slot: what was asked, and of whom."""
        request = start.request.model_copy(update={"notification_action": "draft", "trial": None})
        run = start.model_copy(update={"request": request, "unanswered": False})
        world = World(start.created_at, code.rules, approval_seconds=0)
        self.run, _ = play(run, world, self._respond)

    def _respond(self, message: m.Message, now: datetime) -> Answers:
        if isinstance(message, m.CallTool):
            yield 0, self._read(message)
        elif isinstance(message, m.RequestPlan):
            yield 0, self._plan(message)

    def _read(self, command: m.CallTool) -> m.ToolObserved:
        seen = self._reads.get(command.call.signature)
        if seen is None:
            raise CannotTell(f"It would need a look-up that it never made: {command.call.tool}.")
        if seen.error:
            # The run has already tried as often as it could.
            final = seen.error.model_copy(update={"retryable": False})
            seen = seen.model_copy(update={"error": final})
        return m.ToolObserved(**ids_of(command), observation=seen)

    def _plan(self, request: m.RequestPlan) -> m.PlanProposed | m.PlanFailed:
        fields, grant = ids_of(request), request.grant
        answers: list[Observation] = []
        while isinstance(wanted := self._code.plan(request, answers), Prompt):
            step, answer = self._answer(request, wanted)
            if not answer.error:
                if grant is None:
                    wanted = AskModel(by=request.mode, grant=self._record.grants[step])
                    break
                grant, fields["spent"] = None, self._record.spent[step]
            answers.append(answer)
        if isinstance(wanted, Fault):
            return m.PlanFailed(**fields, fault=wanted)
        return m.PlanProposed(**fields, proposal=wanted, answers=tuple(answers))

    def _answer(self, request: m.RequestPlan, prompt: Prompt) -> tuple[str, Observation]:
        key = request.agent, prompt.call.signature
        if key not in self._record.said:
            raise CannotTell("A model would be asked something that none was asked.")
        step, answer = self._record.said[key]
        if not request.contract.budgets.model_calls:
            return step, answer.model_copy(update={"output": None, "error": _NO_MODEL})
        self.questions[key] = prompt, request.model
        return step, answer


def _doubt(history: History, then: _Play, now: _Play) -> str | None:
    if any(then.questions.get(key) != asked for key, asked in now.questions.items()):
        return "A model would be shown something else, and its answer may change."
    old, new = then.run.contract, now.run.contract
    shorter = new.budgets.wall_clock_seconds < old.budgets.wall_clock_seconds
    if shorter and new.budgets.wall_clock_seconds < history.seconds_spent:
        return f"It took {history.seconds_spent:.1f} s, which is more than the contract allows."
    if now.questions and new.termination.model_seconds < min(
        old.termination.model_seconds, history.seconds_spent
    ):
        return "A model may have taken longer than the contract allows."
    if old.budgets != new.budgets and any(each.kind in _FAILURES for each in history.entries):
        return "Some of its calls failed, and those count against a budget too."
    return None
