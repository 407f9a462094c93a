"""Requests and withdrawals, in any order and any number of times."""

import asyncio
import json

from casewright_approval import service
from casewright_contracts.effects import SealedAction, proof_subject
from tests.approval.support import (
    a_request,
    answers,
    decide,
    listed,
    pending,
    problem,
    shown,
    withdrawal,
)
from tests.support.bench import PROOF_KEY, TENANT, Bench


async def test_a_request_survives_a_restart_and_its_approval_carries_a_proof(admin_url):
    bench = Bench(service, admin_url)
    request = a_request(amount=1e22, note="\x00")
    async with bench.running():
        await bench.send(request, times=2)
    async with bench.running():
        item = await shown(bench, request)
        assert (item["status"], item["digest"]) == ("pending", request.action.digest)
        assert item["action"] == json.loads(request.action.text)
        assert item["result"] == request.result.model_dump(mode="json")
        assert (await decide(bench, request, reason="Fine")).status_code == 200
        [answer] = await answers(bench)
    assert (answer.outcome, answer.reviewer, answer.reason) == ("approved", "Ada", "Fine")
    assert (answer.run_id, answer.digest) == (request.run_id, request.action.digest)
    subject = proof_subject(TENANT, request.approval_id, request.action.digest)
    assert PROOF_KEY.verifies(subject, answer.proof)


async def test_a_second_request_cannot_swap_the_action(bench):
    request = await pending(bench)
    await bench.send(request.model_copy(update={"action": a_request(body="Other").action}))
    item = await shown(bench, request)
    assert (item["digest"], item["action"]["arguments"]["body"]) == (
        request.action.digest,
        "Dear Zoë",
    )


async def test_a_withdrawal_holds_in_any_order_and_batch(bench):
    for reason, status in [
        ("cancelled", "stale"),
        ("evidence_changed", "stale"),
        ("expired", "expired"),
    ]:
        after, before, with_after, with_before = requests = [a_request() for _ in range(4)]
        await bench.send(after, withdrawal(before, reason))
        assert before.approval_id not in await listed(bench)
        assert problem(await decide(bench, before)) == (409, f"approval_{status}")
        await bench.send(withdrawal(after, reason), before)
        await bench.send(with_after, withdrawal(with_after, reason))
        await bench.send(withdrawal(with_before, reason), with_before)
        for request in requests:
            assert (await shown(bench, request))["status"] == status
            assert problem(await decide(bench, request)) == (409, f"approval_{status}")
    assert await listed(bench, status="pending") == []
    assert [(a.outcome, a.proof) for a in await answers(bench)] == [("expired", None)] * 4


async def test_a_withdrawal_undoes_an_approval_but_not_a_rejection(bench):
    approved, rejected = await pending(bench), await pending(bench)
    await decide(bench, approved)
    await decide(bench, rejected, "reject")
    await bench.send(withdrawal(approved, "cancelled"), withdrawal(rejected, "cancelled"))
    assert await listed(bench, status="stale") == [approved.approval_id]
    assert await listed(bench, status="rejected") == [rejected.approval_id]
    await bench.send(withdrawal(approved, "expired"))
    last = (await answers(bench))[-1]
    assert (last.outcome, last.proof) == ("expired", None)


async def test_a_decision_made_in_time_stands_and_is_told_again(bench):
    approved, rejected = await pending(bench), await pending(bench)
    await decide(bench, approved)
    await decide(bench, rejected, "reject")
    await bench.send(withdrawal(approved, "expired"), withdrawal(rejected, "expired"), times=2)
    told = await answers(bench)
    assert [answer.outcome for answer in told] == ["approved", "rejected"] * 2
    assert told[:2] == told[2:]
    assert told[1].proof is None


async def test_an_approval_expires_by_the_clock_alone(bench):
    request = await pending(bench, seconds=-1)
    assert (await shown(bench, request))["status"] == "expired"
    assert await listed(bench, status="pending") == []
    assert await listed(bench, status="expired") == [request.approval_id]
    assert problem(await decide(bench, request)) == (409, "approval_expired")
    assert await answers(bench) == []


async def test_a_decision_that_races_the_expiry_has_one_outcome(bench):
    for _ in range(10):
        request = await pending(bench)
        response, _ = await asyncio.gather(
            decide(bench, request), bench.send(withdrawal(request, "expired"))
        )
        told = {a.outcome for a in await answers(bench) if a.approval_id == request.approval_id}
        assert (response.status_code, told) in [(200, {"approved"}), (409, {"expired"})]


async def test_a_faulty_message_is_parked_and_its_neighbours_go_on(bench):
    good = a_request()
    await bench.send(good)
    later = a_request()
    await bench.send(
        a_request().model_copy(update={"action": SealedAction(text="not JSON")}),
        a_request().model_copy(update={"action": a_request(tenant="tenant-b").action}),
        withdrawal(good, "cancelled").model_copy(update={"tenant_id": "tenant-b"}),
        later,
    )
    codes = [letter["code"] for letter in bench.dead_letters]
    assert codes == ["invalid_action", "invalid_action", "approval_id_reused"]
    assert await listed(bench, status="pending") == [later.approval_id, good.approval_id]
