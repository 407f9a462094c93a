"""Deciding by signed web hook."""

import asyncio
import re
import sys
from pathlib import Path

import jsonschema

from casewright_approval.webhooks import signers
from tests.approval.support import (
    WEBHOOK,
    a_request,
    answers,
    event,
    pending,
    post_webhook,
    problem,
    shown,
    signed,
    verdict,
)

UNKNOWN_SECRET = "whsec_" + "A" * 43


async def post(bench, secret, body, **options):
    return await post_webhook(bench, body, signed(secret, body, **options))


async def test_a_signed_decision_is_recorded_once_however_often_it_comes(bench, secret):
    request, other = await pending(bench), await pending(bench)
    wrong = await post(bench, secret, event(request, digest="0" * 64), webhook_id="one")
    assert problem(wrong) == (409, "digest_mismatch")
    for webhook_id in ("one", "one", "two"):
        body = event(request, reason="a\x00\ud800")
        item = (await post(bench, secret, body, webhook_id=webhook_id)).json()
        assert (item["status"], item["vouched_by"]) == ("approved", "webhook")
    contrary = await post(bench, secret, event(request, "reject"))
    assert problem(contrary) == (409, "approval_already_decided")
    reused = await post(bench, secret, event(other), webhook_id="one")
    assert problem(reused) == (409, "webhook_id_reused")
    [answer] = await answers(bench)
    assert (answer.approval_id, answer.reason) == (request.approval_id, "a\ufffd\ufffd")


async def test_a_bad_signature_changes_nothing_and_tells_nothing(bench, secret):
    request = await pending(bench)
    body = event(request)
    good = signed(secret, body)
    responses = [
        await post_webhook(bench, body, {}),
        await post_webhook(bench, body, await bench.headers(request.tenant_id)),
        await post_webhook(bench, event(request, "reject"), good),
        await post(bench, secret, body, age_seconds=400),
        await post(bench, secret, body, age_seconds=-400),
        await post(bench, UNKNOWN_SECRET, body),
        await post(bench, UNKNOWN_SECRET, event(a_request())),
        await post(bench, UNKNOWN_SECRET, b"{"),
    ]
    for name in good:
        for value in (b"", b"v1", b"v1,a,b", b"\xff\xfe", b"nan", b"1e999", b"a" * 2000):
            responses.append(await post_webhook(bench, body, {**good, name: value}))
    assert {problem(response) for response in responses} == {(401, "invalid_signature")}
    assert len({response.text for response in responses}) == 1
    assert (await shown(bench, request))["status"] == "pending"


async def test_another_tenants_approval_is_as_absent_as_an_unknown_one(bench, monkeypatch):
    request = await pending(bench)
    key = await bench.headers("tenant-b")
    theirs = await bench.access.webhook_secret("tenant-b")
    for body in (event(request), event(a_request())):
        assert problem(await post(bench, theirs, body)) == (404, "approval_not_found")

    monkeypatch.setattr(signers, "TENANTS_TRIED_MAX", 1)
    for body in (event(request), event(a_request())):
        assert (await post(bench, theirs, body)).status_code == 401
        assert (await post_webhook(bench, body, signed(theirs, body) | key)).status_code == 404
    assert await answers(bench) == []


async def test_a_signed_but_malformed_body_is_told_its_fault(bench, secret):
    request = await pending(bench)
    for body, fault in [
        (b"", "not a JSON object"),
        (b"\xff\xfe{", "not a JSON object"),
        (b"[" * 50_000, "not a JSON object"),
        (b'{"type": "approval.decided", "data": []}', "data:"),
        (event(request).replace(b"decided", b"requested"), "type:"),
        (event(request, "maybe"), "data.decision:"),
        (event(request, reviewer=None), "data.reviewer:"),
        (event(request, approval_id="\x00"), "data.approval_id:"),
        (event(request, approval_id="\ud800"), "data.approval_id:"),
    ]:
        response = await post(bench, secret, body)
        assert problem(response) == (422, "invalid_request")
        assert fault in response.json()["detail"]
    assert await answers(bench) == []


async def test_the_documented_body_and_example_work(bench, secret):
    request = await pending(bench)
    route = (await bench.http.get("/openapi.json")).json()["paths"][WEBHOOK]["post"]
    schema = route["requestBody"]["content"]["application/json"]["schema"]
    data = {"approval_id": request.approval_id, **verdict(request)}
    jsonschema.validate({"type": "approval.decided", "data": data}, schema)

    page = (Path(__file__).parents[2] / "docs/approvals.md").read_text()
    script = re.search(r"```python\n(# decide\.py.*?)```", page, re.DOTALL)[1]
    url = str(bench.http.base_url).rstrip("/")
    arguments = (url, request.approval_id, request.action.digest)
    process = await asyncio.create_subprocess_exec(
        sys.executable, "-c", script, *arguments, env={"WEBHOOK_SECRET": secret}
    )
    assert await process.wait() == 0
    assert (await shown(bench, request))["status"] == "approved"
