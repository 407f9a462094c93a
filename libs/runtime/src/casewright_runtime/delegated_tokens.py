"""Lets the console call another service for a reviewer, with that reviewer's roles and no more.

The token is sent in place of an API key. It is signed with the key that only the approval service
and the receiver share, and lapses within a minute.
"""

from base64 import urlsafe_b64decode, urlsafe_b64encode
from datetime import datetime, timedelta

from pydantic import BaseModel

from casewright_runtime.clock import now
from casewright_runtime.signing import KeyRing

PREFIX = "cwv."
LIFE = timedelta(seconds=60)

_PURPOSE = b"voucher\n"


class DelegatedToken(BaseModel):
    tenant_id: str
    key_id: str
    name: str
    roles: list[str]
    clearance: list[str] | None
    until: datetime

    def signed(self, key: KeyRing) -> str:
        content = urlsafe_b64encode(self.model_dump_json().encode())
        return f"{PREFIX}{content.decode()}.{key.sign(_PURPOSE + content)}"

    @classmethod
    def opened(cls, text: str, key: KeyRing) -> "DelegatedToken | None":
        content, _, signature = text.removeprefix(PREFIX).partition(".")
        if not key.verifies(_PURPOSE + content.encode(errors="replace"), signature):
            return None
        delegated = cls.model_validate_json(urlsafe_b64decode(content))
        return delegated if delegated.until > now() else None
