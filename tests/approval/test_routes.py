"""Listing and deciding with an API key."""

import asyncio

from casewright_runtime.access import Role
from tests.approval.support import (
    WEBHOOK,
    a_request,
    answers,
    decide,
    listed,
    pending,
    problem,
    shown,
    verdict,
)
from tests.support.bench import TENANT


async def test_lists_are_newest_first_filtered_and_paged(bench):
    requests = [a_request(f"case-{number % 2}") for number in range(5)]
    await bench.send(*requests, a_request(tenant="tenant-b"))
    ids = [request.approval_id for request in reversed(requests)]
    first = (await bench.http.get("/v1/approvals?status=pending&limit=3")).json()
    rest = (await bench.http.get(f"/v1/approvals?limit=3&cursor={first['next']}")).json()
    assert [item["approval_id"] for item in first["items"] + rest["items"]] == ids
    assert rest["next"] is None
    assert await listed(bench, case_id="case-0") == ids[::2]
    assert await listed(bench, run_id=requests[0].run_id) == ids[-1:]
    for bad in ("?status=new", "?limit=0", "?cursor=%00", "?case_id=%00", "/%00", "/" + "a" * 999):
        assert problem(await bench.http.get(f"/v1/approvals{bad}")) == (422, "invalid_request")


async def test_the_first_decision_stands_and_names_its_key(bench):
    request = await pending(bench)
    key_id, key = await bench.access.create_key(TENANT, "desk", [Role.APPROVE])
    assert problem(await decide(bench, request, digest="0" * 64)) == (409, "digest_mismatch")
    item = (await decide(bench, request, headers={"X-API-Key": key})).json()
    assert (item["status"], item["reviewer"], item["vouched_by"]) == ("approved", "Ada", key_id)
    assert (await decide(bench, request, reviewer="Bo")).json() == item
    assert problem(await decide(bench, request, digest="\ud800")) == (409, "digest_mismatch")
    assert problem(await decide(bench, request, "reject")) == (409, "approval_already_decided")
    assert len(await answers(bench)) == 1


async def test_concurrent_reviewers_make_one_decision(bench):
    request = await pending(bench)
    wishes = ["approve", "reject"] * 10
    responses = await asyncio.gather(*(decide(bench, request, wish) for wish in wishes))
    [answer] = await answers(bench)
    winner = "approve" if answer.outcome == "approved" else "reject"
    assert [r.status_code for r in responses] == [200 if w == winner else 409 for w in wishes]


async def test_two_approvals_of_one_run_are_decided_apart(bench):
    first = a_request()
    second = first.model_copy(
        update={"approval_id": f"{first.approval_id[:-1]}2", "action": a_request(sum=5).action}
    )
    await bench.send(first, second)
    crossed = await decide(bench, first, digest=second.action.digest)
    assert problem(crossed) == (409, "digest_mismatch")
    await decide(bench, second)
    await decide(bench, first, "reject")
    assert [(a.approval_id, a.outcome) for a in await answers(bench)] == [
        (second.approval_id, "approved"),
        (first.approval_id, "rejected"),
    ]


async def test_a_new_request_shows_the_earlier_rejection_of_its_case(bench):
    rejected = await pending(bench)
    await decide(bench, rejected, "reject", reason="Too curt")
    again, other_case = await pending(bench), await pending(bench, "case-2")
    [earlier] = (await shown(bench, again))["earlier_rejections"]
    assert (earlier["approval_id"], earlier["reason"]) == (rejected.approval_id, "Too curt")
    assert earlier["digest"] == again.action.digest
    assert (await shown(bench, other_case))["earlier_rejections"] == []
    assert (await shown(bench, rejected))["earlier_rejections"] == []

    await pending(bench, tenant="tenant-b")
    theirs = await bench.http.get("/v1/approvals", headers=await bench.headers("tenant-b"))
    assert [item["earlier_rejections"] for item in theirs.json()["items"]] == [[]]


async def test_only_a_post_by_the_tenants_approver_decides(bench):
    request = await pending(bench)
    path = f"/v1/approvals/{request.approval_id}"
    stranger, reader = await bench.headers("tenant-b"), await bench.headers(TENANT, [Role.READ])
    assert problem(await bench.http.get(path, headers=stranger)) == (404, "approval_not_found")
    assert problem(await decide(bench, request, headers=stranger)) == (404, "approval_not_found")
    assert problem(await decide(bench, request, headers=reader)) == (403, "role_required")
    assert (await decide(bench, request, headers={"X-API-Key": ""})).status_code == 401
    for method in ("GET", "HEAD"):
        for target in (f"{path}/decision", WEBHOOK):
            response = await bench.http.request(method, target, params=verdict(request))
            assert response.status_code == 405
    assert (await shown(bench, request))["status"] == "pending"


async def test_text_that_cannot_be_stored_is_cleaned_or_refused(bench):
    request = await pending(bench)
    for field, value in [
        ("reviewer", " "),
        ("reviewer", "a" * 201),
        ("reviewer", "\x1b[2JAda"),
        ("reason", "a" * 2001),
        ("reason", float("nan")),
    ]:
        response = await decide(bench, request, **{field: value})
        assert problem(response) == (422, "invalid_request")
        assert field in response.json()["detail"]
    await decide(bench, request, reviewer="A\x00da", reason="one\n\ud800two")
    [answer] = await answers(bench)
    assert (answer.reviewer, answer.reason) == ("A\ufffdda", "one\n\ufffdtwo")
