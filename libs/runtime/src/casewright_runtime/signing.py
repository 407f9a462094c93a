"""HMAC keys with ids, so that they can be rotated."""

import hmac
import re
import secrets
from dataclasses import dataclass, field
from functools import cached_property

SECRET_LENGTH_MIN = 32


@dataclass(frozen=True)
class KeyRing:
    """Signs with its first key and verifies with any. Written `id:secret,older-id:secret`."""

    secrets_by_id: dict[str, bytes] = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> "KeyRing":
        keys: dict[str, bytes] = {}
        for entry in text.split(","):
            key_id, _, secret = entry.strip().partition(":")
            if not re.fullmatch(r"[A-Za-z0-9_-]{1,32}", key_id) or len(secret) < SECRET_LENGTH_MIN:
                raise ValueError(
                    f"write it as ID:SECRET, with a secret of {SECRET_LENGTH_MIN} characters or "
                    "more; `casewright secrets` makes some"
                )
            # The environment hands over bytes that are not UTF-8 as such escapes.
            encoded = secret.encode(errors="surrogateescape")
            if keys.setdefault(key_id, encoded) != encoded:
                raise ValueError(f"two keys have the id '{key_id}'; give each ID:SECRET its own id")
        return cls(keys)

    def sign(self, content: bytes) -> str:
        return self._sign(next(iter(self.secrets_by_id)), content)

    def verifies(self, content: bytes, signature: str) -> bool:
        key_id = signature.partition(":")[0]
        return key_id in self.secrets_by_id and hmac.compare_digest(
            self._sign(key_id, content).encode(), signature.encode(errors="replace")
        )

    def fingerprints(self) -> dict[str, str]:
        """By id: enough to tell two secrets apart, and too little to serve as a signature."""
        return {key_id: self._sign(key_id, b"fingerprint")[-8:] for key_id in self.secrets_by_id}

    def _sign(self, key_id: str, content: bytes) -> str:
        mac = self._keyed[key_id].copy()
        mac.update(content)
        return f"{key_id}:{mac.hexdigest()}"

    @cached_property
    def _keyed(self) -> dict[str, hmac.HMAC]:
        """Setting up a key costs more than signing a message with it."""
        return {name: hmac.new(key, digestmod="sha256") for name, key in self.secrets_by_id.items()}


def new_key() -> str:
    return f"k{secrets.token_hex(2)}:{secrets.token_hex(32)}"
