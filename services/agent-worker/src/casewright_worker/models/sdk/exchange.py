"""One question and its reply, through pydantic-ai's direct API."""

from base64 import b64decode

from pydantic_ai.direct import model_request
from pydantic_ai.messages import (
    BinaryContent,
    ModelRequest,
    ModelResponse,
    TextPart,
    ToolCallPart,
    UserPromptPart,
)
from pydantic_ai.models import Model, ModelRequestParameters
from pydantic_ai.output import OutputObjectDefinition
from pydantic_ai.settings import ModelSettings
from pydantic_ai.tools import ToolDefinition
from pydantic_ai.usage import RequestUsage

from casewright_worker.models.failures import Failure
from casewright_worker.models.model import Exchange
from casewright_worker.models.questions import Question
from casewright_worker.models.replies import Reply, Tokens
from casewright_worker.models.sdk import http
from casewright_worker.models.sdk.errors import outcome_of

TOKENS_MAX = 10_000_000


async def send(
    model: Model, settings: ModelSettings, question: Question, exchange: Exchange
) -> Reply | Failure:
    http.current.set(exchange)
    try:
        response = await model_request(
            model,
            [_request(question)],
            model_settings={**settings, "max_tokens": question.output_tokens},
            model_request_parameters=_parameters(question),
            instrument=False,
        )
        return _reply(response)
    except Exception as error:
        could_be_json = model.system == "openai" and question.reply_schema is None
        return outcome_of(error, sent=exchange.requests > 0, could_be_json=could_be_json)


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


def _reply(response: ModelResponse) -> Reply:
    return Reply(
        calls=[(p.tool_name, p.args) for p in response.parts if isinstance(p, ToolCallPart)],
        text="".join(part.content for part in response.parts if isinstance(part, TextPart)),
        finish_reason="paused" if response.state == "suspended" else response.finish_reason,
        tokens=_tokens(response.usage),
        model=str(response.model_name),
    )


def _tokens(usage: RequestUsage) -> Tokens | None:
    """Missing usage reads as zero, and a count that cannot be true is as good as missing."""
    counts = (usage.input_tokens, usage.output_tokens, usage.cache_read_tokens)
    credible = all(isinstance(count, int) and 0 <= count <= TOKENS_MAX for count in counts)
    return Tokens(*counts) if credible and usage.input_tokens else None
