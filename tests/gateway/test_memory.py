from dataclasses import replace
from datetime import timedelta

import pytest

from casewright_contracts.memory import Memory
from casewright_contracts.messages import Remember
from casewright_contracts.tools import Reading, Tool, ToolSpec
from casewright_runtime.clock import now
from tests.gateway.gateway import Gateway
from tests.gateway.library_pack import TOOLS, Answer, Query
from tests.support.bench import TENANT


async def recall(scope, query):
    found = await scope.recall(query.value, 10)
    return Reading(Answer(found=[each.body for each in found]), [each.evidence for each in found])


def left(case_id, scope, says, tenant=TENANT, hours_ago=0):
    return Remember(
        tenant_id=tenant,
        run_id=f"run-{says}",
        case_id=case_id,
        pack="library",
        at=now() - timedelta(hours=hours_ago),
        memories=[Memory(key="late", scope=scope, body={"says": says})],
    )


@pytest.fixture
async def gateway(admin_url, tmp_path):
    tools = [
        Tool(ToolSpec(f"recall_{reach}", "", Query, Answer, recalls=reach), recall)
        for reach in ("case", "tenant", None)
    ]
    async with Gateway(
        admin_url, tmp_path, {"library": replace(TOOLS, tools=tools)}
    ).running() as g:
        yield g


async def test_a_memory_is_recalled_only_within_its_scope_and_binds_no_effect(gateway):
    await gateway.send(
        left("L-1", "case", "mine", hours_ago=1),
        left("L-2", "case", "private"),
        left("L-2", "tenant", "shared"),
        left("L-1", "tenant", "foreign", tenant="tenant-b"),
    )
    await gateway.send(left("L-2", "tenant", "overtaken", hours_ago=2))

    wide = await gateway.read("recall_tenant", kind="", value="late")
    assert [each["says"] for each in wide.output["found"]] == ["shared", "mine"]
    assert wide.evidence[0].ref == "memory://L-2@run-shared"
    assert wide.basis == ()
    narrow = await gateway.read("recall_case", kind="", value="late")
    assert narrow.output["found"] == [{"says": "mine"}]
    assert (await gateway.read("recall_None", kind="", value="late")).error.code == "tool_failed"
