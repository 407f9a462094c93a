"""Hands a rehearsal's messages to the stand-ins, and keeps what the run puts forward."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime

from casewright_contracts import messages as m
from casewright_contracts.effects import Action
from casewright_orchestrator.core.events import StepAnswer
from casewright_orchestrator.replay.offline import Answers
from casewright_orchestrator.replay.stand_ins import ids_of
from casewright_testing.gateway import Gateway
from casewright_testing.worker import Worker


@dataclass
class Stage:
    gateway: Gateway
    worker: Worker
    model_seconds: float
    copies: int
    """How often each command is delivered."""
    effects: list[Action] = field(default_factory=list)
    remembered: list[m.Remember] = field(default_factory=list)

    def respond(self, message: m.Message, now: datetime) -> Answers:
        if isinstance(message, m.RequestApproval):
            self.effects.append(message.action.open())
        elif isinstance(message, m.Remember):
            self.remembered.append(message)
        # Through JSON, as on a real bus.
        return [
            (seconds, type(answer).model_validate_json(answer.model_dump_json()))
            for seconds, answer in self._answers(message, now)
        ]

    def _answers(self, message: m.Message, now: datetime) -> Iterator[tuple[float, StepAnswer]]:
        if isinstance(message, m.CallTool):
            for _ in range(self.copies):
                seconds, observation = self.gateway.observe(message, now)
                yield seconds, m.ToolObserved(**ids_of(message), observation=observation)
        elif isinstance(message, m.RequestPlan) and message.grant:
            # The worker drops a repeated grant, and the inbox its repeated answer.
            yield self.model_seconds, self.worker.answer(message, now)
        elif isinstance(message, m.RequestPlan):
            for _ in range(self.copies):
                yield 0, self.worker.answer(message, now)
