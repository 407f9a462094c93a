"""What a tool was asked, what it answered, and what the answer rests on."""

import json
from collections.abc import Iterable, Mapping
from datetime import datetime
from functools import lru_cache
from typing import Literal

from pydantic import Field
from pydantic_core import to_json

from casewright_contracts.contract_changes import DeskContract
from casewright_contracts.letterheads import Letterhead
from casewright_contracts.rulings import Ruled
from casewright_contracts.values import Frozen, Json, canonical, sha256

OPEN_CASE = "open_case"
"""The read that starts every run. Its output is an `OpenedCase`."""

FILES_UNREAD = "files_unread"
"""The fault of `OPEN_CASE` while the case's files are being read. `FilesRead` follows."""

ONCE_KEY = "once_key"
"""The kind of a `Basis` that looked up no record, but whether an effect has been done."""

OBSERVATION_BYTES_MAX = 256 * 1024


def _absent(value: object) -> bool:
    return value is None


class Evidence(Frozen):
    """A citation: a versioned reference such as `case://C-102@7`, and its content's hash."""

    ref: str
    """What is cited."""
    sha256: str
    page: int | None = Field(default=None, exclude_if=_absent, description="Of a file, from 1.")
    quote: str | None = Field(default=None, exclude_if=_absent, description="Words on that page.")
    restricted: tuple[str, ...] = Field(
        default=(),
        exclude_if=lambda labels: not labels,
        description="The clearances, such as `medical`, that are needed to see what it says.",
    )


class Basis(Frozen):
    """One look-up in the gateway's records, and a fingerprint of what it found.

    The gateway repeats it before an effect, so a record that has since changed, gone or appeared
    makes the effect stale.
    """

    kind: str
    by: Literal["id", "key"]
    value: str
    fingerprint: str

    @property
    def address(self) -> str:
        return address_of(self.kind, self.by, sha256(self.value))


def address_of(kind: str, by: Literal["id", "key"], value_sha256: str) -> str:
    """A short name for a look-up. The gateway keeps only the hashes of keys."""
    return sha256(f"{kind}\n{by}\n{value_sha256}")[:16]


def fingerprints(basis: Iterable[Basis]) -> dict[str, str]:
    """Of each look-up, by its address."""
    return {each.address: each.fingerprint for each in basis}


def changed_since(seen: Mapping[str, str], now: Mapping[str, str]) -> dict[str, str]:
    """The new fingerprints, by address. Only a look-up that is in both can have changed."""
    return {at: now[at] for at, was in seen.items() if now.get(at, was) != was}


@lru_cache(maxsize=4096)
def _signature(tool: str, arguments: bytes) -> str:
    """Every replay of a workflow asks for these again, and sorting keys is slow."""
    return f"{tool}{canonical(json.loads(arguments))}"


class ToolCall(Frozen):
    tool: str
    arguments: Json = Field(default_factory=dict)
    slot: str = Field(
        default="",
        max_length=64,
        exclude_if=lambda slot: not slot,
        description="Its place in an agent's conversation. In another, the same call is made anew.",
    )

    @property
    def signature(self) -> str:
        """Equal for calls that ask the same, whatever the order of their arguments."""
        return _signature(self.tool, to_json(self.arguments, inf_nan_mode="constants")) + self.slot


class Fault(Frozen):
    """Why a step failed. `retryable` separates "later" from "never"."""

    code: str
    message: str
    retryable: bool = False
    retry_after_seconds: float | None = Field(default=None, ge=0, le=86_400, exclude_if=_absent)


class Image(Frozen):
    media_type: Literal["image/jpeg", "image/png"]
    base64: str


class Observation(Frozen):
    """A tool's answer: an output or an error, never both."""

    call: ToolCall
    observed_at: datetime
    output: Json | None = None
    error: Fault | None = None
    evidence: tuple[Evidence, ...] = ()
    basis: tuple[Basis, ...] = ()
    image: Image | None = Field(
        default=None, exclude_if=_absent, description="A planner is given only the latest two."
    )


SideEffect = Literal["none", "read", "internal_write", "external_write", "destructive"]


class DeclaredTool(Frozen):
    """One of the user's own systems, as the gateway's settings declare it for this tenant.

    Its output is `{"result": ...}`, and `output_schema` describes that result.
    """

    name: str
    description: str
    input_schema: Json
    output_schema: Json | None = None
    side_effect: SideEffect
    seconds: float = Field(description="How long the gateway waits for it.")

    @property
    def only_reads(self) -> bool:
        return self.side_effect in ("none", "read")


class OpenedCase(Frozen):
    pack: str
    case_id: str
    version: int
    body: Json
    contracts: tuple[DeskContract, ...] = ()
    tools: tuple[DeclaredTool, ...] = ()
    rulings: tuple[Ruled, ...] = Field(default=(), exclude_if=lambda made: not made)
    """Those that stand. `body` is as they leave it."""
    letterhead: Letterhead | None = Field(default=None, exclude_if=_absent)
    """With the sender that its mail gets. Without one, mail is plain text."""
    mail_waits: bool = Field(default=False, exclude_if=lambda waits: not waits)
    """For a person, who may find in it that nothing more is to be sent."""
