"""The orchestrator's and the reviewers' parts in the approval service's tests."""

import json
import secrets
from datetime import timedelta

from standardwebhooks.webhooks import Webhook

from casewright_contracts.effects import Action, SealedAction
from casewright_contracts.messages import ApprovalDecided, RequestApproval, WithdrawApproval
from casewright_contracts.runs import Decision, RecommendedAction, Result
from casewright_runtime.clock import new_id, now
from tests.support.bench import TENANT, eventually

WEBHOOK = "/v1/webhooks/approvals"


def a_request(case_id="case-1", tenant=TENANT, seconds=3600, **arguments):
    run = new_id()
    action = Action(
        type="notice",
        channel="mail",
        arguments={"to": "zoë@example.org", "subject": "Papers", "body": "Dear Zoë", **arguments},
        tenant_id=tenant,
        case_id=case_id,
        evidence=(),
        basis=(),
    )
    return RequestApproval(
        tenant_id=tenant,
        run_id=f"run_{run}",
        approval_id=f"apr_{run}_1",
        case_id=case_id,
        action=SealedAction.of(action),
        result=Result(
            decision=Decision(code="PAPERS_MISSING", explanation="One is missing."),
            recommended_action=RecommendedAction(type="notice"),
            evidence=(),
            missing=["passport"],
        ),
        requested_by="key_requester",
        expires_at=now() + timedelta(seconds=seconds),
    )


def withdrawal(request, reason):
    ids = request.model_dump(include={"tenant_id", "run_id", "approval_id"})
    return WithdrawApproval(**ids, reason=reason)


def verdict(request, decision="approve", **fields):
    return {"digest": request.action.digest, "decision": decision, "reviewer": "Ada", **fields}


def event(request, decision="approve", **fields):
    data = {"approval_id": request.approval_id, **verdict(request, decision, **fields)}
    return json.dumps({"type": "approval.decided", "data": data}).encode()


def signed(secret, body, webhook_id=None, age_seconds=0):
    webhook_id = webhook_id or f"msg_{secrets.token_hex(8)}"
    at = now() - timedelta(seconds=age_seconds)
    return {
        "webhook-id": webhook_id,
        "webhook-timestamp": str(int(at.timestamp())),
        "webhook-signature": Webhook(secret).sign(webhook_id, at, body),
    }


async def pending(bench, *arguments, **options):
    request = a_request(*arguments, **options)
    await bench.send(request)
    return request


async def decide(bench, request, decision="approve", headers=None, **fields):
    return await bench.http.post(
        f"/v1/approvals/{request.approval_id}/decision",
        content=json.dumps(verdict(request, decision, **fields)),
        headers={"content-type": "application/json", **(headers or {})},
    )


async def post_webhook(bench, body, headers):
    """Sent with no API key."""
    request = bench.http.build_request("POST", WEBHOOK, content=body)
    del request.headers["x-api-key"]
    request.headers.update(headers)
    return await bench.http.send(request)


async def shown(bench, request):
    return (await bench.http.get(f"/v1/approvals/{request.approval_id}")).json()


async def listed(bench, **query):
    page = (await bench.http.get("/v1/approvals", params=query)).json()
    return [item["approval_id"] for item in page["items"]]


async def answers(bench):
    """Every `ApprovalDecided` so far, once the outbox is empty."""

    async def drained():
        return not await bench.admin.rows("SELECT 1 FROM outbox")

    await eventually(drained)
    return [message for message in bench.heard if isinstance(message, ApprovalDecided)]


def problem(response):
    assert response.headers["content-type"] == "application/problem+json"
    return response.status_code, response.json()["code"]
