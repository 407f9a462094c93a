"""A ledger's entry, with all that is needed to check its digest."""

from datetime import datetime

from pydantic import Field

from casewright_contracts.values import Frozen


class ExactEntry(Frozen):
    seq: int
    at: datetime
    kind: str
    payload: str | None = Field(description="JSON, exactly as it was hashed.")
    salt: str | None = Field(description="In hexadecimal.")
    digest: str = Field(description="SHA-256 of the salt's bytes, then the payload in UTF-8.")
    hash: str = Field(description="Keyed, over this entry and the hash before it.")
