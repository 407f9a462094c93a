"""What a model replied, and the bounded, storable answer that is kept of it."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from casewright_contracts.models import ModelAnswer
from casewright_contracts.observations import ToolCall
from casewright_contracts.values import Json, canonical, clean, clean_text
from casewright_worker.models.questions import Question

CALLS_MAX = 16
DEPTH_MAX = 24
NAME_LENGTH_MAX = 100
ANSWER_BYTES_MAX = 48 * 1024
RESPONSE_BYTES_MAX = 192 * 1024

_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL)
_TOO_LARGE = "The reply was too large. Answer more briefly."

RawCall = tuple[object, object]
"""A function's name and its arguments, both unchecked."""


@dataclass(frozen=True)
class Tokens:
    input: int
    output: int
    cached: int = 0
    """Those of the input that were read from the provider's cache."""
    written: int = 0
    """Those that were written to it."""


@dataclass(frozen=True)
class ModelReply:
    calls: Sequence[RawCall] = ()
    text: str = ""
    finish_reason: str | None = None
    tokens: Tokens | None = None
    model: str | None = None
    too_large: bool = False
    response: Json | None = None
    """To a governed agent: all of it, as Pydantic AI stores it."""


class _Flaw(Exception):
    """Its text goes back to the model, and quotes nothing of the reply."""


def answer_from(model: str, reply: ModelReply, question: Question) -> ModelAnswer:
    """Of a reply, only the calls are kept. Its prose and reasoning are kept only for a governed
    agent.

    A reply is flawed if it is cut off, reaches the token limit, or calls either no function or more
    than 16. It is also flawed if its arguments are not a JSON object, exceed 48 KiB, or are nested
    more than 24 deep. It is then charged, none of its calls is used, and the model is told why.
    """
    try:
        if question.conversation:
            return ModelAnswer(model=model, response=_whole(reply, question))
        return ModelAnswer(model=model, calls=_calls(reply, question))
    except _Flaw as flaw:
        return ModelAnswer(model=model, flaw=str(flaw))


def _whole(reply: ModelReply, question: Question) -> Json:
    """The agent deals with wrong calls itself. It must not be given one that was cut short."""
    if _is_cut(reply, question):
        raise _Flaw("It was cut off. Raise `max_tokens`, or CASEWRIGHT_MODEL_OUTPUT_TOKENS.")
    for _, arguments in reply.calls:
        with suppress(ValueError):
            if _deeper_than(DEPTH_MAX, _nested(arguments)):
                raise _Flaw("A call's arguments are nested too deeply.")
    response = reply.response
    if response is None or len(canonical(response).encode()) > RESPONSE_BYTES_MAX:
        raise _Flaw(f"It is larger than {RESPONSE_BYTES_MAX // 1024} KiB, or cannot be stored.")
    return response


def _nested(arguments: object) -> object:
    try:
        return json.loads(arguments, strict=False) if isinstance(arguments, str) else arguments
    except RecursionError:
        raise _Flaw("A call's arguments are nested too deeply.") from None


def _is_cut(reply: ModelReply, question: Question) -> bool:
    # Some servers label a reply that they have cut as a normal tool call.
    at_cap = reply.tokens is not None and reply.tokens.output >= question.output_tokens
    return at_cap or reply.finish_reason in ("length", "error")


def _calls(reply: ModelReply, question: Question) -> tuple[ToolCall, ...]:
    if reply.too_large:
        raise _Flaw(_TOO_LARGE)
    if _is_cut(reply, question) or reply.finish_reason == "paused":
        raise _Flaw("The reply was cut off, so none of it was used. Answer more briefly.")
    raw = reply.calls or (_calls_in(reply.text) if question.reply_schema else ())
    if not raw:
        raise _Flaw("The reply called no function. Answer by calling one.")
    if len(raw) > CALLS_MAX:
        raise _Flaw(f"The reply made more than {CALLS_MAX} calls. Make fewer.")
    calls = tuple(_call(name, arguments) for name, arguments in raw)
    if sum(len(canonical(call.arguments).encode()) for call in calls) > ANSWER_BYTES_MAX:
        raise _Flaw(_TOO_LARGE)
    return calls


def _calls_in(text: str) -> list[RawCall]:
    fenced = _FENCED.fullmatch(text.strip())
    whole = _parsed(fenced[1] if fenced else text, "The reply is not valid JSON.")
    calls = whole.get("calls", [whole]) if isinstance(whole, dict) else whole
    if not isinstance(calls, list) or not all(isinstance(call, dict) for call in calls):
        raise _Flaw('The reply is not of the form {"calls": [{"name": ..., "arguments": ...}]}.')
    return [(call.get("name"), call.get("arguments")) for call in calls]


def _call(name: object, arguments: object) -> ToolCall:
    if not isinstance(name, str) or not 0 < len(name) <= NAME_LENGTH_MAX:
        raise _Flaw("A call names no function.")
    if arguments is None or arguments == "":
        arguments = {}
    elif isinstance(arguments, str):
        arguments = _parsed(arguments, "A call's arguments are not valid JSON.")
    if not isinstance(arguments, dict):
        raise _Flaw("A call's arguments are not a JSON object.")
    if _deeper_than(DEPTH_MAX, arguments):
        raise _Flaw("A call's arguments are nested too deeply.")
    return ToolCall(tool=clean_text(name), arguments=clean(arguments))


def _parsed(text: str, flaw: str) -> object:
    try:
        return json.loads(text, strict=False)
    except (ValueError, RecursionError):
        raise _Flaw(flaw) from None


def _deeper_than(depth: int, value: object) -> bool:
    if not isinstance(value, dict | list):
        return False
    items = value.values() if isinstance(value, dict) else value
    return depth == 0 or any(_deeper_than(depth - 1, item) for item in items)
