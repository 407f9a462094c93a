"""Approvals put straight into the store, for pages that need many, or odd ones."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

from casewright_cli.stack.admin import ask
from casewright_contracts.effects import Action, SealedAction
from casewright_contracts.runs import Result
from casewright_runtime.clock import new_id, now

PLAIN = {
    "decision": {"code": "MISSING_REQUIRED_DOCUMENTS", "explanation": "A report is missing."},
    "recommended_action": {"type": "draft_notification"},
    "evidence": [],
}

_INSERT = """
    INSERT INTO approvals (
        approval_id, tenant_id, run_id, status, case_id, digest, action, result, requested_by,
        requested_at, expires_at, asked_until, escalates_at, votes_needed, type, channel, risk)
    VALUES (
        :approval_id, :tenant_id, :run_id, :status, :case_id, :digest, :action, :result, 'key_1',
        now(), :expires_at, :expires_at, :escalates_at, :votes_needed, :type, :channel, :risk)
    RETURNING 1
"""


def approval(case_id, hours=24, result=PLAIN, status="pending", escalated=False, **effect):
    letter = {"to": "ada@example.com", "subject": "Your claim", "body": "Please send it."}
    letter |= {name: effect.pop(name) for name in list(effect) if name in letter}
    return {
        "approval_id": f"apr_{new_id()}",
        "run_id": f"run_{new_id()}",
        "case_id": case_id,
        "status": status,
        "expires_at": now().replace(second=0, microsecond=0) + timedelta(hours=hours),
        "escalates_at": now() if escalated else None,
        "votes_needed": 1,
        "result": Result.model_validate(result).model_dump_json(),
        "evidence": result["evidence"],
        "type": "send_notification",
        "channel": "mail",
        "risk": "low",
        "arguments": letter,
        **effect,
    }


def seed(desk, *approvals):
    for each in approvals:
        sealed = SealedAction.of(Action(**each, tenant_id=desk.tenant_id, basis=()))
        each.update(tenant_id=desk.tenant_id, action=sealed.text, digest=sealed.digest)

    async def insert(database):
        for each in approvals:
            await database.rows(_INSERT, **each)

    # Playwright keeps an event loop running in this thread.
    with ThreadPoolExecutor(1) as pool:
        pool.submit(ask, desk.stack.urls["database"], "approval", insert).result()
    return approvals


def path(approval):
    return f"/console/approvals/{approval['approval_id']}"


def status(desk, approval):
    return desk.call("GET", "approval", f"/v1/approvals/{approval['approval_id']}").json()["status"]
