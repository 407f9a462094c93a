"""Every model's client, on one pool of connections."""

from functools import partial
from importlib import import_module

from pydantic_ai.models import Model
from pydantic_ai.settings import ModelSettings

from casewright_worker.models.endpoints import Endpoint
from casewright_worker.models.model import Send
from casewright_worker.models.sdk import http
from casewright_worker.models.sdk.exchange import send


class Clients:
    def __init__(self, connections: int) -> None:
        self._http = http.client(connections)

    def sender(self, endpoint: Endpoint, name: str) -> Send:
        """Imports only the SDK of this provider."""
        provider = import_module(f"{__package__}.{endpoint.provider}")
        model: Model = provider.model(endpoint, name, self._http)
        # We send no system message mid-conversation, so no model is told to trust one.
        settings = ModelSettings(framing_announcement="never")
        if model.profile.get("openai_chat_function_tools_require_reasoning_off"):
            settings["thinking"] = False
        return partial(send, model, settings)

    async def close(self) -> None:
        await self._http.aclose()
