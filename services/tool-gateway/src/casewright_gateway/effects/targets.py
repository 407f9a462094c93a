"""What the executor needs of whatever carries an effect out."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from typing import Literal, Protocol

from casewright_contracts.effects import Action, EffectOutcome


@dataclass(frozen=True)
class Finished:
    """`detail` is a sentence for a person. It holds no address, and nothing of the case."""

    outcome: EffectOutcome
    detail: str
    output: str | None = None
    """As JSON: what the tool of a write in mid-run has answered."""


@dataclass(frozen=True)
class Later:
    """The effect has certainly not happened, and another attempt may succeed."""

    detail: str
    waits_for: Literal["setup", "stop", "restore"] | None = None
    """Set if the cause is not this effect's own. Such a wait does not use up its retry period."""


@dataclass(frozen=True)
class Unsure:
    """The effect may have happened. Nothing more is sent until the target denies that."""

    detail: str
    is_over: bool = False
    """The target has answered, so it is not still at work on this attempt."""
    was_turned_away: bool = False
    """It has also said that it takes no work now. Once it denies the effect, no doubt is left."""
    if_first: Finished | None = None
    """What the answer means if no earlier attempt is in doubt."""


Commit = Callable[[], Awaitable[None]]
"""Passes the point of no return, or raises. A target lets whatever it raises through."""

Recollection = Literal["happened", "did_not_happen", "cannot_say", "ask_later"]


class Target(Protocol):
    @property
    def name(self) -> str:
        """Stored with an attempt, so that the same target is asked after the settings change."""

    async def deliver(self, key: str, action: Action, commit: Commit) -> Finished | Later | Unsure:
        """Prepare all that can be undone, await `commit`, and only then cause the effect.

        `key` is the approval's id: the idempotency key, the same for every attempt.
        """

    async def recall(self, key: str) -> Recollection:
        """What became of an attempt that passed its point of no return and then fell silent.

        Only a target that honours the key may say `did_not_happen`: that attempt may yet wake.
        """


Channel = Callable[[Action], Sequence[Target]]
"""An action's targets. The first is used; the rest may be asked about the past."""
