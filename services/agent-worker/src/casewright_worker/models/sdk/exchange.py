"""One question and its reply, through pydantic-ai's direct API."""

import json
from base64 import b64decode
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import dataclass, field
from typing import Literal

from pydantic_ai.direct import model_request
from pydantic_ai.exceptions import UserError
from pydantic_ai.messages import (
    BinaryContent,
    ModelMessagesTypeAdapter,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import CacheConfig, ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage

from casewright_contracts.values import Json, clean
from casewright_worker.models import failures
from casewright_worker.models.endpoints import Endpoint
from casewright_worker.models.failures import CallFailure
from casewright_worker.models.model import Exchange
from casewright_worker.models.questions import Question
from casewright_worker.models.replies import ModelReply, Tokens
from casewright_worker.models.sdk import http
from casewright_worker.models.sdk.errors import outcome_of

TOKENS_MAX = 10_000_000


@dataclass(frozen=True)
class ModelConnection:
    """How one model is reached."""

    model: Callable[[frozenset[str]], Model]
    """Shaped for what its server lacks."""
    settings: ModelSettings
    http_client: Literal["ours", "provider's", "agent's"]
    key: str = field(default="", repr=False)


async def send(
    line: ModelConnection, question: Question, exchange: Exchange
) -> ModelReply | CallFailure:
    """The model must answer with a tool call, unless it cannot be forced to or would have to give
    up reasoning. Instructions and functions are marked for the provider's prompt cache, but the
    case's text is not."""
    model, counts = line.model(question.lacks), line.http_client == "ours"
    http.current.set(exchange)
    # Only our own client can tell whether a request has left.
    exchange.requests = 0 if counts else 1
    own = question.conversation
    try:
        # Each replay of an agent closes its model's client.
        async with model if line.http_client == "agent's" else nullcontext():
            response = await model_request(
                model,
                own.messages if own else [_request(question)],
                model_settings=_settings(line, model, question),
                model_request_parameters=own.parameters if own else _parameters(question),
                instrument=False,
            )
        return _reply(response, whole=own is not None)
    except Exception as error:
        sent = exchange.requests > 0 if counts else not isinstance(error, UserError)
        lessons = _lessons(line, model, question)
        return outcome_of(error, sent=sent, lessons=lessons, private=(line.key, question.content))


def _settings(line: ModelConnection, model: Model, question: Question) -> ModelSettings:
    settings = line.settings.copy()
    if question.conversation:
        settings.update(question.conversation.settings or ModelSettings())
    else:
        # We send no system message mid-conversation, so no model is told to trust one.
        settings["framing_announcement"] = "never"
        # Instructions and functions are the same for every case. The rest is sent once.
        settings["cache"] = CacheConfig(messages=False)
    needs_it = model.profile.get("openai_chat_function_tools_require_reasoning_off")
    if needs_it and _speaks(model, "OpenAIChatModel") and not question.conversation:
        settings["thinking"] = False
    if line.http_client != "ours":
        settings["max_retries"] = 0
    settings["max_tokens"] = question.output_tokens
    return settings


def _lessons(line: ModelConnection, model: Model, question: Question) -> set[str]:
    """The other ways in which this could still be asked."""
    lessons = set()
    elsewhere = not Endpoint("openai", model.base_url or "").is_providers_own
    if _speaks(model, "OpenAIChatModel") and not question.conversation:
        lessons.add(failures.TOOLS_UNSUPPORTED.code)
    if line.http_client == "ours" and _speaks(model, "OpenAIChatModel"):
        lessons.add(failures.MAX_TOKENS_UNSUPPORTED.code)
    elif line.http_client == "ours" and _speaks(model, "OpenAIResponsesModel") and elsewhere:
        lessons.add(failures.RESPONSES_UNSUPPORTED.code)
    return lessons - question.lacks


def _speaks(model: Model, kind: str) -> bool:
    """By name, since to import the class would load its SDK for every provider."""
    return any(each.__name__ == kind for each in type(model).__mro__)


def _request(question: Question) -> ModelRequest:
    images = [BinaryContent(b64decode(i.base64), media_type=i.media_type) for i in question.images]
    part = UserPromptPart([*images, question.content] if images else question.content)
    return ModelRequest([part], instructions=question.instructions)


def _parameters(question: Question) -> ModelRequestParameters:
    # Strict modes take only a subset of JSON Schema. The gate checks the arguments anyway.
    if question.reply_schema:
        shape = OutputObjectDefinition(question.reply_schema, name="calls", strict=False)
        return ModelRequestParameters(output_mode="native", output_object=shape)
    tools = [
        ToolDefinition(
            name=function.name,
            description=function.description,
            parameters_json_schema=function.parameters,
            strict=False,
        )
        for function in question.functions
    ]
    # With no text allowed, a call is required of every model that can be held to that.
    return ModelRequestParameters(function_tools=tools, allow_text_output=False)


def _reply(response: ModelResponse, *, whole: bool) -> ModelReply:
    return ModelReply(
        calls=[(p.tool_name, p.args) for p in response.parts if isinstance(p, ToolCallPart)],
        text="".join(part.content for part in response.parts if isinstance(part, TextPart)),
        finish_reason="paused" if response.state == "suspended" else response.finish_reason,
        tokens=_tokens(response.usage),
        model=str(response.model_name),
        response=_stored(response) if whole else None,
    )


def _stored(response: ModelResponse) -> Json | None:
    """None unless it can be read back: a replay that cannot would never get past it."""
    try:
        for call in response.tool_calls:
            if not isinstance(call.args, str | dict | None):
                call.args = json.dumps(call.args)
        stored: list[Json] = clean(
            ModelMessagesTypeAdapter.dump_python([response], mode="json", warnings=False)
        )
        ModelMessagesTypeAdapter.validate_json(json.dumps(stored))
    except (ValueError, RecursionError):
        return None
    return stored[0]


def _tokens(usage: RequestUsage) -> Tokens | None:
    """Missing usage reads as zero, and a count that cannot be true is as good as missing."""
    counts = (
        usage.input_tokens,
        usage.output_tokens,
        usage.cache_read_tokens,
        usage.cache_write_tokens,
    )
    credible = all(isinstance(count, int) and 0 <= count <= TOKENS_MAX for count in counts)
    return Tokens(*counts) if credible and usage.input_tokens else None
