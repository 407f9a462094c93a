"""Effects on the HTTP channel, and those that may happen only once."""

import asyncio
import shutil
from contextlib import asynccontextmanager

import pytest
import yaml
from fastapi import FastAPI, Request, Response

from casewright_cli.servers.process import free_port
from casewright_contracts.effects import HTTP, Action, SealedAction
from casewright_contracts.messages import EffectFinished, ReleaseEffect
from casewright_contracts.values import canonical
from casewright_gateway import service
from casewright_gateway.connectors.loading import load_tools
from casewright_gateway.effects import once
from casewright_gateway.records.lookups import key_hash
from casewright_runtime.clock import new_id
from casewright_runtime.database import Database
from casewright_runtime.failures import SetupError
from casewright_runtime.schema import Schema
from casewright_runtime.schema.provision import ServiceSchema, provision
from tests.gateway.gateway import Gateway, proven
from tests.gateway.library_pack import loan
from tests.gateway.own_systems import SECRET, serving
from tests.support.bench import TENANT, eventually

SILENCE = "silence"


class Till:
    """Gives the scripted answers in turn, and the last of them for ever."""

    def __init__(self):
        self.app = FastAPI()
        self.script([201], [404])

        @self.app.post("/{tenant}/fines")
        async def fine(request: Request):
            self.posts.append((request.url.path, request.headers, await request.json()))
            return await self._next(self.answers)

        @self.app.get("/fines/{key}")
        async def outcome(key: str):
            self.asked.append(key)
            return await self._next(self.outcomes)

    def script(self, answers, outcomes):
        self.answers, self.outcomes, self.posts, self.asked = list(answers), list(outcomes), [], []

    async def _next(self, script):
        status = script.pop(0) if len(script) > 1 else script[0]
        if status == SILENCE:
            await asyncio.sleep(30)
        return Response(status_code=status, headers={"Location": f"/{TENANT}/fines"})


def fine(once=None, kind="fine", basis=(), **arguments):
    action = Action(
        type=kind,
        channel=HTTP,
        arguments={"amount": "2.50", **arguments},
        once=once,
        tenant_id=TENANT,
        case_id="L-1",
        evidence=(),
        basis=basis,
    )
    return proven(SealedAction.of(action), new_id())


@pytest.fixture
def till():
    return Till()


@pytest.fixture
def declared(admin_url, tmp_path, till, monkeypatch):
    monkeypatch.setenv("TILL_KEY", SECRET)

    @asynccontextmanager
    async def running(**settings):
        async with serving(till.app) as url:
            blind = {
                "tenants": TENANT,
                "url": url + "/{tenant_id}/fines",
                "headers": {"Authorization": "Bearer ${TILL_KEY}"},
                "seconds": 1,
            }
            asking = {**blind, "outcome_url": url + "/fines/{key}"}
            closed = {"tenants": "*", "url": f"http://127.0.0.1:{free_port()}/fines"}
            effects = {
                "fine": [closed, asking],
                "blind": blind,
                "closed": closed,
                "theirs": {**asking, "tenants": "other"},
            }
            file = tmp_path / "tools.yaml"
            file.write_text(yaml.safe_dump({"effects": effects}))
            bench = Gateway(admin_url, tmp_path, tools_file=file, **settings)
            async with bench.running() as gateway:
                yield gateway

    return running


async def test_the_arguments_are_posted_under_the_approvals_id(declared, till):
    async with declared() as gateway:
        command = fine()
        assert (await gateway.execute(command)).outcome == "delivered"
        assert (await gateway.execute(command)).outcome == "delivered"
        undeclared = await gateway.execute(fine(kind="theirs"))

    ((path, headers, body),) = till.posts
    assert (path, body) == (f"/{TENANT}/fines", {"amount": "2.50"})
    assert headers["idempotency-key"] == command.approval_id
    assert headers["authorization"] == f"Bearer {SECRET}"
    assert undeclared.outcome == "failed"
    assert "CASEWRIGHT_TOOLS_FILE" in undeclared.detail and "effects.theirs" in undeclared.detail


async def test_what_each_answer_leads_to(declared, till):
    async with declared() as gateway:
        for kind, answers, outcomes, expected, posts in [
            ("fine", [422], [404], "failed", 1),
            ("fine", [409], [404], "failed", 1),
            ("fine", [307], [404], "failed", 1),
            ("fine", [429, 200], [500], "delivered", 2),
            ("fine", [303], [200], "delivered", 1),
            ("fine", [SILENCE], [200], "delivered", 1),
            ("fine", [500], [503, SILENCE, 401, 200], "delivered", 1),
            ("fine", [500, 201], [404], "delivered", 2),
            ("fine", [SILENCE, 409], [404, 404, 404, 200], "delivered", 2),
            ("fine", [504, 422], [404, 404, 200], "delivered", 2),
            ("fine", [504, 429], [404, 404, 200], "delivered", 2),
            ("blind", [500, 201], [200], "unknown", 1),
            ("blind", [SILENCE, 201], [200], "unknown", 1),
        ]:
            till.script(answers, outcomes)
            command = fine(kind=kind)
            finished = await gateway.execute(command)
            keys = [headers["idempotency-key"] for _, headers, _ in till.posts]
            assert (finished.outcome, keys) == (expected, [command.approval_id] * posts), answers


async def test_at_the_end_of_the_retries_only_what_cannot_have_happened_has_failed(declared, till):
    async with declared(effect_retry_for_seconds=0.5) as gateway:
        for kind, answers, outcomes, expected in [
            ("closed", [201], [404], "failed"),
            ("fine", [429], [404], "failed"),
            ("fine", [500], [404], "failed"),
            ("fine", [SILENCE], [404], "unknown"),
            ("fine", [500], [503], "unknown"),
        ]:
            till.script(answers, outcomes)
            assert (await gateway.execute(fine(kind=kind))).outcome == expected, answers
        assert len(till.posts) == 1


async def test_of_many_with_one_key_one_happens(declared, till):
    async with declared() as gateway:
        for _ in range(8):
            await gateway.send(fine("L-1"))
        ends = [await gateway.expect(EffectFinished) for _ in range(8)]
        (winner,) = [each for each in ends if each.outcome == "delivered"]
        losers = [each for each in ends if each is not winner]
        assert all(e.outcome == "failed" and winner.approval_id in e.detail for e in losers)
        assert len(till.posts) == 1

        assert (await gateway.execute(fine("L-2"))).outcome == "delivered"
        assert (await gateway.execute(fine("L-1", "blind"))).outcome == "delivered"


@pytest.mark.parametrize("removal", ["retention", "its setting", "erasure"])
async def test_a_command_and_a_key_stay_used_once_the_intent_is_a_tombstone(
    declared, till, removal
):
    command = fine("L-1")
    async with declared() as gateway:
        await gateway.load(loan("L-1"))
        await gateway.execute(command)
        await gateway.all_heard(EffectFinished)
        if removal == "retention":
            await gateway.http.post("/v1/retention/intents", json={"days": 0})
        elif removal == "erasure":
            await gateway.http.post("/v1/erasures/records", json={"case_id": "L-1"})
        else:
            await gateway.admin.rows("UPDATE intents SET finished_at = now() - interval '31 days'")
        await gateway.admin.rows("DELETE FROM inbox")

    async with declared(retention_days=30) as gateway:
        await eventually(lambda: gateway.admin.rows("SELECT 1 FROM intents WHERE action ~ '^sha'"))
        assert (await gateway.execute(command)).outcome == "delivered"
        assert (await gateway.execute(fine("L-1"))).outcome == "failed"
    assert len(till.posts) == 1


async def test_an_order_is_one_key_however_it_is_spelt_and_other_keys_are_exact(declared):
    orders = ["0070001", "70001", "#70001", "70001.0", "NS-07", "ns 7", "700010", "EU-7"]
    async with declared() as gateway:
        ends = [await gateway.execute(fine(each, order_id=each)) for each in orders]
        exact = [await gateway.execute(fine(each)) for each in ("aB", "Ab")]
    paid = [each for each, end in zip(orders, ends, strict=True) if end.outcome == "delivered"]
    assert paid == ["0070001", "NS-07", "700010", "EU-7"]
    assert [each.outcome for each in exact] == ["delivered", "delivered"]


async def test_keys_that_were_stored_as_spelt_hold_for_every_spelling(admin_url, tmp_path):
    def refund(order_id):
        return fine(order_id, "issue_refund", order_id=order_id).action

    bench = Gateway(admin_url, tmp_path)
    (old := tmp_path / "migrations").mkdir()
    for each in service.SCHEMA.migrations.glob("000[1-8]_*.py"):
        shutil.copy(each, old)
    await provision(admin_url, [ServiceSchema(Schema("gateway", old), bench.url)])
    database = Database(admin_url, "gateway")
    stored = {"0070001": True, "070001": True, "Ü-02": True, "003": False, "004": False}
    for order_id, has_action in stored.items():
        await database.rows(
            """WITH intent AS (
                INSERT INTO intents (approval_id, tenant_id, run_id, action, created_at, due_at,
                    outcome) VALUES (:id, :tenant, 'run', :action, now(), now(), 'delivered'))
            INSERT INTO once_keys VALUES (:tenant, :hash, :id) RETURNING 1""",
            id=order_id,
            tenant=TENANT,
            action=refund(order_id).text if has_action else "sha256:00",
            hash=key_hash(canonical(["issue_refund", order_id])),
        )
    await database.rows(
        "INSERT INTO records VALUES (:tenant, 'order', '003', 1, '{}', '', '', NULL, 'support',"
        " false, now()) RETURNING 1",
        tenant=TENANT,
    )

    await provision(admin_url, [ServiceSchema(service.SCHEMA, bench.url)])

    for order_id in ("70001", "070001", "ü2", "3", "004"):
        async with database.transaction() as transaction:
            refusal = await once.take(transaction, "another", refund(order_id).open())
        assert "has already done it" in refusal.detail
    await database.close()


async def test_only_an_effect_that_certainly_did_not_happen_frees_its_key(declared, till):
    async with declared() as gateway:
        await gateway.load(loan("L-1"))
        seen = await gateway.read("get", kind="case", value="L-1")
        till.script([429], [404])
        await gateway.send(fine("L-1", "blind", seen.basis))
        await eventually(lambda: till.posts)
        await gateway.load(loan("L-1", title="Emma"))
        assert (await gateway.expect(EffectFinished)).outcome == "stale"

        till.script([422, 500, 201], [404])
        refused, unknown, last = [await gateway.execute(fine("L-1", "blind")) for _ in range(3)]

    assert (refused.outcome, unknown.outcome, last.outcome) == ("failed", "unknown", "failed")
    assert unknown.approval_id in last.detail
    assert len(till.posts) == 2


async def test_an_unknown_effect_that_a_person_finds_failed_frees_its_key(declared, till):
    async def after_releasing(end):
        ids = end.model_dump(include={"tenant_id", "run_id", "approval_id"})
        await gateway.send(ReleaseEffect(**ids))
        return await gateway.execute(fine("L-1", "blind").model_copy(update={"run_id": end.run_id}))

    async with declared() as gateway:
        till.script([500, 201], [404])
        unknown = await gateway.execute(fine("L-1", "blind"))
        second = await after_releasing(unknown)
        third = await after_releasing(second)

    assert (unknown.outcome, second.outcome, third.outcome) == ("unknown", "delivered", "failed")
    assert len(till.posts) == 2


@pytest.mark.parametrize(
    ("entry", "said"),
    [
        ({"outcome_url": "http://127.0.0.1/fines"}, "needs {key}"),
        ({"url": "http://127.0.0.1/{amount}"}, "{amount} means nothing"),
        ({"headers": {"Idempotency-Key": "1"}}, "the gateway sets it"),
        ({"headers": {"Authorization": "plain"}}, "looks like a credential"),
        ({"outcome": "x"}, "Did you mean"),
    ],
)
def test_a_fault_in_a_declaration_stops_the_start(tmp_path, entry, said):
    file = tmp_path / "tools.yaml"
    usual = {"tenants": TENANT, "url": "http://127.0.0.1/fines"}
    file.write_text(yaml.safe_dump({"effects": {"fine": usual | entry}}))
    with pytest.raises(SetupError) as raised:
        load_tools(file, {}, None)
    assert said in str(raised.value) and "effects.fine" in str(raised.value)
