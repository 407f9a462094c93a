"""Puts the agent-worker together."""

from collections.abc import Mapping

from casewright_contracts.planners import OwnAgent, Planners
from casewright_runtime.loops import Loop
from casewright_runtime.service import Runtime, Service
from casewright_worker.dispatch import Dispatcher
from casewright_worker.models.caller import ModelCaller
from casewright_worker.models.catalog import Catalog
from casewright_worker.models.telemetry import Telemetry
from casewright_worker.planning import Planning
from casewright_worker.settings import Settings

__all__ = ["NAME", "Settings", "build"]

NAME = "agent-worker"


def build(runtime: Runtime, settings: Settings, packs: Mapping[str, Planners]) -> Service:
    agents = [
        each for modes in packs.values() for each in modes.values() if isinstance(each, OwnAgent)
    ]
    catalog = Catalog(settings, [name for agent in agents for name in agent.models])
    caller = ModelCaller(Telemetry(runtime, catalog, with_prompts=settings.trace_prompts))
    planning = Planning(runtime.tracer, packs, catalog, caller)
    dispatcher = Dispatcher(runtime.post, planning, settings.model_calls_at_once)

    async def drain() -> None:
        caller.stop()
        await dispatcher.drain()
        await catalog.close()

    upkeep = Loop("forgetting requests", planning.kept.forget_old, interval_seconds=10)
    return Service(handle=dispatcher.handle, jobs=[catalog.warm_up, upkeep.run], drain=drain)
