"""What an operator watches of the runs. Each query reads one partial index."""

from contextlib import suppress

from casewright_orchestrator.storage.store import read_state
from casewright_runtime.clock import now
from casewright_runtime.failures import Unhandleable
from casewright_runtime.service import StatefulRuntime

_AT_WORK = "SELECT run_id, state FROM runs WHERE phase = 'working'"
_FIRST_TIMER = "SELECT min(wake_at) FROM runs WHERE wake_at IS NOT NULL"
_UNKNOWN = "SELECT count(*) FROM runs WHERE attention = 'unknown'"


def watch(runtime: StatefulRuntime) -> None:
    database = runtime.database

    async def overdue_steps() -> float:
        moment, count = now(), 0
        for row in await database.rows(_AT_WORK):
            with suppress(Unhandleable):
                count += sum(s.attempt > 1 or s.due < moment for s in read_state(row).work.steps)
        return count

    async def timers_late() -> float:
        ((first,),) = await database.rows(_FIRST_TIMER)
        return max(0.0, float((now() - first).total_seconds())) if first else 0.0

    async def unknown_effects() -> float:
        return float((await database.rows(_UNKNOWN))[0][0])

    runtime.gauges.watch(
        "casewright_steps_overdue",
        "Plans and reads that are still unanswered after their first attempt's time.",
        overdue_steps,
    )
    runtime.gauges.watch(
        "casewright_timers_late_seconds", "How long the earliest timer has been due.", timers_late
    )
    runtime.gauges.watch(
        "casewright_effects_unknown",
        "Runs with an effect whose outcome a person must find out.",
        unknown_effects,
    )
