"""Makes the client of any model that Pydantic AI can name, or that a governed agent brings."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial
from importlib import import_module

from pydantic_ai.exceptions import UserError
from pydantic_ai.models import Model, infer_model
from pydantic_ai.settings import ModelSettings

from casewright_worker.models.endpoints import Endpoint
from casewright_worker.models.model import Send
from casewright_worker.models.sdk import http
from casewright_worker.models.sdk.exchange import ModelConnection, send
from casewright_worker.settings import Effort

_EXTRAS = ("bedrock", "cohere", "google", "groq", "mistral", "xai")


class Unavailable(Exception):
    pass


@dataclass(frozen=True)
class ModelClient:
    send: Send
    endpoint: Endpoint
    reasons: bool
    may_answer_json: bool


class Clients:
    """Each provider is set up with the variables that Pydantic AI reads:

    - `anthropic:` needs `ANTHROPIC_API_KEY`, and `ANTHROPIC_BASE_URL` for a proxy.
    - `openai:` needs `OPENAI_API_KEY`. For Ollama, vLLM, llama.cpp or a proxy, it needs
      `OPENAI_BASE_URL` with its `/v1`, and a key only if the server wants one.
    - `azure:` and `azure-responses:` take a deployment's name. They need `AZURE_OPENAI_ENDPOINT`,
      `AZURE_OPENAI_API_KEY` and `OPENAI_API_VERSION`.
    - `google:` (Gemini) needs `GOOGLE_API_KEY`, and `google-cloud:` (Vertex) Google Cloud's
      credentials. Both need the extra `google`, as in `pip install '.[google]'`.
    - `bedrock:` needs the extra `bedrock`, and AWS's credentials and region. Set
      `AWS_MAX_ATTEMPTS=1`, or its SDK makes retries that are not counted.
    - `groq:`, `mistral:`, `cohere:` and `xai:` need the extra of that name, and their key.
    - `openrouter:`, `deepseek:`, `ollama:` and others need their key or address.
    """

    def __init__(self, connections: int, endpoints: Mapping[str, Endpoint]) -> None:
        self._http = http.client(connections)
        self._endpoints = endpoints

    def named(self, name: str, effort: Effort | None) -> ModelClient:
        """Imports only the SDK of this provider. Ours share one pool of connections."""
        prefix = name.partition(":")[0]
        if endpoint := self._endpoints.get(prefix):
            provider = import_module(f"{__package__}.{endpoint.provider}")
            shaped: Callable[[frozenset[str]], Model] = provider.models(endpoint, name, self._http)
            line = ModelConnection(cache(shaped), _settings(effort), "ours", endpoint.key_to_send)
            return _client(line, endpoint)
        try:
            model = infer_model(name)
        except ImportError as error:
            extra = next((each for each in _EXTRAS if each in prefix), None)
            how = f"Install its SDK: pip install 'casewright[{extra}]'." if extra else str(error)
            raise Unavailable(how) from None
        except (UserError, ValueError) as error:
            raise Unavailable(str(error)) from None
        except Exception as error:
            raise Unavailable(f"Check its credentials: {type(error).__name__}.") from None
        return _client(
            ModelConnection(lambda _: model, _settings(effort), "provider's"), _endpoint_of(model)
        )

    def of_agent(self, model: Model, effort: Effort | None) -> ModelClient:
        settings = _settings(None if "thinking" in (model.settings or {}) else effort)
        return _client(ModelConnection(lambda _: model, settings, "agent's"), _endpoint_of(model))

    async def close(self) -> None:
        await self._http.aclose()


def _settings(effort: Effort | None) -> ModelSettings:
    if effort is None:
        return ModelSettings()
    return ModelSettings(thinking=False if effort == "off" else effort)


def _endpoint_of(model: Model) -> Endpoint:
    return Endpoint(model.system, model.base_url or "")


def _client(line: ModelConnection, endpoint: Endpoint) -> ModelClient:
    model = line.model(frozenset())
    usual = any(map(model.profile.get, ("thinking_enabled_by_default", "thinking_always_enabled")))
    asked = (line.settings | (model.settings or {})).get("thinking", usual)
    return ModelClient(
        send=partial(send, line),
        endpoint=endpoint,
        reasons=bool(asked or model.profile.get("thinking_always_enabled")),
        may_answer_json=endpoint.provider != "anthropic",
    )
