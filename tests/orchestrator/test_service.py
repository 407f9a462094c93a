"""The orchestrator on real PostgreSQL, with the test as gateway, worker and approval service."""

import asyncio
import json
from base64 import b64encode

import pytest

from casewright_contracts import messages as m
from casewright_contracts import topics
from casewright_contracts.observations import Fault
from casewright_orchestrator import service
from casewright_orchestrator.admin import controls
from casewright_runtime.access import Role
from casewright_runtime.bus import Packet
from casewright_runtime.signing import KeyRing
from tests.support.bench import KEYS, TENANT, Bench, eventually
from tests.support.toy_pack import LOOK, RULES, answer, conclusion, ids, opened, read, with_budgets

REQUEST = {"request_id": "r-1", "tenant_id": TENANT, "case_id": "L-1"}


@pytest.fixture
async def bench(admin_url):
    async with Bench(service, admin_url, {"toy": RULES}, runs_at_once=2).running() as running:
        yield running


def post(bench, key="k", case="L-1", body=None, **headers):
    headers = {"Idempotency-Key": key, **headers}
    return bench.http.post(f"/v1/cases/{case}/investigations", json=body or {}, headers=headers)


async def start(bench, key="k", **options):
    started = await post(bench, key, Prefer="respond-async", **options)
    assert started.status_code == 202
    return started.headers["Location"]


async def play_to(bench, proposal):
    await bench.send(opened(await bench.expect(m.CallTool)), times=2)
    request = await bench.expect(m.RequestPlan)
    await bench.send(m.PlanProposed(**ids(request), proposal=proposal), times=2)


async def publish(bench, *values):
    packets = [
        Packet(topics.REQUESTS, None, v if isinstance(v, bytes) else json.dumps(v).encode())
        for v in values
    ]
    assert all(await bench.bus.publish(packets))


async def listed(bench, **query):
    return (await bench.http.get("/v1/runs", params=query)).json()["items"]


async def test_the_same_key_and_body_give_one_run_even_at_once(bench):
    *answers, _ = await asyncio.gather(
        *(post(bench) for _ in range(6)), play_to(bench, conclusion())
    )

    assert {(a.status_code, a.json()["status"]) for a in answers} == {(201, "SUCCEEDED")}
    assert len(await listed(bench)) == 1
    for other in (post(bench, case="L-2"), post(bench, body={"mode": "agent"})):
        assert ((reply := await other).status_code, reply.json()["code"]) == (
            409,
            "request_id_reused",
        )


async def test_bad_requests_get_a_problem_that_names_the_cause(bench):
    async def no_such_case():
        call = await bench.expect(m.CallTool)
        await bench.send(answer(call, error=Fault(code="case_not_found", message="No.")))

    unknown, _ = await asyncio.gather(post(bench, "1", "2026/17"), no_such_case())
    replies = [
        unknown,
        await post(bench, "2", body={"notification_action": "send"}),
        await post(bench, "3", body={"notification_acton": "draft"}),
        await post(bench, "k" * 201),
        await post(bench, "5", "a%00b"),
        await post(bench, "6", **{"X-API-Key": "wrong"}),
        await post(bench, "7", **await bench.headers(TENANT, [Role.READ])),
    ]
    assert [(reply.status_code, reply.json()["code"]) for reply in replies] == [
        (404, "case_not_found"),
        (403, "PERMISSION_DENIED"),
        *[(422, "invalid_request")] * 3,
        (401, "invalid_api_key"),
        (403, "role_required"),
    ]


async def test_another_tenant_sees_and_changes_nothing(bench):
    run, other = await start(bench), await bench.headers("tenant-b")
    for method, path in [("GET", ""), ("GET", "/ledger"), ("POST", "/cancel"), ("POST", "/resume")]:
        assert (await bench.http.request(method, run + path, headers=other)).status_code == 404
    for path in ("/v1/runs", "/v1/audit/ledgers"):
        assert (await bench.http.get(path, headers=other)).json()["items"] == []
    assert (await bench.http.get(run)).json()["status"] == "RUNNING"


async def test_only_so_many_runs_work_at_once_and_tenants_take_turns(bench):
    runs = [await start(bench, f"k{n}") for n in range(5)]
    await bench.expect(m.CallTool), await bench.expect(m.CallTool)
    await publish(bench, {**REQUEST, "tenant_id": "tenant-b"})
    await asyncio.sleep(0.2)
    assert len(bench.heard) == 2

    await bench.http.post(f"{runs[0]}/cancel")
    assert (await bench.expect(m.CallTool)).tenant_id == "tenant-b"


async def test_lists_page_newest_first(bench):
    runs = [await start(bench, f"k{n}") for n in range(5)]
    seen, query = [], {"limit": 2, "case_id": "L-1", "status": "RUNNING"}
    while True:
        page = (await bench.http.get("/v1/runs", params=query)).json()
        seen += [f"/v1/runs/{run['run_id']}" for run in page["items"]]
        if not page["next"]:
            break
        query["cursor"] = page["next"]
    assert seen == runs[::-1]


async def test_the_request_topic_takes_every_form_and_parks_what_it_cannot(bench):
    event = {"specversion": "1.0", "id": "e", "source": "s", "type": "t"}
    await publish(
        bench,
        REQUEST,
        b"\xff\x00",
        {**event, "data": REQUEST},
        b"[" * 60_000,
        {
            **event,
            "data_base64": b64encode(
                json.dumps({**REQUEST, "request_id": "r-2"}).encode()
            ).decode(),
        },
        {**REQUEST, "case_id": "L-2"},
        {**REQUEST, "request_id": "\ud800"},
        {**REQUEST, "request_id": "r-3", "case_id": None},
        b" " * 70_000,
    )
    assert sorted((r["request_id"], r["case_id"]) for r in await listed(bench)) == [
        ("r-1", "L-1"),
        ("r-2", "L-1"),
    ]
    assert sorted(letter["code"] for letter in bench.dead_letters) == [
        *["invalid_json"] * 3,
        "invalid_request",
        "request_id_reused",
        "request_too_large",
    ]


async def test_a_result_is_published_when_the_run_waits_and_when_it_stops(bench):
    await publish(bench, {**REQUEST, "notification_action": "send_after_approval"})
    await play_to(bench, conclusion())
    await bench.expect(m.RequestApproval)
    await bench.send(m.CaseChanged(tenant_id=TENANT, case_id="L-1", version=2))
    await bench.expect(m.WithdrawApproval)

    await eventually(lambda: len(bench.results) == 2)
    waiting, stopped = (event["data"] for event in bench.results)
    assert (waiting["status"], stopped["status"]) == ("WAITING_APPROVAL", "ESCALATED")
    assert waiting["revision"] < stopped["revision"]
    assert stopped == (await listed(bench))[0]


async def test_a_deadline_outlives_the_service(admin_url):
    bench = Bench(service, admin_url, {"toy": RULES}, approval_seconds=1)
    async with bench.running():
        await start(bench, body={"notification_action": "send_after_approval"})
        await play_to(bench, conclusion())
    async with bench.running():
        assert (await bench.expect(m.WithdrawApproval)).reason == "expired"


async def test_only_an_administrator_grants_more_budget(admin_url):
    async with Bench(service, admin_url, {"toy": with_budgets(tool_calls=0)}).running() as bench:
        run = await start(bench)
        await play_to(bench, read(LOOK(number=1)))
        more, clerk = (
            {"budgets": {"tool_calls": 1}},
            await bench.headers(TENANT, [Role.INVESTIGATE]),
        )

        assert (await bench.http.post(f"{run}/resume")).status_code == 409
        assert (await bench.http.post(f"{run}/resume", json=more, headers=clerk)).status_code == 403
        assert (await bench.http.post(f"{run}/resume", json=more)).status_code == 200
        await play_to(bench, read(LOOK(number=1)))
        assert (await bench.expect(m.CallTool)).call.tool == LOOK.name


async def test_runs_that_wait_for_models_take_no_workflows_place(bench):
    for number in range(4):
        await start(bench, f"agent-{number}", body={"mode": "agent"})
    await bench.expect(m.CallTool), await bench.expect(m.CallTool)
    workflow = await start(bench, "workflow")

    assert (await bench.expect(m.CallTool)).run_id in workflow
    assert len(await bench.admin.rows("SELECT 1 FROM runs WHERE phase = 'queued'")) == 2


async def test_a_damaged_run_is_held_and_the_queue_moves_on(bench):
    first, _, damaged, _ = [await start(bench, f"k{n}") for n in range(4)]
    await bench.expect(m.CallTool), await bench.expect(m.CallTool)
    await bench.admin.rows(
        "UPDATE runs SET state = '{\"format\": 1}' WHERE run_id = :id RETURNING 1",
        id=damaged.split("/")[-1],
    )
    await bench.http.post(f"{first}/cancel")
    assert (await bench.expect(m.CallTool)).run_id not in damaged


@pytest.mark.parametrize(
    ("tampering", "fault"),
    [
        (
            "UPDATE ledger SET payload = replace(payload, 'L-1', 'L-2') WHERE seq = 1",
            "payload of entry 1",
        ),
        ("UPDATE ledger SET kind = 'refused' WHERE kind = 'allowed'", "entry 5 was changed"),
        ("UPDATE ledger SET at = at - interval '1 day' WHERE seq = 2", "entry 2 was changed"),
        ("UPDATE ledger SET payload = NULL, salt = NULL WHERE seq = 4", "entry 4 was removed"),
        (
            "UPDATE ledger l SET (at, kind, digest, hash, salt, payload) = (SELECT at, kind,"
            " digest, hash, salt, payload FROM ledger WHERE seq = 5 - l.seq) WHERE seq IN (2, 3)",
            "entry 2 was changed or moved",
        ),
        ("DELETE FROM ledger WHERE seq = 3", "entry 3 is missing"),
        ("DELETE FROM ledger WHERE seq > 4", "cut off after entry 4"),
    ],
)
async def test_tampering_with_the_ledger_is_found(bench, tampering, fault):
    run = await start(bench)
    await play_to(bench, conclusion())

    async def verdict():
        return (await bench.http.get("/v1/audit/ledgers")).json()["items"][0]["fault"]

    kinds = [entry["kind"] for entry in (await bench.http.get(f"{run}/ledger")).json()["items"]]
    assert kinds == ["requested", "admitted", "contract_bound", "observed", "allowed", "stopped"]
    assert await verdict() is None
    await bench.admin.rows(f"{tampering} RETURNING 1")
    assert fault in await verdict()


async def test_a_stop_holds_from_the_next_action_and_is_on_record(bench):
    run, stop = await start(bench), {"kind": "stop", "reason": "A drill."}
    clerk = await bench.headers(TENANT, [Role.INVESTIGATE])
    other = await bench.headers("tenant-b")
    await bench.send(opened(await bench.expect(m.CallTool)))
    request = await bench.expect(m.RequestPlan)

    assert (
        await bench.http.post("/v1/controls/revoke", json=stop, headers=clerk)
    ).status_code == 403
    assert (await bench.http.post("/v1/controls/revoke", json={"kind": "tool"})).status_code == 422
    assert (await bench.http.post("/v1/controls/revoke", json=stop)).json() == {"changed": True}
    assert not (await bench.http.post("/v1/controls/lift", json=stop, headers=other)).json()[
        "changed"
    ]
    await bench.send(m.PlanProposed(**ids(request), proposal=read(LOOK(number=1))))
    assert (await bench.http.get(run)).json()["stop_reason"] == "emergency_stop"
    assert (await bench.http.get("/v1/controls", headers=other)).json() == {
        "in_force": [],
        "history": [],
    }

    await bench.http.post("/v1/controls/lift", json={"kind": "stop"})
    await bench.http.post(f"{run}/resume")
    await play_to(bench, conclusion())
    assert (await bench.http.get(run)).json()["status"] == "SUCCEEDED"
    history = (await bench.http.get("/v1/controls")).json()["history"]
    assert [(c["action"], c["reason"], c["by"][:4]) for c in history] == [
        ("revoked", "A drill.", "key_"),
        ("lifted", None, "key_"),
    ]


async def test_a_revocation_that_is_removed_behind_the_ledgers_back_is_found(bench):
    key = KeyRing.parse(KEYS["key_ledger"])
    assert (await controls.verify(bench.admin, key)).fault is None
    await bench.http.post("/v1/controls/revoke", json={"kind": "tool", "name": "look_at_shelf"})
    assert (await controls.verify(bench.admin, key)).fault is None
    await bench.admin.rows("DELETE FROM revocations RETURNING 1")
    assert "differs" in (await controls.verify(bench.admin, key)).fault
