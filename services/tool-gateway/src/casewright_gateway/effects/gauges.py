"""What an operator watches of the effects."""

from functools import partial

from casewright_gateway.effects import intents, restore_gap
from casewright_runtime.service import StatefulRuntime

_STOPS = "SELECT FROM access.revocations WHERE kind = 'stop'"


def watch(runtime: StatefulRuntime) -> None:
    database = runtime.database

    async def waiting_for_setup() -> float:
        return float(sum(fault.effects for fault in await intents.setup_faults(database)))

    async def unreconciled() -> float:
        return len(await restore_gap.gaps(database))

    async def stops() -> float:
        return len(await database.rows(_STOPS))

    runtime.gauges.watch(
        "casewright_effects_oldest_open_seconds",
        "The age of the oldest approved effect that has not ended.",
        partial(intents.oldest_open_seconds, database),
    )
    runtime.gauges.watch(
        "casewright_effects_waiting_for_setup",
        "Effects that wait because a target refuses our login, sender or volume.",
        waiting_for_setup,
    )
    runtime.gauges.watch(
        "casewright_restores_unreconciled",
        "Restores that nobody has reconciled. Until then every effect is held.",
        unreconciled,
    )
    runtime.gauges.watch(
        "casewright_emergency_stops", "Emergency stops that nobody has lifted.", stops
    )
