"""A test double of a language model. It shows what code does with a reply, not what models say."""

from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from casewright_contracts.models import ModelAnswer, Prompt
from casewright_contracts.observations import Fault, ToolCall
from casewright_contracts.tools import Call

MODEL = "scripted:test-double"

UNAVAILABLE = Fault(code="unavailable", message="The provider is down.", retryable=True)
"""In place of a reply: the call fails. After two failures in a row the model is given up."""

OneCall = ToolCall | Call[Any]
Reply = OneCall | Sequence[OneCall] | Fault


def call(function: str, /, **arguments: object) -> ToolCall:
    """A model's call of a tool or of an ending. Nothing is checked, so it may be a wrong one."""
    return ToolCall(tool=function, arguments=arguments)


class ScriptedModel:
    """`ScriptedModel(*replies, seconds=0, cost_usd="0")` is a test double, and says nothing about
    what a real model would do.

    It gives these replies in order, and the last from then on. Each run starts from the first. A
    reply is a call, a list of calls, `UNAVAILABLE`, or a function from the prompt to one of these.
    Each takes `seconds` on the virtual clock, and each answer costs `cost_usd`.
    """

    def __init__(
        self,
        *replies: Reply | Callable[[Prompt], Reply],
        seconds: float = 0,
        cost_usd: Decimal | str = "0",
    ) -> None:
        if not replies:
            raise ValueError("A script needs at least one reply.")
        self._replies = replies
        self.seconds = seconds
        self.cost_usd = Decimal(cost_usd)

    def answer(self, number: int, prompt: Prompt) -> ModelAnswer | Fault:
        scripted = self._replies[min(number, len(self._replies) - 1)]
        reply = scripted(prompt) if callable(scripted) else scripted
        if isinstance(reply, Fault):
            return reply
        calls = [reply] if isinstance(reply, ToolCall | Call) else reply
        return ModelAnswer(
            model=MODEL, calls=tuple(c.request if isinstance(c, Call) else c for c in calls)
        )
