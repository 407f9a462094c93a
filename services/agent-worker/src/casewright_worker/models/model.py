"""One model, ready to be called."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal

from casewright_contracts.models import ModelFailure, Prompt
from casewright_runtime.breaker import Breaker
from casewright_worker.models import failures
from casewright_worker.models.failures import CallFailure
from casewright_worker.models.prices import Price
from casewright_worker.models.questions import Question, question_for
from casewright_worker.models.rate_limit import AdaptiveRateLimit
from casewright_worker.models.replies import ModelReply, Tokens

SLACK_TOKENS = 256
"""A prompt is built again when its grant arrives, and may then be a little longer."""


@dataclass
class Exchange:
    """One call's use of the network."""

    requests: int = 0


Send = Callable[[Question, Exchange], Awaitable[ModelReply | CallFailure]]


@dataclass
class Model:
    name: str
    send: Send
    price: Price
    breaker: Breaker
    takes_images: bool
    output_tokens: Sequence[int]
    """The caps on a reply, from the highest. The first that the run can pay for is used."""
    may_cut_prompts: bool
    lacks: set[str]
    """What its server has turned out not to do, by the codes of `failures.LESSONS`."""
    pace: AdaptiveRateLimit = field(default_factory=AdaptiveRateLimit)

    def question(self, prompt: Prompt, failed: Sequence[ModelFailure], left: Decimal) -> Question:
        """With the longest reply that what is `left` pays for, or else the shortest."""
        # It may be another replica that has learned what the server lacks.
        lacks = self.lacks | {each.code for each in failed if each.model == self.name}
        for cap in self.output_tokens:
            question = question_for(
                prompt,
                lacks=frozenset(lacks & failures.LESSONS),
                with_images=self.takes_images,
                output_tokens=cap,
            )
            if self.greatest_cost(question) <= left:
                break
        return question

    def greatest_cost(self, question: Question, slack: int = 0) -> Decimal:
        """To write the cache costs more than plain input."""
        tokens = question.input_tokens + slack
        return self.price(Tokens(tokens, question.output_tokens, written=tokens))

    def cost_to_reserve(self, question: Question) -> Decimal:
        return self.greatest_cost(question, SLACK_TOKENS)
