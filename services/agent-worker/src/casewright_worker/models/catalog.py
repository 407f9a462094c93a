"""The models that this worker can call, each loaded when it is first wanted."""

import asyncio
import logging
from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from casewright_runtime.breaker import Breaker
from casewright_runtime.logs import explain
from casewright_worker.models.endpoints import endpoints
from casewright_worker.models.failures import TOOLS_UNSUPPORTED
from casewright_worker.models.model import Model
from casewright_worker.models.prices import price_of
from casewright_worker.settings import Effort, ModelOptions, Settings

if TYPE_CHECKING:
    from casewright_worker.models.sdk.clients import Clients

MODELS_MAX = 256
"""Requests name models freely, so what is kept of them needs a bound."""

OUTPUT_TOKENS = (4096,)
REASONING_OUTPUT_TOKENS = (16_000, 8192, 4096)

log = logging.getLogger("casewright.worker")


class NotSetUp(Exception):
    """The message says what must be set or installed before this model can be called."""


class Catalog:
    def __init__(self, settings: Settings, agents_models: Collection[str] = ()) -> None:
        self._settings = settings
        self._options = settings.model_options or {}
        self._endpoints = endpoints(settings)
        self._models: dict[tuple[str, str | None], Model] = {}
        """By name and, for a governed agent's own, its address."""
        self._loading = asyncio.Lock()
        self._clients: Clients | None = None
        self.in_settings = {*self._options, *self.candidates(None), *agents_models}

    def candidates(self, requested: str | None, own: Collection[str] = ()) -> list[str]:
        first = [requested or self._settings.model] if requested or not own else [*own]
        return list(dict.fromkeys(filter(None, [*first, self._settings.fallback_model])))

    def is_left_alone(self, name: str) -> bool:
        return any(each.breaker.is_open() for each in self._models.values() if each.name == name)

    async def load(self, name: str, own: Any = None) -> Model:
        """`own` is a governed agent's model of that name. Raises `NotSetUp`."""
        key = name, None if own is None else own.base_url or ""
        if key not in self._models:
            if own is None:
                self._require_key(name)
            async with self._loading:
                if key not in self._models:
                    self._make_room()
                    self._models[key] = await asyncio.to_thread(self._make, name, own)
        model = self._models[key]
        if own is None:
            return model
        assert self._clients
        # Two agents may share a name, a breaker and a pace, but not a key.
        return replace(model, send=self._clients.of_agent(own, self._effort(name)).send)

    async def warm_up(self) -> None:
        """So that the first run's clock does not pay for the imports."""
        try:
            for name in self.candidates(None):
                with suppress(NotSetUp):
                    await self.load(name)
        except Exception as error:
            log.error("a model could not be loaded: %s", explain(error))

    async def close(self) -> None:
        if self._clients:
            await self._clients.close()

    def _require_key(self, name: str) -> None:
        endpoint = self._endpoints.get(name.partition(":")[0])
        if endpoint and endpoint.lacks_key:
            wanted = f"{endpoint.provider.upper()}_API_KEY"
            if endpoint.provider == "openai":
                wanted += ", or OPENAI_BASE_URL for a server of your own"
            raise NotSetUp(
                f"{name} has no API key. In the agent-worker's environment set {wanted}."
            )

    def _make_room(self) -> None:
        requested = [key for key in self._models if key[0] not in self.in_settings]
        if len(requested) >= MODELS_MAX:
            del self._models[requested[0]]

    def _effort(self, name: str) -> Effort | None:
        return self._options.get(name, ModelOptions()).effort or self._settings.model_effort

    def _make(self, name: str, own: Any) -> Model:
        from casewright_worker.models.sdk.clients import Clients, Unavailable

        settings, options = self._settings, self._options.get(name, ModelOptions())
        self._clients = self._clients or Clients(settings.model_calls_at_once, self._endpoints)
        try:
            effort = self._effort(name)
            client = (
                self._clients.of_agent(own, effort) if own else self._clients.named(name, effort)
            )
        except Unavailable as why:
            raise NotSetUp(f"{name} cannot be used in the agent-worker. {why}") from None
        endpoint = client.endpoint
        images = settings.model_images if options.images is None else options.images
        cap = options.output_tokens or settings.model_output_tokens
        usual = REASONING_OUTPUT_TOKENS if client.reasons else OUTPUT_TOKENS
        as_json = (options.format or settings.model_format) == "json" and client.may_answer_json
        return Model(
            name=name,
            send=client.send,
            price=price_of(endpoint, name.partition(":")[2], options.price, settings.model_price),
            breaker=Breaker(settings.model_breaker_failures, settings.model_breaker_seconds),
            takes_images=endpoint.provider == "anthropic" if images is None else images,
            output_tokens=(cap,) if cap else usual,
            may_cut_prompts=not endpoint.is_providers_own,
            lacks={TOOLS_UNSUPPORTED.code} if as_json else set(),
        )
