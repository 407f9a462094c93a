"""OpenAI's models, and those of servers such as Ollama, vLLM or llama.cpp that speak its APIs."""

import re
from collections.abc import Callable

import httpx2
from openai import AsyncOpenAI
from pydantic_ai.models import Model
from pydantic_ai.models.openai import (
    OpenAIChatModel,
    OpenAIResponsesModel,
    OpenAIResponsesModelSettings,
)
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider

from casewright_worker.models.endpoints import Endpoint
from casewright_worker.models.failures import MAX_TOKENS_UNSUPPORTED, RESPONSES_UNSUPPORTED

_REASONING_MODEL = re.compile(r"gpt-[5-9]|o\d")


def models(
    endpoint: Endpoint, full_name: str, http: httpx2.AsyncClient
) -> Callable[[frozenset[str]], Model]:
    """On OpenAI's own host, `openai:` uses the Responses API with `store` off. On another it uses
    Chat Completions, unless the model needs Responses to both reason and call tools. `openai-chat:`
    and `openai-responses:` choose the API by hand."""
    client = AsyncOpenAI(
        api_key=endpoint.key_to_send,
        base_url=endpoint.url,
        http_client=http,
        timeout=http.timeout,
        max_retries=0,
    )
    # Imported on first use, which would stall the event loop.
    assert client.chat.completions and client.responses
    provider = OpenAIProvider(openai_client=client)
    prefix, _, name = full_name.partition(":")
    needs = (provider.model_profile(name) or {}).get(
        "openai_chat_function_tools_require_reasoning_off"
    )
    by_responses = prefix == "openai-responses" or (
        prefix == "openai" and (needs or endpoint.is_providers_own)
    )

    def model(lacks: frozenset[str]) -> Model:
        profile = OpenAIModelProfile(json_schema_transformer=None, supports_json_schema_output=True)
        if by_responses and RESPONSES_UNSUPPORTED.code not in lacks:
            # This API would keep each case at the provider.
            unkept = OpenAIResponsesModelSettings(openai_store=False)
            return OpenAIResponsesModel(name, provider=provider, profile=profile, settings=unkept)
        # Other servers may ignore `max_completion_tokens`, and then nothing would cap the reply.
        profile["openai_chat_supports_max_completion_tokens"] = bool(
            endpoint.is_providers_own
            or _REASONING_MODEL.match(name)
            or MAX_TOKENS_UNSUPPORTED.code in lacks
        )
        return OpenAIChatModel(name, provider=provider, profile=profile)

    return model
