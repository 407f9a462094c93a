"""Models behind Anthropic's Messages API."""

from collections.abc import Callable
from typing import Any

import httpx2
from anthropic import AsyncAnthropic
from anthropic.types.beta import BetaMessage, BetaUsage
from pydantic_ai.messages import ModelResponse
from pydantic_ai.models.anthropic import AnthropicModel
from pydantic_ai.profiles.anthropic import AnthropicModelProfile
from pydantic_ai.providers.anthropic import AnthropicProvider

from casewright_worker.models.endpoints import Endpoint


class _Model(AnthropicModel):
    def _process_response(self, response: BetaMessage, *args: Any, **kwargs: Any) -> ModelResponse:
        # A proxy may leave usage out, and the library would then lose a reply that is paid for.
        response.usage = response.usage or BetaUsage(input_tokens=0, output_tokens=0)
        return super()._process_response(response, *args, **kwargs)


def models(
    endpoint: Endpoint, name: str, http: httpx2.AsyncClient
) -> Callable[[frozenset[str]], AnthropicModel]:
    client = AsyncAnthropic(
        api_key=endpoint.key_to_send,
        base_url=endpoint.url,
        http_client=http,
        timeout=http.timeout,
        max_retries=0,
    )
    _ = client.beta.messages  # Imported on first use, which would stall the event loop.
    profile = AnthropicModelProfile(json_schema_transformer=None)
    provider = AnthropicProvider(anthropic_client=client)
    return lambda lacks: _Model(name.partition(":")[2], provider=provider, profile=profile)
