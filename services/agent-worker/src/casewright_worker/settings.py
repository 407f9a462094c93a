"""The worker's settings."""

import json
import os
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    model_validator,
)
from pydantic_settings import NoDecode

from casewright_contracts.models import ModelName
from casewright_runtime.pools import Pool
from casewright_runtime.settings import Key, ServiceSettings

PROVIDER_VARIABLES = (
    "ANTHROPIC_API_KEY",
    "ANTHROPIC_BASE_URL",
    "OPENAI_API_KEY",
    "OPENAI_BASE_URL",
)
"""Read under these usual names too. The name with `CASEWRIGHT_` goes first."""


def _http_url(url: str) -> str:
    if not url.startswith(("http://", "https://")):
        raise ValueError("write it as a URL, such as http://127.0.0.1:11434/v1")
    return url


def _pair(price: object) -> object:
    if isinstance(price, str) and price.count(",") != 1:
        raise ValueError("write it as INPUT,OUTPUT in dollars per million tokens, such as 3,15")
    return price.split(",") if isinstance(price, str) else price


def _json(value: object) -> object:
    return json.loads(value) if isinstance(value, str) else value


Format = Literal["tools", "json"]
Effort = Literal["off", "minimal", "low", "medium", "high", "xhigh", "max"]
BaseUrl = Annotated[str, AfterValidator(_http_url)]
Rate = Annotated[Decimal, Field(ge=0, le=100_000)]
Rates = Annotated[tuple[Rate, Rate], BeforeValidator(_pair)]
OutputTokens = Annotated[int, Field(ge=16, le=128_000)]


class ModelOptions(BaseModel):
    """What one model does not share with the others, in `CASEWRIGHT_MODEL_OPTIONS`.

    Each key also has a setting for all models, such as `CASEWRIGHT_MODEL_FORMAT`.
    """

    model_config = ConfigDict(extra="forbid", frozen=True)

    format: Format | None = None
    """`tools`, or `json` for a server without tool calls. Anthropic's models ignore it."""
    images: bool | None = None
    """A model that takes no images gets none, and no function that needs them."""
    output_tokens: OutputTokens | None = None
    """The longest reply, reasoning included. By default it is 4096, or 16,000 for a model that
    reasons. That falls to 8192 or 4096 if it would reserve over half of the run's remaining
    budget."""
    effort: Effort | None = None
    """How hard it reasons: `off`, `minimal`, `low`, `medium`, `high`, `xhigh` or `max`."""
    price: Rates | None = None
    """Dollars per million tokens, in and out, such as `[3, 15]`."""


OptionsByModel = Annotated[dict[ModelName, ModelOptions], BeforeValidator(_json)]


class Settings(ServiceSettings):
    key_plan_requests: Key = Field(description="Signs plan requests.")
    key_proposals: Key = Field(description="Signs the worker's proposals.")
    model: ModelName | None = Field(
        default=None,
        description="`PROVIDER:NAME`, as Pydantic AI names it, for runs that name no model.",
    )
    fallback_model: ModelName | None = Field(
        default=None, description="Takes over when a run's model has failed or is revoked."
    )
    anthropic_api_key: SecretStr | None = Field(
        default=None, description="For `anthropic:` models. Also `ANTHROPIC_API_KEY`."
    )
    anthropic_base_url: BaseUrl | None = Field(
        default=None, description="A host other than Anthropic's own. Also `ANTHROPIC_BASE_URL`."
    )
    openai_api_key: SecretStr | None = Field(
        default=None, description="For `openai:` models. Also `OPENAI_API_KEY`."
    )
    openai_base_url: BaseUrl | None = Field(
        default=None,
        description="An OpenAI-compatible server, with its `/v1`. Also `OPENAI_BASE_URL`.",
    )
    model_format: Format = Field(
        default="tools",
        description="How `openai:` models answer: by tool calls, or as `json` under a schema.",
    )
    model_images: bool | None = Field(
        default=None, description="Whether models take images. If not set, only Anthropic's do."
    )
    model_output_tokens: OutputTokens | None = Field(
        default=None,
        description="The longest reply, reasoning included. If not set, 4096, and for a model that "
        "reasons up to 16000, as far as the run's budget reaches.",
    )
    model_effort: Effort | None = Field(
        default=None, description="How hard a model reasons. If not set, as its provider has it."
    )
    model_price: Annotated[Rates | None, NoDecode] = Field(
        default=None,
        description="`INPUT,OUTPUT` in dollars per million tokens, for models of no known price.",
    )
    model_options: Annotated[OptionsByModel | None, NoDecode] = Field(
        default=None,
        description="JSON: by model name, its own `format`, `images`, `output_tokens`, `effort` "
        "and `price`.",
    )
    model_calls_at_once: int = Field(
        default=512, ge=1, le=10_000, description="Calls under way in one worker. More wait."
    )
    model_breaker_failures: int = Field(
        default=5, ge=1, description="Failures in a row after which a model is left alone."
    )
    model_breaker_seconds: float = Field(
        default=30, gt=0, description="How long it is left alone before one call tries it again."
    )
    trace_prompts: bool = Field(
        default=False, description="Put prompts and replies, which hold case contents, in spans."
    )
    pool: Pool = Field(
        default=None,
        description="Plan only for the agents that the orchestrator puts in this pool.",
    )

    @property
    def pools(self) -> tuple[str, ...]:
        return (self.pool,) if self.pool else ()

    @model_validator(mode="before")
    @classmethod
    def _with_usual_names(cls, given: dict[str, Any]) -> dict[str, Any]:
        usual = {name.lower(): os.environ.get(name, "").strip() for name in PROVIDER_VARIABLES}
        return {name: value for name, value in usual.items() if value} | given
