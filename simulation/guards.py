"""The product's guards, each with a way to remove it and the invariant that must then fail."""

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from casewright_contracts.effects import Action
from casewright_gateway.effects.handler import Effects
from casewright_orchestrator.core import gate
from simulation import witness


@dataclass(frozen=True)
class Guard:
    invariant: str
    removed: Callable[[], AbstractContextManager[Any]]


async def _all_fresh(_: object, actions: Sequence[Action]) -> list[str]:
    return ["fresh"] * len(actions)


async def _unrecorded(*_: object) -> bool:
    return True


_NO_AUTHORITY = tuple(check for check in gate.READ_CHECKS if check is not gate.authority)

GUARDS = {
    "evidence": Guard(
        witness.CURRENT, lambda: patch("casewright_gateway.effects.attempts.recheck", _all_fresh)
    ),
    "point-of-no-return": Guard(
        witness.ONCE, lambda: patch("casewright_gateway.effects.intents.commit", _unrecorded)
    ),
    "proof": Guard(
        witness.APPROVED,
        lambda: patch.object(Effects, "_approved_action", lambda _, command: command.action.open()),
    ),
    "budget": Guard(
        witness.BUDGET,
        lambda: patch("casewright_orchestrator.core.spending.require", lambda *_: None),
    ),
    "authority": Guard(witness.AUTHORITY, lambda: patch.object(gate, "READ_CHECKS", _NO_AUTHORITY)),
}
