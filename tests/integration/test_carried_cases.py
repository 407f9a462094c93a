"""A request on the public topic that carries its case."""

import asyncio
import hmac
import json
from hashlib import sha256

import asyncpg
import pytest

from casewright import errors
from casewright.events import REQUESTS, InvestigationRequest
from casewright_cli.stack.admin import ask_access
from casewright_runtime.bus import Packet
from casewright_runtime.roles import Role
from tests.end_to_end.outside import MISSING, until
from tests.support.whole import every_row, import_desk

FIELDS = {"policy_id": "boat", "incident_date": "2026-02-02", "claimant": "Zoë Marzipan"}


def carrying(tenant, request_id, key=None, pack="claims", **fields):
    request = InvestigationRequest(request_id=request_id, tenant_id=tenant.id, case_id="K-1")
    signed = request.with_case(FIELDS | fields, pack=pack, api_key=key or tenant.api_key)
    return signed.model_dump(mode="json")


def publish(stack, *requests):
    packets = [Packet(REQUESTS, None, json.dumps(each).encode()) for each in requests]
    assert all(stack.portal.call(stack.bus.publish, packets))


def result(tenant, request_id):
    def find():
        return [run for run in tenant.client.list_runs() if run.request_id == request_id]

    (run,) = until(find, request_id)
    return tenant.client.wait_for_run(run.run_id)


def parked(stack):
    return [json.loads(stack.dead_letters.pop())["data"]["code"] for _ in stack.dead_letters[:]]


def test_a_repeat_never_undoes_a_later_change(stack, tenant):
    first, second = carrying(tenant, "r1", amount=1.5), carrying(tenant, "r2", amount=2)
    publish(stack, first, second, first, carrying(tenant, "r2", amount=3))
    assert {result(tenant, each).result.decision.code for each in ("r1", "r2")} == {MISSING}
    publish(stack, first, carrying(tenant, "r1", amount=4))

    case = tenant.client.get_case("K-1")
    assert (case.version, case.body["facts"]["amount"]) == (2, "2")
    assert len(list(tenant.client.list_runs())) == 2
    assert parked(stack) == ["request_id_reused"] * 2


def test_any_language_can_sign_as_the_manual_says_and_erasure_leaves_nothing(stack, tenant):
    fields = '{"claimant":"Zoë Nougatine","incident_date":"2026-02-02","policy_id":"boat"}'
    signed = f'["{tenant.id}","r1","K-1","claims",{fields}]'
    key = sha256(tenant.api_key.encode()).hexdigest().encode()
    signature = hmac.new(key, signed.encode(), "sha256").hexdigest()
    case = {"pack": "claims", "fields": json.loads(fields), "signature": signature}
    publish(stack, {"request_id": "r1", "tenant_id": tenant.id, "case_id": "K-1", "case": case})
    assert result(tenant, "r1").result.decision.code == MISSING

    for service, what in (("api", "runs"), ("gateway", "records")):
        tenant.client.call("POST", service, f"/v1/erasures/{what}", json={"case_id": "K-1"})
    publish(stack, {"request_id": "r1", "tenant_id": tenant.id, "case_id": "K-1", "case": case})
    until(lambda: "ougatine" not in str(every_row(stack.admin_url)), "the erasure", 20)
    with pytest.raises(errors.NotFound):
        tenant.client.get_case("K-1")


def test_a_bad_or_unsigned_case_is_answered_and_not_stored(stack, tenant):
    async def keys(access):
        _, reader = await access.create_key(tenant.id, "", [Role.READ, Role.INVESTIGATE])
        key_id, revoked = await access.create_key(tenant.id, "", list(Role))
        await access.revoke_key(key_id)
        return reader, revoked, (await access.create_key("stranger", "", list(Role)))[1]

    altered = carrying(tenant, "altered")
    altered["case"]["fields"]["claimant_email"] = "other@example.com"
    unsigned = [
        carrying(tenant, f"key-{n}", k) for n, k in enumerate(ask_access(stack.admin_url, keys))
    ]
    bad = [
        carrying(tenant, "date", incident_date="soon"),
        carrying(tenant, "pack", pack="nothing"),
        carrying(tenant, "nested", amount={"a": "\0"}),
    ]
    publish(
        stack, altered, *unsigned, *bad, carrying(tenant, "send") | {"notification_action": "send"}
    )
    for requests, outcome in [
        ([altered, *unsigned], ("PERMISSION_DENIED", "case_not_signed")),
        (bad, ("INVALID_INPUT", "invalid_case")),
        ([{"request_id": "send"}], ("PERMISSION_DENIED", "approval_required")),
    ]:
        runs = [result(tenant, each["request_id"]) for each in requests]
        assert {(run.status, run.stop_reason) for run in runs} == {outcome}
    assert "incident_date" in result(tenant, "date").stop_detail
    with pytest.raises(errors.NotFound):
        tenant.client.get_case("K-1")
    assert [each.case_id for each in tenant.client.list_cases()] == ["A-1"]

    no_signature = carrying(tenant, "none") | {"case": {"pack": "claims", "fields": FIELDS}}
    publish(stack, no_signature, carrying(tenant, "large", notes="x" * 70_000))
    assert sorted(parked(stack)) == ["invalid_request", "request_too_large"]


async def test_a_tenant_whose_records_are_locked_holds_up_no_other(stack, tenant, tmp_path):
    busy = await asyncio.to_thread(stack.tenant, "busy")
    busy.id = "busy"
    import_desk(busy, tmp_path / "desk")
    importing = await asyncpg.connect(stack.admin_url)
    await importing.execute("SELECT pg_advisory_lock(hashtextextended('records/' || 'busy', 0))")
    publish(stack, carrying(busy, "r1"), carrying(tenant, "r1"))
    assert result(tenant, "r1").status == "SUCCEEDED"
    assert busy.items("api", "/v1/runs") == []
    await importing.close()
    until(lambda: busy.items("api", "/v1/runs"), "the busy tenant's run")
