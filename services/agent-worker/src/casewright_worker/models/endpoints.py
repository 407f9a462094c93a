"""Where each provider's models are served, and with which key."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from pydantic import SecretStr

from casewright_worker.settings import Settings

_OWN_URLS = {"anthropic": "https://api.anthropic.com", "openai": "https://api.openai.com/v1"}


@dataclass(frozen=True)
class Endpoint:
    provider: str
    url: str
    key: SecretStr | None

    @property
    def is_providers_own(self) -> bool:
        return f".{urlsplit(self.url).hostname}".endswith(f".api.{self.provider}.com")

    @property
    def key_to_send(self) -> str:
        """The SDKs insist on a key, also for a server that wants none."""
        return self.key.get_secret_value() if self.key else "none"

    @property
    def lacks_key(self) -> bool:
        return self.key is None and (self.provider == "anthropic" or self.is_providers_own)


def endpoints(settings: Settings) -> dict[str, Endpoint]:
    given = {
        "anthropic": (settings.anthropic_base_url, settings.anthropic_api_key),
        "openai": (settings.openai_base_url, settings.openai_api_key),
    }
    return {name: Endpoint(name, url or _OWN_URLS[name], key) for name, (url, key) in given.items()}
