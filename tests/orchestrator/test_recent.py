"""A replica's memory of a run counts only while the stored row is the one that it saved."""

import pytest

from casewright_contracts import messages as m
from casewright_orchestrator import service, store
from tests.support.bench import Bench
from tests.support.toy_pack import LOOK, RULES, ids, opened, read


@pytest.fixture
async def planning(admin_url):
    async with Bench(service, admin_url, {"toy": RULES}).running() as bench:
        headers = {"Idempotency-Key": "k", "Prefer": "respond-async"}
        await bench.http.post("/v1/cases/L-1/investigations", json={}, headers=headers)
        await bench.send(opened(await bench.expect(m.CallTool)))
        asked = await bench.expect(m.RequestPlan)
        yield bench, m.PlanProposed(**ids(asked), proposal=read(LOOK(number=1)))


async def test_a_step_does_not_read_the_run_again(planning, monkeypatch):
    bench, proposed = planning
    monkeypatch.delattr(store, "restore")
    await bench.send(proposed)
    assert (await bench.expect(m.CallTool)).call.tool == LOOK.name


async def test_another_replicas_change_goes_before_what_is_remembered(planning):
    bench, proposed = planning
    await bench.admin.rows("UPDATE runs SET state = replace(state, :old, '')", old=f'"{LOOK.name}"')
    await bench.send(proposed)
    (refusal,) = (await bench.expect(m.RequestPlan)).refusals
    assert refusal.check == "authority"
