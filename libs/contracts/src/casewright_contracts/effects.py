"""Actions that leave the building, and what a person's approval of one covers."""

from decimal import Decimal
from typing import Literal, get_args

from pydantic import Field

from casewright_contracts.languages import Language
from casewright_contracts.letterheads import Address, Logo
from casewright_contracts.observations import Basis, Evidence
from casewright_contracts.values import Frozen, Json, canonical, sha256

Risk = Literal["read_only", "low", "medium", "high"]
RISKS: tuple[Risk, ...] = get_args(Risk)
"""From the lowest to the highest."""

EffectOutcome = Literal["delivered", "failed", "unknown", "stale"]
EffectStatus = Literal[
    "pending", "rejected", "expired", "stale", "approved", "delivered", "failed", "unknown"
]

UNDER_WAY = "It was on its way before the cancel came. If this attempt fails, none follows."
"""The gateway's detail for an effect of a cancelled run that is past its point of no return."""

MAIL = "mail"
"""The channel that sends a `Mail`."""

HTTP = "http"
"""The channel to a system of the user's own, which the gateway's settings name by effect type."""

TOOL = "tool"
"""The channel of a write in mid-run: the gateway calls the pack's tool that its type names."""


class Mail(Frozen):
    """The arguments of an effect on the `MAIL` channel: one mail to one person, as text."""

    to: str = Field(max_length=254, pattern=r'^[^\s@,;:<>()"\\\x00-\x1f]+@[\w-]+(\.[\w-]+)*$')
    """One address."""
    subject: str = Field(max_length=500, pattern=r"^[^\x00-\x1f\x85\u2028\u2029]+$")
    """One line."""
    body: str
    """Plain text."""


class FinishedMail(Mail):
    """A mail as it is sealed. The orchestrator adds these, whatever a pack has put in them.

    One that has none of them goes out as plain text, from the gateway's own sender.
    """

    sender: Address | None = None
    reply_to: Address | None = None
    language: Language | None = None
    html: str | None = Field(default=None, description="Made from `body`.")
    logo: Logo | None = None


class Money(Frozen):
    amount: Decimal = Field(ge=0)
    """Zero or more."""
    currency: str | None = None
    """Such as `EUR`."""


class Effect(Frozen):
    """What a pack's rules want done after a conclusion. `channel` says who carries it out."""

    type: str
    """Its name, by which approval rules, revocations and the gateway's settings know it."""
    channel: str
    """`MAIL` or `HTTP`."""
    arguments: Json
    """Exactly what is approved and sent, as JSON."""
    risk: Risk = "low"
    """Approval rules can go by it."""
    once: str | None = Field(
        default=None,
        max_length=500,
        exclude_if=lambda once: once is None,
        description="At most one of a tenant's effects with this type and key ever happens.",
    )
    at_stake: Money | None = Field(
        default=None,
        exclude_if=lambda money: money is None,
        description="What approval rules and money limits go by.",
    )
    must_be_read: bool = Field(
        default=False,
        exclude_if=lambda must: not must,
        description="No standing approval covers it: a person decides.",
    )
    then: tuple["Effect", ...] = Field(
        default=(),
        exclude_if=lambda then: not then,
        description="Each is put forward once this one is delivered, in a run of its own.",
    )


class FollowingEffect(Frozen):
    """One of an effect's `then`, now that this effect is delivered."""

    effect: Effect
    after_type: str
    after_approval_id: str


class KnownEffect(Frozen):
    """One that a run of the case has put forward."""

    type: str
    """The effect's type."""
    arguments: Json
    """Its arguments."""
    status: EffectStatus
    """How it stands, such as `pending` or `delivered`."""
    settled: bool = False
    """A person has dealt with its run, and may have done it by hand."""
    beside: bool = False
    """It comes from the same conclusion as the mail that is being checked."""


class Done(Frozen):
    """What has become of a `once` key."""

    approval_id: str
    outcome: Literal["under_way", "delivered", "unknown", "by_hand"]
    """`by_hand`: it did not go out, and a person has settled its run. The key is still free."""
    arguments: Json | None = None
    """None after an erasure, retention or a restore."""


class Action(Effect):
    """An effect together with the case and the evidence that it is approved for."""

    tenant_id: str
    case_id: str
    evidence: tuple[Evidence, ...]
    basis: tuple[Basis, ...]


class SealedAction(Frozen):
    """An action's exact bytes. They are made once, and every service keeps them as they are."""

    text: str

    @classmethod
    def of(cls, action: Action) -> "SealedAction":
        return cls(text=canonical(action))

    @property
    def digest(self) -> str:
        return sha256(self.text)

    def open(self) -> Action:
        return Action.model_validate_json(self.text)


def proof_subject(tenant_id: str, approval_id: str, digest: str) -> bytes:
    """What the approval service signs, and the gateway checks, before an effect."""
    return canonical(["approved", tenant_id, approval_id, digest]).encode()
