"""The product's guards, each with a way to remove it and the invariant that must then fail."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from dataclasses import dataclass
from typing import Any
from unittest.mock import patch

from casewright_contracts.effects import Action
from casewright_gateway.effects import handler, intents, restore_gap
from casewright_gateway.effects.handler import Effects
from casewright_orchestrator.core import gate, next_effects, progress
from casewright_orchestrator.core.state import RunState
from casewright_runtime import outbox
from tests.simulation import invariants
from tests.simulation.operators import Incident
from tests.simulation.standings import MOVES


@dataclass(frozen=True)
class Guard:
    invariant: str
    removed: Callable[[], AbstractContextManager[Any]]
    needs: Incident | None = None
    """Seeds with this incident catch it soonest."""
    try_first: tuple[int, ...] = ()
    """Seeds that have caught it, where the search is long. If they no longer do, it goes on."""


async def _all_fresh(_: object, actions: Sequence[Action]) -> list[str]:
    return ["fresh"] * len(actions)


async def _unrecorded(*_: object) -> bool:
    return True


async def _nothing(*_: object) -> None:
    return None


@contextmanager
def _rewritten(old: str, new: str) -> Iterator[None]:
    """In all SQL with which effects are claimed, restored and relayed."""
    found = [
        (module, name, sql)
        for module in (handler, intents, restore_gap, outbox)
        for name, sql in vars(module).items()
        if name.isupper() and isinstance(sql, str) and old in sql
    ]
    assert found, f"No SQL holds {old}."
    with ExitStack() as stack:
        for module, name, sql in found:
            stack.enter_context(patch.object(module, name, sql.replace(old, new)))
        yield


def _blind_to(table: str) -> AbstractContextManager[None]:
    return _rewritten(table, f"(SELECT * FROM {table} WHERE false)")


def _nothing_noted() -> AbstractContextManager[Any]:
    """`reconcile` ends the hold, and forgets what it was told."""

    async def release(transaction: Any, _: object, real: Any = restore_gap.release) -> None:
        await real(transaction, [])

    return patch.multiple(restore_gap, note_sent=_nothing, note_done_once=_nothing, release=release)


def _told_when_approved() -> AbstractContextManager[Any]:
    def as_if_delivered(run: RunState) -> RunState:
        effects = (
            each.model_copy(update={"status": "delivered"}) if each.status == "approved" else each
            for each in run.effects
        )
        return run.model_copy(update={"effects": tuple(effects)})

    real = next_effects.due
    return patch.object(next_effects, "due", lambda *runs: real(*map(as_if_delivered, runs)))


_NO_AUTHORITY = tuple(check for check in gate.READ_CHECKS if check is not gate.authority)
_OLDEST_TOPIC = f"SELECT topic FROM outbox WHERE {outbox._OLD} ORDER BY id LIMIT 1"

GUARDS = {
    "evidence": Guard(
        invariants.CURRENT, lambda: patch("casewright_gateway.effects.attempts.recheck", _all_fresh)
    ),
    "point-of-no-return": Guard(
        invariants.ONCE, lambda: patch("casewright_gateway.effects.intents.commit", _unrecorded)
    ),
    "proof": Guard(
        invariants.APPROVED,
        lambda: patch.object(Effects, "_approved_action", lambda _, command: command.action.open()),
        try_first=(88,),
    ),
    "budget": Guard(
        invariants.BUDGET,
        lambda: patch("casewright_orchestrator.core.spending.require", lambda *_: None),
    ),
    "authority": Guard(
        invariants.AUTHORITY, lambda: patch.object(gate, "READ_CHECKS", _NO_AUTHORITY)
    ),
    "open-items": Guard(MOVES, lambda: patch.object(progress, "_about", lambda *_: None)),
    "after-delivery": Guard(invariants.TOLD, _told_when_approved),
    "followed": Guard(
        invariants.FOLLOWED, lambda: patch.object(next_effects, "due", lambda *_: ())
    ),
    "stop": Guard(invariants.HELD, lambda: _blind_to("access.revocations"), "outage"),
    "cancel": Guard(
        invariants.HELD, lambda: _blind_to("access.cancellations"), "outage", try_first=(69,)
    ),
    "last-look": Guard(
        invariants.HELD, lambda: patch.object(intents, "hold_on", _nothing), try_first=(124,)
    ),
    "every-topic": Guard(
        invariants.FLOWS,
        lambda: patch.object(outbox, "_TOPICS", _OLDEST_TOPIC),
        "refused topic",
    ),
    "restore-hold": Guard(
        invariants.HELD,
        lambda: _rewritten("gateway.restores WHERE held", "gateway.restores WHERE false"),
        "restore",
    ),
    "salvage": Guard(
        invariants.ONCE,
        lambda: _rewritten("USING (approval_id)", "USING (approval_id) JOIN (SELECT) no ON false"),
        "restore",
        try_first=(399,),
    ),
    "reconciled": Guard(invariants.ONCE, _nothing_noted, "restore"),
}
