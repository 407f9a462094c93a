"""The models that this worker can call, each loaded when it is first wanted."""

import asyncio
import logging
from typing import TYPE_CHECKING

from casewright_runtime.breaker import Breaker
from casewright_runtime.logs import explain
from casewright_worker.models.endpoints import endpoints
from casewright_worker.models.model import Model
from casewright_worker.models.prices import price_of
from casewright_worker.settings import ModelOptions, Settings

if TYPE_CHECKING:
    from casewright_worker.models.sdk.clients import Clients

MODELS_MAX = 256
"""Requests name models freely, so what is kept of them needs a bound."""

log = logging.getLogger("casewright.worker")


class Catalog:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._options = settings.model_options or {}
        self._endpoints = endpoints(settings)
        self._models: dict[str, Model] = {}
        self._loading = asyncio.Lock()
        self._clients: Clients | None = None
        self.in_settings = {*self._options, *self.candidates(None)}

    def candidates(self, requested: str | None) -> list[str]:
        names = (requested or self._settings.model, self._settings.fallback_model)
        return list(dict.fromkeys(name for name in names if name))

    def lacks(self, name: str) -> str | None:
        """What must be set before this model can be called."""
        provider = name.partition(":")[0]
        if provider not in self._endpoints:
            return f"{name} names no provider. Write anthropic:NAME or openai:NAME."
        if not self._endpoints[provider].lacks_key:
            return None
        instead = ", or OPENAI_BASE_URL for a server of your own" if provider == "openai" else ""
        variable = f"{provider.upper()}_API_KEY"
        return f"{name} has no API key. In the agent-worker's environment set {variable}{instead}."

    def is_left_alone(self, name: str) -> bool:
        return name in self._models and self._models[name].breaker.is_open()

    async def load(self, name: str) -> Model:
        if name not in self._models:
            async with self._loading:
                if name not in self._models:
                    self._make_room()
                    self._models[name] = await asyncio.to_thread(self._make, name)
        return self._models[name]

    async def warm_up(self) -> None:
        """So that the first run's clock does not pay for the imports."""
        try:
            for name in self.candidates(None):
                if not self.lacks(name):
                    await self.load(name)
        except Exception as error:
            log.error("a model could not be loaded: %s", explain(error))

    async def close(self) -> None:
        if self._clients:
            await self._clients.close()

    def _make_room(self) -> None:
        requested = [name for name in self._models if name not in self.in_settings]
        if len(requested) >= MODELS_MAX:
            del self._models[requested[0]]

    def _make(self, name: str) -> Model:
        from casewright_worker.models.sdk.clients import Clients

        settings, own = self._settings, self._options.get(name, ModelOptions())
        provider, _, bare_name = name.partition(":")
        endpoint = self._endpoints[provider]
        self._clients = self._clients or Clients(settings.model_calls_at_once)
        images = settings.model_images if own.images is None else own.images
        return Model(
            name=name,
            send=self._clients.sender(endpoint, bare_name),
            price=price_of(endpoint, bare_name, own.price, settings.model_price),
            breaker=Breaker(settings.model_breaker_failures, settings.model_breaker_seconds),
            as_json=provider == "openai" and (own.format or settings.model_format) == "json",
            takes_images=provider == "anthropic" if images is None else images,
            output_tokens=own.output_tokens or settings.model_output_tokens,
        )
