"""From a ledger's next entries back to the events that may have led to them.

A ledger holds what `decide` recorded, not what it was told. What came from outside, such as a
tool's answer or a vote, is copied from there. A proposal never is: the planner makes it again.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from casewright_contracts import messages as m
from casewright_contracts.effects import SealedAction
from casewright_contracts.models import Grant, Prompt
from casewright_contracts.observations import FILES_UNREAD, OPEN_CASE, Fault, Observation
from casewright_contracts.proposals import AskModel
from casewright_contracts.values import Json
from casewright_orchestrator.core import events, spending
from casewright_orchestrator.core.state import RunState
from casewright_orchestrator.core.state_parts import PendingStep
from casewright_orchestrator.core.teams.tree import opening_of
from casewright_orchestrator.replay.histories import RecordedEntry
from casewright_orchestrator.replay.stand_ins import InstalledPacks

_TOO_LATE = Fault(code="too_late", message="The step was settled before this answer.")


@dataclass(frozen=True)
class EventRecovery:
    run: RunState
    ahead: Sequence[RecordedEntry]
    """The entries that have not been derived yet."""
    requests: Mapping[str, m.RequestPlan]
    """By step."""
    code: InstalledPacks

    def candidates(self) -> Iterator[events.Event]:
        """The likeliest first."""
        yield from self._of_the_run()
        yield from self._of_effects()
        if opening := self.opening:
            yield from self._of_opening(opening)
        yield from self._of_steps()
        yield events.TimerFired()

    @property
    def opening(self) -> PendingStep | None:
        return next((s for s in self.run.work.steps if s.call and s.call.tool == OPEN_CASE), None)

    @property
    def _ids(self) -> dict[str, Any]:
        return {"tenant_id": self.run.request.tenant_id, "run_id": self.run.run_id}

    @property
    def _case(self) -> dict[str, Any]:
        return {"tenant_id": self.run.request.tenant_id, "case_id": self.run.request.case_id}

    def _next(self, kind: str) -> Json:
        return next((each.payload for each in self.ahead if each.kind == kind), {})

    @property
    def _output_of_write(self) -> Json | None:
        heard = [each.payload for each in self.ahead[1:2] if each.kind == "observed"]
        return heard[0]["observation"]["output"] if heard else None

    def _of_the_run(self) -> Iterator[events.Event]:
        said = self.ahead[0].payload
        match self.ahead[0].kind:
            case "requested":
                yield events.Requested()
            case "admitted":
                yield events.Admitted()
                yield m.FilesRead(**self._case)
            case "case_changed":
                yield m.CaseChanged(**self._case, **said)
            case "records_changed":
                yield m.RecordsChanged(tenant_id=self.run.request.tenant_id, **said)
            case "resumed":
                yield events.Resumed(said["by"], said["budgets"])
            case "dealt_with":
                yield events.DealtWith(said["by"], said["note"])
            case "stopped" | "approval_withdrawn" | "agent_failed":
                if (stop := self._next("stopped")).get("reason") == "cancelled":
                    yield events.Cancelled(stop["detail"].removeprefix("Cancelled by ")[:-1])

    def _of_effects(self) -> Iterator[events.Event]:
        said = self.ahead[0].payload
        match self.ahead[0].kind:
            case "put_forward":
                yield events.PutForward(said["by"])
            case "approval_decided":
                # A ledger keeps no proof, and only the gateway would check one.
                yield m.ApprovalDecided(**self._ids, **said, proof="replayed")
            case "effect_ended" if said["status"] not in ("expired", "rejected"):
                ended = {**self._ids, **said, "outcome": said["status"]}
                yield m.EffectFinished(**ended, output=self._output_of_write)
            case "effect_delayed":
                yield m.EffectDelayed(**self._ids, **said)
            case "bounced":
                yield m.LetterBounced(**self._ids, **said)
            case "cancel_requested":
                yield events.Cancelled(said["by"])
            case "reconciled":
                ended = self._next("effect_ended")
                yield m.EffectFinished(
                    **self._ids, **ended, outcome="delivered", reconciled_by=said["by"]
                )
            case "settled":
                yield events.Settled(said["by"], said["outcome"], said["approval_id"])
            case "edited":
                mail = SealedAction(text=self._next("approval_requested")["action"]).open()
                words = mail.arguments["subject"], mail.arguments["body"]
                for old in self.run.effects:
                    if old.approval_id == said["approval_id"]:
                        yield events.Edited(said["by"], old.approval_id, old.action.digest, *words)

    def _of_opening(self, step: PendingStep) -> Iterator[events.Event]:
        head = self.ahead[0]
        if head.kind == "awaiting_files":
            yield self._failed_read(step, Fault(code=FILES_UNREAD, message=head.payload["detail"]))
            return
        said = self._next("observed") if head.kind == "contract_bound" else head.payload
        if OPEN_CASE in (said.get("step"), said.get("observation", {}).get("call", {}).get("tool")):
            if int(said["step_id"][1:]) > int(step.id[1:]):
                # It overtook the answer, and the case was opened again without an entry.
                yield m.FilesRead(**self._case)
            elif head.kind == "contract_bound":
                yield self._read(step, said["observation"])
        else:
            # A resumed run that finds its case unchanged does not record it again.
            yield from (
                self._read(step, self.run.work.observations[s]) for s in opening_of(self.run)
            )

    def _of_steps(self) -> Iterator[events.Event]:
        kind, said = self.ahead[0].kind, self.ahead[0].payload
        named = said.get("step_id", "").partition(".")[0]
        step = next((each for each in self.run.work.steps if each.id == named), None)
        spent = said.get("spent")
        if kind in ("retried", "model_failed"):
            return
        if step and step.call:
            yield from self._answers_of_tool(step)
        elif step:
            yield from self._answers_of_worker(step, spent)
        elif spent:
            yield m.PlanFailed(**self._ids, step_id=named, attempt=1, fault=_TOO_LATE, spent=spent)
        elif kind == "model_reserved" or not named:
            # These entries do not say whose plan has led to them. A later one may.
            owner = next((e["agent"] for e in self._about(named) if "agent" in e), None)
            for each in self.run.work.steps:
                if not each.call and owner in (None, each.agent):
                    yield from self._answers_of_worker(each, None)

    def _about(self, step_id: str) -> Iterator[Json]:
        for each in self.ahead:
            if each.payload.get("step_id", "-").partition(".")[0] == step_id:
                yield each.payload

    def _answers_of_tool(self, step: PendingStep) -> Iterator[events.Event]:
        for each in self.ahead[:2]:
            if each.kind == "observed" and each.payload["step_id"] == step.id:
                yield self._read(step, each.payload["observation"])
        if self.ahead[0].kind == "step_failed":
            yield self._failed_read(step, Fault.model_validate(self.ahead[0].payload["fault"]))

    def _answers_of_worker(self, step: PendingStep, spent: Json | None) -> Iterator[events.Event]:
        ids = {**self._ids, "step_id": step.id, "attempt": step.attempt, "spent": spent}
        answers = tuple(
            Observation.model_validate(each["observation"])
            for each in self._about(step.id)
            if "observation" in each
        )
        for each in self.ahead[: 2 if spent else 1]:
            if each.kind in ("step_failed", "model_failed") and each.payload["step_id"] == step.id:
                yield m.PlanFailed(**ids, fault=each.payload["fault"], answers=answers)
                return
        if (stop := self.ahead[0].payload).get("reason") == "model_unavailable":
            why = stop["detail"].removesuffix(" Resume to try again.")
            yield m.PlanFailed(**ids, fault=Fault(code=stop["reason"], message=why))
        if (request := self.requests.get(step.id)) is None:
            return
        wanted = self.code.plan(request, answers)
        if isinstance(wanted, Fault):
            yield m.PlanFailed(**ids, fault=wanted)
        elif isinstance(wanted, Prompt):
            for grant in self._grants(step):
                asking = AskModel(by=request.mode, grant=grant)
                yield m.PlanProposed(**ids, proposal=asking, answers=answers)
        else:
            yield m.PlanProposed(**ids, proposal=wanted, answers=answers)

    def _grants(self, step: PendingStep) -> Iterator[Grant]:
        """The next one recorded. One that a budget refused is not, but it cost more than that."""
        if reserved := self._next("model_reserved"):
            yield Grant.model_validate(reserved)
        else:
            yield Grant(model="a model", cost_usd=Decimal(0))
        for agent in self.run.lineage(step.agent):
            left = spending.left_to(self.run, agent).cost_usd
            yield Grant(model="a model", cost_usd=left + Decimal("1e-12"))

    def _read(self, step: PendingStep, observation: Json | Observation) -> m.ToolObserved:
        answer = Observation.model_validate(observation)
        return m.ToolObserved(
            **self._ids, step_id=step.id, attempt=step.attempt, observation=answer
        )

    def _failed_read(self, step: PendingStep, fault: Fault) -> m.ToolObserved:
        assert step.call
        return self._read(
            step, Observation(call=step.call, observed_at=self.ahead[0].at, error=fault)
        )
