"""Puts the approval service together."""

from functools import partial
from pathlib import Path

from casewright_approval.approvals import erasure
from casewright_approval.approvals.consumer import ApprovalConsumer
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
from casewright_approval.service_clients import ServiceClient, ServiceClients
from casewright_approval.settings import Settings
from casewright_approval.uploads.app import upload_app
from casewright_approval.webhooks.incoming import webhook_routes
from casewright_approval.webhooks.outgoing import WebhookSender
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
    webhook_sender = WebhookSender(runtime, str(url)) if url else None
    consumer = ApprovalConsumer(
        database,
        runtime.tracer,
        settings.key_proof,
        after_commit=webhook_sender.wake if webhook_sender else lambda: None,
    )
    decisions = Decisions(database, runtime.tracer, settings.key_proof)
    clients = ServiceClients(
        ServiceClient(
            "orchestrator", "CASEWRIGHT_API_URL", settings.api_url, settings.key_approvals
        ),
        ServiceClient(
            "tool-gateway", "CASEWRIGHT_GATEWAY_URL", settings.gateway_url, settings.key_proof
        ),
    )
    exports = Exports(database, clients)
    parts = Console(settings, database, decisions, clients)
    console = console_app(parts)
    console.include_router(export_page(exports))
    return Service(
        handle=consumer.handle,
        routers=[
            approval_routes(database, decisions, clients),
            rules_routes(database),
            reviewer_routes(database, settings.approval_url),
            export_routes(exports),
            erasure.erasure_routes(database),
            retention_routes("approvals", retire),
            change_routes(database, CHANGES),
            webhook_routes(Signers(database, runtime.access), decisions),
        ],
        mounts={"/console": console, upload_links.PATH: upload_app(parts)},
        drain=clients.close,
        body_limit=body_limit,
        jobs=[
            Expiry(database, settings.key_proof).run,
            *([webhook_sender.run] if webhook_sender else []),
            CHANGES.resealing(database).run,
            *retention_jobs(settings.retention_days, retire),
        ],
    )
