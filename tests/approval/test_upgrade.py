"""Approvals that were stored before there were rules."""

import shutil

from casewright_approval import service
from casewright_runtime.clock import now
from casewright_runtime.database import Database
from casewright_runtime.schema import Schema
from casewright_runtime.schema.provision import ServiceSchema, provision
from tests.approval.support import a_request, answers, decide, shown
from tests.support.bench import Bench

STORE = """
    INSERT INTO approvals (approval_id, tenant_id, run_id, status, case_id, digest, action, result,
        requested_by, requested_at, expires_at, reviewer, vouched_by, decided_at)
    VALUES (:approval_id, :tenant_id, :run_id, :status, :case_id, :digest, :action, :result,
        :requested_by, :now, :expires_at, :reviewer, :reviewer, :now)
    RETURNING 1
"""


async def test_they_keep_their_decision_and_obey_new_rules(admin_url, tmp_path):
    bench = Bench(service, admin_url)
    shutil.copy(service.SCHEMA.migrations / "0001_approvals.py", tmp_path)
    await provision(admin_url, [ServiceSchema(Schema("approval", tmp_path), bench.url)])
    waiting, rejected = a_request(body="NUL \0 and \\u0000"), a_request()
    database = Database(admin_url, "approval")
    for request, status, reviewer in [(waiting, "pending", None), (rejected, "rejected", "Ada")]:
        texts = {"action": request.action.text, "result": request.result.model_dump_json()}
        row = dict(request) | texts | {"digest": request.action.digest, "now": now()}
        await database.rows(STORE, **row, status=status, reviewer=reviewer)
    await database.close()

    async with bench.running():
        [vote] = (await shown(bench, rejected))["votes"]
        assert (vote["reviewer"], vote["outcome"]) == ("Ada", "rejected")
        rules = [
            {"name": "notices", "types": "notice", "approvers": 2},
            {"name": "risky", "risk_at_least": "medium", "approvers": 3},
        ]
        await bench.http.put("/v1/approval-rules", json={"rules": rules})
        for reviewer in ("Ada", "Bo"):
            await decide(bench, waiting, reviewer=reviewer)
        assert [answer.approvers for answer in await answers(bench)] == [("Ada", "Bo")]
