"""The four services from their production parts, without HTTP. Making one anew is a restart.

Only this file reaches for the private steps of their loops, which the scheduler takes one by one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

from casewright_approval import service as approval
from casewright_approval.approvals.consumer import ApprovalConsumer
from casewright_approval.approvals.decisions import Decisions
from casewright_approval.approvals.expiry import Expiry
from casewright_contracts import topics
from casewright_contracts.effects import HTTP, MAIL
from casewright_contracts.messages import CallTool, ExecuteEffect, ReleaseEffect, RequestPlan
from casewright_gateway import service as gateway
from casewright_gateway.connectors.catalogue import Catalogue
from casewright_gateway.documents.texts import Texts
from casewright_gateway.effects import once
from casewright_gateway.effects.attempts import Attempts, Timing
from casewright_gateway.effects.executor import Executor
from casewright_gateway.effects.handler import Effects
from casewright_gateway.effects.mail.senders import Senders
from casewright_gateway.reads.background import Background
from casewright_gateway.reads.calls import ToolRunner
from casewright_gateway.reads.derived_cache import DerivedCache
from casewright_gateway.reads.handler import Reads
from casewright_gateway.records.change_notifier import ChangeNotifier
from casewright_orchestrator import service as orchestrator
from casewright_orchestrator.runs import kafka_requests
from casewright_orchestrator.runs.engine import Engine
from casewright_orchestrator.runs.follow_up_runs import FollowUpScheduler
from casewright_runtime.bus import Afterwards
from casewright_runtime.loops import Loop
from casewright_runtime.messaging import Handler
from casewright_runtime.outbox import OutboxRelay
from casewright_runtime.schema import Schema
from casewright_runtime.service import Runtime, StatefulRuntime
from casewright_runtime.settings import ServiceSettings
from casewright_runtime.wire import Received
from casewright_worker import service as worker
from casewright_worker.dispatch import Dispatcher
from casewright_worker.models.caller import ModelCaller
from casewright_worker.models.catalog import Catalog
from casewright_worker.models.telemetry import Telemetry
from casewright_worker.planning import Planning
from tests.simulation import outside, pack
from tests.simulation.bus import RECEIVERS, Link, Network
from tests.simulation.invariants import InvariantChecker
from tests.simulation.storage import Mortal, Steady, Storage
from tests.simulation.virtual_time import Life, Stage, Work

APPROVAL_SECONDS = 120

Chosen = TypeVar("Chosen", bound=ServiceSettings)


@cache
def _settings() -> dict[type[ServiceSettings], Any]:
    keys = [*(topic.key_setting for topic in topics.INTERNAL), "key_proof", "key_ledger"]
    given: dict[str, Any] = {key: f"k:{key:-<32}" for key in keys}
    for module in (orchestrator, gateway, approval):
        given[f"{module.SCHEMA.name}_database_url"] = "postgresql://unused"
    given |= {"approval_seconds": APPROVAL_SECONDS, "runs_at_once": 2, "model": outside.MODEL}
    given |= {"openai_api_key": "unused"}
    made = {}
    for module in (orchestrator, gateway, approval, worker):
        # All are given, so that the environment decides none.
        fields = module.Settings.model_fields.items()
        defaults = {name: field.default for name, field in fields if not field.is_required()}
        made[module.Settings] = module.Settings(**defaults | given)
    return made


def settings_of(kind: type[Chosen]) -> Chosen:
    settings: Chosen = _settings()[kind]
    return settings


@dataclass(frozen=True)
class Surroundings:
    stage: Stage
    storage: Storage
    network: Network
    checker: InvariantChecker


class Process:
    service: str
    runtime: Runtime
    handle: Handler

    def __init__(self, around: Surroundings, name: str) -> None:
        self.life = Life(name)
        self.link = Link(around.stage, around.network, self.service)
        self.polls: dict[str, Work] = {}
        """By their names in `Storage.due`."""
        self._loops: dict[str, tuple[Loop, Work]] = {}

    async def consume(self) -> None:
        post = self.runtime.post
        decoders = {topic: post.wire.open for topic, to in RECEIVERS.items() if to == self.service}
        await post.receive({**decoders, topics.REQUESTS: kafka_requests.decode}, self.handle)

    def woken(self) -> list[tuple[str, Work]]:
        """The steps of the loops that have been woken since the last look."""
        found = []
        for name, (loop, step) in self._loops.items():
            if loop._woken.is_set():
                loop._woken.clear()
                found.append((name, step))
        return found


class Stateful(Process):
    runtime: StatefulRuntime

    def __init__(
        self, around: Surroundings, name: str, settings: ServiceSettings, schema: Schema
    ) -> None:
        super().__init__(around, name)
        self.runtime = StatefulRuntime(self.service, settings, self.link, schema, "unused")
        self.database = self.runtime.database = Mortal(around.stage, around.storage, schema.name)
        self.steady = Steady(around.stage, around.storage, schema.name)
        """For what the world must know the outcome of."""
        relay = OutboxRelay(self.database, self.runtime.post)
        self.database.on_enqueued = self.steady.on_enqueued = relay.take
        self._loops["relays"] = relay._sending, relay._send
        self._loops["clears its outbox"] = relay._deleting, relay.clear
        self.polls[schema.name] = relay._sweep


class Orchestrator(Stateful):
    service = orchestrator.NAME

    def __init__(self, around: Surroundings, name: str) -> None:
        settings = settings_of(orchestrator.Settings)
        super().__init__(around, name, settings, orchestrator.SCHEMA)
        self.engine = engine = Engine(self.runtime, settings, {pack.NAME: pack.RULES})
        self.handle = engine.handle
        self._loops["admits"] = engine.admission, engine.admission._step
        self.polls["admission"] = engine.admission._step
        self.polls["timers"] = engine.timers._step
        self.polls["following"] = FollowUpScheduler(
            engine, self.database, settings.quiet
        ).loop._step


class Approval(Stateful):
    service = approval.NAME

    def __init__(self, around: Surroundings, name: str) -> None:
        settings = settings_of(approval.Settings)
        super().__init__(around, name, settings, approval.SCHEMA)
        parts = self.database, self.runtime.tracer, settings.key_proof
        self.handle = ApprovalConsumer(*parts, after_commit=lambda: None).handle
        self.decisions = Decisions(*parts)
        self.polls["expiry"] = Expiry(self.database, settings.key_proof)._expire_due


class Gateway(Stateful):
    service = gateway.NAME

    def __init__(self, around: Surroundings, name: str) -> None:
        settings = settings_of(gateway.Settings)
        super().__init__(around, name, settings, gateway.SCHEMA)
        stage, database = around.stage, self.database
        tools = pack.tools(lambda: stage.happens("tool timed out", stage.noise))
        toolbox = ToolRunner({pack.NAME: tools}, Catalogue(), settings.tool_seconds, Senders())
        no_pictures: Any = None
        sources = Texts(database), no_pictures, DerivedCache(database)
        reads = Reads(self.runtime, toolbox, *sources, Background(settings.slow_reads_max, 0))
        mail = outside.Receiver(stage, around.checker, "mail server", keyed=False)
        bank = outside.Receiver(stage, around.checker, "bank", keyed=True)
        timing = Timing(settings.effect_lease_seconds, settings.effect_retry_first_seconds, 100)
        attempts = Attempts(self.runtime, {MAIL: lambda _: [mail], HTTP: lambda _: [bank]}, timing)
        # With room for all, no LIMIT chooses among intents that are due at the same moment.
        executor = Executor(database, attempts, timing, at_once=100)
        effects = Effects(database, settings.key_proof, executor.wake)

        async def handle(batch: Sequence[Received[Any]]) -> None:
            for each in batch:
                if isinstance(each.message, ReleaseEffect):
                    await once.release(database, each.message)
            if commands := [each for each in batch if isinstance(each.message, ExecuteEffect)]:
                await effects.accept(commands)
            if calls := [each for each in batch if isinstance(each.message, CallTool)]:
                await reads.answer(calls)

        self.handle = handle
        self.executor = executor
        self._loops["claims"] = executor._claims, executor._claim
        self.polls["untold"] = ChangeNotifier(database, {pack.NAME: tools}).loop._step
        self.polls["leases"] = executor._renew
        self.polls["effects"] = executor._claim

    @property
    def is_sending(self) -> bool:
        return bool(self.executor._in_flight)


class Worker(Process):
    service = worker.NAME

    def __init__(self, around: Surroundings, name: str) -> None:
        super().__init__(around, name)
        settings = settings_of(worker.Settings)
        self.runtime = runtime = Runtime(self.service, settings, self.link)
        catalog = Catalog(settings)
        catalog._models[outside.MODEL, None] = outside.model(around.stage, around.checker)
        caller = ModelCaller(Telemetry(runtime, catalog, with_prompts=False))
        planning = Planning(runtime.tracer, {pack.NAME: pack.PLANNERS}, catalog, caller)
        dispatcher = Dispatcher(runtime.post, planning, settings.model_calls_at_once)

        async def handle(batch: Sequence[Received[Any]]) -> Afterwards | None:
            if (call_models := await dispatcher.handle(batch)) is None:
                return None

            async def witnessed() -> None:
                for request in (each.message for each in batch):
                    if isinstance(request, RequestPlan) and request.grant:
                        around.checker.grants_heard[request.run_id, request.step_id].add(self.life)
                await call_models()

            return witnessed

        self.handle = handle
