"""Puts the approval service together."""

from functools import partial
from pathlib import Path

from casewright_approval.approvals import erasure
from casewright_approval.approvals.consumer import Consumer
from casewright_approval.approvals.decisions import Decisions
from casewright_approval.approvals.expiry import Expiry
from casewright_approval.approvals.routes import approval_routes
from casewright_approval.body_limits import body_limit
from casewright_approval.change_log import CHANGES
from casewright_approval.console.app import console_app
from casewright_approval.console.visits import Console
from casewright_approval.export.routes import Exports, export_page, export_routes
from casewright_approval.reviewers.routes import reviewer_routes
from casewright_approval.rules.routes import rules_routes
from casewright_approval.service_clients import Peer, Peers
from casewright_approval.settings import Settings
from casewright_approval.uploads.app import upload_app
from casewright_approval.webhooks.incoming import webhook_routes
from casewright_approval.webhooks.outgoing import Announcer
from casewright_approval.webhooks.signers import Signers
from casewright_runtime import upload_links
from casewright_runtime.http.changes import change_routes
from casewright_runtime.retention import retention_jobs, retention_routes
from casewright_runtime.schema import Schema
from casewright_runtime.service import Service, StatefulRuntime

__all__ = ["NAME", "SCHEMA", "Settings", "build"]

NAME = "approval"
SCHEMA = Schema("approval", Path(__file__).with_name("migrations"))


def build(runtime: StatefulRuntime, settings: Settings) -> Service:
    database, url = runtime.database, settings.approval_webhook_url
    database.seal_key = settings.key_proof
    retire = partial(erasure.retire, database)
    announcer = Announcer(runtime, str(url)) if url else None
    consumer = Consumer(
        database,
        runtime.tracer,
        settings.key_proof,
        after_commit=announcer.wake if announcer else lambda: None,
    )
    decisions = Decisions(database, runtime.tracer, settings.key_proof)
    peers = Peers(
        Peer("orchestrator", "CASEWRIGHT_API_URL", settings.api_url, settings.key_approvals),
        Peer("tool-gateway", "CASEWRIGHT_GATEWAY_URL", settings.gateway_url, settings.key_proof),
    )
    exports = Exports(database, peers)
    parts = Console(settings, database, decisions, peers)
    console = console_app(parts)
    console.include_router(export_page(exports))
    return Service(
        handle=consumer.handle,
        routers=[
            approval_routes(database, decisions, peers),
            rules_routes(database),
            reviewer_routes(database, settings.approval_url),
            export_routes(exports),
            erasure.erasure_routes(database),
            retention_routes("approvals", retire),
            change_routes(database, CHANGES),
            webhook_routes(Signers(database, runtime.access), decisions),
        ],
        mounts={"/console": console, upload_links.PATH: upload_app(parts)},
        drain=peers.close,
        body_limit=body_limit,
        jobs=[
            Expiry(database, settings.key_proof).run,
            *([announcer.run] if announcer else []),
            CHANGES.resealing(database).run,
            *retention_jobs(settings.retention_days, retire),
        ],
    )
