"""Models behind Chat Completions: OpenAI's, and those of Ollama, vLLM or llama.cpp."""

import re

import httpx2
from openai import AsyncOpenAI
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.profiles.openai import OpenAIModelProfile
from pydantic_ai.providers.openai import OpenAIProvider

from casewright_worker.models.endpoints import Endpoint

_REASONING_MODEL = re.compile(r"gpt-[5-9]|o\d")


def model(endpoint: Endpoint, name: str, http: httpx2.AsyncClient) -> OpenAIChatModel:
    client = AsyncOpenAI(
        api_key=endpoint.key_to_send,
        base_url=endpoint.url,
        http_client=http,
        timeout=http.timeout,
        max_retries=0,
    )
    _ = client.chat.completions  # Imported on first use, which would stall the event loop.
    # Other servers may ignore `max_completion_tokens`, and then nothing would cap the reply.
    new_cap = endpoint.is_providers_own or bool(_REASONING_MODEL.match(name))
    profile = OpenAIModelProfile(
        json_schema_transformer=None,
        supports_json_schema_output=True,
        openai_chat_supports_max_completion_tokens=new_cap,
    )
    return OpenAIChatModel(name, provider=OpenAIProvider(openai_client=client), profile=profile)
