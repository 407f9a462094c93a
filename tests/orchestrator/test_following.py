"""Following cases on real PostgreSQL, with two replicas, and the test as the other services."""

import asyncio
from datetime import UTC, datetime, timedelta

import pytest

from casewright_contracts import messages as m
from casewright_contracts.schedules import Period, Schedule
from casewright_orchestrator import service
from casewright_runtime import upload_links
from casewright_runtime.access import Role
from casewright_runtime.signing import KeyRing
from tests.support.bench import KEYS, TENANT, Bench, eventually
from tests.support.toy_pack import case_evidence, conclusion, followed, ids, opened

SECOND = Period(count=1, unit="seconds")
PACKS = {"toy": followed(Schedule(remind_after=[SECOND], deadline=SECOND))}
SETTINGS = {"quiet_seconds": 0.2, "approval_url": "https://desk.example"}


@pytest.fixture
async def bench(admin_url):
    async with Bench(service, admin_url, PACKS, **SETTINGS).running() as running:
        yield running


async def ask(bench, key, case="L-1", action="send_after_approval"):
    await bench.http.post(
        f"/v1/cases/{case}/investigations",
        json={"notification_action": action},
        headers={"Idempotency-Key": key, "Prefer": "respond-async"},
    )


async def about_to_conclude(bench, version=1, code="OVERDUE"):
    await bench.send(opened(await bench.expect(m.CallTool), version))
    proposal = conclusion(code, case_evidence(version), draft=code == "OVERDUE")
    return m.PlanProposed(**ids(await bench.expect(m.RequestPlan)), proposal=proposal)


async def conclude(bench, *how):
    proposed = await about_to_conclude(bench, *how)
    await bench.send(proposed)
    return await get(bench, f"/v1/runs/{proposed.run_id}")


async def get(bench, path, **query):
    return (await bench.http.get(path, params=query)).json()


async def carry_out(bench, outcome="delivered"):
    asked = await bench.expect(m.RequestApproval)
    which = asked.model_dump(include={"tenant_id", "run_id", "approval_id"})
    await bench.send(
        m.ApprovalDecided(**which, outcome="approved", digest=asked.action.digest, proof="p")
    )
    await bench.send(m.EffectFinished(**which, outcome=outcome))
    return asked.action.open().arguments


def change(version):
    return m.CaseChanged(tenant_id=TENANT, case_id="L-1", version=version)


async def test_a_case_is_followed_from_its_letter_to_its_escalation(bench):
    await ask(bench, "first")
    await conclude(bench)
    await carry_out(bench, "stale")
    again = await conclude(bench)
    assert (again["automatic"], again["status"]) == ("effect_stale", "WAITING_APPROVAL")

    await bench.http.post("/v1/controls/revoke", json={"kind": "stop"})
    await bench.send(change(2), change(4), change(3), times=2)
    await bench.expect(m.RequestApproval)
    await asyncio.sleep(0.8)
    held = await get(bench, "/v1/follow-ups/L-1")
    assert (held["run_id"], held["checking"]) == (again["run_id"], True)
    await bench.http.post("/v1/controls/lift", json={"kind": "stop"})
    changed = await conclude(bench, 4)
    token = (await carry_out(bench))["body"].split("/upload/")[1].strip()
    assert upload_links.run_of(token, KeyRing.parse(KEYS["key_approvals"])) == changed["run_id"]

    await conclude(bench, 4)
    assert (await carry_out(bench))["subject"] == "Still overdue"
    last = await conclude(bench, 4)
    assert (last["stop_reason"], last["effects"]) == ("reminders_unanswered", [])
    assert (await get(bench, "/v1/attention"))["items"] == [last]
    (late,) = (await get(bench, "/v1/follow-ups", overdue=True))["items"]
    assert (late["awaited"], late["reminders_sent"]) == (["The book"], 1)

    await bench.send(change(5))
    await conclude(bench, 5, "RETURNED")
    assert (await get(bench, "/v1/follow-ups", overdue=True))["items"] == []
    assert (await get(bench, "/v1/attention"))["items"] == []
    assert [run["automatic"] for run in (await get(bench, "/v1/runs"))["items"][::-1]] == [
        *(None, "effect_stale", "case_changed", "reminder", "escalation", "case_changed")
    ]


async def test_two_replicas_queue_one_letter_and_start_one_run(bench):
    proposals = []
    for key in "abcd":
        await ask(bench, key)
        proposals.append(await about_to_conclude(bench))
    await ask(bench, "draft", action="draft")
    draft = await conclude(bench)

    async with Bench(service, bench.admin_url, PACKS, **SETTINGS).running() as other:
        await asyncio.gather(bench.send(*proposals[:2]), other.send(*proposals[2:]))
        runs = (await get(bench, "/v1/runs"))["items"][1:]
        (waiting,) = [run for run in runs if run["status"] == "WAITING_APPROVAL"]
        approval_id = waiting["effects"][0]["approval_id"]
        for run in (run for run in runs if run != waiting):
            assert (run["status"], run["stop_reason"]) == ("SUCCEEDED", "already_queued")
            assert approval_id in run["stop_detail"]
        refused = await bench.http.post(f"/v1/runs/{draft['run_id']}/send")
        assert (refused.status_code, refused.json()["code"]) == (409, "already_queued")

        async def automatic():
            return [run for run in (await get(bench, "/v1/runs"))["items"] if run["automatic"]]

        await asyncio.gather(bench.send(change(2)), other.send(change(2)))
        await eventually(automatic)
        await asyncio.sleep(0.7)
        assert len(await automatic()) == 1


async def test_a_case_has_its_own_deadline_and_no_other_tenant_sees_it(bench):
    for case in ("2026/7", "2026/8"):
        await ask(bench, case, case, "draft")
        await conclude(bench)
    path, today = "/v1/follow-ups/2026/7/deadline", datetime.now(UTC).date()

    async def put(body, headers=None):
        return await bench.http.put(path, json=body, headers=headers)

    usual = (await get(bench, "/v1/follow-ups/2026/7"))["deadline"]
    past = (await put({"on": "2020-01-31"})).json()
    assert (past["deadline"], past["overdue"]) == ("2020-01-31T23:59:59Z", True)
    assert past["deadline_set_by"]
    later = (await put({"days": 10, "working_days": True})).json()
    assert later["deadline"] > f"{today + timedelta(days=12)}" and not later["overdue"]
    assert (await put({})).json()["deadline"] == usual

    page = await get(bench, "/v1/follow-ups", limit=1)
    rest = await get(bench, "/v1/follow-ups", cursor=page["next"])
    assert [each["case_id"] for each in page["items"] + rest["items"]] == ["2026/7", "2026/8"]
    stranger = await bench.headers("tenant-b")
    assert (await bench.http.get("/v1/follow-ups", headers=stranger)).json()["items"] == []
    replies = [
        await put({"days": 1}, stranger),
        await put({"days": 1}, await bench.headers(TENANT, [Role.READ])),
        await put({"days": 1, "on": "2030-01-01"}),
    ]
    assert [reply.status_code for reply in replies] == [404, 403, 422]
