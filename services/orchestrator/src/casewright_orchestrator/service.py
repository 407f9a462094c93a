"""Puts the orchestrator together."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from casewright_contracts import topics
from casewright_contracts.rules import Rules
from casewright_orchestrator.admin.erasure import CHANGES, RunEraser
from casewright_orchestrator.cases import state_changes, triage
from casewright_orchestrator.cases.state_webhooks import WebhookSender
from casewright_orchestrator.routes import (
    audit,
    controls,
    directory,
    follow_ups,
    handler_actions,
    histories,
    investigations,
    proofs,
    rollouts,
    runs,
)
from casewright_orchestrator.routes.state_changes import routes as state_change_routes
from casewright_orchestrator.runs import kafka_requests
from casewright_orchestrator.runs.engine import Engine
from casewright_orchestrator.runs.follow_up_runs import FollowUpScheduler
from casewright_orchestrator.runs.shadow_runs import ShadowRuns
from casewright_orchestrator.settings import Settings
from casewright_orchestrator.telemetry import database_size, gauges
from casewright_runtime.changes import ACCESS_CHANGES
from casewright_runtime.http.changes import change_routes
from casewright_runtime.loops import Loop
from casewright_runtime.retention import retention_jobs, retention_routes
from casewright_runtime.schema import Schema
from casewright_runtime.service import Job, Service, StatefulRuntime

__all__ = ["NAME", "SCHEMA", "Settings", "build"]

NAME = "orchestrator"
SCHEMA = Schema("orchestrator", Path(__file__).with_name("migrations"))


def build(runtime: StatefulRuntime, settings: Settings, packs: Mapping[str, Rules[Any]]) -> Service:
    runtime.access.accept_delegated_tokens(settings.key_approvals)
    gauges.watch(runtime)
    engine = Engine(runtime, settings, packs)
    jobs: list[Job] = [engine.admission.run, engine.timers.run, engine.rechecking.run]
    jobs.append(database_size.watch(runtime, settings.database_disk))
    runtime.database.seal_key = settings.key_ledger
    remover = RunEraser(engine, settings.key_ledger)
    jobs += retention_jobs(settings.retention_days, remover.retire)
    jobs.append(ShadowRuns(engine, runtime.database).loop.run)
    number = partial(state_changes.number_new, runtime.database)
    compact = partial(state_changes.compact, runtime.database)
    jobs.append(Loop("numbering changes of state", number, interval_seconds=0.5).run)
    jobs.append(Loop("compacting changes of state", compact, interval_seconds=3600).run)
    catch_up = partial(triage.catch_up, runtime.database, packs)
    jobs.append(Loop("giving stored cases a team", catch_up, interval_seconds=60).run)
    if settings.state_webhooks:
        jobs.append(WebhookSender(runtime.database, settings.webhook_networks).tasks.run)
    if settings.automatic_runs:
        jobs.append(FollowUpScheduler(engine, runtime.database, settings.quiet).loop.run)
    return Service(
        handle=engine.handle,
        public_topics={topics.REQUESTS: kafka_requests.decode},
        routers=[
            investigations.routes(engine, runtime.database, settings.wait_seconds),
            runs.routes(engine, runtime.database, settings.key_ledger),
            handler_actions.routes(engine, runtime.database),
            follow_ups.routes(runtime.database, packs),
            state_change_routes(runtime.database, settings.webhook_networks),
            controls.routes(runtime.database, settings.key_ledger),
            rollouts.routes(runtime.database, packs),
            rollouts.choice_routes(packs),
            proofs.routes(runtime.database, settings.key_ledger),
            audit.routes(runtime.database, runtime.bus, remover, settings.key_ledger),
            histories.routes(runtime.database, settings.key_ledger),
            change_routes(runtime.database, CHANGES),
            change_routes(runtime.database, ACCESS_CHANGES),
            retention_routes("runs", remover.retire),
            directory.routes(settings),
        ],
        jobs=jobs,
    )
