"""A replica's memory of a run counts only while the stored row is the one that it saved."""

import pytest

from casewright_contracts import messages as m
from casewright_contracts.observations import Fault
from casewright_orchestrator import service
from casewright_orchestrator.storage import store
from tests.support.bench import Bench
from tests.support.toy_pack import LOOK, RULES, answer, ids, opened, read


@pytest.fixture
async def planning(admin_url):
    async with Bench(service, admin_url, {"toy": RULES}).running() as bench:
        headers = {"Idempotency-Key": "k", "Prefer": "respond-async"}
        await bench.http.post("/v1/cases/L-1/investigations", json={}, headers=headers)
        await bench.send(opened(await bench.expect(m.CallTool)))
        asked = await bench.expect(m.RequestPlan)
        kept_as = bench.envelope_ids[bench.heard.index(asked)]
        yield bench, m.PlanProposed(**ids(asked), proposal=read(LOOK(number=1)), kept_as=kept_as)


async def test_a_step_does_not_read_the_run_again(planning, monkeypatch):
    bench, proposed = planning
    monkeypatch.delattr(store, "restore")
    monkeypatch.delattr(store, "LOCK_BY_ID")
    await bench.send(proposed)
    assert (await bench.expect(m.CallTool)).call.tool == LOOK.name


async def test_another_replicas_change_goes_before_what_is_remembered(planning):
    bench, proposed = planning
    await bench.admin.rows("UPDATE runs SET state = replace(state, :old, '')", old=f'"{LOOK.name}"')
    await bench.send(proposed)
    (refusal,) = (await bench.expect(m.RequestPlan)).refusals
    assert refusal.check == "authority"


async def test_a_revocation_goes_before_what_is_remembered(planning):
    bench, proposed = planning
    await bench.admin.rows("INSERT INTO revocations VALUES ('tool', :name, '')", name=LOOK.name)
    await bench.send(proposed)
    (refusal,) = (await bench.expect(m.RequestPlan)).refusals
    assert "is revoked" in refusal.reason
    assert [each.call.tool for each in bench.heard if isinstance(each, m.CallTool)] == ["open_case"]


async def test_a_planner_gets_only_what_is_new_and_all_if_it_has_forgotten(planning):
    bench, proposed = planning
    await bench.send(proposed)
    await bench.send(answer(await bench.expect(m.CallTool), error=Fault(code="no", message="No.")))

    short = await bench.expect(m.ContinuePlan)
    await bench.send(m.PlanForgotten(**ids(short)))

    first, whole = bench.heard[1], await bench.expect(m.RequestPlan)
    assert [each.call.tool for each in short.observations] == [LOOK.name]
    assert (short.kept_as, short.in_full(first)) == (proposed.kept_as, whole)
