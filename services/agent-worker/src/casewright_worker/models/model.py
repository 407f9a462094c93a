"""One model, ready to be called."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal

from casewright_contracts.models import ModelFailure, Prompt
from casewright_runtime.breaker import Breaker
from casewright_worker.models.failures import Failure
from casewright_worker.models.prices import Price
from casewright_worker.models.questions import Question, question_for
from casewright_worker.models.replies import Reply, Tokens

SLACK_TOKENS = 256
"""A prompt is built again when its grant arrives, and may then be a little longer."""


@dataclass
class Exchange:
    """One call's use of the network."""

    requests: int = 0


Send = Callable[[Question, Exchange], Awaitable[Reply | Failure]]


@dataclass
class Model:
    name: str
    send: Send
    price: Price
    breaker: Breaker
    as_json: bool
    takes_images: bool
    output_tokens: int

    def question(self, prompt: Prompt, failures: Sequence[ModelFailure]) -> Question:
        # It may be another replica that has learned that the server has no tool calls.
        no_tools = any(f.model == self.name and f.code == "tools_unsupported" for f in failures)
        return question_for(
            prompt,
            as_json=self.as_json or no_tools,
            with_images=self.takes_images,
            output_tokens=self.output_tokens,
        )

    def greatest_cost(self, question: Question) -> Decimal:
        return self.price(Tokens(question.input_tokens, question.output_tokens))

    def cost_to_reserve(self, question: Question) -> Decimal:
        return self.price(Tokens(question.input_tokens + SLACK_TOKENS, question.output_tokens))
