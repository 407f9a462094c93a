"""Rules, edits and bulk approval through the service. The orchestrator is a stand-in."""

import asyncio

import httpx2

from casewright_approval.approvals import edits
from casewright_approval.reviewers import accounts
from casewright_approval.service_clients import ServiceClient
from casewright_contracts.effects import SealedAction
from casewright_contracts.messages import ApprovalDecided
from casewright_runtime.access import Role
from casewright_runtime.http.problems import HttpProblem
from tests.approval.support import (
    a_request,
    answers,
    decide,
    event,
    pending,
    post_webhook,
    problem,
    shown,
    signed,
    withdrawal,
)
from tests.support.bench import TENANT

RULES = "/v1/approval-rules"


async def set_rules(bench, **rule):
    response = await bench.http.put(RULES, json={"rules": [{"name": "r", **rule}]})
    assert response.status_code == 200, response.text
    return response.json()


async def add_account(bench, login, *roles):
    account = accounts.Account(tenant_id=TENANT, login=login, name=login, roles=("approve", *roles))
    async with bench.admin.transaction() as transaction:
        await accounts.save(transaction, account)


def changed(request, **fields):
    action = SealedAction.of(request.action.open().model_copy(update=fields))
    return request.model_copy(update={"action": action})


async def test_two_people_decide_once_by_any_way_in(bench, secret):
    await set_rules(bench, approvers=2)
    key_id, key = await bench.access.create_key(TENANT, "Desk", [Role.APPROVE])
    request = a_request().model_copy(update={"requested_by": key_id})
    other = a_request()
    await bench.send(request, other)

    refused = (403, "requester_may_not_approve")
    assert problem(await decide(bench, request, headers={"X-API-Key": key})) == refused
    body = event(request, reviewer="desk")
    assert problem(await post_webhook(bench, body, signed(secret, body))) == refused
    body = event(request)
    for _ in range(2):
        item = (await post_webhook(bench, body, signed(secret, body, "msg_1"))).json()
        assert (item["status"], item["votes_needed"], len(item["votes"])) == ("pending", 2, 1)
    body = event(request, reviewer="Bo")
    reused = await post_webhook(bench, body, signed(secret, body, "msg_1"))
    assert problem(reused) == (409, "webhook_id_reused")

    await asyncio.gather(*(decide(bench, request, reviewer=name) for name in ("Bo", "Cy", " ADA")))
    await decide(bench, other)
    await decide(bench, other, "reject", reviewer="Bo")
    approved, rejected = await answers(bench)
    assert approved.approvers in (("Ada", "Bo"), ("Ada", "Cy"))
    assert approved.proof
    assert (rejected.outcome, rejected.proof) == ("rejected", None)


async def test_new_rules_reach_what_is_pending_and_every_version_is_kept(bench):
    await set_rules(bench, approvers=2)
    request, lapsing = await pending(bench), await pending(bench)
    await decide(bench, request)
    tightened = await set_rules(bench, approvers=2, roles="senior", types=["notice", "notcie"])
    assert [warning.split("'")[3] for warning in tightened["warnings"]] == ["senior", "notcie"]
    assert [vote["counts"] for vote in (await shown(bench, request))["votes"]] == [False]
    for login, status in [("bo", "pending"), ("cy", "approved")]:
        await add_account(bench, login, "senior")
        assert (await decide(bench, request, reviewer=login)).json()["status"] == status
    assert (await bench.expect(ApprovalDecided)).approvers == ("bo", "cy")

    await set_rules(bench, expire_after="1s")
    told = await bench.expect(ApprovalDecided)
    assert (told.approval_id, told.outcome) == (lapsing.approval_id, "expired")
    assert problem(await decide(bench, lapsing)) == (409, "approval_expired")

    assert (await set_rules(bench, expire_after="1s"))["version"] == 3
    first = (await bench.http.get(RULES, params={"version": 1})).json()
    assert (first["rules"]["rules"][0]["roles"], first["set_by"][:4]) == ([], "key_")
    theirs = await bench.http.get(RULES, headers=await bench.headers("tenant-b"))
    assert theirs.json()["version"] == 0
    approver = await bench.headers(TENANT, [Role.APPROVE])
    response = await bench.http.put(RULES, json={"rules": []}, headers=approver)
    assert problem(response) == (403, "role_required")


async def test_each_approval_in_a_bulk_has_its_own_outcome(bench):
    good, misread = a_request(), a_request()
    unfit = [changed(a_request(), risk="medium"), changed(a_request(), channel="http")]
    requests = [misread, *unfit, a_request(tenant="tenant-b"), good]
    await bench.send(*requests)
    seen = [{"approval_id": r.approval_id, "digest": r.action.digest} for r in requests]
    seen[0]["digest"] = "0" * 64

    async def approve(approvals):
        body = {"approvals": approvals, "reviewer": "Ada"}
        return await bench.http.post("/v1/approvals/decisions", json=body)

    assert problem(await approve(seen * 21)) == (422, "invalid_request")
    assert [each["code"] or each["status"] for each in (await approve(seen)).json()["items"]] == [
        "digest_mismatch",
        "not_for_bulk",
        "not_for_bulk",
        "approval_not_found",
        "approved",
    ]
    assert [answer.approval_id for answer in await answers(bench)] == [good.approval_id]


async def test_an_edit_is_a_new_approval_with_only_the_editors_vote(bench, monkeypatch):
    await set_rules(bench, approvers=2)
    old = await pending(bench)
    letter = {"subject": "Papers", "body": "Kinder words"}
    new = changed(old, arguments=old.action.open().arguments | letter).model_copy(
        update={"approval_id": f"{old.approval_id}e", "replaces": old.approval_id}
    )
    asked = []

    async def orchestrator(_service_client, _who, _method, path, json):
        asked.append(path)
        if json["body"] != letter["body"]:
            raise HttpProblem(422, "edit_refused", "It promises payment.")
        effect = {"type": "notice", "digest": new.action.digest, "status": "pending"}
        return httpx2.Response(200, json=effect | {"approval_id": new.approval_id})

    async def edit(**fields):
        body = {"digest": old.action.digest, "reviewer": "Bo", **letter, **fields}
        return await bench.http.post(f"/v1/approvals/{old.approval_id}/edit", json=body)

    monkeypatch.setattr(ServiceClient, "call", orchestrator)
    monkeypatch.setattr(edits, "WAIT_SECONDS", 0.1)
    await decide(bench, old)
    assert problem(await edit(digest="0" * 64)) == (409, "digest_mismatch")
    assert asked == []
    assert problem(await edit(body="We will pay")) == (422, "edit_refused")
    assert problem(await edit()) == (504, "edit_waiting")
    assert asked == [f"/v1/runs/{old.run_id}/edits"] * 2

    await bench.send(withdrawal(old, "edited"), new)
    item, replaced = (await edit()).json(), await shown(bench, old)
    assert [(v["reviewer"], v["digest"]) for v in item["votes"]] == [("Bo", new.action.digest)]
    assert (item["status"], item["requested_at"]) == ("pending", replaced["requested_at"])
    assert (replaced["status"], replaced["replaced_by"]) == ("stale", new.approval_id)
    assert "replaced by its edit" in (await decide(bench, old, reviewer="Cy")).json()["detail"]
    await decide(bench, new)
    assert [answer.digest for answer in await answers(bench)] == [new.action.digest]
