"""Plays one run through `decide` with no servers, for rehearsals and for `replay`."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from datetime import datetime, timedelta

from casewright_contracts.messages import Message
from casewright_orchestrator.core import events
from casewright_orchestrator.core.decide import decide
from casewright_orchestrator.core.state import Phase, RunState
from casewright_orchestrator.core.turn import NewLedgerEntry, World

Answers = Iterable[tuple[float, events.Event]]
"""What comes back for a message, each after so many seconds."""


def play(
    run: RunState, world: World, respond: Callable[[Message, datetime], Answers]
) -> tuple[RunState, list[NewLedgerEntry]]:
    """From its request until it stops or waits for a person, on a virtual clock."""
    ledger: list[NewLedgerEntry] = []
    under_way: list[tuple[datetime, events.Event]] = [
        (world.now, events.Requested()),
        (world.now, events.Admitted()),
    ]
    while under_way or run.phase is Phase.WORKING:
        under_way.sort(key=lambda each: each[0])
        timer = run.wake_at if run.phase is Phase.WORKING else None
        if timer and (not under_way or timer < under_way[0][0]):
            under_way.insert(0, (timer, events.TimerFired()))
        due, event = under_way.pop(0)
        world = replace(world, now=max(world.now, due))
        decision = decide(run, event, world)
        run = decision.run
        ledger += decision.entries
        for message in decision.messages:
            for seconds, answer in respond(message, world.now):
                under_way.append((world.now + timedelta(seconds=seconds), answer))
    return run, ledger
