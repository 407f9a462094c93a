"""Where a model is served and, for the two providers that have settings of ours, with which key."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from pydantic import SecretStr

from casewright_worker.settings import Settings

_OWN_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}
_OF_THE_USERS = ("ollama", "vllm", "litellm", "openai-compatible", "function", "test")


@dataclass(frozen=True)
class Endpoint:
    provider: str
    url: str
    key: SecretStr | None = None

    @property
    def is_providers_own(self) -> bool:
        if self.provider in _OWN_URLS:
            return f".{urlsplit(self.url).hostname}".endswith(f".api.{self.provider}.com")
        return self.provider not in _OF_THE_USERS

    @property
    def key_to_send(self) -> str:
        """The SDKs insist on a key, also for a server that wants none."""
        return self.key.get_secret_value() if self.key else "none"

    @property
    def lacks_key(self) -> bool:
        return self.key is None and (self.provider == "anthropic" or self.is_providers_own)


def endpoints(settings: Settings) -> dict[str, Endpoint]:
    """By what a model's name begins with."""
    given = {
        "anthropic": (settings.anthropic_base_url, settings.anthropic_api_key),
        "openai": (settings.openai_base_url, settings.openai_api_key),
    }
    ours = {name: Endpoint(name, url or _OWN_URLS[name], key) for name, (url, key) in given.items()}
    return ours | dict.fromkeys(("openai-chat", "openai-responses"), ours["openai"])
