"""Puts the orchestrator together."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from casewright_contracts import topics
from casewright_contracts.rules import Rules
from casewright_orchestrator import public_requests
from casewright_orchestrator.engine import Engine
from casewright_orchestrator.following import Follower
from casewright_orchestrator.routes import (
    controls,
    directory,
    follow_ups,
    handling,
    investigations,
    proofs,
    runs,
)
from casewright_orchestrator.settings import Settings
from casewright_runtime.schema import Schema
from casewright_runtime.service import Service, StatefulRuntime

__all__ = ["NAME", "SCHEMA", "Settings", "build"]

NAME = "orchestrator"
SCHEMA = Schema("orchestrator", Path(__file__).with_name("migrations"))


def build(runtime: StatefulRuntime, settings: Settings, packs: Mapping[str, Rules[Any]]) -> Service:
    runtime.access.accept_vouchers(settings.key_approvals)
    engine = Engine(runtime, settings, packs)
    jobs = [engine.admission.run, engine.timers.run]
    if settings.automatic_runs:
        jobs.append(Follower(engine, runtime.database, settings.quiet).loop.run)
    return Service(
        handle=engine.handle,
        public_topics={topics.REQUESTS: public_requests.decode},
        routers=[
            investigations.routes(engine, runtime.database, settings.wait_seconds),
            runs.routes(engine, runtime.database, settings.key_ledger),
            handling.routes(engine, runtime.database),
            follow_ups.routes(runtime.database),
            controls.routes(runtime.database, settings.key_ledger),
            proofs.routes(runtime.database, settings.key_ledger),
            directory.routes(settings),
        ],
        jobs=jobs,
    )
