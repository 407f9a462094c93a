"""The systems that the services call: a mail server, a bank and a model."""

from dataclasses import dataclass
from decimal import Decimal

from casewright_contracts.effects import Action
from casewright_gateway.effects.targets import Commit, Finished, Later, Recollection, Unsure
from casewright_runtime.breaker import Breaker
from casewright_worker.models import failures
from casewright_worker.models.model import Exchange, Model
from casewright_worker.models.questions import Question
from casewright_worker.models.replies import ModelReply, Tokens
from tests.simulation.invariants import InvariantChecker
from tests.simulation.virtual_time import Stage

MODEL = "openai:double"
OUTPUT_TOKENS = 500


@dataclass(frozen=True)
class Receiver:
    """If `keyed`, it drops repeats and can be asked, like a bank. If not, it is like SMTP."""

    stage: Stage
    checker: InvariantChecker
    name: str
    keyed: bool

    async def deliver(self, key: str, action: Action, commit: Commit) -> Finished | Later | Unsure:
        stage = self.stage
        is_down = stage.now < self.checker.targets_down_until
        if stage.happens("target unreachable", 1 if is_down else stage.noise):
            return Later("It cannot be reached.")
        self.checker.tell({"type": "connected", "tenant_id": action.tenant_id})
        await self._take_time(action)
        stage.boundary("before the point of no return", 2)
        await commit()
        self.checker.let_go(key, action)
        was_current = self.checker.is_current(action)
        stage.boundary("after the point of no return", 2)
        await self._take_time(action)
        if self._refuses(key):
            return Finished("failed", "It refused.")
        silent = stage.happens("target silent", stage.noise)
        if self.keyed and key in self.checker.received:
            stage.count("target drops a repeat")
        elif not silent or stage.dice.random() < 0.5:
            self.checker.receive(key, action, was_current=was_current)
        stage.boundary("after the effect, before its record", 3)
        return Unsure("It fell silent.") if silent else Finished("delivered", "It was taken.")

    async def recall(self, key: str) -> Recollection:
        if not self.keyed:
            return "cannot_say"
        if self.stage.happens("target cannot be asked yet", self.stage.noise):
            return "ask_later"
        return "happened" if key in self.checker.received else "did_not_happen"

    def _refuses(self, key: str) -> bool:
        """For good: a repeat gets the same answer."""
        stage, checker = self.stage, self.checker
        if key not in checker.received and stage.happens("target refuses", stage.noise / 2):
            checker.refused.add(key)
        return key in checker.refused

    async def _take_time(self, action: Action) -> None:
        stage = self.stage
        if stage.happens("gateway frozen past its lease", stage.noise * 2):
            stage.alive().away_until = stage.now + stage.dice.uniform(11, 40)
            self.checker.tell({"type": "frozen", "tenant_id": action.tenant_id})
        await stage.pause(stage.dice.uniform(0, stage.dice.choice((0.1, 0.1, 3, 12))))


def model(stage: Stage, checker: InvariantChecker) -> Model:
    """A double that means well about half of the time."""

    def price(tokens: Tokens) -> Decimal:
        return Decimal(tokens.output) / 10_000

    async def send(question: Question, exchange: Exchange) -> ModelReply | failures.CallFailure:
        stage.alive()
        exchange.requests += 1
        run_id, step_id = question.content.split()
        tokens = Tokens(100, stage.dice.choice((10, 200, OUTPUT_TOKENS - 1)))
        checker.bill((run_id, step_id), price(tokens))
        await stage.pause(30 if stage.happens("model too slow", stage.noise) else 0.2)
        stage.boundary("during a model call", 2)
        move = stage.dice.choice(("work", "work", "work", "browse", "browse", "pry", "invent"))
        stage.count(f"model says {move}")
        return ModelReply(calls=[("move", {"move": move})], tokens=tokens)

    return Model(
        name=MODEL,
        send=send,
        price=price,
        breaker=Breaker(clock=lambda: stage.now),
        may_cut_prompts=False,
        lacks=set(),
        takes_images=False,
        output_tokens=(OUTPUT_TOKENS,),
    )
