"""The approval service's settings, and the one place where its parts are wired together."""

from pathlib import Path

from pydantic import AnyHttpUrl, Field

from casewright_approval.announcer import Announcer
from casewright_approval.consumer import Consumer
from casewright_approval.decisions import Decisions
from casewright_approval.routes import approval_routes
from casewright_approval.signers import Signers
from casewright_approval.webhook import webhook_routes
from casewright_runtime.schema import Schema
from casewright_runtime.service import Service, StatefulRuntime
from casewright_runtime.settings import DatabaseUrl, Key, ServiceSettings

NAME = "approval"
SCHEMA = Schema("approval", Path(__file__).with_name("migrations"))


class Settings(ServiceSettings):
    approval_database_url: DatabaseUrl = Field(
        description="PostgreSQL, as the approval service's own role."
    )
    key_approval_requests: Key = Field(
        description="Signs the orchestrator's requests for approval, and their withdrawals."
    )
    key_approvals: Key = Field(description="Signs the decisions that go to the orchestrator.")
    key_proof: Key = Field(
        description="Signs the proof of an approval. Only approval and tool-gateway hold it."
    )
    approval_webhook_url: AnyHttpUrl | None = Field(
        default=None, description="Where a signed `approval.requested` is posted, for all tenants."
    )


def build(runtime: StatefulRuntime, settings: Settings) -> Service:
    database, url = runtime.database, settings.approval_webhook_url
    announcer = Announcer(runtime, str(url)) if url else None
    consumer = Consumer(
        database,
        runtime.tracer,
        settings.key_proof,
        after_commit=announcer.wake if announcer else lambda: None,
    )
    decisions = Decisions(database, runtime.tracer, settings.key_proof)
    return Service(
        handle=consumer.handle,
        routers=[
            approval_routes(database, decisions),
            webhook_routes(Signers(database, runtime.access), decisions),
        ],
        jobs=[announcer.run] if announcer else [],
    )
