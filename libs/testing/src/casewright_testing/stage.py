"""Carries one run's messages between `decide` and the stand-ins, under a virtual clock."""

from datetime import UTC, datetime, timedelta
from typing import Any

from casewright_contracts import messages as m
from casewright_contracts.effects import Action
from casewright_contracts.rules import Rules
from casewright_contracts.runs import InvestigationRequest
from casewright_orchestrator.core import events
from casewright_orchestrator.core.decide import decide, new_run
from casewright_orchestrator.core.state import Phase
from casewright_orchestrator.core.turn import Entry, World
from casewright_testing.gateway import Gateway
from casewright_testing.records import PACK
from casewright_testing.worker import Worker

START = datetime(2030, 1, 1, tzinfo=UTC)
APPROVAL_SECONDS = 86_400
_ROLES = ("read", "investigate")
_TRACEPARENT = f"00-{'1' * 32}-{'1' * 16}-00"


class Stage:
    def __init__(
        self,
        request: InvestigationRequest,
        rules: Rules[Any],
        gateway: Gateway,
        worker: Worker,
        *,
        now: datetime,
        model_seconds: float,
        twice: bool,
    ) -> None:
        self.now = now
        self.run = new_run("run_rehearsal", request, "rehearsal", _TRACEPARENT, now, _ROLES)
        self.ledger: list[Entry] = []
        self.effects: list[Action] = []
        self.remembered: list[m.Remember] = []
        self._packs = {PACK: rules}
        self._gateway = gateway
        self._worker = worker
        self._model_seconds = model_seconds
        self._copies = 2 if twice else 1
        self._under_way: list[tuple[datetime, events.Event]] = []

    def play(self) -> None:
        """Until the run stops or waits for a person, and its last answers are in."""
        self._apply(events.Requested())
        self._apply(events.Admitted())
        while self._under_way or self.run.phase is Phase.WORKING:
            self._under_way.sort(key=lambda each: each[0])
            timer = self.run.wake_at if self.run.phase is Phase.WORKING else None
            event: events.Event
            if timer and (not self._under_way or timer < self._under_way[0][0]):
                due, event = timer, events.TimerFired()
            else:
                due, event = self._under_way.pop(0)
            self.now = max(self.now, due)
            self._apply(event)

    def _apply(self, event: events.Event) -> None:
        decision = decide(self.run, event, World(self.now, self._packs, APPROVAL_SECONDS))
        self.run = decision.run
        self.ledger += decision.entries
        for message in decision.messages:
            self._deliver(message)

    def _deliver(self, message: m.Message) -> None:
        if isinstance(message, m.CallTool):
            ids = message.model_dump(include={"tenant_id", "run_id", "step_id", "attempt"})
            for _ in range(self._copies):
                seconds, observation = self._gateway.observe(message, self.now)
                self._send(m.ToolObserved(**ids, observation=observation), seconds)
        elif isinstance(message, m.RequestPlan) and message.grant:
            # The worker drops a repeated grant, and the inbox its repeated answer.
            self._send(self._worker.answer(message, self.now), self._model_seconds)
        elif isinstance(message, m.RequestPlan):
            for _ in range(self._copies):
                self._send(self._worker.answer(message, self.now), 0)
        elif isinstance(message, m.RequestApproval):
            self.effects.append(message.action.open())
        elif isinstance(message, m.Remember):
            self.remembered.append(message)

    def _send(self, answer: events.StepAnswer, seconds: float) -> None:
        as_received = type(answer).model_validate_json(answer.model_dump_json())
        self._under_way.append((self.now + timedelta(seconds=seconds), as_received))
